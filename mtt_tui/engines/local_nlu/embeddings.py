"""Sentence vectors from all-MiniLM-L6-v2, as a block of the intent classifier's features."""

import hashlib
import os
import threading
from collections.abc import Callable, Iterable, Sequence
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

_MULTILINGUAL = "paraphrase-multilingual-MiniLM-L12-v2"
FOLDER_VARIABLE = "MTT_MINILM"
_FOLDER_VARIABLES = {MINILM: FOLDER_VARIABLE, _MULTILINGUAL: "MTT_MULTILINGUAL"}
# Float32: the int8 file's vectors depend on the batch, and on the processor's integer instructions.
_WEIGHTS, _TOKENIZER = _FILES = ("onnx/model.onnx", "tokenizer.json")
_MOST_TOKENS = 256
_VECTORS_KEPT = 150_000
_TEXTS_PER_REPORT = 200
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

    def of_texts(self, texts: Sequence[str], report: Callable[[float], None]) -> Floats:
        """Works many out side by side, each still on one thread."""
        vectors = np.empty((len(texts), self.width), np.float32)
        with ThreadPoolExecutor(usable_cores()) as pool:
            for start in range(0, len(texts), _TEXTS_PER_REPORT):
                report(start / len(texts))
                part = slice(start, start + _TEXTS_PER_REPORT)
                vectors[part] = list(pool.map(self._embed, texts[part]))
        return vectors

    def prepare(self, sentences: Iterable[Sentence], report: Callable[[float], None]) -> None:
        texts = dict.fromkeys(" ".join(words_of(sentence)) for sentence in sentences)
        self.of_texts(list(texts)[:_VECTORS_KEPT], report)

    def _compute(self, text: str) -> Floats:
        # The tokenizer fails on a lone surrogate, which a JSON escape can produce.
        ids = np.array([self._tokenizer.encode(text.encode(errors="replace").decode()).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = self._session.run(None, inputs)[0][0].mean(axis=0, dtype=float)
        return np.asarray(mean / np.sqrt((mean * mean).sum()), np.float32)


def check_installed() -> None:
    require_extra("embeddings", MINILM, "onnxruntime", "tokenizers", "huggingface_hub", "tqdm")


def load_embeddings(progress: Progress = no_progress, name: str = MINILM) -> Embeddings:
    """The same object for the whole process, so that folds share the vectors that it has worked out."""
    check_installed()
    repository, variable = f"Xenova/{name}", _FOLDER_VARIABLES[name]
    with _ONE_LOAD_AT_A_TIME:
        given = os.environ.get(variable)
        folder = Path(given).expanduser() if given else cache_folder() / "embeddings" / name
        if not given and (missing := _missing(folder)):
            from mtt_tui.engines.hub import download

            offline = (
                f"Or copy {' and '.join(_FILES)} of {repository} into a folder, and name it in {variable}."
            )
            # The hub locks each file against other processes, and names it only once it is whole.
            download(repository, missing, folder, progress, offline)
        if missing := _missing(folder):
            raise InputError(f"this folder lacks {missing[0]}. Copy it from {repository}.", folder)
        return _opened(folder)


def load_for_topics(language: str, progress: Progress) -> Embeddings:
    return load_embeddings(progress, MINILM if language == "en" else _MULTILINGUAL)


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
