"""Normalised words that remember where they were written."""

import re
from functools import lru_cache

from mtt_tui.text.language import language_code
from mtt_tui.text.numbers import is_number_word, with_digits
from mtt_tui.text.words import Token, split_words

__all__ = ["Token", "tokenize"]

_CHUNK = re.compile(r"\S+")
_cached_words = lru_cache(maxsize=1 << 16)(split_words)


def tokenize(text: str, language: str = "en") -> list[Token]:
    """The words of `text` in NFC, case folded, without sentence punctuation, and with numbers in digits."""
    language = language_code(language)
    tokens = []
    for chunk in _CHUNK.finditer(text):
        offset = chunk.start()
        for word, start, end in _cached_words(chunk[0], language):
            tokens.append(Token(word, offset + start, offset + end))
    if any(is_number_word(token.text, language) for token in tokens):
        return with_digits(tokens, language)
    return tokens
