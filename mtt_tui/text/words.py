"""Cutting a run of text without spaces into words, and giving each word one spelling."""

import unicodedata
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import regex

Words = tuple[str, ...]


class Token(NamedTuple):
    """A normalised word, with its offsets into the text as it was written."""

    text: str
    start: int
    end: int


_APOSTROPHES = "'’‘ʼ`´"
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー"
"""The inside of a character class for scripts in which each character counts as a word."""
# Symbols such as $ % & + # @ / _ carry meaning, so they stay part of their word.
_PUNCTUATION = (
    r"\p{Terminal_Punctuation}\p{Pd}\p{Ps}\p{Pe}\p{Quotation_Mark}\p{Cc}\u200b…¿¡·・" + _APOSTROPHES
)
_LETTER = rf"[^{_PUNCTUATION}{UNSPACED}]"
_WORD = regex.compile(
    rf"""
    (?![{_PUNCTUATION}]) [{UNSPACED}] \p{{M}}*
    | (?: (?<![\w.\-]) (?: -[\p{{Sc}}.]? | \. ) (?=\d) )?           # -5, .5
      {_LETTER}
      (?: {_LETTER}
        | [{_APOSTROPHES}] (?={_LETTER})                            # don't
        | (?<=\d) [.,:] (?=\d)                                      # 3.5, 1,000, 5:30
        | (?<=(?<!\p{{L}})\p{{L}}) \. (?=\p{{L}}(?!\p{{L}}))(?={_LETTER})  # p.m.
      )*
      (?: (?<=^\p{{L}}) - $ )?                                      # the grade A-
    """,
    regex.VERBOSE,
)
_ELISION = regex.compile(rf"(?:\p{{L}}\p{{M}}*)+[{_APOSTROPHES}]")
_ELIDING_LANGUAGES = frozenset({"ca", "fr", "it"})
_INVISIBLE = regex.compile(r"[\p{Cf}\p{Variation_Selector}]")
_OTHER_DIGIT = regex.compile(r"[^\D0-9]")
_INITIALS_DOT = regex.compile(r"(?<=\p{L})\.")
_SAME_SIGN = str.maketrans({**dict.fromkeys(_APOSTROPHES, "'"), "−": "-", "٫": ".", "٬": None})

_DECIMAL_COMMA_LANGUAGES = frozenset({"da", "de", "es", "fr", "it", "nl", "pt"})
_COMMA_THOUSANDS = regex.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:,\d{3})+(?![\d,])")
_DOT_THOUSANDS = regex.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:\.\d{3})+(?![\d.])")
_FRENCH_ORDINAL = regex.compile(r"(?<=\d)(?:i?[èe]m|è(?=r))")


def split_words(chunk: str, language: str) -> list[Token]:
    """The words of `chunk`, which holds no white space. An elided word keeps its apostrophe: `l'`, `eau`."""
    if chunk.isascii() and chunk.isalpha() and language != "tr":
        return [Token(chunk.lower(), 0, len(chunk))]
    spans = []
    for word in _WORD.finditer(chunk):
        start, end = word.span()
        while language in _ELIDING_LANGUAGES and (elided := _ELISION.match(chunk, start, end)):
            spans.append((start, elided.end()))
            start = elided.end()
        spans.append((start, end))
    return [Token(text, start, end) for start, end in spans if (text := spell(chunk[start:end], language))]


def spell(word: str, language: str) -> str:
    """The one spelling that a word shares with all its harmless variants."""
    if not word.isascii():
        word = _INVISIBLE.sub("", word)
        word = _OTHER_DIGIT.sub(lambda digit: str(unicodedata.decimal(digit[0], digit[0])), word)
    if language == "tr":
        word = unicodedata.normalize("NFC", word).replace("İ", "i").replace("I", "ı")
    word = unicodedata.normalize("NFC", unicodedata.normalize("NFD", word.translate(_SAME_SIGN)).casefold())
    if language == "fr":
        word = _FRENCH_ORDINAL.sub("", word)
    if "." in word or "," in word:
        word = _plain_number(_INITIALS_DOT.sub("", word), language)
    return word


def _plain_number(word: str, language: str) -> str:
    """Without thousands separators, and with a point as the decimal mark."""
    if language not in _DECIMAL_COMMA_LANGUAGES:
        return _COMMA_THOUSANDS.sub(lambda number: number[0].replace(",", ""), word)
    if language != "fr":
        word = _DOT_THOUSANDS.sub(lambda number: number[0].replace(".", ""), word)
    return word.replace(",", ".")


def plain_words(text: str) -> Words:
    """Case folded, without sentence punctuation or digits for number words: quick enough for every edit."""
    return tuple(chain.from_iterable(map(_chunk_words, text.split())))


@lru_cache(maxsize=1 << 17)
def _chunk_words(chunk: str) -> Words:
    return tuple(token.text for token in split_words(chunk, "en"))
