"""Which question comes next for a case."""

from mtt_tui.config.spec import RunSpec
from mtt_tui.model.answers import Answers, Stage, Transcript
from mtt_tui.model.cases import Case


def next_stage(case: Case, answers: Answers, spec: RunSpec) -> Stage | None:
    """`None` once every engine has been asked, whatever came of it."""
    if spec.mode.uses_asr and answers.asr is None:
        return Stage.ASR
    if not spec.mode.uses_nlu:
        return None
    if answers.nlu is None:
        return Stage.NLU
    heard = heard_speech(answers)
    if spec.blame and heard and answers.nlu_on_text is None and case.text.strip() and heard.text != case.text:
        return Stage.NLU_ON_TEXT
    return None


def heard_speech(answers: Answers) -> Transcript | None:
    """The ASR answer, if it has words for NLU to interpret."""
    return answers.asr if isinstance(answers.asr, Transcript) and answers.asr.text.strip() else None
