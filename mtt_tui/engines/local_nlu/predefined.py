"""Values of Mix's predefined entities, which no dictionary lists."""

import re
from collections.abc import Callable

from mtt_tui.engines.local_nlu.dates import calendar_value
from mtt_tui.engines.local_nlu.phrases import Words
from mtt_tui.model.cases import Json

_YES = frozenset(
    {"yes", "yeah", "yep", "yup", "sure", "ok", "okay", "correct", "right", "true", "absolutely"}
)
_NO = frozenset({"no", "nope", "nah", "incorrect", "wrong", "false"})
_COURTESIES = frozenset({"please", "thanks", "thank", "you", "that's"})
_NUMBER = re.compile(r"-?[0-9]{1,15}(\.[0-9]{1,15})?")


def number_value(words: Words) -> Json:
    match = _NUMBER.fullmatch(" ".join(words))
    if match is None:
        return None
    return float(match[0]) if match[1] else int(match[0])


def boolean_value(words: Words) -> Json:
    said = set(words) - _COURTESIES
    if said and (said <= _YES or said <= _NO):
        return said <= _YES
    return None


GRAMMARS: dict[str, Callable[[Words], Json]] = {
    "calendar": calendar_value,
    "number": number_value,
    "boolean": boolean_value,
}

GRAMMAR_OF_ENTITY = {
    "nuance_CALENDARX": "calendar",
    "DATE": "calendar",
    "TIME": "calendar",
    "nuance_CARDINAL_NUMBER": "number",
    "nuance_DOUBLE": "number",
    "nuance_NUMBER": "number",
    "nuance_BOOLEAN": "boolean",
    "YES_NO": "boolean",
}


def grammar_of_value(value: Json) -> str | None:
    """The grammar that gives values like this one, which a training sample states."""
    if isinstance(value, dict):
        return "calendar" if any(key.startswith("nuance_CALENDAR") for key in value) else None
    if isinstance(value, bool):
        return "boolean"
    return "number" if isinstance(value, int | float) else None
