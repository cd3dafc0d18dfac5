"""A verdict in a few plain words."""

from mtt_tui.model.cases import Case, base_intent
from mtt_tui.model.modes import Mode
from mtt_tui.model.outcomes import Status
from mtt_tui.model.verdicts import EntityVerdict, Kind, StepVerdict, Verdict
from mtt_tui.text.display import counted

_PHRASES = {
    Kind.WRONG_ENTITY: "{name} taken for {got_name}",
    Kind.WRONG_SPAN: "wrong span for {name}",
    Kind.WRONG_VALUE: "wrong value for {name}",
    Kind.MISSING: "missing {name}",
    Kind.EXTRA: "extra {name}",
}


def mismatch_summary(case: Case, verdict: Verdict) -> str:
    """What went wrong, on one line, for a list row; `""` for a pass. Names are not yet safe to display."""
    if verdict.status is Status.PASSED:
        return ""
    if verdict.status is Status.SERVER_FAILED:
        return " ".join((verdict.error or "").split()) or "no answer"
    if verdict.mode is Mode.ASR and verdict.words:
        return counted(verdict.words.total, "character error" if verdict.words.characters else "word error")
    if first := verdict.first_wrong_step:
        if verdict.why:
            return f"turn {first.turn}: {' '.join(verdict.why.split())}"
        others = sum(not step.right for step in verdict.steps) - 1
        return f"turn {first.turn}: {step_summary(first)}" + (f" (+{others} more)" if others else "")
    return _utterance_summary(case.expected_intents, verdict)


def step_summary(step: StepVerdict) -> str:
    """What went wrong at one step of a story; `""` if nothing did."""
    if step.right:
        return ""
    if step.kind in ("check", "turn"):
        return f"expected {step.expected}, got {step.got}"
    words = (
        _utterance_summary(step.expected, step.nlu, in_story=True)
        if step.nlu
        else f"{step.expected} taken for {step.got}"
    )
    return f"wrong response, {words}" if _is_other_response(step) else words


def _is_other_response(step: StepVerdict) -> bool:
    if step.nlu and step.nlu.intent_right is False and step.expected and step.got:
        return base_intent(step.expected) == base_intent(step.got)
    return step.kind == "response"


def _utterance_summary(intent: str | None, verdict: Verdict, *, in_story: bool = False) -> str:
    phrases = []
    if verdict.intent_right is False:
        phrase = f"{intent} taken for {verdict.intent or 'no intent'}"
        phrases.append(f"{phrase} ({reading_note(verdict)})" if verdict.rejection else phrase)
    if not verdict.entities and verdict.rank == 1:
        return "".join(phrases)
    errors = [entity for entity in verdict.entities if entity.kind.is_error]
    confused = {(each.name, each.got_name) for each in errors if each.kind is Kind.WRONG_ENTITY}
    for entity in errors:
        phrase = _entity_phrase(entity, swapped=(entity.got_name, entity.name) in confused)
        # A story's row shows its name and not the message, so it needs the words that were missed.
        if in_story and entity.kind is Kind.MISSING and entity.expected:
            phrase += f"={entity.expected.literal or entity.expected.value}"
        phrases.append(phrase)
    summary = ", ".join(dict.fromkeys(phrases))
    return f"{summary} ({reading_note(verdict)})" if verdict.rank > 1 else summary


def reading_note(verdict: Verdict) -> str:
    """Why the intent that was judged is not the engine's first answer; `""` if it is."""
    if rejection := verdict.rejection:
        # Rounding must not make a confidence look as high as the threshold that it missed.
        rounded = round(rejection.confidence, 2)
        confidence = rounded if rounded < rejection.threshold else rejection.confidence
        intent = rejection.intent or "no intent"
        return f"{intent} at {confidence}, under the threshold {rejection.threshold:g}"
    return f"reading {verdict.rank} of the n-best list" if verdict.rank > 1 else ""


def _entity_phrase(entity: EntityVerdict, swapped: bool) -> str:
    if swapped:
        return " and ".join(sorted((entity.name, entity.got_name or ""))) + " swapped"
    return _PHRASES[entity.kind].format(name=entity.name, got_name=entity.got_name)
