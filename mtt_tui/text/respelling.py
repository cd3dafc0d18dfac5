"""Writing what was heard as the reference writes it, wherever the two are the same speech.

The reference is never changed, so its number of words does not depend on the engine.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from mtt_tui.text.spoken_forms import SYMBOL_OF, Meaning, Phrase, phrases
from mtt_tui.text.writing import Word

Words = tuple[Word, ...]

_SHORTEST_DIGIT_STRING = 3


class _Change(NamedTuple):
    start: int
    end: int
    words: Words


def respelled(said: Words, heard: Words, language: str) -> Words:
    """`heard`, with each change that brings it nearer to `said`."""
    wanted, made = texts(said), list[_Change]()
    distance = Levenshtein.distance(wanted, texts(heard))
    for changes in (_same_speech, _near_misses):
        for change in dict.fromkeys(changes(said, heard, language)) if distance else ():
            if any(change.start < other.end and other.start < change.end for other in made):
                continue
            after = Levenshtein.distance(wanted, texts(_changed(heard, [*made, change])))
            if after < distance:
                made, distance = [*made, change], after
    return _changed(heard, made)


def texts(words: Sequence[Word]) -> list[str]:
    return [word.text for word in words]


def _same_speech(said: Words, heard: Words, language: str) -> Iterator[_Change]:
    """The longest first; among equals, those that stand at the same place in both."""
    by_meaning: defaultdict[Meaning, list[Phrase]] = defaultdict(list)
    for phrase in phrases(said, language):
        by_meaning[phrase.meaning].append(phrase)
    pairs = [
        (ours, theirs)
        for theirs in phrases(heard, language)
        for ours in by_meaning.get(theirs.meaning, ())
        if ours.is_short or theirs.is_short
    ]
    pairs.sort(key=lambda pair: (sum(p.start - p.end for p in pair), abs(pair[0].start - pair[1].start)))
    for ours, theirs in pairs:
        wanted = texts(said[ours.start : ours.end])
        if wanted != texts(heard[theirs.start : theirs.end]):
            yield _change(heard, theirs, wanted)


def _near_misses(said: Words, heard: Words, language: str) -> Iterator[_Change]:
    """So that one wrong digit or amount is one error, however many words it takes to say."""
    units = {SYMBOL_OF[word.text]: word.text for word in said if word.text in SYMBOL_OF}
    short_shapes = {_shape(phrase.meaning) for phrase in phrases(said, language) if phrase.is_short}
    for phrase in sorted(phrases(heard, language), key=lambda phrase: phrase.start - phrase.end):
        (kind, value), run = phrase.meaning, heard[phrase.start : phrase.end]
        if kind == "number" or (kind == "digits" and len(value) < _SHORTEST_DIGIT_STRING):
            continue
        if len(run) > 1 and _shape(phrase.meaning) in short_shapes:
            yield _change(heard, phrase, [" ".join(texts(run))])
        elif phrase.is_short and kind in units:
            yield _change(heard, phrase, [value, units[kind]])
        elif phrase.is_short and kind == "digits":
            yield _Change(phrase.start, phrase.end, tuple(map(Word, value, value)))


def _shape(meaning: Meaning) -> tuple[str, int]:
    return meaning.kind, len(meaning.value) if meaning.kind == "digits" else 0


def _change(heard: Words, phrase: Phrase, words: Sequence[str]) -> _Change:
    """The first word carries all that was written."""
    written = " ".join(word.written for word in heard[phrase.start : phrase.end])
    return _Change(phrase.start, phrase.end, (Word(words[0], written), *(Word(w, "") for w in words[1:])))


def _changed(heard: Words, changes: Sequence[_Change]) -> Words:
    words = list(heard)
    for start, end, others in sorted(changes, reverse=True):
        words[start:end] = others
    return tuple(words)
