"""Finding an entity's words in the text that NLU was given, which may not be the truth's text."""

import re
from functools import cached_property

from mtt_tui.model.answers import Entity
from mtt_tui.model.cases import Annotation
from mtt_tui.text.normalise import tokenize
from mtt_tui.text.words import Token

Span = tuple[int, int]


class Locator:
    """Gives spans in `interpreted`, the prediction's text, for entities of either side."""

    def __init__(self, written: str, interpreted: str, language: str) -> None:
        self._text = interpreted
        self._language = language
        same_words = written.strip() == interpreted.strip()
        self._shift = _indent(interpreted) - _indent(written) if same_words else None

    def marked(self, annotation: Annotation) -> Span | None:
        """Where the truth file marks the words, if its offsets hold for this text."""
        if annotation.start is None or annotation.end is None or self._shift is None:
            return None
        return annotation.start + self._shift, annotation.end + self._shift

    def expected(self, annotation: Annotation, words: str) -> list[Span]:
        """Everywhere that `words` may be. Nowhere if they were misheard."""
        if span := self.marked(annotation):
            return [span]
        spans = self._occurrences(words)
        if not spans and annotation.literal and self._shift is not None:
            # A literal may be part of a word: "Oslo" in "Oslo's".
            return [match.span() for match in re.finditer(re.escape(words), self._text, re.IGNORECASE)]
        return spans

    def found(self, entity: Entity) -> list[Span]:
        if entity.start is None or entity.end is None:
            return self._occurrences(entity.literal)
        return [(entity.start, entity.end)]

    @cached_property
    def _tokens(self) -> list[Token]:
        return tokenize(self._text, self._language)

    def _occurrences(self, words: str) -> list[Span]:
        wanted = [token.text for token in tokenize(words, self._language)]
        if not wanted:
            return []
        tokens, size = self._tokens, len(wanted)
        texts = [token.text for token in tokens]
        starts = (index for index in range(len(texts)) if texts[index : index + size] == wanted)
        return [(tokens[index].start, tokens[index + size - 1].end) for index in starts]


def overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())
