"""A service's JSON as a `Prediction`. Whatever does not fit the expressions is an error, never a guess."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError
from jmespath.functions import Functions

from mtt_tui.engines.http_client import parsed_json
from mtt_tui.engines.settings import Setting
from mtt_tui.model.annotations import Json
from mtt_tui.model.answers import Entity, Prediction, Reading
from mtt_tui.model.errors import EngineError, InputError
from mtt_tui.text.secrets import redact_json

_LONGEST_EXCERPT = 160
UNITS = {"code_points": ("utf-32-le", 4), "utf16": ("utf-16-le", 2), "bytes": ("utf-8", 1)}
# Each expression's meaning, and its default: the shape of Rasa's answer.
_EXPRESSIONS = {
    "error": ("a reason to take the answer for a failure", ""),
    "inner_json": ("a string that holds JSON, which the other expressions then read", ""),
    "intent": ("the intent", "intent.name"),
    "confidence": ("the intent's confidence", "intent.confidence"),
    "ranking": ("the list of other readings", "intent_ranking"),
    "ranking_intent": ("a reading's intent", "name"),
    "ranking_confidence": ("a reading's confidence", "confidence"),
    "entities": ("the list of entities", "entities"),
    "entity_name": ("an entity's name", "entity"),
    "entity_literal": ("an entity's words", "text"),
    "entity_value": ("an entity's value", "value"),
    "entity_start": ("where an entity starts", "start"),
    "entity_end": ("where an entity ends", "end"),
    "entity_length": ("an entity's length, instead of its end", ""),
    "entity_role": ("an entity's role", "role"),
    "entity_group": ("an entity's group", "group"),
}
_ALWAYS_REQUIRED = {"intent", "entities", "entity_name"}
_NEVER_REQUIRED = {"error", "entity_value", "entity_role", "entity_group"}
_OFFSETS_WARNING = "An entity's offsets do not point at its words, and were left out. Check `offsets`."

ANSWER_SETTINGS = (
    *(
        Setting(
            name,
            f"JMESPath to {meaning}" + (f"; default: {default}" if default else ""),
            advanced=name not in ("intent", "confidence", "entities"),
        )
        for name, (meaning, default) in _EXPRESSIONS.items()
    ),
    Setting("offsets", f"what offsets count: {', '.join(UNITS)}", default="code_points", advanced=True),
)


class AnswerField:
    """Each reader gives `None` for a stated null or `""`, and for an expression that is turned off."""

    def __init__(self, setting: str, expression: str, *, required: bool) -> None:
        self._name = f"`{setting}` ({expression})"
        self._required = required
        self._parsed = None
        if not expression:
            return
        try:
            self._parsed = jmespath.compile(expression)
        except JMESPathError as error:
            cause = str(error).splitlines()[0].removesuffix(", for expression:").rstrip(":")
            raise InputError(f"{self._name} is not a JMESPath expression: {cause}.") from None
        if unknown := _functions(self._parsed.parsed) - Functions.FUNCTION_TABLE.keys():
            raise InputError(f"{self._name} calls {min(unknown)}(), which JMESPath does not have.")

    def value(self, data: Json) -> Json:
        if self._parsed is None:
            return None
        try:
            found = self._parsed.search(data)
        except (JMESPathError, TypeError, ValueError) as error:
            raise EngineError(f"{self._name} does not fit the answer: {excerpt(str(error))}") from None
        if found is None and self._required and not self._states_none(data):
            raise EngineError(f"{self._name} is missing from the answer: {excerpt(data)}")
        return None if found == "" else found

    def text(self, data: Json) -> str | None:
        found: str | None = self._typed(data, (str,), "text")
        return found

    def name(self, data: Json) -> str:
        if (found := self.text(data)) is None:
            raise EngineError(f"{self._name} is empty in the answer: {excerpt(data)}")
        return found

    def number(self, data: Json) -> float | None:
        found: float | None = self._typed(data, (int, float), "a number")
        return found

    def offset(self, data: Json) -> int | None:
        found = self.number(data)
        if found is not None and found != int(found):
            raise EngineError(f"{self._name} must be a whole number, and is {found}.")
        return None if found is None else int(found)

    def items(self, data: Json) -> list[Json]:
        return self._typed(data, (list,), "a list") or []

    def _typed(self, data: Json, types: tuple[type, ...], wanted: str) -> Json:
        found = self.value(data)
        if found is not None and type(found) not in types:
            raise EngineError(f"{self._name} must be {wanted}, and is {excerpt(found)}")
        return found

    def _states_none(self, data: Json) -> bool:
        """JMESPath gives null for both cases, so search again in a copy whose own nulls are marked."""
        assert self._parsed
        with suppress(JMESPathError, TypeError, ValueError):
            return data is not None and isinstance(self._parsed.search(_marked(data)), _StatedNone)
        return False


class _StatedNone(dict[str, Json]):
    """A null that the server sent. Every field of it is one too."""

    def get(self, *key: Any) -> "_StatedNone":
        return self


class _StatedEmpty(list[Json]):
    """An empty list that the server sent, so that `intents[0].name` says "none"."""

    def __getitem__(self, index: Any) -> Any:
        return [] if isinstance(index, slice) else _StatedNone()


def excerpt(data: Json) -> str:
    text = json.dumps(redact_json(data), ensure_ascii=False)
    return text if len(text) <= _LONGEST_EXCERPT else f"{text[:_LONGEST_EXCERPT]}…"


def _marked(data: Json) -> Json:
    if isinstance(data, dict):
        return {name: _marked(item) for name, item in data.items()}
    if isinstance(data, list):
        return [_marked(item) for item in data] or _StatedEmpty()
    return _StatedNone() if data is None else data


def _functions(node: Json) -> set[str]:
    if not isinstance(node, dict):
        return set()
    called = {node["value"]} if node["type"] == "function_expression" else set()
    return called.union(*map(_functions, node["children"]))


class AnswerReader:
    def __init__(self, settings: Mapping[str, Json]) -> None:
        self._unit: str = settings["offsets"]
        if self._unit not in UNITS:
            raise InputError(f"`offsets` must be one of: {', '.join(UNITS)}.")
        if settings["entity_end"] and settings["entity_length"]:
            raise InputError("Give `entity_end` or `entity_length`, not both.")
        self._by_length = bool(settings["entity_length"])
        self._is_wrapped = bool(settings["inner_json"])
        self._fields = {name: _field(name, settings[name]) for name in _EXPRESSIONS}

    def read(self, text: str, answer: Json) -> Prediction:
        fields = self._fields
        if reason := fields["error"].value(answer):
            raise EngineError(f"The answer cannot be used: {excerpt(reason)}")
        raw, answer = answer, self._unwrapped(answer)
        intent = fields["intent"].text(answer)
        best = Reading(intent, fields["confidence"].number(answer)) if intent else None
        entities = [self._entity(text, item) for item in fields["entities"].items(answer)]
        placed = [
            entity if _fits(entity, text) else replace(entity, start=None, end=None) for entity in entities
        ]
        return Prediction(
            text,
            intent,
            best.confidence if best else None,
            tuple(placed),
            self._ranking(best, answer) if best else (),
            warnings=() if placed == entities else (_OFFSETS_WARNING,),
            raw=raw,
        )

    def _unwrapped(self, answer: Json) -> Json:
        if not self._is_wrapped:
            return answer
        return parsed_json(self._fields["inner_json"].name(answer).encode(errors="replace"))

    def _ranking(self, best: Reading, answer: Json) -> tuple[Reading, ...]:
        """The winner first, whether or not the service lists it; the rest by confidence, if all have one."""
        fields = self._fields
        readings = [
            Reading(fields["ranking_intent"].name(item), fields["ranking_confidence"].number(item))
            for item in fields["ranking"].items(answer)
        ]
        others = [reading for reading in readings if reading.intent != best.intent]
        if all(reading.confidence is not None for reading in others):
            others.sort(key=lambda reading: reading.confidence or 0, reverse=True)
        return (best, *others) if readings else ()

    def _entity(self, text: str, item: Json) -> Entity:
        fields = self._fields
        name, value = fields["entity_name"].name(item), fields["entity_value"].value(item)
        start, end = self._span(text, item) or (None, None)
        literal = fields["entity_literal"].text(item) or ("" if start is None else text[start:end])
        if not literal and value is None:
            raise EngineError(f"An entity has no words, offsets or value: {excerpt(item)}")
        role, group = fields["entity_role"].text(item), fields["entity_group"].text(item)
        return Entity(name, literal, value, start, end, role=role, group=group)

    def _span(self, text: str, item: Json) -> tuple[int, int] | None:
        start = self._fields["entity_start"].offset(item)
        extent = self._fields["entity_length" if self._by_length else "entity_end"].offset(item)
        if start is None and extent is None:
            return None
        if start is None or extent is None:
            raise EngineError(f"An entity has only one of its two offsets: {excerpt(item)}")
        return span_in_code_points(text, start, start + extent if self._by_length else extent, self._unit)


def _field(name: str, given: str | None) -> AnswerField:
    """An expression that the user wrote must find its field, unless that is one that comes and goes."""
    if given == "" and name in ("intent", "entity_name", "ranking_intent"):
        raise InputError(f"`{name}` cannot be empty. Give a JMESPath expression.")
    required = name in _ALWAYS_REQUIRED or (given is not None and name not in _NEVER_REQUIRED)
    return AnswerField(name, _EXPRESSIONS[name][1] if given is None else given, required=required)


def _fits(entity: Entity, text: str) -> bool:
    return entity.start is None or text[entity.start : entity.end].casefold() == entity.literal.casefold()


def span_in_code_points(text: str, start: int, end: int, unit: str) -> tuple[int, int]:
    encoding, width = UNITS[unit]
    encoded = text.encode(encoding, "replace")
    length = len(encoded) // width
    if not 0 <= start <= end <= length:
        fault = f"are outside the text, which has {length}"
    else:
        try:
            before, through = (encoded[: offset * width].decode(encoding) for offset in (start, end))
            return len(before), len(through)
        except UnicodeDecodeError:
            fault = "cut a character in two"
    raise EngineError(f"An entity's offsets {start} to {end} ({unit}) {fault}. Check `offsets`.")
