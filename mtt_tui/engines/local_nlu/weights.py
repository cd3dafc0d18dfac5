"""The intent weights: a full table, or only the largest of them where that would not fit."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mtt_tui.engines.local_nlu.intent_features import Featuriser
from mtt_tui.engines.local_nlu.sentences import Floats, Vector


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
