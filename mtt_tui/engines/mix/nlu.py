"""Mix NLU, over gRPC or its JSON route."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from importlib.util import find_spec
from typing import Self, TypeVar

from mtt_tui.engines.base import Abilities, EngineInfo, NluEngine
from mtt_tui.engines.extras import require_extra
from mtt_tui.engines.mix import handoff
from mtt_tui.engines.mix.connection import CONNECTION_SETTINGS, GRPC_MODULES, MIX_LIMITS, Connection, Headers
from mtt_tui.engines.mix.resources import Resources, fingerprint
from mtt_tui.engines.mix.status import TokenRefused, reason, status_error, status_warnings
from mtt_tui.engines.settings import Setting
from mtt_tui.model.annotations import Json
from mtt_tui.model.answers import Entity, Prediction, Reading, Transcript
from mtt_tui.model.errors import EngineError, InputError
from mtt_tui.text.secrets import redact

MAX_DEPTH = 32
T = TypeVar("T")
Span = tuple[int, int]
_METHOD = "/nuance.nlu.v1.Runtime/Interpret"
_ROUTE = "/nlu/v1/runtime/interpret"
_TEXT_ONLY = "The JSON route was given the words that ASR heard, not its whole result. Use gRPC for that."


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


class MixNlu(NluEngine):
    SUMMARY = "Nuance Mix NLU, hosted or self-hosted"
    TARGET = "url"
    SETTINGS = (
        *CONNECTION_SETTINGS,
        Setting("model_uri", "the model's URN", required=True),
        Setting("transport", "grpc or json; default: grpc if the mix extra is installed", advanced=True),
        Setting("wordset_path", "JSON wordsets to send with each request", object, advanced=True),
        Setting("wordset_uri", "URNs of compiled wordsets", object, advanced=True),
        Setting("max_interpretations", "the length of the n-best list", int, advanced=True),
    )
    ABILITIES = Abilities(
        thresholds="In Mix.dialog, set the confidence thresholds: low to {reject}, and high to {confirm}.",
        takes_trsx=True,
    )
    limits = MIX_LIMITS
    names_its_model = False

    async def __aenter__(self) -> Self:
        self._over_grpc = self._uses_grpc()
        self._request = self._shared_request()
        self._connection = Connection(self.settings, self.spec.source, "nlu")
        self.info = self._describe()
        if self._over_grpc:
            self._channel = self._connection.grpc()
        else:
            self._http = self._connection.http(self._connection.endpoint.host)
        await self._connection.open()
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._connection.close()

    async def interpret(self, text: str, heard: Transcript | None = None) -> Prediction:
        result = handoff.unpacked(heard)
        given = {"asrResult": result} if result and self._over_grpc else {"text": text}
        send = self._send_grpc if self._over_grpc else self._send_json

        async def ask(headers: Headers) -> Prediction:
            return read_prediction(await send({**self._request, "input": given}, headers), text)

        prediction = await self._connection.ask(ask)
        if result and not self._over_grpc:
            return replace(prediction, warnings=(*prediction.warnings, _TEXT_ONLY))
        return prediction

    async def _send_grpc(self, request: dict[str, Json], headers: Headers) -> Json:
        from mtt_tui.engines.mix.messages import NLU

        response = await self._channel.call(_METHOD, NLU.encode("InterpretRequest", request), headers)
        return NLU.decode("InterpretResponse", response)

    async def _send_json(self, request: dict[str, Json], headers: Headers) -> Json:
        url = self._connection.endpoint.url + _ROUTE
        reply = await self._http.request(
            "POST", url, json=request, headers={**headers, "Accept": "application/json"}
        )
        if reply.status == 401:
            raise TokenRefused(f"HTTP 401: {reply.reason()}")
        return reply.checked().json()

    def _uses_grpc(self) -> bool:
        transport = (self.settings["transport"] or "").lower()
        if transport not in ("", "grpc", "json"):
            raise InputError('`transport` must be "grpc" or "json".', self.spec.source)
        if transport == "grpc":
            require_extra("mix", "Mix NLU over gRPC", *GRPC_MODULES)
        if transport:
            return transport == "grpc"
        return all(find_spec(module) for module in GRPC_MODULES)

    def _shared_request(self) -> dict[str, Json]:
        resources = Resources(self.settings, self.spec)
        parameters: dict[str, Json] = {"interpretationResultType": "SINGLE_INTENT"}
        if most := self.settings["max_interpretations"]:
            parameters["maxInterpretations"] = most
        return {
            "parameters": parameters,
            "model": {"type": "SEMANTIC_MODEL", "uri": self.settings["model_uri"]},
            "resources": [
                *resources.wordsets("wordset_path"),
                *resources.references("wordset_uri", "COMPILED_WORDSET"),
            ],
        }

    def _describe(self) -> EngineInfo:
        uri, resources = redact(self.settings["model_uri"]), self._request["resources"]
        tag = re.search(r":model/(.+)/mix\.nlu", uri)
        return EngineInfo(
            f"Mix {tag[1] if tag else uri} at {self._connection.endpoint.address}",
            f"{uri} + wordsets {fingerprint(resources)}" if resources else uri,
            f"v1 over {'gRPC' if self._over_grpc else 'JSON'}",
            self._connection.notes,
        )
