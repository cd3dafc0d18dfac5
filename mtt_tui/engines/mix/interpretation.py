"""An `InterpretResponse` as a `Prediction`. Both transports come through here, in protobuf's JSON form."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

from mtt_tui.engines.mix.status import reason, status_error, status_warnings
from mtt_tui.model.answers import Entity, Prediction, Reading
from mtt_tui.model.cases import Json
from mtt_tui.model.errors import EngineError

MAX_DEPTH = 32
T = TypeVar("T")
Span = tuple[int, int]


def read_prediction(response: Json, asked: str) -> Prediction:
    status = _field(response, "status", dict) or {}
    code = _field(status, "code", int) or 200
    message, details = (_field(status, name, str) or "" for name in ("message", "details"))
    if not 200 <= code < 300:
        raise status_error(code, message, details)
    result = _field(response, "result", dict)
    if result is None:
        raise EngineError(reason("The answer has no result", message, details))
    text = _field(result, "literal", str) or asked
    ranking = tuple(_reading(item, text) for item in _field(result, "interpretations", list) or ())
    if not ranking:
        raise EngineError(reason("The answer has no interpretation", message, details))
    best, warnings = ranking[0], status_warnings(message, details)
    return Prediction(
        text, best.intent, best.confidence, best.entities or (), ranking, warnings=warnings, raw=response
    )


@dataclass(frozen=True, slots=True)
class _Mention:
    chain: tuple[str, ...] = ()
    span: Span | None = None
    literal: str = ""
    formatted: str | None = None
    confidence: float | None = None


def _reading(interpretation: Json, text: str) -> Reading:
    single = _field(interpretation, "singleIntentInterpretation", dict) or {}
    intent = _field(single, "intent", str)
    if not intent:
        raise EngineError("An interpretation in the answer has no intent.")
    # Protobuf maps have no order, so the text gives one.
    entities = sorted(_leaves(single, _Mention(), text), key=lambda entity: (entity.start or 0, entity.name))
    # Protobuf leaves out a zero.
    return Reading(intent, _confidence(single) or 0.0, tuple(entities))


def _leaves(holder: Json, parent: _Mention, text: str) -> Iterator[Entity]:
    if len(parent.chain) > MAX_DEPTH:
        raise EngineError(f"The answer's entities are nested more than {MAX_DEPTH} deep.")
    for name, mentions in (_field(holder, "entities", dict) or {}).items():
        for mention in _field(mentions, "entities", list) or ():
            node, value = _described(mention, name, parent, text), _value(mention)
            children = list(_leaves(mention, node, text))
            # A predefined entity's structure is its answer, whatever parts it was built from.
            whole = name.startswith("nuance_") or all(child.value is None for child in children)
            if children and not (value is not None and whole):
                yield from children
                continue
            start, end = node.span or (None, None)
            chain = ":".join(node.chain)
            yield Entity(chain, node.literal, value, start, end, node.formatted, confidence=node.confidence)


def _described(mention: Json, name: str, parent: _Mention, text: str) -> _Mention:
    """An inner entity may leave out what it shares with the outer one."""
    literal = _field(mention, "literal", str) or ""
    span = _span(mention, name, literal, text)
    literal = literal or (text[span[0] : span[1]] if span else parent.literal)
    if span is None and parent.span and (start := text.find(literal, *parent.span)) >= 0:
        span = start, start + len(literal)
    inherited = parent.formatted if literal == parent.literal else None
    formatted = _field(mention, "formattedLiteral", str) or inherited
    return _Mention(
        (*parent.chain, name), span, literal, formatted, _confidence(mention) or parent.confidence
    )


def _span(mention: Json, name: str, literal: str, text: str) -> Span | None:
    text_range = _field(mention, "textRange", dict) or {}
    start, end = (_field(text_range, edge, int) or 0 for edge in ("startIndex", "endIndex"))
    if start == end == 0:
        return None
    if literal and text[start:end] != literal and (span := _from_utf16(start, end, literal, text)):
        return span
    if not 0 <= start <= end <= len(text):
        cause = f"The entity {reason(name)} is at {start} to {end}"
        raise EngineError(f"{cause}, outside the text of {len(text)} characters.")
    return start, end


def _from_utf16(start: int, end: int, literal: str, text: str) -> Span | None:
    """A server written in Java counts an emoji as two characters."""
    units = text.encode("utf-16-le", "replace")
    first, last = (len(units[: 2 * edge].decode("utf-16-le", "replace")) for edge in (start, end))
    return (first, last) if start >= 0 and 2 * end <= len(units) and text[first:last] == literal else None


def _value(mention: Json) -> Json:
    return _field(mention, "stringValue", str) or _whole_numbers(_field(mention, "structValue", dict)) or None


def _whole_numbers(value: Json, depth: int = 0) -> Json:
    """Every number of a Struct is a double on the wire, and the 4th of May is not the 4.0th."""
    if depth > MAX_DEPTH:
        raise EngineError(f"A value in the answer is nested more than {MAX_DEPTH} deep.")
    if isinstance(value, dict):
        return {name: _whole_numbers(value[name], depth + 1) for name in sorted(value)}
    if isinstance(value, list):
        return [_whole_numbers(item, depth + 1) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _confidence(message: dict[str, Json]) -> float | None:
    value = message.get("confidence")
    if value is None:
        return None
    # A 32-bit sum may round to just over 1.
    if type(value) not in (int, float) or not 0 <= value <= 1.001:
        raise EngineError("A confidence in the answer is not a number from 0 to 1.")
    return min(float(value), 1.0)


def _field(message: Json, name: str, kind: type[T]) -> T | None:
    if not isinstance(message, dict):
        raise EngineError(f"The answer is not Mix's: it has no object to hold `{name}`.")
    value = message.get(name, message.get(_snake_case(name)))
    if value is None or type(value) is kind:
        return value
    raise EngineError(f"The answer is not Mix's: `{name}` is of the wrong type.")


@cache
def _snake_case(name: str) -> str:
    return re.sub("(?=[A-Z])", "_", name).lower()
