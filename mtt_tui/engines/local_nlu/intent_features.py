"""Turns a sentence into the sparse vector that the intent classifier weighs."""

from array import array
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise, repeat
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from mtt_tui.engines.local_nlu.sentences import Floats, Sentence, Vector, words_of

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from mtt_tui.engines.local_nlu.embeddings import Embeddings


# The weights take a column for each term and intent, so the rarest terms of a huge set are left out.
_MOST_TERMS = 100_000
_STEM_LENGTH = 5
_REACH = 5


def _word_terms(sentence: Sentence) -> list[str]:
    return [*words_of(sentence), *(f" {mark.name}" for mark in sentence.marks)]


def _pair_terms(sentence: Sentence) -> list[str]:
    """Neighbouring words in order, and the stems of nearby words in either order."""
    words = words_of(sentence)
    stems = [word[:_STEM_LENGTH] for word in words]
    nearby = [
        f"{a}|{b}" if a < b else f"{b}|{a}" for at, a in enumerate(stems, 1) for b in stems[at : at + _REACH]
    ]
    return [
        *map(" ".join, pairwise(("<", *words, ">"))),
        *nearby,
    ]


def _character_terms(sentence: Sentence) -> list[str]:
    return [gram for word in words_of(sentence) for gram in _grams(word)]


@lru_cache(maxsize=20_000)
def _grams(word: str) -> list[str]:
    padded = f" {word} "
    return [padded[start : start + size] for size in range(2, 6) for start in range(len(padded) - size + 1)]


_TERMS_OF: dict[str, Callable[[Sentence], list[str]]] = {
    "words": _word_terms,
    "pairs": _pair_terms,
    "characters": _character_terms,
}


class TermBlock:
    """TF-IDF over one kind of term, scaled to unit length."""

    def __init__(self, kind: str, counts: dict[str, int], sentences: int) -> None:
        """`counts` says in how many of the training `sentences` each term occurs."""
        self.kind = kind
        self.counts = counts
        self.sentences = sentences
        self.width = len(counts)
        self._terms_of = _TERMS_OF[kind]
        self._columns = {term: column for column, term in enumerate(counts)}
        self._gram_columns = lru_cache(maxsize=20_000)(
            lambda word, columns=self._columns: array("i", [columns[g] for g in _grams(word) if g in columns])
        )
        self._idf = 1 + np.log((1 + sentences) / (1 + np.array(list(counts.values()), dtype=float)))

    @classmethod
    def fit(cls, kind: str, sentences: Sequence[Sentence]) -> Self:
        counts = Counter(term for sentence in sentences for term in set(_TERMS_OF[kind](sentence)))
        commonest = sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:_MOST_TERMS]
        return cls(kind, dict(sorted(commonest)), len(sentences))

    def vector(self, sentence: Sentence) -> Vector:
        counts = Counter(map(self._columns.get, self._terms_of(sentence)))
        del counts[None]
        columns = np.fromiter(counts, np.intp, len(counts))
        values = (1 + np.log(np.fromiter(counts.values(), float, len(counts)))) * self._idf[columns]
        return columns, (values / (np.sqrt((values * values).sum()) or 1)).astype(np.float32)

    def entries(self, sentences: Sequence[Sentence]) -> tuple[NDArray[np.intp], NDArray[np.intp], Floats]:
        """The rows, columns and values of their vectors, each in the order in which `vector` has them."""
        found = list(map(self._columns_of, sentences))
        rows = np.repeat(np.arange(len(found)), list(map(len, found)))
        cells = rows * (self.width + 1) + np.frombuffer(b"".join(found), np.intc)
        cells, firsts, counts = np.unique(cells, return_index=True, return_counts=True)
        order = np.argsort(firsts)
        order = order[cells[order] % (self.width + 1) != self.width]
        rows, columns = np.divmod(cells[order], self.width + 1)
        values = (1 + np.log(counts[order])) * self._idf[columns]
        return rows, columns, (values / np.sqrt(np.bincount(rows, values * values))[rows]).astype(np.float32)

    def _columns_of(self, sentence: Sentence) -> "array[int]":
        """`width` stands for a term that is unknown."""
        if self.kind == "characters":
            return array("i", b"".join(map(self._gram_columns, words_of(sentence))))
        return array("i", map(self._columns.get, self._terms_of(sentence), repeat(self.width)))


class Featuriser:
    """Blocks of columns, side by side: the terms, then any embeddings."""

    def __init__(self, terms: Sequence[TermBlock], embeddings: "Embeddings | None") -> None:
        self.terms = terms
        self.embeddings = embeddings
        self._blocks: Sequence[TermBlock | Embeddings] = [*terms, embeddings] if embeddings else terms
        self.term_width = sum(block.width for block in terms)
        self.width = sum(block.width for block in self._blocks)

    @classmethod
    def fit(cls, sentences: Sequence[Sentence], embeddings: "Embeddings | None") -> Self:
        return cls([TermBlock.fit(kind, sentences) for kind in _TERMS_OF], embeddings)

    def vector(self, sentence: Sentence) -> Vector:
        columns, values = [], []
        offset = 0
        for block in self._blocks:
            block_columns, block_values = block.vector(sentence)
            columns.append(block_columns + offset)
            values.append(block_values)
            offset += block.width
        return np.concatenate(columns), np.concatenate(values)

    def term_matrix(self, sentences: Sequence[Sentence]) -> "csr_array":
        """A row for each sentence. Its terms keep their order, so that its sums round as a vector's do."""
        from scipy.sparse import csr_array

        rows, columns, values = zip(*(block.entries(sentences) for block in self.terms), strict=True)
        offsets = np.cumsum([0, *(block.width for block in self.terms[:-1])])
        shifted = np.concatenate([each + offset for each, offset in zip(columns, offsets, strict=True)])
        order = np.argsort(every := np.concatenate(rows), kind="stable")
        starts = np.cumsum([0, *np.bincount(every, minlength=len(sentences))])
        return csr_array(
            (np.concatenate(values)[order], shifted[order], starts), (len(sentences), self.term_width)
        )
