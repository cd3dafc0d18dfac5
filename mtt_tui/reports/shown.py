"""Entities and their values in a few words, and where in an utterance they stand."""

import json
from collections.abc import Iterable, Iterator

from mtt_tui.model.annotations import Annotation, Json
from mtt_tui.model.answers import Entity
from mtt_tui.model.cases import Case
from mtt_tui.model.verdicts import EntityVerdict, Kind
from mtt_tui.scoring.values import accepts_any
from mtt_tui.text.spans import Locator, Span

ABSENT = "—"
_encode = json.JSONEncoder(ensure_ascii=False).encode
Mark = tuple[int, int, str, Kind]
"""Start and end in code points, the entity's name, and its verdict."""


def shown_annotation(annotation: Annotation, *, whole: bool = True) -> str:
    """Its words and its value. A structure is left out, unless `whole`."""
    words = annotation.formatted_literal if annotation.literal is None else annotation.literal
    return "any value" if accepts_any(annotation) else _words_and_value(words, annotation.stated_value, whole)


def shown_entity(entity: Entity, *, whole: bool = True) -> str:
    return _words_and_value(entity.literal or None, entity.value, whole)


def _words_and_value(words: str | None, value: Json, whole: bool) -> str:
    if value in (None, "") or (isinstance(value, dict) and not whole):
        return f"“{words or ''}”" if words or whole else ""
    return shown_value(value) if words in (None, value) else f"“{words}” → {shown_value(value)}"


def shown_value(value: Json) -> str:
    if isinstance(value, dict) and value:
        return ", ".join(_leaves(value))
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return ABSENT if value is None else value if isinstance(value, str) else _encode(value)


def _leaves(structure: dict[str, Json]) -> Iterator[str]:
    """Each field by the last part of its path: `DAY 4` for `nuance_CALENDAR.….nuance_DAY`."""
    for name, value in structure.items():
        if isinstance(value, dict) and len(structure) == 1:
            yield shown_value(value)
        else:
            short = name.rpartition(".")[2].removeprefix("nuance_")
            yield (
                f"{short} ({shown_value(value)})"
                if isinstance(value, dict)
                else f"{short} {shown_value(value)}"
            )


def shown_labels(case: Case) -> str:
    """Its sentence with each entity marked where it has a place, else listed after it."""
    text, done, apart = "", 0, []
    for entity in sorted(case.entities or (), key=lambda each: each.start or 0):
        value = (
            "" if entity.stated_value in (None, entity.literal) else f"={shown_value(entity.stated_value)}"
        )
        if entity.start is None or entity.end is None or entity.start < done:
            apart.append(f"  {entity.label}: {shown_annotation(entity)}")
        else:
            words = case.text[entity.start : entity.end]
            text += f"{case.text[done : entity.start]}‹{words}›{entity.label}{value}"
            done = entity.end
    return text + case.text[done:] + "".join(apart)


def shown_change(old: Case, new: Case) -> list[tuple[str, str]]:
    """A row's change in lines, each behind its sign: `-`, `+`, `→` for the intent, or a space."""
    before, after = shown_labels(old), shown_labels(new)
    if new.deleted:
        return [("-", before)]
    if old.deleted:
        return [("+", after), ("→", new.intent or "no intent")]
    if old.is_unchecked and (before, old.intent) == (after, new.intent):
        return [
            (" ", before),
            ("→", f"{'unseen,' if new.is_unseen else 'confirmed'} as {new.intent or 'no intent'}"),
        ]
    if old.excluded != new.excluded and (before, old.intent) == (after, new.intent):
        return [(" ", before), ("→", "no longer excluded from training")]
    lines = [(" ", before)] if before == after else [("-", before), ("+", after)]
    if (was := old.expected_intents) != (now := new.expected_intents):
        lines.append(("→", f"{was or 'no intent'} → {now or 'no intent'}"))
    return lines


def expected_marks(text: str, entities: Iterable[EntityVerdict], language: str = "en") -> Iterator[Mark]:
    locator = Locator(text, text, language)
    taken: set[Span] = set()
    for entity in entities:
        if span := next((span for span in _places(entity, text, locator) if span not in taken), None):
            taken.add(span)
            yield *span, entity.name, entity.kind


def found_marks(entities: Iterable[EntityVerdict]) -> Iterator[Mark]:
    for entity in entities:
        if entity.got and entity.got.start is not None and entity.got.end is not None:
            yield entity.got.start, entity.got.end, entity.got_name or entity.name, entity.kind


def _places(entity: EntityVerdict, text: str, locator: Locator) -> Iterator[Span]:
    """A truth TSV has no offsets, so the engine's come first where it found the right words in this text."""
    expected, got = entity.expected, entity.got
    if expected is None:
        return
    if got is None or entity.kind not in (Kind.MATCH, Kind.WRONG_ENTITY) or locator.marked(expected):
        yield from locator.likeliest(expected)
        return
    found = [span for span in locator.found(got) if text[slice(*span)] == got.literal]
    if expected.literal in (None, got.literal) and not expected.formatted_literal:
        # The usual case, which needs no search.
        yield from found
    yield from sorted(locator.likeliest(expected, got.literal), key=lambda span: span not in found) or found
