"""Speech recognition by any server that offers OpenAI's `/audio/transcriptions`."""

import os
from contextlib import suppress
from typing import Self
from urllib.parse import urlsplit

from mtt_tui.engines.base import AsrEngine, EngineInfo, Limits
from mtt_tui.engines.http_client import HttpClient, Reply, checked_url, refuse_secrets, shown_url
from mtt_tui.engines.settings import Setting
from mtt_tui.formats.audio.wav import wav_bytes
from mtt_tui.model.answers import Transcript
from mtt_tui.model.audio import Clip
from mtt_tui.model.errors import EngineError, EngineUnusable, InputError, TransientEngineError
from mtt_tui.text.language import language_code
from mtt_tui.text.secrets import redact, register_secret

_ROUTE = "/audio/transcriptions"
# OpenAI ends whisper-1 on 2027-02-26, but other servers still expect that name.
_USUAL_MODEL = "whisper-1"
_OPENAI_MODEL = "gpt-transcribe"


class OpenAiAsr(AsrEngine):
    SUMMARY = "A server with OpenAI's transcription API"
    SETTINGS = (
        Setting("url", "the server's base address, or the whole address of its route", required=True),
        Setting("api_key", "the key, if the server needs one", secret=True),
        Setting("model", "the model to ask for; default: gpt-transcribe at OpenAI, else whisper-1"),
        Setting("prompt", "text that guides spelling and vocabulary"),
        Setting("key_header", "the header for the key; default: Authorization, or Azure's", advanced=True),
    )
    TARGET = "url"
    limits = Limits(concurrency=4, timeout=60)

    async def __aenter__(self) -> Self:
        settings = self.settings
        self._url = transcription_url(checked_url(settings["url"], self.spec.source))
        self._headers = key_headers(self._url, settings["api_key"], settings["key_header"])
        if not all(f"{name}{value}".isascii() for name, value in self._headers.items()):
            raise InputError("The key and its header must be ASCII text. Copy them again.", self.spec.source)
        language = language_code(self.context.language) if self.context.language else ""
        asked = settings["model"] or (_OPENAI_MODEL if _is_openai(self._url) else _USUAL_MODEL)
        form = {
            "model": asked,
            "prompt": settings["prompt"],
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
        answer = _checked(reply).json()
        text = answer.get("text") if isinstance(answer, dict) else None
        if not isinstance(text, str):
            raise EngineError(f"The answer has no `text`: {reply.reason()}")
        refuse_secrets([text])
        return Transcript(text.strip(), raw=answer)


def transcription_url(url: str) -> str:
    parts = urlsplit(url)
    path = parts.path.rstrip("/") or "/v1"
    return parts._replace(path=path if path.endswith(_ROUTE) else path + _ROUTE).geturl()


def key_headers(url: str, key: str | None, header: str | None) -> dict[str, str]:
    """The environment's OpenAI key goes unasked to OpenAI alone."""
    parts = urlsplit(url)
    if not key and _is_openai(url):
        key = os.environ.get("OPENAI_API_KEY")
    if not key:
        return {}
    key = register_secret(key.strip())
    header = header or ("api-key" if "/deployments/" in parts.path else "Authorization")
    return {header: f"Bearer {key}" if header.lower() == "authorization" else key}


def _is_openai(url: str) -> bool:
    parts = urlsplit(url)
    return (parts.scheme, parts.hostname) == ("https", "api.openai.com")


def _checked(reply: Reply) -> Reply:
    if reply.status == 429 and _is_out_of_credit(reply):
        raise EngineUnusable(f"HTTP 429: {reply.reason().rstrip('.')}. Add credit, then resume the run.")
    if reply.status == 409:
        raise TransientEngineError(f"HTTP 409: {reply.reason()}", reply.retry_after())
    return reply.checked()


def _is_out_of_credit(reply: Reply) -> bool:
    with suppress(EngineError, AttributeError):
        error = reply.json().get("error")
        return "insufficient_quota" in (error.get("code"), error.get("type"))
    return False
