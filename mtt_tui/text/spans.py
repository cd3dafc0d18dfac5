"""Finding an entity's words in a text: the truth's own, or the one that NLU was given."""

import re
from collections.abc import Sequence
from functools import cached_property

from mtt_tui.model.annotations import Annotation
from mtt_tui.model.answers import Entity
from mtt_tui.text.words import Token
from mtt_tui.text.writing import written_tokens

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

    def is_elsewhere(self, annotation: Annotation, entity: Entity) -> bool:
        """Whether it was found away from the marked place. Offsets that miss its own words prove nothing."""
        marked = self.marked(annotation)
        if marked is None or entity.start is None or entity.end is None:
            return False
        return not overlap(marked, (entity.start, entity.end)) and all(
            self._text[slice(*span)] == words
            for span, words in ((marked, annotation.literal), ((entity.start, entity.end), entity.literal))
        )

    def expected(self, annotation: Annotation, words: str) -> list[Span]:
        """Everywhere that `words` may be. Nowhere if they were misheard."""
        if span := self.marked(annotation):
            return [span]
        spans = self.occurrences(words)
        if not spans and annotation.literal and self._shift is not None:
            # A literal may be part of a word: "Oslo" in "Oslo's".
            return [match.span() for match in re.finditer(re.escape(words), self._text, re.IGNORECASE)]
        return spans

    def likeliest(self, annotation: Annotation, hint: str = "") -> list[Span]:
        """Where the first of its spellings that occurs is. `hint` is the words of an engine that found it."""
        literals = (annotation.literal, annotation.formatted_literal, hint)
        places = (self.expected(annotation, words) for words in (*literals, *annotation.spellings) if words)
        return [span] if (span := self.marked(annotation)) else next(filter(None, places), [])

    def found(self, entity: Entity) -> list[Span]:
        if entity.start is None or entity.end is None:
            return self.occurrences(entity.literal)
        return [(entity.start, entity.end)]

    @cached_property
    def _tokens(self) -> list[Token]:
        return written_tokens(self._text, self._language)

    def occurrences(self, words: str) -> list[Span]:
        """As whole words, compared as scoring compares them: `4` is in "four", and not in "3.4"."""
        wanted, tokens = [token.text for token in written_tokens(words, self._language)], self._tokens
        starts = starts_of(wanted, [token.text for token in tokens])
        return [(tokens[start].start, tokens[start + len(wanted) - 1].end) for start in starts]


def starts_of(phrase: Sequence[str], words: Sequence[str]) -> list[int]:
    if not phrase or phrase[0] not in words:
        return []
    first, wanted = phrase[0], list(phrase)
    return [i for i, word in enumerate(words) if word == first and list(words[i : i + len(wanted)]) == wanted]


def overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())
