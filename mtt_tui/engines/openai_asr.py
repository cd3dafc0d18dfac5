"""Speech recognition by any server that offers OpenAI's `/audio/transcriptions`."""

from typing import Self

from mtt_tui.engines.base import Abilities, AsrEngine, EngineInfo, Limits
from mtt_tui.engines.http_client import HttpClient, checked_url, refuse_secrets, shown_url
from mtt_tui.engines.openai_api import SERVER_SETTINGS, checked_reply, is_openai, key_headers, route_url
from mtt_tui.engines.settings import Setting
from mtt_tui.formats.audio.wav import wav_bytes
from mtt_tui.model.answers import Transcript
from mtt_tui.model.audio import Clip
from mtt_tui.model.errors import EngineError
from mtt_tui.text.language import language_code
from mtt_tui.text.secrets import redact

_ROUTE = "/audio/transcriptions"
# OpenAI ends whisper-1 on 2027-02-26, but other servers still expect that name.
_USUAL_MODEL = "whisper-1"
_OPENAI_MODEL = "gpt-transcribe"


class OpenAiAsr(AsrEngine):
    SUMMARY = "A server with OpenAI's transcription API"
    SETTINGS = (
        *SERVER_SETTINGS,
        Setting("model", "the model to ask for; default: gpt-transcribe at OpenAI, else whisper-1"),
        Setting("prompt", "text that guides spelling and vocabulary"),
    )
    TARGET = "url"
    limits = Limits(concurrency=4, timeout=60)
    names_its_model = False
    ABILITIES = Abilities(takes_vocabulary=True)

    async def __aenter__(self) -> Self:
        settings = self.settings
        self._url = transcription_url(checked_url(settings["url"], self.spec.source))
        self._headers = key_headers(self._url, settings["api_key"], settings["key_header"], self.spec.source)
        language = language_code(self.context.language) if self.context.language else ""
        asked = settings["model"] or (_OPENAI_MODEL if is_openai(self._url) else _USUAL_MODEL)
        form = {
            "model": asked,
            "prompt": " ".join(filter(None, (settings["prompt"], ", ".join(self.context.vocabulary)))),
            # The API takes two letters only; without them the model detects the language.
            "languages[]" if asked.startswith(_OPENAI_MODEL) else "language": language
            if len(language) == 2
            else None,
            "response_format": "json",
        }
        self._form = {name: value for name, value in form.items() if value}
        model = redact(asked)
        self.info = EngineInfo(f"{self.spec.title} {model} at {shown_url(self._url)}", model)
        self._client = HttpClient(settings["ca_file"], settings["proxy"])
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._client.close()

    async def recognise(self, clip: Clip, speaker: str = "") -> Transcript:
        files = {"file": ("clip.wav", wav_bytes(clip), "audio/wav")}
        reply = await self._client.request(
            "POST", self._url, headers=self._headers, data=self._form, files=files
        )
        answer = checked_reply(reply).json()
        text = answer.get("text") if isinstance(answer, dict) else None
        if not isinstance(text, str):
            raise EngineError(f"The answer has no `text`: {reply.reason()}")
        refuse_secrets([text])
        return Transcript(text.strip(), raw=answer)


def transcription_url(url: str) -> str:
    return route_url(url, _ROUTE)
