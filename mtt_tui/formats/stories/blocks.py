"""Stories, rules and turns as both formats write them, before checkpoints and alternatives are expanded."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from mtt_tui.formats.rasa.markup import parse_markup
from mtt_tui.formats.syntax.strict_json import parse_json
from mtt_tui.model.annotations import Annotation, Json
from mtt_tui.model.errors import InputError, Problem
from mtt_tui.model.stories import Rule, Step, UserTurn

FILLED = "filled"
"""What Rasa puts in a text slot that a story names without a value."""
_PAYLOAD = re.compile(r"/[^\s{]+\s*(\{.*)", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Checkpoint:
    name: str
    line: int
    conditions: Mapping[str, Json] = field(default_factory=dict)


Alternatives = tuple[tuple[Step, ...], ...]
"""One written step: the choices of an OR, or a single one. A choice may set several slots."""


@dataclass(frozen=True, slots=True)
class Block:
    name: str
    source: str
    line: int
    items: list[Alternatives | Checkpoint]
    rule: Rule | None = None
    """For a rule: everything but its steps."""


def skipped(name: str, error: InputError, source: str, line: int) -> Problem:
    return Problem("error", f"{name!r} is skipped: {error.problem.message}", source, line)


def spoken_turn(intent: str | None, written: str, line: int) -> UserTurn:
    """A turn with annotated text, or with a button's payload: `/inform{"port": "Oslo"}`."""
    if payload := _PAYLOAD.fullmatch(written):
        return UserTurn(intent, written, stated_entities(payload[1]), line)
    text, entities = parse_markup(written)
    return UserTurn(intent, text, entities, line)


def stated_entities(written: str | None) -> tuple[Annotation, ...]:
    """A list gives one entity for each item."""
    return tuple(
        Annotation(name, "" if value is None else value)
        for name, values in json_object(written).items()
        for value in (values if isinstance(values, list) else [values])
    )


def json_object(written: str | None) -> dict[str, Json]:
    value = parse_json(written) if written else {}
    if not isinstance(value, dict):
        raise InputError('this is not a JSON object. Write {"name": "value"}.')
    return value
