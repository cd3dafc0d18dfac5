"""Rasa's inline entity markup: `[Oslo](port)`, `[Oslo](port:OSL)`, `[Oslo]{"entity": "port"}`."""

import json
import re

from mtt_tui.formats.syntax.strict_json import parse_json
from mtt_tui.model.annotations import Annotation, Json
from mtt_tui.model.errors import InputError

MAX_EXAMPLE_CHARACTERS = 10_000
_MARKUP = re.compile(
    r"\[(?P<words>[^\]]++)\]"
    r"(?:\((?P<name>[^:)]++)(?::(?P<value>[^)]++))?\)|(?P<json>\{[^}]*+\}?|\[\s*\{[^\]]*+\]?))"
)


def parse_markup(example: str) -> tuple[str, tuple[Annotation, ...]]:
    """The text without its markup, and the entities in it. Raises `InputError`, without a place."""
    if len(example) > MAX_EXAMPLE_CHARACTERS:
        raise InputError(f"the example is longer than {MAX_EXAMPLE_CHARACTERS:,} characters. Shorten it.")
    text, entities, done = "", [], 0
    for found in _MARKUP.finditer(example):
        text += example[done : found.start()]
        start, done = len(text), found.end()
        text += found["words"]
        entities += [entity_at(text, start, len(text), details) for details in _details(found)]
    return text + example[done:], tuple(entities)


def marks_in(example: str) -> dict[str, str]:
    """What follows each entity's words, as it is written, by the JSON of what it says."""
    marks = {}
    for found in _MARKUP.finditer(example):
        said = [{key: value for key, value in each.items() if value is not None} for each in _details(found)]
        marks[json.dumps(said, sort_keys=True)] = found[0][len(found["words"]) + 2 :]
    return marks


def entity_at(text: str, start: int, end: int, details: Json) -> Annotation:
    """The annotation for Rasa's `{"entity": ..., "value": ..., "role": ..., "group": ...}`."""
    name = details.get("entity") if isinstance(details, dict) else None
    if not isinstance(name, str) or not name.strip():
        raise InputError(f'the entity on {text[start:end]!r} has no name. Add "entity": "its name".')
    role, group = (None if details.get(key) in (None, "") else str(details[key]) for key in ("role", "group"))
    return Annotation(
        name.strip(),
        literal=text[start:end],
        canonical=details.get("value"),
        start=start,
        end=end,
        role=role,
        group=group,
    )


def _details(found: re.Match[str]) -> list[Json]:
    if not found["json"]:
        return [{"entity": found["name"], "value": found["value"]}]
    details = parse_json(found["json"])
    return details if isinstance(details, list) else [details]
