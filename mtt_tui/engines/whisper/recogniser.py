"""A loaded Whisper model, in mtt's own process or in a cluster's worker."""

import hashlib
import json
import math
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from importlib import metadata
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any

from mtt_tui.engines.base import EngineContext, EngineInfo, Progress, no_progress
from mtt_tui.engines.extras import require_extra
from mtt_tui.engines.whisper.models import prepare_model
from mtt_tui.formats.audio.wav import Loudness, resample, samples
from mtt_tui.model.annotations import OPERATORS, Annotation
from mtt_tui.model.answers import TimedWord, Transcript
from mtt_tui.model.audio import Clip
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Dataset, Lexicon
from mtt_tui.model.errors import EngineError, InputError
from mtt_tui.text.language import language_code

MAX_TOKENS = 200
"""Whisper reads at most 223, and shares its 448 positions between the prompt and the answer."""

_MAX_PHRASE_TOKENS = 40
_MAX_PHRASES_TRIED = 1000
_RATE = 16000
_WINDOW_SECONDS = 30
_MARGIN_SECONDS = 0.5
_NO_PROMPT = (
    "Whisper had no training data or vocabulary to take a prompt from, so it may miss more domain words."
)
_MAX_WORKERS = 8
"""Each clip in flight takes memory of its own, so further cores become threads of these workers."""
_REPETITIVE = 2.4
"""Whisper's own limit on how well an answer may compress before it is taken for a loop."""


def build_prompt(
    training: Dataset | None, count_tokens: Callable[[str], int], vocabulary: Sequence[str] = ()
) -> str:
    """The vocabulary, then whole entity values, the commonest first; or sentences, if it has no entity."""
    samples = [sample for sample in training.cases if not sample.excluded] if training else []
    lexicon = training.lexicon if training else Lexicon()
    values = [*_annotated_values(samples), *chain(*lexicon.dictionaries.values(), *lexicon.lookups.values())]
    if _fitting(values, count_tokens):
        return ", ".join(_fitting(chain(vocabulary, values), count_tokens)) + "."
    listed = [", ".join(words) + "."] if (words := _fitting(vocabulary, count_tokens)) else []
    room = MAX_TOKENS - sum(map(count_tokens, listed))
    return " ".join([*listed, *_fitting(_sentences(samples), count_tokens, room)])


def _annotated_values(samples: Sequence[Case]) -> list[str]:
    counts = Counter(
        _spoken(entity)
        for sample in samples
        for entity in sample.entities or ()
        if entity.name not in OPERATORS
    )
    return [value for value, _ in counts.most_common()]


def _spoken(entity: Annotation) -> str:
    """A truth TSV may state only the canonical value, which is the best guess at the words."""
    return entity.literal or (entity.value if isinstance(entity.value, str) else "")


def _sentences(samples: Sequence[Case]) -> Iterator[str]:
    """One from each intent in turn, so that the first intent does not fill the prompt."""
    by_intent: defaultdict[str | None, list[str]] = defaultdict(list)
    for sample in samples:
        by_intent[sample.intent].append(sample.text.strip())
    for text in filter(None, chain.from_iterable(zip_longest(*by_intent.values()))):
        yield f"{text}." if text[-1].isalnum() else text


def _fitting(phrases: Iterable[str], count_tokens: Callable[[str], int], room: int = MAX_TOKENS) -> list[str]:
    chosen: dict[str, str] = {}
    for written in islice(phrases, _MAX_PHRASES_TRIED):
        phrase = " ".join(written.split())
        # The tokenizer would take `<|endoftext|>` for the control token.
        if not phrase or phrase.casefold() in chosen or "<|" in phrase:
            continue
        cost = count_tokens(f" {phrase},")
        if cost <= min(room, _MAX_PHRASE_TOKENS):
            chosen[phrase.casefold()] = phrase
            room -= cost
    return list(chosen.values())


@dataclass(frozen=True, slots=True)
class Listening:
    """How every clip of one run is to be heard."""

    language: str
    prompt: str
    info: EngineInfo


def require_speech() -> None:
    require_extra("speech", "Local speech recognition", "faster_whisper", "safetensors")


