"""Runs of words, and finding known ones in a sentence."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

from mtt_tui.text.normalise import tokenize
from mtt_tui.text.words import Token, spell
from mtt_tui.text.writing import RUN_ON_TEXT, word_breaks

Words = Sequence[str]

_SYLLABLE = regex.compile(r"(?=\p{Hangul})\X")


class Candidate(NamedTuple):
    """The words from `start` up to `end` look like a `name`."""

    start: int
    end: int
    name: str

    def overlaps(self, start: int, end: int) -> bool:
        return self.start < end and start < self.end


def phrase_of(text: str, language: str) -> str:
    """What all spellings of `text` share: `12 ounce` for "Twelve-ounce"."""
    return " ".join(token.text for token in fine_tokens(text, language))


def fine_tokens(text: str, language: str) -> list[Token]:
    """Thai and its like in words, and Korean in syllables, since a particle is written onto its noun."""
    tokens = tokenize(text, language)
    if not has_joined_words(text):
        return tokens
    return [
        Token(spell(text[start:end], language), start, end)
        if end - start < token.end - token.start
        else token
        for token in tokens
        for start, end in pairwise(_breaks(text, token))
        if text[start:end].strip("\u200b")
    ]


def has_joined_words(text: str) -> bool:
    return not text.isascii() and bool(_SYLLABLE.search(text) or RUN_ON_TEXT.search(text))


def _breaks(text: str, token: Token) -> list[int]:
    breaks = {token.start, token.end}
    for found in _SYLLABLE.finditer(text, token.start, token.end):
        breaks.update(found.span())
    for found in RUN_ON_TEXT.finditer(text, token.start, token.end):
        breaks.update(found.start() + at for at in word_breaks(found[0]))
    return sorted(breaks)


def covering(tokens: Sequence[Token], start: int, end: int) -> tuple[int, int] | None:
    """The range of the tokens that touch the characters from `start` up to `end`."""
    touched = [index for index, token in enumerate(tokens) if token.start < end and start < token.end]
    return (touched[0], touched[-1] + 1) if touched else None


class Gazetteer:
    """Named lists of phrases."""

    def __init__(self, entries: Iterable[Sequence[str]]) -> None:
        """Each entry is a name and a phrase."""
        self.entries = sorted({(name, phrase) for name, phrase in entries if phrase})
        self._names: dict[str, list[str]] = {}
        self._beginnings: set[str] = set()
        for name, phrase in self.entries:
            self._names.setdefault(phrase, []).append(name)
            while phrase := phrase.rpartition(" ")[0]:
                self._beginnings.add(phrase)

    def find(self, words: Words) -> list[Candidate]:
        """For each name, its longest phrases from left to right, without overlaps."""
        marks = []
        reached: dict[str, int] = {}
        for start, phrase in enumerate(words):
            if phrase in self._beginnings or phrase in self._names:
                for name, end in self._longest_at(words, start).items():
                    if start >= reached.get(name, 0):
                        reached[name] = end
                        marks.append(Candidate(start, end, name))
        return marks

    def _longest_at(self, words: Words, start: int) -> dict[str, int]:
        ends, phrase = {}, words[start]
        for end in range(start + 1, len(words) + 1):
            for name in self._names.get(phrase, ()):
                ends[name] = end
            if phrase not in self._beginnings or end == len(words):
                break
            phrase = f"{phrase} {words[end]}"
        return ends
