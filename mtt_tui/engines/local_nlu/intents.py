"""Ranks the intents of a sentence, with NumPy alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from mtt_tui.engines.local_nlu.intent_features import Featuriser
from mtt_tui.engines.local_nlu.sentences import Floats, Sentence, Vector
from mtt_tui.model.answers import Reading

RANKING_LENGTH = 10


@dataclass(frozen=True, slots=True, eq=False)
class SparseWeights:
    """Feature `f` has the weights `values[starts[f]:starts[f + 1]]`, for those `intents`."""

    starts: NDArray[np.int32]
    intents: NDArray[np.int32]
    values: Floats
    bias: Floats
    floor: Floats
    """For each intent, what is added to the weight of every term."""
    terms: int

    def margins(self, vector: Vector) -> NDArray[np.float64]:
        columns, values = vector
        counts = self.starts[columns + 1] - self.starts[columns]
        places = np.arange(counts.sum()) + np.repeat(
            self.starts[columns] - (counts.cumsum() - counts), counts
        )
        sums = np.bincount(
            self.intents[places], self.values[places] * np.repeat(values, counts), len(self.bias)
        )
        return np.asarray(sums + self.bias + self.floor * values[columns < self.terms].sum(), float)


Weights = Floats | SparseWeights


def margins(weights: Weights, vector: Vector) -> NDArray[np.float64]:
    if isinstance(weights, SparseWeights):
        return weights.margins(vector)
    columns, values = vector
    # Not `@`: BLAS adds in an order that depends on how many threads it has.
    return np.asarray(np.einsum("i,ij->j", values, weights[columns]) + weights[-1], float)


def weights_to_bytes(weights: Weights) -> bytes:
    if not isinstance(weights, SparseWeights):
        return weights.astype("<f4", copy=False).tobytes()
    parts = (weights.starts, weights.intents, weights.values, weights.bias, weights.floor)
    return b"".join(part.astype(part.dtype.newbyteorder("<"), copy=False).data for part in parts)


def weights_from_bytes(content: bytes, featuriser: Featuriser, intents: int, sparse: bool) -> Weights:
    """Raises `ValueError` if the bytes do not fit the sizes."""
    rows, floats = featuriser.width + 1, np.frombuffer(content, "<f4")
    if not sparse:
        return floats.reshape(rows, intents)
    integers = np.frombuffer(content, "<i4")
    count = int(integers[rows - 1])
    bias, floor = floats[rows + 2 * count :].reshape(2, intents)
    values = floats[rows + count : rows + 2 * count]
    return SparseWeights(
        integers[:rows], integers[rows : rows + count], values, bias, floor, featuriser.term_width
    )


@dataclass(frozen=True, slots=True, eq=False)
class IntentClassifier:
    names: tuple[str, ...]
    featuriser: Featuriser
    weights: Weights
    """As a table, a row for each feature and a last one for the bias; a column for each intent."""
    scale: float
    """Multiplies the margins so that their softmax is the chance of being right."""

    def rank(self, sentence: Sentence) -> tuple[Reading, ...]:
        if not self.names or not sentence.text.strip():
            return ()
        columns, _ = vector = self.featuriser.vector(sentence)
        scores = margins(self.weights, vector)
        return self._rankings(scores[None], np.array([len(columns)]))[0]

    def rank_all(self, sentences: Sequence[Sentence]) -> list[tuple[Reading, ...]]:
        """As `rank` gives them, several times faster."""
        weights = self.weights
        if not self.names or self.featuriser.embeddings or isinstance(weights, SparseWeights):
            return list(map(self.rank, sentences))
        matrix = self.featuriser.term_matrix(sentences)
        rankings = self._rankings(
            np.asarray(matrix @ weights[:-1] + weights[-1], float), np.diff(matrix.indptr)
        )
        return [
            each if sentence.text.strip() else () for sentence, each in zip(sentences, rankings, strict=True)
        ]

    def _rankings(self, scores: NDArray[np.float64], terms: NDArray[np.intp]) -> list[tuple[Reading, ...]]:
        # With nothing familiar in the text, the bias alone would look like evidence.
        odds = np.exp((scores - scores.max(1, keepdims=True)) * np.where(terms, self.scale, 0)[:, None])
        best = np.argsort(-scores, kind="stable")[:, :RANKING_LENGTH]
        confidences = (np.take_along_axis(odds, best, 1) / odds.sum(1, keepdims=True)).round(6).tolist()
        names = np.array(self.names, object)[best].tolist()
        return [tuple(map(_reading, *row)) for row in zip(names, confidences, strict=True)]


# The tails of rankings repeat, since confidences are rounded.
_reading = lru_cache(maxsize=1 << 16)(Reading)
