"""Mix ASR, streamed over gRPC."""

import asyncio
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from mtt_tui.config.spec import EngineSpec
from mtt_tui.engines.base import Abilities, AsrEngine, EngineContext, EngineInfo
from mtt_tui.engines.extras import require_extra
from mtt_tui.engines.mix.connection import CONNECTION_SETTINGS, GRPC_MODULES, MIX_LIMITS, Connection, Headers
from mtt_tui.engines.mix.resources import Resource, Resources, fingerprint, inline, reference
from mtt_tui.engines.settings import Setting
from mtt_tui.formats.audio.wav import resample
from mtt_tui.formats.vocabulary import as_wordset
from mtt_tui.model.annotations import Json
from mtt_tui.model.answers import Transcript
from mtt_tui.model.audio import Clip
from mtt_tui.model.errors import InputError

DEFAULT_LANGUAGE = "en-US"
_DETECTION_MODES = ("SINGLE", "MULTIPLE", "DISABLED")
_NARROW, _WIDE = 8000, 16000
_ADAPTS = "This run adapts the stored speaker profiles, so another run of the same clips may differ."
_SINGLE = "In SINGLE detection mode, Mix ignores what is said after a clip's first pause."


def _advanced(name: str, help: str, kind: type = str, default: Json = None) -> Setting:
    return Setting(name, help, kind, default, advanced=True)


ASR_SETTINGS = (
    Setting("language", f"default: the run's language, else {DEFAULT_LANGUAGE}"),
    _advanced("dlm_uri", "URNs of domain language models", object),
    _advanced("dlm_weight", "one weight for all DLMs, or one for each", object),
    _advanced("topic", "the data pack's topic", str, "GEN"),
    _advanced("wordset_path", "JSON wordsets to send with each request", object),
    _advanced("inline_wordset_weight", "their weights", object),
    _advanced("wordset_uri", "URNs of compiled wordsets", object),
    _advanced("compiled_wordset_weight", "their weights", object),
    _advanced("builtins", "names of builtins, such as CALENDARX", object),
    _advanced("builtins_weight", "their weights", object),
    _advanced("asr_settings_uri", "the URN of a settings resource"),
    _advanced("use_speaker_profile", "use the profile that the speaker column names", bool, True),
    _advanced("adapt_speakers", "let the run change the stored profiles", bool, False),
    _advanced("utterance_detection_mode", "SINGLE, MULTIPLE or DISABLED", str, "DISABLED"),
    _advanced("speech_detection_sensitivity", "from 0 to 1", float),
    _advanced("utterance_end_silence_ms", "the pause that ends an utterance", int, 0),
    _advanced("auto_punctuate", "add punctuation", bool, False),
    _advanced("formatting_scheme", "such as date or num_as_digits"),
    _advanced("formatting_options", "option names, each true or false", dict),
    _advanced("wakeup_word", "one phrase or several", object),
    _advanced("filter_wakeup_word", "leave the wake-up word out of the result", bool, False),
    _advanced("score_against_mft", "score the minimally formatted text", bool, False),
    _advanced("real_time", "send audio no faster than it was spoken", bool, True),
)


class Opening:
    """The init message: what all clips share is checked and read once."""

    def __init__(self, settings: Mapping[str, Json], spec: EngineSpec, context: EngineContext) -> None:
        self.uses_profiles: bool = settings["use_speaker_profile"]
        self.adapts: bool = self.uses_profiles and settings["adapt_speakers"]
        self.resources = _resources(Resources(settings, spec))
        if context.vocabulary:
            self.resources.append(inline(as_wordset(context.vocabulary)))
        self.parameters = {
            "language": settings["language"] or context.language or DEFAULT_LANGUAGE,
            "topic": settings["topic"],
            **_detection(settings, spec.source),
            **_formatting(settings, spec.source),
        }
        self.flags = {
            "autoPunctuate": settings["auto_punctuate"],
            "filterWakeupWord": settings["filter_wakeup_word"],
        }

    def message(self, rate: int, speaker: str) -> dict[str, Json]:
        parameters = {
            **self.parameters,
            "audioFormat": {"pcm": {"sampleRateHz": rate}},
            "recognitionFlags": {**self.flags, "discardSpeakerAdaptation": not self.adapts},
        }
        if not (speaker and self.uses_profiles):
            return {"parameters": parameters, "resources": self.resources}
        # The service documents `user_id`, and the Mix Testing Tool sends the URN.
        profile = reference("SPEAKER_PROFILE", f"urn:nuance:asr/speakerid/{speaker}")
        return {"parameters": parameters, "resources": [*self.resources, profile], "userId": speaker}


def _resources(given: Resources) -> list[Resource]:
    phrases = list(dict.fromkeys(given.names("wakeup_word")))
    return [
        *given.weighted(given.references("dlm_uri", "DOMAIN_LM"), "dlm_weight"),
        *given.weighted(given.wordsets("wordset_path"), "inline_wordset_weight"),
        *given.weighted(given.references("wordset_uri", "COMPILED_WORDSET"), "compiled_wordset_weight"),
        *given.weighted([{"builtin": name} for name in given.names("builtins")], "builtins_weight"),
        *given.references("asr_settings_uri", "SETTINGS"),
        *([{"wakeupWord": {"words": phrases}}] if phrases else []),
    ]


def _detection(settings: Mapping[str, Json], source: Path | None) -> dict[str, Json]:
    mode, sensitivity = settings["utterance_detection_mode"].upper(), settings["speech_detection_sensitivity"]
    if mode not in _DETECTION_MODES:
        raise InputError(f"`utterance_detection_mode` must be one of {', '.join(_DETECTION_MODES)}.", source)
    if sensitivity is not None and sensitivity > 1:
        raise InputError("`speech_detection_sensitivity` must be from 0 to 1.", source)
    if settings["utterance_end_silence_ms"] >= 2**32:
        raise InputError("`utterance_end_silence_ms` is too large. Give it in milliseconds.", source)
    return {
        "utteranceDetectionMode": mode,
        "speechDetectionSensitivity": sensitivity,
        "utteranceEndSilenceMs": settings["utterance_end_silence_ms"],
    }


def _formatting(settings: Mapping[str, Json], source: Path | None) -> dict[str, Json]:
    scheme, options = settings["formatting_scheme"], settings["formatting_options"] or {}
    if not all(isinstance(value, bool) for value in options.values()):
        raise InputError("Each of `formatting_options` must be true or false.", source)
    return {"formatting": {"scheme": scheme, "options": options}} if scheme or options else {}


class MixAsr(AsrEngine):
    SUMMARY = "Nuance Mix ASR, hosted or self-hosted"
    TARGET = "url"
    SETTINGS = (*CONNECTION_SETTINGS, *ASR_SETTINGS)
    limits = MIX_LIMITS
    names_its_model = False
    ABILITIES = Abilities(takes_vocabulary=True)

    async def __aenter__(self) -> Self:
        require_extra("mix", "Mix ASR", *GRPC_MODULES)
        self._opening = Opening(self.settings, self.spec, self.context)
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
