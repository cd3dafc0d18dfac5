"""Words as they are compared: past the differences of writing that no listener could hear.

`tokenize` stays beneath this, unchanged, since stored models and known marks hold its words.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import regex

from mtt_tui.text.language import language_code
from mtt_tui.text.normalise import tokenize
from mtt_tui.text.words import UNSPACED, Token

_RUN_ON = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
RUN_ON_TEXT = regex.compile(rf"(?V1)[[{_RUN_ON}]--\d](?:[\s\u200b]*[[{_RUN_ON}]--\d])*")
"""Scripts whose words only a dictionary can part, and in which a space is a matter of style."""
_IDLE_SPACE = regex.compile(rf"(?<=[{UNSPACED}{_RUN_ON}]) | (?=[{UNSPACED}{_RUN_ON}])")

# Parentheses and stars also hold real words, so they make a tag only around the name of a sound.
_SOUNDS = (
    "applause|beep|blank_audio|breath|chuckl|clears throat|cough|crosstalk|inaudible|indistinct|laugh|music"
    "|musi[kq]|música|noise|pause|ringing|sigh|silence|static|unintelligible"
)
_TAG = regex.compile(
    rf"""\[\s*\p{{L}}[^][]{{0,40}}\] | </?\p{{L}}[\w /-]{{0,30}}> | \{{\p{{L}}[\w ]{{0,30}}\}} | [♪♫🎵🎶]+
    | [(*] (?:\p{{L}}+\ ){{0,2}} (?:{_SOUNDS.replace(" ", "[ ]")})\p{{L}}{{0,4}} (?:\ \p{{L}}+)? [)*]""",
    regex.VERBOSE | regex.IGNORECASE,
)
_TAG_START = re.compile(r"[\[<{(*]")
# Not all of NFKC, which would also make 2 of ² and 1⁄2 of ½.
_OTHER_WIDTH = regex.compile(r"[\ufb50-\ufdff\ufe70-\ufefc\uff01-\uffee][ﾞﾟ]?")
_VOWEL_MARKS = regex.compile(r"(?V1)[[\u0591-\u05c7\u064b-\u0652\u0670]&&\p{Mn}]|\u0640")
_DASH_AS_MINUS = regex.compile(r"(?<!\S)[\u2010-\u2013](?=\p{Sc}?\.?\d)")
_FOLDS: tuple[tuple[regex.Pattern[str], Callable[[str], str]], ...] = (
    (_OTHER_WIDTH, lambda found: unicodedata.normalize("NFKC", found)),
    (_VOWEL_MARKS, lambda found: ""),
    (_DASH_AS_MINUS, lambda found: "-"),
)
_SPOKEN_ZEROS = regex.compile(r"0(?=\d)|\d+")

_QUOTED = regex.compile(r"""(?<!\S)["“'‘]([^"“”]*?)["”'’](?!\w)""")
_ADDRESS = regex.compile(r"\S*(?:\w@\w|://|\w\.\p{Ll}{2})\S*(?<![.,;:!?])")
_SIGN = regex.compile(
    r"""(?<=\w)-(?![\w-]|\s+\w) | (?<!\S)[-.](?=\p{L})      # AB-, .net
    | (?<=\b\p{Lu}{1,2})-(?=\s)                              # AB- blood
    | (?<=\d)['"]+(?!\p{L})                                  # 5'10"
    | (?<=\w)[:;!?](?=\w)(?<!\d:(?=\d))                      # A:1
    | (?<=\w\w|\d)\.(?=\p{L})(?<!\p{Ll}\.(?=\p{Lu})) | (?<=\p{L})\.(?=\d)  # AB.C, but not St.Louis
    """,
    regex.VERBOSE,
)
_ONE_SIGN = str.maketrans(
    {**dict.fromkeys("’′´", "'"), **dict.fromkeys("”″", '"'), **dict.fromkeys("‐‑‒–−", "-")}
)
# In a private-use plane a sign passes for a letter, and so stays in its word.
_HIDE = {ord(sign): 0xF0000 + ord(sign) for sign in "-.,:;!?'\"()[]"}
_SHOW = {hidden: sign for sign, hidden in _HIDE.items()}


class Word(NamedTuple):
    text: str
    """As it is compared."""
    written: str


