"""Tags many sentences at once with the weights of a CRFsuite model, as CRFsuite would one by one.

CRFsuite tries every pair of tags at every word. Here a tag is followed only while it can still win.
"""

import struct
from collections.abc import Iterator, Sequence
from itertools import chain, repeat

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

_FEATURE = np.dtype([("is_transition", "<u4"), ("source", "<u4"), ("tag", "<u4"), ("weight", "<f8")])
_ROUNDING = 1e-9


class BatchTagger:
    def __init__(self, crf: bytes) -> None:
        features_at, tags_at, attributes_at = struct.unpack_from("<3I", crf, 28)
        self._tags = np.array(list(_names(crf, tags_at)), object)
        self._rows = {name: row for row, name in enumerate(_names(crf, attributes_at))}
        count = struct.unpack_from("<I", crf, features_at + 8)[0]
        features, size = np.frombuffer(crf, _FEATURE, count, features_at + 12), len(self._tags)
        states, steps = (features[features["is_transition"] == kind] for kind in (0, 1))
        places = states["source"].astype(np.int32), states["tag"].astype(np.int32)
        # The last row stands for the attributes that the model does not know.
        self._states = csr_array((states["weight"], places), (len(self._rows) + 1, size))
        self._steps = np.zeros((size, size))
        self._steps[steps["source"], steps["tag"]] = steps["weight"]
        self._gains = np.array([(self._steps - leader).max(1) for leader in self._steps]) + _ROUNDING
        """By the leading tag, the most that each other tag can gain on it in one step."""

    def tag(self, sentences: Sequence[Sequence[Sequence[str]]]) -> list[list[str]]:
        """Each sentence is the attributes of each of its words, and has at least one word."""
        lengths = np.array(list(map(len, sentences)))
        starts, scores = lengths.cumsum() - lengths, self._scores(list(chain.from_iterable(sentences)))
        for step in range(1, lengths.max()):
            words = starts[lengths > step] + step
            before = scores[words - 1]
            leaders = before.argmax(1)
            owners, tags = np.nonzero(before + self._gains[leaders] >= before.max(1, keepdims=True))
            reached = before[owners, tags, None] + self._steps[tags]
            scores[words] += np.maximum.reduceat(reached, np.searchsorted(owners, np.arange(len(words))))
        best = scores.argmax(1)
        for step in range(lengths.max() - 1, 0, -1):
            words = starts[lengths > step] + step
            best[words - 1] = (scores[words - 1] + self._steps.T[best[words]]).argmax(1)
        names = self._tags[best].tolist()
        return [
            names[start:end] for start, end in zip(starts.tolist(), (starts + lengths).tolist(), strict=True)
        ]

    def _scores(self, words: Sequence[Sequence[str]]) -> NDArray[np.float64]:
        starts, unknown = np.cumsum([0, *map(len, words)]), len(self._rows)
        rows = np.fromiter(
            map(self._rows.get, chain.from_iterable(words), repeat(unknown)), np.int32, starts[-1]
        )
        having = csr_array((np.ones(len(rows)), rows, starts.astype(np.int32)), (len(words), unknown + 1))
        return np.asarray((having @ self._states).toarray())


def _names(crf: bytes, table: int) -> Iterator[str]:
    """The strings of the CQDB table at that offset, in the order of their numbers."""
    count, index = struct.unpack_from("<2I", crf, table + 16)
    for record in np.frombuffer(crf, "<u4", count, table + index).tolist():
        start = table + record + 8
        yield crf[start : crf.index(0, start)].decode(errors="replace")
