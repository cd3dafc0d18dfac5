"""Turns text into words, and marks those that the project's lexicon or a grammar knows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import regex
from numpy.typing import NDArray

from mtt_tui.engines.local_nlu.amounts import find_amounts
from mtt_tui.engines.local_nlu.dates import find_dates
from mtt_tui.engines.local_nlu.phrases import Candidate, Gazetteer, covering, fine_tokens
from mtt_tui.text.normalise import tokenize
from mtt_tui.text.words import Token

Floats = NDArray[np.float32]
Vector = tuple[NDArray[np.intp], Floats]
"""The columns that are not zero, and their values."""

# A project's pattern may backtrack without end on some text; it is only a hint, so it is then left out.
_PATTERN_SECONDS = 1.0


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    tokens: Sequence[Token]
    words: tuple[str, ...]
    marks: tuple[Candidate, ...]


class Reader:
    def __init__(
        self,
        language: str,
        listed: Gazetteer,
        patterns: Mapping[str, Sequence[str]],
        dates: bool,
        fine: bool = False,
        amounts: bool = False,
    ) -> None:
        """`fine` is for a model that learned from `fine_tokens` where those differ from plain ones."""
        self.fine = fine
        self.language = language
        self.listed = listed
        self.patterns = patterns
        self.dates, self.amounts = dates, amounts
        self._compiled = [
            (name, regex.compile(source)) for name in sorted(patterns) for source in patterns[name]
        ]

    def read(self, text: str, tokens: Sequence[Token] | None = None) -> Sentence:
        tokens = (fine_tokens if self.fine else tokenize)(text, self.language) if tokens is None else tokens
        words = tuple(token.text for token in tokens)
        marks = [*self.listed.find(words), *self._pattern_marks(text, tokens, words)]
        if self.dates:
            marks += find_dates(words)
        if self.amounts:
            marks += find_amounts(words)
        return Sentence(text, tokens, words, tuple(dict.fromkeys(marks)))

    def read_words(self, words: Sequence[str]) -> Sentence:
        """A sentence of words that are already normalised."""
        return self.read(" ".join(words), _laid_out(words))

    def _pattern_marks(self, text: str, tokens: Sequence[Token], words: Sequence[str]) -> Iterator[Candidate]:
        """Patterns see the text as written and normalised, so that `\\d+` also finds "twelve"."""
        if not self._compiled:
            return
        for subject, places in ((text, tokens), (" ".join(words), _laid_out(words))):
            for name, pattern in self._compiled:
                try:
                    matches = list(pattern.finditer(subject, timeout=_PATTERN_SECONDS))
                except TimeoutError:
                    continue
                for match in matches:
                    span = covering(places, *match.span())
                    if (
                        span
                        and match.start() <= places[span[0]].start
                        and places[span[1] - 1].end <= match.end()
                    ):
                        yield Candidate(*span, name)


def is_pattern(source: str) -> bool:
    try:
        regex.compile(source)
    except regex.error:
        return False
    return True


def _laid_out(words: Sequence[str]) -> list[Token]:
    """The words with their offsets in the text that joins them with spaces."""
    tokens = []
    start = 0
    for word in words:
        tokens.append(Token(word, start, start + len(word)))
        start += len(word) + 1
    return tokens


def words_of(sentence: Sentence) -> Sequence[str]:
    # A sentence of signs alone ("?") has no words, but can still have an intent.
    return sentence.words or sentence.text.split()
