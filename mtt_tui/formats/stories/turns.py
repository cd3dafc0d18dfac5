"""The parts of a user's turn that both formats write alike."""

import re

from mtt_tui.formats.rasa.markup import parse_markup
from mtt_tui.formats.syntax.strict_json import parse_json
from mtt_tui.model.cases import Annotation, Json
from mtt_tui.model.errors import InputError
from mtt_tui.model.stories import UserTurn

FILLED = "filled"
"""What Rasa puts in a text slot that a story names without a value."""
_PAYLOAD = re.compile(r"/[^\s{]+\s*(\{.*)", re.DOTALL)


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
