"""The `local` ASR engine."""

import asyncio
import hashlib
import math
import os
import threading
from importlib import metadata
from pathlib import Path
from typing import Any, Self

from mtt_tui.engines.base import AsrEngine, EngineInfo, Limits, Progress
from mtt_tui.engines.extras import require_extra
from mtt_tui.engines.whisper.models import prepare_model
from mtt_tui.engines.whisper.prompt import build_prompt
from mtt_tui.formats.wav import resample, samples
from mtt_tui.model.answers import Transcript
from mtt_tui.model.audio import Clip
from mtt_tui.model.errors import EngineError, InputError
from mtt_tui.text.language import language_code

_RATE = 16000
_WINDOW_SECONDS = 30
_NO_PROMPT = "Whisper had no training data to take a prompt from, so it may miss more domain words."
_MAX_WORKERS = 8
"""Each clip in flight takes memory of its own, so further cores become threads of these workers."""
_REPETITIVE = 2.4
"""Whisper's own limit on how well an answer may compress before it is taken for a loop."""


class LocalWhisper(AsrEngine):
    _whisper: Any
    _language: str
    _prompt: str

    SUMMARY = "Whisper, on this machine"

    @classmethod
    def check_installed(cls) -> None:
        require_extra("speech", "Local speech recognition", "faster_whisper", "safetensors")

    async def __aenter__(self) -> Self:
        self.check_installed()
        abandoned = threading.Event()

        def progress(activity: str, done: float | None) -> None:
            # A thread cannot be cancelled, and quitting must not wait for a download to end.
            if abandoned.is_set():
                raise asyncio.CancelledError
            self.context.progress(activity, done)

        try:
            await asyncio.to_thread(self._load, progress)
        finally:
            abandoned.set()
        return self

    async def __aexit__(self, *exception: object) -> None:
        self._whisper = None

    async def recognise(self, clip: Clip, speaker: str = "") -> Transcript:
        try:
            return _transcript(await asyncio.to_thread(self._transcribe, clip))
        except (RuntimeError, ValueError, MemoryError) as error:
            raise EngineError(f"Whisper failed on this clip: {error}") from error

    def _load(self, progress: Progress) -> None:
        _keep_tqdm_in_process()
        model = prepare_model(self.spec.target, progress)
        progress("Loading the speech model", None)
        cores = _usable_cores()
        workers = min(cores, _MAX_WORKERS)
        self._whisper = _open(model.folder, workers, cores // workers)
        self._language = self._known_language(model.label)
        self._prompt = build_prompt(self.context.training, self._count_tokens)
        self.limits = Limits(concurrency=workers)
        self.info = EngineInfo(
            label=f"{model.label}, prompted" if self._prompt else model.label,
            model=_fingerprint(model.folder, self._language, self._prompt),
            version=f"faster-whisper {metadata.version('faster-whisper')}",
            notes=() if self._prompt else (_NO_PROMPT,),
        )

    def _known_language(self, label: str) -> str:
        code = language_code(self.context.language)
        has_token = self._whisper.hf_tokenizer.token_to_id(f"<|{code}|>") is not None
        if code not in self._whisper.supported_languages or not has_token:
            raise InputError(
                f"{label} does not know the language {self.context.language}. "
                "Give --language a code such as en or fr-CA, or choose another model."
            )
        return code

    def _count_tokens(self, text: str) -> int:
        return len(self._whisper.hf_tokenizer.encode(text, add_special_tokens=False))

    def _transcribe(self, clip: Clip) -> list[Any]:
        segments, _ = self._whisper.transcribe(
            samples(resample(clip, _RATE)),
            language=self._language,
            beam_size=1,
            temperature=0.0,  # The default retries by sampling, which gives other words each run.
            vad_filter=True,  # With a prompt, Whisper invents sentences from silence and noise.
            hotwords=self._prompt or None,  # Unlike `initial_prompt`, it reaches every window.
            condition_on_previous_text=False,
            without_timestamps=clip.seconds <= _WINDOW_SECONDS,  # They only say where a next window starts.
        )
        return list(segments)


def _keep_tqdm_in_process() -> None:
    """Even a hidden bar makes a lock between processes, which can fail while the app has replaced stderr."""
    from tqdm import tqdm

    tqdm.set_lock(threading.RLock())


def _open(folder: Path, workers: int, threads: int) -> Any:
    from faster_whisper import WhisperModel

    try:
        return WhisperModel(str(folder), "cpu", compute_type="int8", num_workers=workers, cpu_threads=threads)
    except Exception as error:  # tokenizers raises a bare exception for a damaged file.
        cause = f"The speech model cannot be loaded ({error})"
        remedy = "Copy it again or, if this folder is in mtt's cache, delete it."
        raise InputError(f"{cause}. {remedy}", folder) from None


def _transcript(segments: list[Any]) -> Transcript:
    text = "".join(segment.text for segment in segments).strip()
    log_probabilities = [segment.avg_logprob for segment in segments]
    confidence = math.exp(sum(log_probabilities) / len(segments)) if text else None
    looped = any(segment.compression_ratio > _REPETITIVE for segment in segments)
    fields = ("text", "avg_logprob", "no_speech_prob", "compression_ratio")
    return Transcript(
        text,
        confidence,
        warnings=("Whisper repeated itself, so these may not be the clip's words.",) if looped else (),
        raw={"segments": [{field: getattr(segment, field) for field in fields} for segment in segments]},
    )


def _fingerprint(folder: Path, *settings: str) -> str:
    with (folder / "model.bin").open("rb") as weights:
        digest = hashlib.file_digest(weights, "sha256")
    digest.update(repr(settings).encode())
    return digest.hexdigest()[:16]


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
