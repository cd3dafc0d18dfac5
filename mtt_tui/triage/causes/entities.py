"""The fault behind one wrong entity."""

from collections.abc import Callable

from mtt_tui.model.answers import Entity
from mtt_tui.model.cases import Annotation
from mtt_tui.model.verdicts import EntityVerdict, Kind
from mtt_tui.scoring.rules import Rules
from mtt_tui.scoring.values import field_diffs, found_value, found_words, same_value, values_agree
from mtt_tui.triage.causes.model import Fault, Pattern
from mtt_tui.triage.causes.wording import NEVER_SEEN, instead, quoted

_FACETS = ("value", "literal", "canonical", "formattedLiteral")


def entity_fault(
    position: int, entity: EntityVerdict, rules: Rules, is_new: Callable[[Annotation], bool] | None
) -> Fault:
    expected, got, name = entity.expected, entity.got, entity.name
    if got is None:
        assert expected
        words = expected.words
        note = "" if is_new is None else NEVER_SEEN if is_new(expected) else "Seen in training"
        return Fault(position, Pattern("entity_missed", (name,)), words and quoted(words), note=note)
    if expected is None:
        return Fault(position, Pattern("entity_extra", (name,)), quoted(found_words(got)))
    if entity.kind is Kind.WRONG_ENTITY:
        symptom = Pattern("entity_confused", (name, entity.got_name or ""))
        return Fault(position, symptom, quoted(found_words(got)))
    if entity.kind is Kind.WRONG_SPAN:
        wanted, found = expected.words, found_words(got)
        narrower = _edge_words(name, rules.value_text(wanted), rules.value_text(found))
        example = f"{quoted(found)} at another place" if found == wanted else instead(found, wanted)
        return Fault(position, Pattern("wrong_span", (name,)), example, narrower)
    return _value_fault(position, name, expected, got, rules)


def hidden_value_fault(position: int, entity: EntityVerdict, rules: Rules) -> Fault | None:
    """A misnamed entity whose structure is wrong too would still fail under the right name."""
    expected, got = entity.expected, entity.got
    if entity.kind is not Kind.WRONG_ENTITY or not expected or not got:
        return None
    if not isinstance(got.value, dict) or not isinstance(expected.stated_value, dict):
        return None
    return (
        None
        if values_agree(expected, got, rules)
        else _value_fault(position, entity.name, expected, got, rules)
    )


def _edge_words(name: str, wanted: str, found: str) -> Pattern | None:
    """What one span has beyond the other, if it is all at one end: `the`, `'s`."""
    for kind, longer, shorter in (("extra_word", found, wanted), ("dropped_word", wanted, found)):
        for rest in (longer.removeprefix(shorter), longer.removesuffix(shorter)):
            if rest != longer and rest.strip():
                return Pattern(kind, (name, quoted(rest)))
    return None


def _value_fault(position: int, name: str, expected: Annotation, got: Entity, rules: Rules) -> Fault:
    wrong = [diff for diff in field_diffs(expected, got, rules) if not diff.equal]
    fields = [diff for diff in wrong if diff.path not in _FACETS]
    words, value = found_words(got), found_value(got)
    if not wrong:  # A bare value where a structure with just that value was expected.
        return Fault(position, Pattern("wrong_value", (name,)), quoted(value))
    narrower = None
    if fields and len(fields) == len(wrong):
        if len(fields) == 1:
            narrower = Pattern("wrong_field", (name, _field_name(fields[0].path)))
    elif words and (expected.literal is None or same_value(expected.literal, words, rules)):
        narrower = Pattern("wrong_mapping", (name, quoted(rules.value_text(words)), quoted(value)))
        if same_value(words, value, rules):
            narrower = Pattern("unmapped", (name, quoted(rules.value_text(words)), quoted(wrong[0].expected)))
    first = wrong[0]
    example = instead(first.got, first.expected)
    if first.path not in _FACETS:
        example = f"{_field_name(first.path)} {example} in {quoted(words)}"
    return Fault(position, Pattern("wrong_value", (name,)), example, narrower)


def _field_name(path: str) -> str:
    """`MONTH` for Mix's `nuance_CALENDAR.nuance_DATE.nuance_DATE_ABS.nuance_MONTH`; other paths in full."""
    leaf = path.rpartition(".")[2]
    return leaf.removeprefix("nuance_") if leaf.startswith("nuance_") else path.removeprefix("canonical.")
