"""A verdict, as a pure function of a case, its answers and the rules."""

from typing import Any, Literal

from mtt_tui.model.answers import Answers, Prediction, Replay, Transcript
from mtt_tui.model.cases import Case
from mtt_tui.model.modes import Mode
from mtt_tui.model.outcomes import Status
from mtt_tui.model.verdicts import Verdict
from mtt_tui.scoring.align import word_errors
from mtt_tui.scoring.chats import judge_chat
from mtt_tui.scoring.readings import chosen_reading
from mtt_tui.scoring.rules import Rules
from mtt_tui.scoring.stories import judge_story

NOT_ASKED = "not asked"

_SILENCE = Prediction("", None)


def judge(case: Case, answers: Answers, rules: Rules) -> Verdict:
    mode, prediction = rules.mode, answers.nlu
    if case.deleted or case.is_unchecked:
        return Verdict(Status.PASSED, mode=mode, unscored=True)
    if case.story:
        if isinstance(answers.action, Replay) and mode is Mode.CHAT:
            return judge_chat(case.story, answers.action)
        if isinstance(answers.action, Replay):
            return judge_story(case.story, answers.action, rules)
        reason = answers.action.reason if answers.action else NOT_ASKED
        return Verdict(Status.SERVER_FAILED, error=reason, mode=mode if mode.uses_bot else Mode.STORIES)
    words, error, fallback = None, None, False
    if mode.uses_asr:
        if answers.asr is None:
            return Verdict(Status.SERVER_FAILED, error=NOT_ASKED, mode=mode)
        if isinstance(answers.asr, Transcript):
            words = word_errors(case.text, answers.asr.text, rules)
            fallback = not answers.asr.text.strip() and bool(case.text.strip())
            if fallback and not words.length:
                # Nothing was said but a tag such as [noise], so nothing is the right thing to hear.
                fallback = False
                prediction = _SILENCE if prediction and rules.use_asr_results else prediction
        else:
            error, fallback = answers.asr.reason, True
    asr_error = error is not None
    if mode is Mode.ASR:
        status = Status.SERVER_FAILED if words is None else Status.FAILED if words.total else Status.PASSED
        return Verdict(status, words=words, error=error, mode=mode, asr_error=asr_error)
    facts: dict[str, Any] = {
        "unscored": rules.checks_nothing(case),
        "words": words,
        "asr_fallback": fallback,
        "mode": mode,
        "asr_error": asr_error,
    }
    if not isinstance(prediction, Prediction):
        return Verdict(Status.SERVER_FAILED, error=prediction.reason if prediction else NOT_ASKED, **facts)
    reading = chosen_reading(case, prediction, rules)
    if mode.uses_asr and not reading.passed:
        facts["blame"] = "nlu" if fallback else _blame(case, answers, rules)
    return reading.verdict(error=error, **facts)


def passes_nlu(case: Case, prediction: Prediction, rules: Rules) -> bool:
    """Whether the intent and all the entities are right."""
    return chosen_reading(case, prediction, rules).passed


def _blame(case: Case, answers: Answers, rules: Rules) -> Literal["asr", "nlu"] | None:
    if not rules.use_asr_results:
        return "nlu"
    if isinstance(answers.nlu_on_text, Prediction):
        return "asr" if passes_nlu(case, answers.nlu_on_text, rules) else "nlu"
    if isinstance(answers.asr, Transcript) and answers.asr.text.strip() == case.text.strip():
        return "nlu"
    # Words were heard in silence, which NLU is never asked about.
    return "asr" if not case.text.strip() and passes_nlu(case, _SILENCE, rules) else None
