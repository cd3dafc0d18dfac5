"""A service's JSON as a `Prediction`. Whatever does not fit the expressions is an error, never a guess."""

from collections.abc import Mapping
from dataclasses import replace

from mtt_tui.engines.http_client import parsed_json
from mtt_tui.engines.http_nlu.fields import AnswerField, excerpt
from mtt_tui.engines.settings import Setting
from mtt_tui.model.answers import Entity, Prediction, Reading
from mtt_tui.model.cases import Json
from mtt_tui.model.errors import EngineError, InputError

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
