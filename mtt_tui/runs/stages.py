"""Which question comes next for a case."""

from mtt_tui.config.spec import RunSpec
from mtt_tui.model.answers import Answers, Stage, Transcript
from mtt_tui.model.cases import Case


def next_stage(case: Case, answers: Answers, spec: RunSpec) -> Stage | None:
    """`None` once every engine has been asked, whatever came of it."""
    if case.is_unchecked:
        return None
    if spec.mode.uses_bot:
        return None if answers.action else Stage.ACTION
    if spec.mode.uses_asr and answers.asr is None:
        return Stage.ASR
    if not spec.mode.uses_nlu:
        return None
    if answers.nlu is None:
        return Stage.NLU
    heard = heard_speech(answers, spec)
    if spec.blame and heard and answers.nlu_on_text is None and case.text.strip() and heard.text != case.text:
        return Stage.NLU_ON_TEXT
    return None


def heard_speech(answers: Answers, spec: RunSpec) -> Transcript | None:
    """The ASR answer, if it has words for NLU to interpret."""
    heard = answers.asr
    return heard if spec.use_asr_results and isinstance(heard, Transcript) and heard.text.strip() else None
