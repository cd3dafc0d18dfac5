"""Mix ASR, streamed over gRPC."""

import asyncio
import re
from typing import Self

from mtt_tui.engines.base import AsrEngine, EngineInfo
from mtt_tui.engines.extras import require_extra
from mtt_tui.engines.mix.asr_request import ASR_SETTINGS, Opening
from mtt_tui.engines.mix.connection import CONNECTION_SETTINGS, GRPC_MODULES, MIX_LIMITS, Connection, Headers
from mtt_tui.engines.mix.resources import Resources, fingerprint
from mtt_tui.formats.audio.wav import resample
from mtt_tui.model.answers import Transcript
from mtt_tui.model.audio import Clip

_NARROW, _WIDE = 8000, 16000
_ADAPTS = "This run adapts the stored speaker profiles, so another run of the same clips may differ."
_SINGLE = "In SINGLE detection mode, Mix ignores what is said after a clip's first pause."


class MixAsr(AsrEngine):
    SUMMARY = "Nuance Mix ASR, hosted or self-hosted"
    TARGET = "url"
    SETTINGS = (*CONNECTION_SETTINGS, *ASR_SETTINGS)
    limits = MIX_LIMITS
    names_its_model = False

    async def __aenter__(self) -> Self:
        require_extra("mix", "Mix ASR", *GRPC_MODULES)
        self._opening = Opening(self.settings, self.spec, self.context.language)
        self._connection = Connection(self.settings, self.spec.source, "asr")
        self.info = self._describe()
        self._channel = self._connection.grpc()
        await self._connection.open()
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._connection.close()

    async def recognise(self, clip: Clip, speaker: str = "") -> Transcript:
        from mtt_tui.engines.mix.recognition import Recognition

        if clip.rate not in (_NARROW, _WIDE):
            clip = await asyncio.to_thread(resample, clip, _WIDE if clip.rate > _NARROW else _NARROW)
        opening = self._opening.message(clip.rate, speaker)
        real_time, minimal = self.settings["real_time"], self.settings["score_against_mft"]

        async def ask(headers: Headers) -> Transcript:
            recognition = Recognition(opening, clip, real_time=real_time, minimal=minimal)
            return await recognition.run(self._channel, headers)

        return await self._connection.ask(ask)

    def _describe(self) -> EngineInfo:
        opening, minimal = self._opening, self.settings["score_against_mft"]
        dlms = Resources(self.settings, self.spec).names("dlm_uri")
        tags = [tag[1] for uri in dlms if (tag := re.search(r":model/(.+)/mix\.asr", uri))]
        name = " + ".join([f"{opening.parameters['language']} {opening.parameters['topic']}", *tags])
        set_up = [opening.parameters, opening.flags, opening.resources, opening.uses_profiles, minimal]
        notes = {
            _ADAPTS: opening.adapts,
            _SINGLE: opening.parameters["utteranceDetectionMode"] == "SINGLE",
            "The minimally formatted text is scored.": minimal,
        }
        return EngineInfo(
            f"Mix {name} at {self._connection.endpoint.address}",
            f"{name} {fingerprint(set_up)}",
            "v1 over gRPC",
            (*(note for note, applies in notes.items() if applies), *self._connection.notes),
        )
