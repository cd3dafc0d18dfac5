"""The fault behind one wrong entity."""

from collections.abc import Callable

from mtt_tui.model.answers import Entity
from mtt_tui.model.cases import Annotation
from mtt_tui.model.verdicts import EntityVerdict, Kind
from mtt_tui.scoring.rules import Rules
from mtt_tui.scoring.values import field_diffs, found_value, found_words, same_value
from mtt_tui.triage.causes.model import Fault, Symptom
from mtt_tui.triage.causes.wording import quoted
from mtt_tui.triage.unseen import expected_words

_FACETS = ("value", "literal", "canonical", "formattedLiteral")


def entity_fault(
    position: int, entity: EntityVerdict, rules: Rules, is_new: Callable[[Annotation], bool] | None
) -> Fault:
    expected, got, name = entity.expected, entity.got, entity.name
    if got is None:
        assert expected
        words = expected_words(expected)
        note = "Never seen in training" if is_new and is_new(expected) else ""
        return Fault(position, Symptom("entity_missed", (name,)), words and quoted(words), note=note)
    if expected is None:
        return Fault(position, Symptom("entity_extra", (name,)), quoted(found_words(got)))
    if entity.kind is Kind.WRONG_ENTITY:
        symptom = Symptom("entity_confused", (name, entity.got_name or ""))
        return Fault(position, symptom, quoted(found_words(got)))
    if entity.kind is Kind.WRONG_SPAN:
        wanted, found = expected_words(expected), found_words(got)
        narrower = _edge_words(name, rules.value_text(wanted), rules.value_text(found))
        return Fault(
            position, Symptom("wrong_span", (name,)), f"{quoted(found)} for {quoted(wanted)}", narrower
        )
    return _value_fault(position, name, expected, got, rules)


def _edge_words(name: str, wanted: str, found: str) -> Symptom | None:
    """The words by which one span is longer than the other, if they are all at one end."""
    for kind, longer, shorter in (("extra_word", found, wanted), ("dropped_word", wanted, found)):
        for rest in (longer.removeprefix(f"{shorter} "), longer.removesuffix(f" {shorter}")):
            if rest != longer:
                return Symptom(kind, (name, quoted(rest)))
    return None


def _value_fault(position: int, name: str, expected: Annotation, got: Entity, rules: Rules) -> Fault:
    wrong = [diff for diff in field_diffs(expected, got, rules) if not diff.equal]
    fields = [diff for diff in wrong if diff.path not in _FACETS]
    words, value = found_words(got), found_value(got)
    narrower = None
    if fields and len(fields) == len(wrong):
        if len(fields) == 1:
            narrower = Symptom("wrong_field", (name, _field_name(fields[0].path)))
    elif words and (expected.literal is None or same_value(expected.literal, words, rules)):
        narrower = Symptom("wrong_mapping", (name, quoted(rules.value_text(words)), quoted(value)))
        if same_value(words, value, rules):
            narrower = Symptom("unmapped", (name, quoted(rules.value_text(words)), quoted(wrong[0].expected)))
    first = wrong[0]
    example = f"{quoted(first.got)} for {quoted(first.expected)}"
    if first.path not in _FACETS:
        example = f"{_field_name(first.path)} {example} in {quoted(words)}"
    return Fault(position, Symptom("wrong_value", (name,)), example, narrower)


def _field_name(path: str) -> str:
    """`MONTH` for Mix's `nuance_CALENDAR.nuance_DATE.nuance_DATE_ABS.nuance_MONTH`; other paths in full."""
    leaf = path.rpartition(".")[2]
    return leaf.removeprefix("nuance_") if leaf.startswith("nuance_") else path
