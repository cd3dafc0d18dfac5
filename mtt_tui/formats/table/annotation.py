"""A truth file's entities: an annotation cell's JSON object, or a record's list of mentions."""

import json
import re
from collections.abc import Iterable
from functools import lru_cache

from mtt_tui.formats.syntax.strict_json import Members, parse_members, plain
from mtt_tui.model.annotations import Annotation, Json
from mtt_tui.model.errors import InputError

_EXAMPLE = 'Write it like {"city": "Oslo", "seats": 2}, or {} for none.'
_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode
_FACETS = ("literal", "canonical", "formattedliteral")
_NAME_KEYS = ("entity", "label", "type", "category", "name")
_WORD_KEYS = ("text", "literal", "word")
_MENTION_EXAMPLE = 'Write it like {"entity": "city", "start": 3, "end": 7}, where end is just past the words.'


@lru_cache(maxsize=1 << 12)
def parse_annotation(cell: str) -> tuple[Annotation, ...] | None:
    """`None` for an empty cell. Raises `InputError`, with the column within the cell where it is known."""
    if not cell.strip():
        return None
    try:
        members = parse_members(cell)
    except InputError as error:
        fault = error.problem
        raise InputError(f"{fault.message} {_EXAMPLE}", fault.path, fault.line, fault.column) from None
    if members == []:
        return ()
    if not isinstance(members, Members):
        raise InputError(f"the annotation is not a JSON object. {_EXAMPLE}")
    entities = []
    # A repeated name means what a list means: several mentions.
    for written_name, written in members:
        name, expected = plain(written_name).strip(), plain(written)
        if not name:
            raise InputError("an entity in the annotation has no name. Name it, or remove it.")
        entities += [_mention(name, one) for one in (expected if isinstance(expected, list) else [expected])]
    return tuple(entities)


def format_annotation(entities: Iterable[Annotation] | None) -> str:
    if entities is None:
        return ""
    return _encode(by_label((entity.label, annotation_value(entity)) for entity in entities))


def annotation_value(annotation: Annotation) -> Json:
    """The JSON that stands for one mention in a cell."""
    if annotation.value is not None:
        return annotation.value
    facets = {
        "literal": annotation.literal,
        "canonical": annotation.canonical,
        "formattedLiteral": annotation.formatted_literal,
    }
    return {facet: value for facet, value in facets.items() if value is not None} or ""


def _mention(name: str, expected: Json) -> Annotation:
    if expected is None or expected == {}:
        raise _states_nothing(name)
    if isinstance(expected, dict) and any(_facet(key) in _FACETS for key in expected):
        return _faceted(name, expected)
    return Annotation(name, expected)


def _faceted(name: str, written: dict[str, Json]) -> Annotation:
    facets: dict[str, Json] = {}
    for key, value in written.items():
        if _facet(key) not in _FACETS or _facet(key) in facets:
            remedy = "Use literal, canonical and formattedLiteral, each at most once."
            raise InputError(f"{name} has {key!r} among its facets. {remedy}")
        facets[_facet(key)] = value
    if all(value is None for value in facets.values()):
        raise _states_nothing(name)
    literal, canonical, formatted = map(facets.get, _FACETS)
    return Annotation(
        name, literal=_words(name, literal), canonical=canonical, formatted_literal=_words(name, formatted)
    )


def _facet(key: str) -> str:
    return key.lower().replace("_", "")


def _words(name: str, literal: Json) -> str | None:
    if literal is None or isinstance(literal, str):
        return literal
    if type(literal) is int:
        return str(literal)
    raise InputError(f"the literal of {name} is not text. Put the words in quotes.")


def _states_nothing(name: str) -> InputError:
    return InputError(f'{name} has no expected value. Give one, or "" to accept any, or remove the entity.')


def by_label(mentions: Iterable[tuple[str, Json]]) -> dict[str, Json]:
    """A label's one value, or a list of them. A value that is itself a list is always listed."""
    values: dict[str, list[Json]] = {}
    for label, value in mentions:
        values.setdefault(label, []).append(value)
    return {name: got if len(got) > 1 or isinstance(got[0], list) else got[0] for name, got in values.items()}


def listed_entities(mentions: list[Json], text: str) -> tuple[Annotation, ...]:
    """Each is an object, or `[start, end, name]`. Raises `InputError`, without a place."""
    return tuple(_entity(_as_object(mention), text) for mention in mentions)


def _as_object(mention: Json) -> dict[str, Json]:
    if isinstance(mention, list) and len(mention) == 3:
        return dict(zip(("start", "end", "entity"), mention, strict=True))
    if not isinstance(mention, dict):
        raise InputError(f"an entity is neither an object nor [start, end, name]. {_MENTION_EXAMPLE}")
    return mention


def _offset(written: Json) -> Json:
    """Data frames write 3 as 3.0 or as text."""
    found = re.fullmatch(r"([0-9]{1,9})(?:\.0+)?", str(written))
    return int(found[1]) if found else written


def _entity(mention: dict[str, Json], text: str) -> Annotation:
    names = {str(mention[key]).strip() for key in _NAME_KEYS if mention.get(key) not in (None, "")}
    if isinstance(labels := mention.get("labels"), list):
        names = {str(label).strip() for label in labels}
    if len(names) != 1:
        raise InputError(f"an entity has {'several names' if names else 'no name'}. {_MENTION_EXAMPLE}")
    name, value = names.pop(), mention.get("value")
    words = next((str(mention[key]) for key in _WORD_KEYS if mention.get(key) is not None), None)
    role, group = (None if mention.get(key) in (None, "") else str(mention[key]) for key in ("role", "group"))
    start, end = _offset(mention.get("start")), _offset(mention.get("end"))
    if start is None and end is None:
        if words is None and value is None:
            raise InputError(f"the entity {name} has no start and end, text or value. {_MENTION_EXAMPLE}")
        if words is None:
            return Annotation(name, value, role=role, group=group)
    elif not (type(start) is int and type(end) is int and 0 <= start < end <= len(text)):
        raise InputError(f"the entity {name} does not lie within the text. {_MENTION_EXAMPLE}")
    elif words is not None and words.strip() != text[start:end].strip():
        raise InputError(
            f"the entity {name} says {words!r} but marks {text[start:end]!r}. {_MENTION_EXAMPLE}"
        )
    else:
        # A mouse easily takes in the space beside a word.
        start += len(text[start:end]) - len(text[start:end].lstrip()) if text[start:end].strip() else 0
        words = text[start:end].rstrip() or text[start:end]
        end = start + len(words)
    canonical = None if value == words else value
    return Annotation(name, literal=words, canonical=canonical, start=start, end=end, role=role, group=group)
