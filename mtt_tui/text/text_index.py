"""Finds the most similar texts, by the cosine of their TF-IDF vectors."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

import numpy as np
from scipy import sparse

from mtt_tui.text.words import plain_words

_STEM_LENGTH = 4
_SCORES_AT_ONCE = 1 << 20
_DENSE_CELLS = 1 << 22
_DENSE_TERMS = 128


class TextIndex:
    def __init__(self, texts: Sequence[str]) -> None:
        documents = [_terms(text) for text in texts]
        frequencies = Counter(chain.from_iterable(documents)).most_common()
        self._size = len(texts)
        self._columns = {term: column for column, (term, _) in enumerate(frequencies)}
        # The last column stands for unknown terms: they match nothing, but make a text less similar.
        counts = np.array([*(count for _, count in frequencies), 0])
        self._weights = (np.log((1 + self._size) / (1 + counts)) + 1).astype(np.float32)
        postings = self._vectors(documents).T.tocsr()
        # Common terms would fill a sparse product, which is several times slower than a dense one.
        self._split = min(_DENSE_TERMS, _DENSE_CELLS // self._size, len(frequencies))
        self._common = postings[: self._split].toarray()
        self._rare = postings[self._split :]

    def search(self, texts: Sequence[str], count: int) -> Iterator[list[tuple[int, float]]]:
        """For each text, the indices and similarities of up to `count` that share a term, nearest first."""
        step = max(1, _SCORES_AT_ONCE // self._size)
        for start in range(0, len(texts), step):
            vectors = self._vectors([_terms(text) for text in texts[start : start + step]])
            scores = (vectors[:, self._split :] @ self._rare).toarray()
            scores += vectors[:, : self._split] @ self._common
            rows, ranks = np.arange(len(scores)), []
            for _ in range(count):
                best = scores.argmax(axis=1)
                ranks.append(zip(best.tolist(), scores[rows, best].tolist(), strict=True))
                scores[rows, best] = 0
            for found in zip(*ranks, strict=True):
                yield [(index, round(score, 3)) for index, score in found if score > 0]

    def _vectors(self, documents: list[list[str]]) -> sparse.csr_array:
        unknown, column_of = len(self._columns), self._columns.get
        columns = np.array([column_of(term, unknown) for terms in documents for term in terms], np.int32)
        lengths = [len(terms) for terms in documents]
        rows = np.repeat(np.arange(len(documents), dtype=np.int32), lengths)
        weights = self._weights[columns]
        weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
        return sparse.csr_array((weights, (rows, columns)), shape=(len(documents), unknown + 1))


def _terms(text: str) -> list[str]:
    """Words, their beginnings (so that "cancelled" is near "cancel"), and pairs of words."""
    words = plain_words(text)
    stems = [f"{word[:_STEM_LENGTH]} " for word in words]
    return list(dict.fromkeys([*words, *stems, *map(" ".join, pairwise(words))]))
