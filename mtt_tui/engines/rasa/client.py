"""Calls to one Rasa server, and reading its answers. Whatever breaks the contract is an error."""

import hashlib
import json
import os
import re
from collections.abc import Callable, Mapping
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from types import NoneType
from typing import Any
from urllib.parse import parse_qsl

from mtt_tui.engines.http_client import HttpClient, Reply, shown_url
from mtt_tui.model.annotations import Json
from mtt_tui.model.answers import Entity, Prediction, Reading
from mtt_tui.model.cases import base_intent
from mtt_tui.model.errors import EngineError, EngineRefused
from mtt_tui.text.secrets import register_secret

DEFAULT_SELECTOR = "default"
_NUMBER = (int, float, NoneType)
_TEXT = (str, NoneType)
_CONFIDENCES = ("confidence", "confidence_entity", "confidence_role", "confidence_group")
# Rasa gives these with status 500, and gives them again whenever it is asked the same.
_LASTING_FAULTS = ("ParsingError", "PredictionError", "TrainingError", "TestingError")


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


@dataclass(frozen=True, slots=True)
class LoadedModel:
    file: str | None
    """The archive's name, without its folder."""
    id: str | None
    """The same for one archive, whichever server loads it."""
    path: str = ""
    """As the server gives it: with its folder before 3.0."""


class NoModel(EngineRefused):
    """The server has no model loaded."""


class RasaClient:
    def __init__(self, http: HttpClient, url: str, token: str | None = None, jwt: str | None = None) -> None:
        """`url` may end in `/model/parse` and may hold a token. The caller closes `http`."""
        address, _, query = url.partition("#")[0].partition("?")
        self._http = http
        self._base = address.rstrip("/").removesuffix("/model/parse")
        self._query = dict(parse_qsl(query)) | ({"token": register_secret(token)} if token else {})
        self._headers = {"Accept": "application/json"}
        if jwt:
            self._headers["Authorization"] = f"Bearer {register_secret(jwt)}"

    @property
    def address(self) -> str:
        """Safe to show."""
        return shown_url(self._base)

    async def call(
        self,
        method: str,
        path: str,
        *,
        params: dict[str, str] | None = None,
        headers: dict[str, str] | None = None,
        **options: Any,
    ) -> Reply:
        """Raises the `EngineError` that fits a failure. `options` go to `HttpClient.request`."""
        reply = await self._http.request(
            method,
            self._base + path,
            params=(self._query | (params or {})) or None,
            headers=self._headers | (headers or {}),
            **options,
        )
        if reply.status == 401:
            raise EngineRefused(
                f"HTTP 401: {reply.reason().rstrip('.')}. Give the server's token in RASA_TOKEN or as"
                " ?token= in the address, or set `jwt` in mtt.toml."
            )
        if reply.status == 409:
            raise NoModel("HTTP 409: the server has no model loaded. Start it with `-m MODEL`.")
        if reply.status == 500 and _fault_name(reply) in _LASTING_FAULTS:
            raise EngineError(f"HTTP 500 {_fault_name(reply)}: {reply.reason()}")
        return reply.checked()

    def keep_no_cookies(self) -> None:
        self._http.keep_no_cookies()

    async def version(self) -> str:
        body = (await self.call("GET", "/version")).json()
        if not isinstance(body, dict) or not isinstance(version := body.get("version"), str):
            raise EngineError("The answer to /version names no version.")
        return version

    async def status(self) -> LoadedModel:
        body = (await self.call("GET", "/status")).json()
        if not isinstance(body, dict) or "model_file" not in body:
            raise EngineError("The answer to /status names no model.")
        path = str(body["model_file"] or "")
        file = re.split(r"[/\\]", path)[-1]
        identity = body.get("model_id")
        if not identity and (fingerprint := body.get("fingerprint")):  # before 3.0
            identity = hashlib.sha256(json.dumps(fingerprint, sort_keys=True).encode()).hexdigest()[:32]
        return LoadedModel(file or None, str(identity) if identity else None, path)

    async def load(self, path: str) -> None:
        """`path` is on the server's disk."""
        await self.call("PUT", "/model", json={"model_file": path})

    async def parse(self, text: str) -> Prediction:
        return parse_answer((await self.call("POST", "/model/parse", json={"text": text})).json())

    async def domain(self) -> dict[str, Json]:
        if not isinstance(body := (await self.call("GET", "/domain")).json(), dict):
            raise EngineError("The answer to /domain is no JSON object.")
        return body

    async def predict(self, events: list[dict[str, Json]]) -> Json:
        """`None` from a model without policies."""
        return (
            await self.call("POST", "/model/predict", params={"include_events": "NONE"}, json=events)
        ).json()


def connect(held: AsyncExitStack, url: str, setting: Callable[[str], Json]) -> RasaClient:
    """The one way to a running server, for testing and for training. `held` closes it."""
    http = HttpClient(setting("ca_file"), setting("proxy"))
    held.push_async_callback(http.close)
    return RasaClient(http, url, setting("token") or default_token(url), setting("jwt"))


def default_token(url: str) -> str | None:
    """RASA_TOKEN, unless the address has a token of its own."""
    return None if "?token=" in url or "&token=" in url else os.environ.get("RASA_TOKEN")


def _fault_name(reply: Reply) -> object:
    with suppress(EngineError):
        if isinstance(body := reply.json(), dict):
            return body.get("reason")
    return None
