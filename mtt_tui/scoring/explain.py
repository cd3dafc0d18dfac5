"""A verdict in a few plain words."""

from mtt_tui.model.answers import Mode
from mtt_tui.model.cases import Case
from mtt_tui.model.verdicts import EntityVerdict, Kind, Status, Verdict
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
    phrases = []
    if verdict.intent_right is False:
        phrases.append(f"{case.intent} taken for {verdict.intent or 'no intent'}")
    errors = [entity for entity in verdict.entities if entity.kind.is_error]
    confused = {(each.name, each.got_name) for each in errors if each.kind is Kind.WRONG_ENTITY}
    for entity in errors:
        phrases.append(_entity_phrase(entity, swapped=(entity.got_name, entity.name) in confused))
    return ", ".join(dict.fromkeys(phrases))


def _entity_phrase(entity: EntityVerdict, swapped: bool) -> str:
    if swapped:
        return " and ".join(sorted((entity.name, entity.got_name or ""))) + " swapped"
    return _PHRASES[entity.kind].format(name=entity.name, got_name=entity.got_name)