def is_plain(text: str, language: str) -> bool:
    """Whether `tokenize` says all that there is to say about its letters."""
    return language != "az" and text.isascii() and not _TAG_START.search(text)


def without_tags(text: str) -> str:
    """`[noise]`, `<unk>` and `(music)` are no words."""
    return _TAG.sub(" ", text)


def without_idle_spaces(text: str) -> str:
    return _IDLE_SPACE.sub("", text)


@lru_cache(maxsize=1 << 12)
def written_words(text: str, language: str) -> tuple[Word, ...]:
    words = (Word(token.text, text[token.start : token.end]) for token in written_tokens(text, language))
    return tuple(part for word in words for part in _zeros_apart(word))


def value_words(value: str, language: str) -> tuple[Word, ...]:
    """The signs that belong to a value stay in its words: `AB-`, `6"`, `a-b@x.org`."""
    if not value.replace(" ", "").isalnum():
        value = _QUOTED.sub(r"\1", _folded(value)[0]).translate(_ONE_SIGN)
        for pattern in (_ADDRESS, _SIGN):
            value = pattern.sub(lambda found: found[0].translate(_HIDE), value)
    return tuple(Word(word.text.translate(_SHOW), word.written) for word in written_words(value, language))


def written_tokens(text: str, language: str) -> list[Token]:
    """With their offsets into `text`."""
    language = language_code(language)
    if is_plain(text, language):
        return tokenize(text, language)
    folded, starts = _folded(text)
    folded, starts = _replaced(folded, starts, RUN_ON_TEXT, _parted)
    # Azeri has Turkish's two kinds of I.
    tokens = tokenize(folded, "tr" if language == "az" else language)
    return [Token(word, starts[start], _end(text, starts, end)) for word, start, end in tokens]


def word_breaks(text: str) -> list[int]:
    """Where each word of run-on text starts, and where the last one ends."""
    from icu4py.breakers import WordBreaker

    return [0, *accumulate(map(len, WordBreaker(text, "th")))]


def _parted(run: str, starts: Sequence[int]) -> Iterator[tuple[str, int]]:
    kept = [(letter, at) for letter, at in zip(run, starts, strict=True) if letter.strip(" \u200b").strip()]
    for start, end in pairwise(word_breaks("".join(letter for letter, _ in kept))):
        yield " ", kept[start][1]
        yield from kept[start:end]
    yield " ", starts[-1] + 1


def _folded(text: str) -> tuple[str, list[int]]:
    """With where each of its characters, and its end, stood in `text`."""
    starts = list(range(len(text) + 1))
    for pattern, fold in _FOLDS:
        text, starts = _replaced(text, starts, pattern, _in_place(fold))
    return text, starts


_Replacer = Callable[[str, Sequence[int]], Iterator[tuple[str, int]]]


def _in_place(fold: Callable[[str], str]) -> _Replacer:
    return lambda found, starts: ((letter, starts[0]) for letter in fold(found))


def _replaced(
    text: str, starts: list[int], pattern: regex.Pattern[str], replacer: _Replacer
) -> tuple[str, list[int]]:
    if not pattern.search(text):
        return text, starts
    placed: list[tuple[str, int]] = []
    done = 0
    for found in pattern.finditer(text):
        placed += zip(text[done : found.start()], starts[done : found.start()], strict=True)
        placed += replacer(found[0], starts[found.start() : found.end()])
        done = found.end()
    placed += zip(text[done:], starts[done:-1], strict=True)
    return "".join(letter for letter, _ in placed), [*(at for _, at in placed), starts[-1]]


def _end(text: str, starts: list[int], end: int) -> int:
    """A word takes the marks that were folded away behind it, but no space."""
    last = starts[end - 1]
    return last + max(len(text[last : starts[end]].rstrip()), 1)


def _zeros_apart(word: Word) -> list[Word]:
    """ "Zero six" is two words, though `tokenize` gives `06`."""
    if not (word.text[0] == "0" and word.text.isdecimal() and word.written[0].isalpha()):
        return [word]
    numbers = _SPOKEN_ZEROS.findall(word.text)
    written = regex.split(r"[\s,-]+", word.written, maxsplit=len(numbers) - 1)
    return list(map(Word, numbers, written if len(written) == len(numbers) else numbers))
