"""Calls to one Rasa server."""

import hashlib
import json
import os
import re
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl

from mtt_tui.engines.http_client import HttpClient, Reply, shown_url
from mtt_tui.engines.rasa.answers import parse_answer
from mtt_tui.model.answers import Prediction
from mtt_tui.model.cases import Json
from mtt_tui.model.errors import EngineError, EngineRefused
from mtt_tui.text.secrets import register_secret

# Rasa gives these with status 500, and gives them again whenever it is asked the same.
_LASTING_FAULTS = ("ParsingError", "PredictionError", "TrainingError", "TestingError")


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
