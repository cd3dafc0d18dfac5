"""Number words as digits."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache

from text_to_num import alpha2digit, find_numbers

from mtt_tui.text.words import Token, spell

LANGUAGES_WITH_NUMBER_WORDS = frozenset({"da", "de", "en", "es", "fr", "it", "nl", "pt"})

_ENGLISH_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_LONGEST_QUANTITY = 4
_QUANTITY = re.compile(r"[1-9][0-9]{0,2}(\.[0-9]+)?")


class _Word:
    """A word as text2num reads it."""

    def __init__(self, word: str, never_a_number: bool) -> None:
        self._word = word
        self._never_a_number = never_a_number

    def text(self) -> str:
        # A blank stands in for words that text2num cannot take, such as one with a lone surrogate.
        return "_" if self._never_a_number else self._word

    def nt_separated(self, previous: "_Word") -> bool:
        return False

    def not_a_number_part(self) -> bool:
        return self._never_a_number


@lru_cache(maxsize=1 << 16)
def is_number_word(word: str, language: str) -> bool:
    if language not in LANGUAGES_WITH_NUMBER_WORDS or not word.isalpha() or word == "o":
        return False
    return not _is_english_plural(word, language) and bool(alpha2digit(word, language, 0) != word)


def with_digits(tokens: list[Token], language: str) -> list[Token]:
    """The tokens with each spelled-out number as one token in digits."""
    result: list[Token] = []
    done = 0
    for first, last, digits in _numbers([token.text for token in tokens], language):
        result += tokens[done:first]
        result.append(Token(digits, tokens[first].start, tokens[last - 1].end))
        done = last
    return result + tokens[done:]


def _numbers(words: list[str], language: str) -> Iterator[tuple[int, int, str]]:
    """Each number's range of words, and its digits."""
    english = language == "en"
    readable = [_Word(word, _never_a_number(words, index, language)) for index, word in enumerate(words)]
    done = 0
    for number in find_numbers(readable, language, 0):
        first, digits = number.start, spell(number.text.rstrip("."), language)
        if not any(is_number_word(word, language) for word in words[first : number.end]):
            continue
        if english and first > done and words[first] in _ENGLISH_SCALES:
            if words[first - 1] == "a":
                first -= 1
            elif number.end - first == 1 and _QUANTITY.fullmatch(words[first - 1]):
                amount = Decimal(words[first - 1]) * _ENGLISH_SCALES[words[first]]
                first, digits = first - 1, f"{amount.normalize():f}"
        done = number.end
        yield first, done, digits


def _never_a_number(words: list[str], index: int, language: str) -> bool:
    word = words[index]
    if not word.isalpha() or _is_english_plural(word, language):
        return True
    return language == "en" and word == "second" and _is_time_unit(words, index)


def _is_english_plural(word: str, language: str) -> bool:
    """text2num reads "ones" as 1 and "thousands" as 1000, which would hide a wrong word."""
    return language == "en" and word.endswith("s")


def _is_time_unit(words: list[str], index: int) -> bool:
    """Whether this "second" is that of "a thirty second timer", not that of "May twenty second"."""
    before = words[index - 1] if index else ""
    if before.isdigit():
        return True
    if not is_number_word(before, "en"):
        return False
    can_be_ordinal = before.endswith("ty") or before in _ENGLISH_SCALES
    return not can_be_ordinal or (index > 1 and words[index - 2] in ("a", "an"))


def spelled_out(digits: str, language: str) -> str:
    """Digits that are no quantity, such as a code with a leading zero, are left as they are."""
    from icu4py.messageformat import MessageFormat

    if len(digits) > _LONGEST_QUANTITY or (digits[0] == "0" and digits != "0"):
        return digits
    return MessageFormat("{n, spellout}", language).format({"n": int(digits)}).replace("\xad", "")
