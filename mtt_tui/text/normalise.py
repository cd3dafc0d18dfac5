"""Text in the form in which it is compared, whole or as words that remember where they were written."""

import re
from functools import lru_cache

from mtt_tui.text.language import language_code
from mtt_tui.text.numbers import is_number_word, with_digits
from mtt_tui.text.words import Token, split_words

_NEEDS_CONTEXT = "\0"
_MOST_CHUNKS = 1 << 17

_CHUNK = re.compile(r"\S+")
_cached_words = lru_cache(maxsize=1 << 16)(split_words)


class _Spellings(dict[str, str]):
    """The normal form of each run of text between spaces, worked out once."""

    def __init__(self, language: str) -> None:
        self._language = language_code(language)

    def __missing__(self, chunk: str) -> str:
        if len(self) >= _MOST_CHUNKS:
            self.clear()
        words = [token.text for token in split_words(chunk, self._language)]
        # A number word may join its neighbours, so its form cannot be remembered alone.
        in_number = any(is_number_word(word, self._language) for word in words)
        spelling = self[chunk] = _NEEDS_CONTEXT if in_number else joined(words)
        return spelling


_spellings = lru_cache(maxsize=16)(_Spellings)


def normalise(text: str, language: str = "en") -> str:
    """The words of `tokenize`, with one space between them. An elision stays one word: `l'eau`."""
    plain = " ".join(filter(None, map(_spellings(language).__getitem__, text.split())))
    return _with_numbers(text, language) if _NEEDS_CONTEXT in plain else plain


def text_identity(text: str, language: str) -> str:
    """Equal for two texts if a model that was shown one has, in effect, seen the other."""
    return normalise(text, language) or text.strip()


@lru_cache(maxsize=1 << 12)
def _with_numbers(text: str, language: str) -> str:
    return joined([token.text for token in tokenize(text, language)])


def joined(words: list[str]) -> str:
    return " ".join(words).replace("' ", "'")


def tokenize(text: str, language: str = "en") -> list[Token]:
    """The words of `text` in NFC, case folded, without sentence punctuation, and with numbers in digits."""
    language = language_code(language)
    tokens: list[Token] = []
    has_number = False
    for chunk in _CHUNK.finditer(text):
        own, is_number = _tokens_at(chunk[0], chunk.start(), language)
        tokens += own
        has_number |= is_number
    return with_digits(tokens, language) if has_number else tokens


@lru_cache(maxsize=1 << 14)
def _tokens_at(chunk: str, offset: int, language: str) -> tuple[list[Token], bool]:
    """With whether any is a number word."""
    tokens = [
        Token(word, offset + start, offset + end) for word, start, end in _cached_words(chunk, language)
    ]
    return tokens, any(is_number_word(token.text, language) for token in tokens)
