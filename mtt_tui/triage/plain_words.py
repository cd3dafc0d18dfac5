"""The words of a text, quickly enough to read every row of a large file after each edit."""

from functools import lru_cache
from itertools import chain

from mtt_tui.text.words import split_words

Words = tuple[str, ...]


def plain_words(text: str) -> Words:
    """Case folded and without sentence punctuation. Number words stay words."""
    return tuple(chain.from_iterable(map(_chunk_words, text.split())))


@lru_cache(maxsize=1 << 17)
def _chunk_words(chunk: str) -> Words:
    return tuple(token.text for token in split_words(chunk, "en"))
