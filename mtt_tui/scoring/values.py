"""Comparing an expected entity's value with a found one's."""

import json
import re
from collections.abc import Iterator, Mapping
from decimal import Decimal

from mtt_tui.model.annotations import Annotation, Json
from mtt_tui.model.answers import Entity
from mtt_tui.model.verdicts import FieldDiff
from mtt_tui.scoring.rules import Rules
from mtt_tui.text.respelling import respelled, texts

_NUMBER = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?")
_DIGIT = re.compile(r"\d")
# 10-20 is not 1020, though 555-1234 is 5551234.
_RANGE = re.compile(r"(?<![\d-])\d{1,3}[-–]\d{1,3}(?![\d-])")
_NO_VALUE: tuple[Json, ...] = (None, "", {}, [])


def found_value(entity: Entity) -> Json:
    """The canonical value, else the structure, else the literal."""
    return entity.literal if entity.value in _NO_VALUE else entity.value


def found_words(entity: Entity) -> str:
    """The literal; from an engine that sends none, its value if that is text."""
    return entity.literal or (entity.value if isinstance(entity.value, str) else "")


def accepts_any(annotation: Annotation) -> bool:
    """Whether the annotation asks only that the entity be found."""
    return not (annotation.literal or annotation.formatted_literal) and annotation.stated_value in (None, "")


def values_agree(annotation: Annotation, entity: Entity, rules: Rules) -> bool:
    """Whether every row of `field_diffs` would be equal."""
    for _, expected, got in _facets(annotation, entity):
        if expected != "" and not same_value(expected, got, rules):
            return False
    return not entity.invented


def field_diffs(annotation: Annotation, entity: Entity, rules: Rules) -> list[FieldDiff]:
    """One row for a plain value (`value`), for each facet given, and for each field of a structure."""
    rows = []
    for facet, expected, got in _facets(annotation, entity) or [("value", "", found_value(entity))]:
        if _is_structure(expected):
            prefix = "" if facet == "value" else facet
            rows += _structure_diffs(expected, got, prefix, rules)
        else:
            equal = not entity.invented and (expected == "" or same_value(expected, got, rules))
            rows.append(FieldDiff(facet, expected, got, equal))
    return rows


def same_value(expected: Json, got: Json, rules: Rules) -> bool:
    if isinstance(expected, str) and isinstance(got, str):
        return expected == got or _same_text(expected, got, rules)
    if _is_structure(expected) and _is_structure(got):
        return all(row.equal for row in _structure_diffs(expected, got, "", rules))
    if expected is None or got is None or isinstance(expected, dict | list) or isinstance(got, dict | list):
        return bool(expected == got)
    if isinstance(expected, bool) or isinstance(got, bool):
        return same_value(_as_text(expected), _as_text(got), rules)
    if expected == got or not _sizes(expected, rules).isdisjoint(_sizes(got, rules)):
        return True
    # "Four seven one nine" has no size of its own.
    number, text = (got, expected) if isinstance(expected, str) else (expected, got)
    return (
        isinstance(text, str)
        and not rules.options.strict
        and _same_text(repr(number).removesuffix(".0"), text, rules)
    )


def _same_text(expected: str, got: str, rules: Rules) -> bool:
    one, other = rules.value_text(expected), rules.value_text(got)
    if one == other or rules.options.strict or not _DIGIT.search(one + other):
        return one == other
    if any(map(_RANGE.search, (expected, got))) and all(map(_DIGIT.search, (expected, got))):
        return False
    said = rules.value_words(expected)
    return texts(said) == texts(respelled(said, rules.value_words(got), rules.language))


def _facets(annotation: Annotation, entity: Entity) -> list[tuple[str, Json, Json]]:
    """The name of each thing that the annotation states, with its value on both sides."""
    facets: list[tuple[str, Json, Json]] = []
    if annotation.literal is not None:
        facets.append(("literal", annotation.literal, found_words(entity)))
    if annotation.value is not None:
        facets.append(("value", annotation.value, found_value(entity)))
    if annotation.canonical is not None:
        # Beside marked words it is Rasa's `value`, which is the literal where there is no other.
        has_value = annotation.start is not None or entity.value not in _NO_VALUE
        facets.append(("canonical", annotation.canonical, found_value(entity) if has_value else None))
    if annotation.formatted_literal is not None:
        formatted = entity.formatted_literal or found_words(entity)
        facets.append(("formattedLiteral", annotation.formatted_literal, formatted))
    return facets


def _is_structure(value: Json) -> bool:
    return isinstance(value, dict | list) and bool(value)


def _structure_diffs(expected: Json, got: Json, prefix: str, rules: Rules) -> list[FieldDiff]:
    wanted, found = dict(_fields(expected, prefix)), dict(_fields(got, prefix))
    return [
        FieldDiff(
            path, wanted.get(path), found.get(path), same_value(wanted.get(path), found.get(path), rules)
        )
        for path in wanted | found
    ]


def _fields(value: Json, path: str) -> Iterator[tuple[str, Json]]:
    """The leaves by dotted path, so that nested and dotted structures look alike. A null is no field."""
    if _is_structure(value):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _fields(child, f"{path}.{key}" if path else str(key))
    elif value is not None:
        yield path or "value", value


def _as_text(value: Json) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _sizes(value: str | float, rules: Rules) -> set[Decimal]:
    """The numbers that a value can be read as: as it stands, and after the text rules ("four")."""
    forms = (value.strip(), rules.value_text(value)) if isinstance(value, str) else (repr(value),)
    return {Decimal(form) for form in forms if _NUMBER.fullmatch(form)}


def flattened(figures: Mapping[str, Json], prefix: str = "") -> dict[str, Json]:
    flat: dict[str, Json] = {}
    for name, value in figures.items():
        flat |= flattened(value, f"{prefix}{name}.") if isinstance(value, dict) else {prefix + name: value}
    return flat
