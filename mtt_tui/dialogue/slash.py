"""Messages that name their own intent, such as `/inform{"vehicle": "car"}`, for a bot with no NLU model."""

import json
import re

from mtt_tui.model.answers import Entity, Prediction

EXTRACTOR = "RegexInterpreter"
_MESSAGE = re.compile(r"/(?P<intent>[^{@]+)(?:@(?P<confidence>\d*\.?\d+))?(?P<entities>\{.+)?", re.DOTALL)


def read_slash_message(text: str) -> Prediction | None:
    """`None` for any other text. As in Rasa, each entity spans the whole JSON object."""
    text = text.strip()
    if not (found := _MESSAGE.match(text)):
        return None
    start, end = found.span("entities")
    try:
        values = json.loads(found["entities"] or "{}")
    except (ValueError, RecursionError):
        values, warnings = {}, ["its entities are not valid JSON, so none were read"]
    else:
        warnings = []
    entities = tuple(
        Entity(name, text[start:end], value, start, end, extractor=EXTRACTOR)
        for name, given in values.items()
        for value in (given if isinstance(given, list) else [given])
    )
    confidence = min(float(found["confidence"] or 1), 1.0)
    return Prediction(text, found["intent"].strip(), confidence, entities, warnings=tuple(warnings))
