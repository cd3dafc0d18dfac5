"""Reads an answer of `/model/parse`. Whatever breaks the contract is an error, never a guess."""

from collections.abc import Mapping
from types import NoneType

from mtt_tui.model.answers import Entity, Prediction, Reading
from mtt_tui.model.cases import Json, base_intent
from mtt_tui.model.errors import EngineError

DEFAULT_SELECTOR = "default"
_NUMBER = (int, float, NoneType)
_TEXT = (str, NoneType)
_CONFIDENCES = ("confidence", "confidence_entity", "confidence_role", "confidence_group")


def parse_answer(answer: Json) -> Prediction:
    """Offsets refer to the answer's own text, which Rasa 3 strips of outer white space."""
    text = _field(answer, "text", str)
    responses = _responses(_optional(answer, "response_selector", dict) or {})
    intent = _reading(_field(answer, "intent", dict), responses)
    ranking = [_reading(entry, responses) for entry in _optional(answer, "intent_ranking", list) or ()]
    tokens = _optional(answer, "text_tokens", list)
    return Prediction(
        text=text,
        intent=intent.intent or None,
        confidence=intent.confidence,
        entities=tuple(_entity(entry, text) for entry in _field(answer, "entities", list)),
        ranking=tuple(reading for reading in ranking if reading.intent),
        tokens=None if tokens is None else tuple(_span(token, text) for token in tokens),
        responses=tuple(responses.items()),
        raw=answer,
    )


def _reading(entry: Json, responses: Mapping[str, Reading]) -> Reading:
    name = _field(entry, "name", _TEXT) or ""
    # Every selector answers every text, so its choice counts only where it belongs to this intent.
    chosen = responses.get(name) or responses.get(DEFAULT_SELECTOR)
    if chosen and base_intent(chosen.intent) == name:
        name = chosen.intent
    return Reading(name, _field(entry, "confidence", _NUMBER))


def _responses(selectors: Json) -> dict[str, Reading]:
    chosen = {}
    for name, selector in selectors.items():
        if name == "all_retrieval_intents":
            continue
        response = _optional(selector, "response", dict) or {}
        key = _optional(response, "intent_response_key", str)
        if key := key or _optional(selector, "full_retrieval_intent", str):  # the latter in 1.10
            chosen[name] = Reading(key, _optional(response, "confidence", _NUMBER))
    return chosen


def _entity(entry: Json, text: str) -> Entity:
    name = _field(entry, "entity", str)
    edges = [entry.get("start"), entry.get("end")]
    # A custom extractor may give a value that no words stand for.
    start, end = (None, None) if edges == [None, None] else _span(edges, text)
    confidences = [found for key in _CONFIDENCES if (found := _optional(entry, key, _NUMBER)) is not None]
    group = _optional(entry, "group", (str, int))
    return Entity(
        name=name,
        literal="" if start is None else text[start:end],
        value=_field(entry, "value", object),
        start=start,
        end=end,
        role=_optional(entry, "role", str),
        group=None if group is None else str(group),
        confidence=min(confidences, default=None),
        extractor=_optional(entry, "extractor", str),
    )


def _span(edges: Json, text: str) -> tuple[int, int]:
    if not isinstance(edges, list) or [type(edge) for edge in edges] != [int, int]:
        raise _broken(f"the offsets {edges!r:.60} are not two whole numbers")
    start, end = edges
    if not 0 <= start <= end <= len(text):
        raise _broken(f"the offsets {start} to {end} are outside its text of {len(text)} characters")
    return start, end


def _field(holder: Json, name: str, kind: type | tuple[type, ...]) -> Json:
    if isinstance(holder, dict) and name not in holder:
        raise _broken(f"`{name}` is missing")
    value = _optional(holder, name, kind)
    if not isinstance(value, kind):
        raise _broken(f"`{name}` is null")
    return value


def _optional(holder: Json, name: str, kind: type | tuple[type, ...]) -> Json:
    if not isinstance(holder, dict):
        raise _broken(f"an object with `{name}` was expected, not a {type(holder).__name__}")
    value = holder.get(name)
    # Python counts true and false as numbers.
    fits = isinstance(value, kind) and (kind is object or not isinstance(value, bool))
    if value is not None and not fits:
        raise _broken(f"`{name}` must not be a {type(value).__name__}")
    return value


def _broken(cause: str) -> EngineError:
    return EngineError(f"Rasa's answer cannot be read: {cause}.")
