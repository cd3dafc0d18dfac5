"""Entities as a record's list of mentions, which may say where their words are."""

import re

from mtt_tui.model.cases import Annotation, Json
from mtt_tui.model.errors import InputError

_NAME_KEYS = ("entity", "label", "type", "category", "name")
_WORD_KEYS = ("text", "literal", "word")
_EXAMPLE = 'Write it like {"entity": "city", "start": 3, "end": 7}, where end is just past the words.'


def listed_entities(mentions: list[Json], text: str) -> tuple[Annotation, ...]:
    """Each is an object, or `[start, end, name]`. Raises `InputError`, without a place."""
    return tuple(_entity(_as_object(mention), text) for mention in mentions)


def _as_object(mention: Json) -> dict[str, Json]:
    if isinstance(mention, list) and len(mention) == 3:
        return dict(zip(("start", "end", "entity"), mention, strict=True))
    if not isinstance(mention, dict):
        raise InputError(f"an entity is neither an object nor [start, end, name]. {_EXAMPLE}")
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
        raise InputError(f"an entity has {'several names' if names else 'no name'}. {_EXAMPLE}")
    name, value = names.pop(), mention.get("value")
    words = next((str(mention[key]) for key in _WORD_KEYS if mention.get(key) is not None), None)
    role, group = (None if mention.get(key) in (None, "") else str(mention[key]) for key in ("role", "group"))
    start, end = _offset(mention.get("start")), _offset(mention.get("end"))
    if start is None and end is None:
        if words is None and value is None:
            raise InputError(f"the entity {name} has no start and end, text or value. {_EXAMPLE}")
        if words is None:
            return Annotation(name, value, role=role, group=group)
    elif not (type(start) is int and type(end) is int and 0 <= start < end <= len(text)):
        raise InputError(f"the entity {name} does not lie within the text. {_EXAMPLE}")
    elif words is not None and words.strip() != text[start:end].strip():
        raise InputError(f"the entity {name} says {words!r} but marks {text[start:end]!r}. {_EXAMPLE}")
    else:
        # A mouse easily takes in the space beside a word.
        start += len(text[start:end]) - len(text[start:end].lstrip()) if text[start:end].strip() else 0
        words = text[start:end].rstrip() or text[start:end]
        end = start + len(words)
    canonical = None if value == words else value
    return Annotation(name, literal=words, canonical=canonical, start=start, end=end, role=role, group=group)
