"""Mix NLU, over gRPC or its JSON route."""

import re
from dataclasses import replace
from importlib.util import find_spec
from typing import Self

from mtt_tui.engines.base import Abilities, EngineInfo, NluEngine
from mtt_tui.engines.extras import require_extra
from mtt_tui.engines.mix import handoff
from mtt_tui.engines.mix.connection import CONNECTION_SETTINGS, GRPC_MODULES, MIX_LIMITS, Connection, Headers
from mtt_tui.engines.mix.interpretation import read_prediction
from mtt_tui.engines.mix.resources import Resources, fingerprint
from mtt_tui.engines.mix.status import TokenRefused
from mtt_tui.engines.settings import Setting
from mtt_tui.model.answers import Prediction, Transcript
from mtt_tui.model.cases import Json
from mtt_tui.model.errors import InputError
from mtt_tui.text.secrets import redact

_METHOD = "/nuance.nlu.v1.Runtime/Interpret"
_ROUTE = "/nlu/v1/runtime/interpret"
_TEXT_ONLY = "The JSON route was given the words that ASR heard, not its whole result. Use gRPC for that."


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
    ABILITIES = Abilities(takes_trsx=True)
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
