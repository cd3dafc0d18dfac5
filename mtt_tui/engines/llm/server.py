"""A chat server: its models, its completions, and the ways in which it says that a set-up cannot work."""

import json
import re
from collections.abc import Mapping
from pathlib import Path

from mtt_tui.engines.http_client import HttpClient, Reply, checked_url, shown_url
from mtt_tui.engines.llm.answer import usage_of
from mtt_tui.engines.llm.parameters import LIMIT, NEWER_LIMIT
from mtt_tui.engines.llm.sent import turns
from mtt_tui.engines.meter import charged, count_request
from mtt_tui.engines.openai_api import azure_deployment, checked_reply, has_error_code, key_headers, route_url
from mtt_tui.model.annotations import Json
from mtt_tui.model.errors import EngineError, EngineRefused, EngineUnusable, InputError, UnusableAnswer
from mtt_tui.text.display import counted

_ROUTE = "/chat/completions"
_MOST_LISTED = 30
_TOO_LONG = re.compile(r"(?i)context[ _](length|size|window)|too long|too many tokens")
_SHORTEN = "Lower `nearest_examples` or `fixed_examples`, or give the server a larger context"
_WORD = re.compile(r"\w+")
_SMALLEST_CONTEXT, _HALF_OLLAMAS_SMALLEST = 256, 1024
_MARGIN = 300
"""Tokens to try beyond a prompt, so that one check covers the slightly longer prompts too."""


class RequestRefused(EngineRefused):
    """The server objects to something in the request, which may be one of its parameters."""

    def __init__(self, message: str, reason: str) -> None:
        super().__init__(message)
        self.reason = reason


class ChatServer:
    def __init__(self, settings: Mapping[str, Json], source: Path | None) -> None:
        self.url, self._source = route_url(checked_url(settings["url"], source), _ROUTE), source
        self.address = shown_url(self.url).removesuffix(_ROUTE)
        key = key_headers(self.url, settings["api_key"], settings["key_header"], source)
        self._headers, self._has_key = {**key, "Content-Type": "application/json"}, bool(key)
        self._settings, self._longest_read_whole = settings, 0
        self._client = HttpClient(settings["ca_file"], settings["proxy"])

    async def close(self) -> None:
        await self._client.close()

    async def only_model(self) -> str:
        if deployment := azure_deployment(self.url):
            return deployment
        reply = await self._client.request(
            "GET", route_url(self.url, "/models", _ROUTE), headers=self._headers
        )
        self._require_key(reply)
        try:
            names = sorted(str(model["id"]) for model in checked_reply(reply).json()["data"] or ())
        except (EngineError, LookupError, TypeError):
            cause = f"{self.address} does not list its models (HTTP {reply.status}: {reply.reason()})"
            raise InputError(f"{cause}. Check the address, or set `model`.", self._source) from None
        if not names:
            raise InputError("The server has no model. Load one there, or set `model`.", self._source)
        if names[1:]:
            listed = ", ".join(names[:_MOST_LISTED]) + (", …" if len(names) > _MOST_LISTED else "")
            raise InputError(
                f"The server has {counted(len(names), 'model')}: {listed}. Choose one with"
                ' model = "NAME" under [nlu.llm] in mtt.toml.',
                self._source,
            )
        return names[0]

    async def complete(self, request: dict[str, Json]) -> Json:
        completion = await self._post(request)
        await self._require_read_whole(request, completion)
        return completion

    async def _post(self, request: dict[str, Json]) -> Json:
        reply = await self._client.request(
            "POST", self.url, headers=self._headers, content=json.dumps(request)
        )
        self._require_key(reply)
        if reply.status in (400, 403, 404, 413, 422):
            raise _objection(reply)
        return checked_reply(reply).json()

    def _require_key(self, reply: Reply) -> None:
        if reply.status == 401:
            cause = "refuses the key" if self._has_key else "needs a key"
            remedy = (
                "Check `api_key`."
                if self._has_key
                else 'Put api_key = "${NAME}" under [nlu.llm] in mtt.toml.'
            )
            raise EngineUnusable(f"{self.address} {cause} (HTTP 401: {reply.reason()}). {remedy}")

    async def _require_read_whole(self, request: dict[str, Json], completion: Json) -> None:
        """Ollama drops the oldest messages without a word. If it did, an older one adds no tokens."""
        system, *others = messages = request["messages"]
        read, size = usage_of(completion).input_tokens or 0, sum(len(each["content"]) for each in messages)
        if size <= self._longest_read_whole or read < _SMALLEST_CONTEXT:
            return
        is_ollama = completion.get("system_fingerprint") == "fp_ollama"
        words = sum(len(_WORD.findall(each["content"])) for each in messages)
        if read >= words and not (is_ollama and read >= _HALF_OLLAMAS_SMALLEST):
            return
        limit = NEWER_LIMIT if NEWER_LIMIT in request else LIMIT
        longer = request | {"messages": [system, *turns(["hello " * _MARGIN, "{}"]), *others], limit: 1}
        count_request()
        grown = (charged(usage_of(await self._post(longer)), self._settings).input_tokens or 0) - read
        if not grown:
            raise EngineRefused(
                f"The prompt is too long: the server silently cut it to {read:,} tokens. {_SHORTEN}"
                " (OLLAMA_CONTEXT_LENGTH, for Ollama)."
            )
        self._longest_read_whole = max(size + _MARGIN * (grown >= _MARGIN), self._longest_read_whole)


def _objection(reply: Reply) -> EngineError:
    """`EngineRefused` stops a run only when it repeats, so a very long utterance costs just its case."""
    reason = f"HTTP {reply.status}: {reply.reason().rstrip('.')}"
    if has_error_code(reply, "content_filter", "content_policy_violation"):
        return UnusableAnswer(f"The server's content filter blocked the request ({reason}).")
    if reply.status == 413 or _TOO_LONG.search(reason) or has_error_code(reply, "context_length_exceeded"):
        return RequestRefused(f"The prompt is too long ({reason}). {_SHORTEN}.", reason)
    if reply.status == 404:
        return EngineRefused(f"{reason}. Check the address and `model`.")
    remedy = "Check `model`, and what is in `body`"
    if reply.status == 403:
        remedy = "Check that the key may use this `model`, and what is in `body`"
    return RequestRefused(f"The server refuses the request ({reason}). {remedy}.", reason)
