"""One recognition: the audio going out, and the statuses and results coming back."""

import asyncio
import base64
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing, suppress

from mtt_tui.engines.http_client import MOST_BYTES
from mtt_tui.engines.mix import handoff
from mtt_tui.engines.mix.channel import Channel
from mtt_tui.engines.mix.messages import ASR
from mtt_tui.engines.mix.status import reason, status_error, status_warnings
from mtt_tui.model.annotations import Json
from mtt_tui.model.answers import TimedWord, Transcript
from mtt_tui.model.audio import Clip
from mtt_tui.model.errors import EngineError

MOST_MESSAGES = 5000
PACKET_SECONDS = 0.02
UNPACED_PACKET_SECONDS = 0.5
SECONDS_FOR_GO_AHEAD = 1
_METHOD = "/nuance.asr.v1.Recognizer/Recognize"
_SEVERAL = "Mix heard several utterances. They were joined, and NLU gets their words instead of a result."


class Recognition:
    def __init__(self, opening: Mapping[str, Json], clip: Clip, *, real_time: bool, minimal: bool) -> None:
        self._opening = opening
        self._clip = clip
        self._real_time = real_time
        self._text_field = "minimallyFormattedText" if minimal else "formattedText"
        self._started = asyncio.Event()
        self._finals: list[tuple[str, dict[str, Json]]] = []
        self._warnings: list[str] = []

    async def run(self, channel: Channel, headers: Mapping[str, str]) -> Transcript:
        count = size = 0
        async with aclosing(channel.stream(_METHOD, self._requests(), headers)) as responses:
            async for data in responses:
                count, size = count + 1, size + len(data)
                if count > MOST_MESSAGES or size > MOST_BYTES:
                    raise EngineError(f"The answer does not end: {count:,} messages, {size:,} bytes so far.")
                response = ASR.decode("RecognitionResponse", data)
                if "result" in response:
                    self._take_result(response["result"])
                elif "status" in response and self._take_status(response["status"]):
                    return self._transcript(response["status"])
        raise EngineError("The recognition ended without a final status, so words may be missing.")

    async def _requests(self) -> AsyncIterator[bytes]:
        yield ASR.encode("RecognitionRequest", {"recognitionInitMessage": self._opening})
        # Writing to a call that was refused can hide why it was.
        with suppress(TimeoutError):
            await asyncio.wait_for(self._started.wait(), SECONDS_FOR_GO_AHEAD)
        pcm, rate, began = self._clip.pcm, self._clip.rate, time.monotonic()
        size = 2 * round(rate * (PACKET_SECONDS if self._real_time else UNPACED_PACKET_SECONDS))
        for start in range(0, len(pcm), size):
            if self._real_time:
                await asyncio.sleep(began + start / 2 / rate - time.monotonic())
            audio = base64.b64encode(pcm[start : start + size]).decode()
            yield ASR.encode("RecognitionRequest", {"audio": audio})

    def _take_result(self, encoded: str) -> None:
        result = ASR.decode("Result", base64.b64decode(encoded))
        if "notifications" in result:
            result["notifications"] = list(map(_notification, result["notifications"]))
            self._warnings += map(_told, result["notifications"])
        if "resultType" not in result:  # FINAL is 0, which is never sent.
            self._finals.append((encoded, result))

    def _take_status(self, status: Mapping[str, Json]) -> bool:
        """Whether the recognition is over."""
        code, message, details = status.get("code", 0), status.get("message", ""), status.get("details", "")
        self._warnings += status_warnings(message, details)
        if 100 <= code < 200:
            self._started.set()
            return False
        # Before any audio, a 404 can only be about a resource.
        no_speech = code == 404 and (self._started.is_set() or "no speech" in f"{message} {details}".lower())
        if code == 204 or no_speech or (code == 200 and self._finals):
            return True
        if code == 200:
            raise EngineError(reason("The recognition ended without a result", message, details))
        raise status_error(code, message, details)

    def _transcript(self, status: Json) -> Transcript:
        raw = {"results": [result for _, result in self._finals], "status": status}
        spoken = [
            (encoded, result["hypotheses"]) for encoded, result in self._finals if "hypotheses" in result
        ]
        best = [hypotheses[0] for _, hypotheses in spoken]
        text = " ".join(filter(None, map(self._text, best)))
        confidence = min((each["confidence"] for each in best if _has_confidence(each)), default=None)
        warnings = tuple(dict.fromkeys((*self._warnings, *self._remarks(best))))
        if len(spoken) != 1:
            return Transcript(text, confidence, warnings=warnings, raw=raw)
        encoded, hypotheses = spoken[0]
        others = tuple(each[self._text_field] for each in hypotheses[1:] if self._text_field in each)
        return Transcript(text, confidence, others, handoff.packed(encoded), warnings, raw, _timed(best[0]))

    def _text(self, hypothesis: Mapping[str, Json]) -> str:
        has_words = hypothesis.keys() & {"formattedText", "minimallyFormattedText"}
        if has_words and self._text_field not in hypothesis:
            raise EngineError(f"The result has words, but no `{self._text_field}` to score.")
        return str(hypothesis.get(self._text_field, "")).strip()

    def _remarks(self, best: list[dict[str, Json]]) -> list[str]:
        remarks = [_SEVERAL] if len(best) > 1 else []
        if any(hypothesis.get("rejected") for hypothesis in best):
            remarks.append("Mix marked its best hypothesis as rejected. It is scored all the same.")
        return remarks


def _timed(hypothesis: Mapping[str, Json]) -> tuple[TimedWord, ...]:
    words = (word for word in hypothesis.get("words", ()) if "endMs" in word)
    return tuple(TimedWord(w.get("text", ""), w.get("startMs", 0) / 1000, w["endMs"] / 1000) for w in words)


def _has_confidence(hypothesis: Mapping[str, Json]) -> bool:
    # Protobuf's JSON form gives NaN as text.
    return isinstance(hypothesis.get("confidence"), float)


def _notification(encoded: str) -> dict[str, Json]:
    """Decoded apart, so that one that cannot be read does not cost the result."""
    with suppress(EngineError):
        return ASR.decode("Notification", base64.b64decode(encoded))
    return {}


def _told(notification: Mapping[str, Json]) -> str:
    severity = str(notification.get("severity", "unknown")).removeprefix("SEVERITY_").lower()
    message = notification.get("message", {}).get("message") or "A resource may not have loaded."
    return f"Mix notification {notification.get('code', 0)} ({severity}): {message}"
