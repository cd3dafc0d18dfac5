"""Sentence vectors from all-MiniLM-L6-v2, as a block of the intent classifier's features."""

import hashlib
import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path

import numpy as np

from mtt_tui.config.folders import cache_folder
from mtt_tui.engines.base import Progress, no_progress, usable_cores
from mtt_tui.engines.extras import require_extra
from mtt_tui.engines.local_nlu.config import MINILM
from mtt_tui.engines.local_nlu.sentences import Floats, Sentence, Vector, words_of
from mtt_tui.model.errors import InputError

REPOSITORY = f"Xenova/{MINILM}"
FOLDER_VARIABLE = "MTT_MINILM"
# Float32: the int8 file's vectors depend on the batch, and on the processor's integer instructions.
_WEIGHTS, _TOKENIZER = _FILES = ("onnx/model.onnx", "tokenizer.json")
_MOST_TOKENS = 256
_VECTORS_KEPT = 150_000
_TEXTS_PER_REPORT = 200
_OFFLINE = f"Or copy {' and '.join(_FILES)} of {REPOSITORY} into a folder, and name it in {FOLDER_VARIABLE}."
_ONE_LOAD_AT_A_TIME = threading.Lock()


class Embeddings:
    """One sentence at a time on one thread, so that a vector depends on nothing but its words."""

    name = MINILM
    width = 384

    def __init__(self, folder: Path) -> None:
        import onnxruntime  # type: ignore[import-untyped]
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(folder / _WEIGHTS, options, ["CPUExecutionProvider"])
        self._tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MOST_TOKENS)
        self._columns = np.arange(self.width)
        self._embed = lru_cache(_VECTORS_KEPT)(self._compute)
        self.digest = _digest(folder)
        if self._compute("a").shape != (self.width,):
            raise ValueError(f"its vectors do not have {self.width} values")

    def vector(self, sentence: Sentence) -> Vector:
        return self._columns, self._embed(" ".join(words_of(sentence)))

    def prepare(self, sentences: Iterable[Sentence], report: Callable[[float], None]) -> None:
        """Works out many vectors side by side, each still on one thread."""
        texts = list(dict.fromkeys(" ".join(words_of(sentence)) for sentence in sentences))[:_VECTORS_KEPT]
        with ThreadPoolExecutor(usable_cores()) as pool:
            for start in range(0, len(texts), _TEXTS_PER_REPORT):
                report(start / len(texts))
                list(pool.map(self._embed, texts[start : start + _TEXTS_PER_REPORT]))

    def _compute(self, text: str) -> Floats:
        # The tokenizer fails on a lone surrogate, which a JSON escape can produce.
        ids = np.array([self._tokenizer.encode(text.encode(errors="replace").decode()).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = self._session.run(None, inputs)[0][0].mean(axis=0, dtype=float)
        return np.asarray(mean / np.sqrt((mean * mean).sum()), np.float32)


def check_installed() -> None:
    require_extra("embeddings", MINILM, "onnxruntime", "tokenizers", "huggingface_hub", "tqdm")


def load_embeddings(progress: Progress = no_progress) -> Embeddings:
    """The same object for the whole process, so that folds share the vectors that it has worked out."""
    check_installed()
    with _ONE_LOAD_AT_A_TIME:
        given = os.environ.get(FOLDER_VARIABLE)
        folder = Path(given).expanduser() if given else _downloaded(progress)
        if missing := _missing(folder):
            raise InputError(f"this folder lacks {missing[0]}. Copy it from {REPOSITORY}.", folder)
        return _opened(folder)


def _downloaded(progress: Progress) -> Path:
    folder = cache_folder() / "embeddings" / MINILM
    if missing := _missing(folder):
        from mtt_tui.engines.hub import download

        # The hub locks each file against other processes, and names it only once it is whole.
        download(REPOSITORY, missing, folder, progress, _OFFLINE)
    return folder


def _missing(folder: Path) -> list[str]:
    return [name for name in _FILES if not (folder / name).is_file()]


@lru_cache(maxsize=1)
def _opened(folder: Path) -> Embeddings:
    try:
        return Embeddings(folder)
    except Exception as error:  # Both libraries raise bare exceptions for a damaged file.
        remedy = "Copy it again or, if this folder is in mtt's cache, delete it."
        raise InputError(f"{MINILM} cannot be loaded ({error}). {remedy}", folder) from None


def _digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for name in _FILES:
        with (folder / name).open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