class Recogniser:
    def __init__(self, target: str | None, cores: int, progress: Progress = no_progress) -> None:
        require_speech()
        _keep_tqdm_in_process()
        model = prepare_model(target, progress)
        progress("Loading the speech model", None)
        self.concurrency = min(cores, _MAX_WORKERS)
        self._label = model.label
        self._whisper = _open(model.folder, self.concurrency, cores // self.concurrency)
        self._gives_times = bool(
            json.loads((model.folder / "config.json").read_bytes()).get("alignment_heads")
        )
        with (model.folder / "model.bin").open("rb") as weights:
            self._weights = hashlib.file_digest(weights, "sha256")

    def task_for(self, context: EngineContext) -> Listening:
        code, words = self._known_language(context.language), context.vocabulary
        prompt = build_prompt(context.training, self._count_tokens, words)
        left_out = len(words) - len(_fitting(words, self._count_tokens))
        notes = {
            _NO_PROMPT: not prompt,
            f"Whisper's prompt is short, so {left_out:,} lines of the vocabulary were left out.": left_out,
        }
        info = EngineInfo(
            label=f"{self._label}, prompted" if prompt else self._label,
            model=self.fingerprint(code, prompt),
            version=f"faster-whisper {metadata.version('faster-whisper')}",
            notes=tuple(note for note, applies in notes.items() if applies),
        )
        return Listening(code, prompt, info)

    def fingerprint(self, language: str, prompt: str) -> str:
        digest = self._weights.copy()
        digest.update(repr((language, prompt)).encode())
        return digest.hexdigest()[:16]

    def recognise(self, task: Listening, clip: Clip) -> Transcript:
        try:
            # Each window is heard alone, so that a long clip takes no more memory than a short one.
            pieces = Loudness(clip).pieces(_WINDOW_SECONDS - 2 * _MARGIN_SECONDS)
            return _transcript(
                [(at - _MARGIN_SECONDS, each) for at, piece in pieces for each in self._segments(task, piece)]
            )
        except (RuntimeError, ValueError, MemoryError) as error:
            raise EngineError(f"Whisper failed on this clip: {error}") from error

    def _known_language(self, language: str | None) -> str:
        code = language_code(language)
        has_token = self._whisper.hf_tokenizer.token_to_id(f"<|{code}|>") is not None
        if code not in self._whisper.supported_languages or not has_token:
            raise InputError(
                f"{self._label} does not know the language {language}. "
                "Give --language a code such as en or fr-CA, or choose another model."
            )
        return code

    def _count_tokens(self, text: str) -> int:
        return len(self._whisper.hf_tokenizer.encode(text, add_special_tokens=False))

    def _segments(self, task: Listening, clip: Clip) -> list[Any]:
        # The voice filter drops a word that has no silence around it, such as a trimmed "two".
        clip, margin = resample(clip, _RATE), bytes(2 * round(_RATE * _MARGIN_SECONDS))
        segments, _ = self._whisper.transcribe(
            samples(replace(clip, pcm=margin + clip.pcm + margin)),
            language=task.language,
            beam_size=1,
            temperature=0.0,  # The default retries by sampling, which gives other words each run.
            vad_filter=True,  # With a prompt, Whisper invents sentences from silence and noise.
            hotwords=task.prompt or None,  # Unlike `initial_prompt`, it reaches every window.
            condition_on_previous_text=False,
            without_timestamps=True,  # They only say where a next window starts.
            word_timestamps=self._gives_times,
        )
        # The piece fits one window. Asked for more, it hears the silence after the last word as "Thank you".
        return list(islice(segments, 1))


def _keep_tqdm_in_process() -> None:
    """Even a hidden bar makes a lock between processes, which can fail while the app has replaced stderr."""
    from tqdm import tqdm

    tqdm.set_lock(threading.RLock())


def _open(folder: Path, workers: int, threads: int) -> Any:
    from faster_whisper import WhisperModel
    from faster_whisper.feature_extractor import FeatureExtractor

    try:
        model = WhisperModel(
            str(folder), "cpu", compute_type="int8", num_workers=workers, cpu_threads=threads
        )
    except Exception as error:  # tokenizers raises a bare exception for a damaged file.
        cause = f"The speech model cannot be loaded ({error})"
        remedy = "Copy it again or, if this folder is in mtt's cache, delete it."
        raise InputError(f"{cause}. {remedy}", folder) from None
    # faster-whisper reads preprocessor_config.json, and without it assumes 80 bands, where large-v3 has 128.
    if not (folder / "preprocessor_config.json").is_file():
        model.feature_extractor = FeatureExtractor(feature_size=model.model.n_mels)
    return model


def _transcript(placed: list[tuple[float, Any]]) -> Transcript:
    """Each segment comes behind the time from which its own times count."""
    segments = [segment for _, segment in placed]
    words = [(at, word) for at, segment in placed for word in segment.words or ()]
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
        words=tuple(
            TimedWord(w.word.strip(), max(round(at + w.start, 2), 0), round(at + w.end, 2)) for at, w in words
        ),
    )
