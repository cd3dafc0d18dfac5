"""Aligning what was heard with what was said."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import zip_longest
from typing import Literal

from rapidfuzz.distance import Levenshtein

from mtt_tui.model.verdicts import WordErrors
from mtt_tui.scoring.rules import Rules
from mtt_tui.text.respelling import Words, respelled, texts
from mtt_tui.text.spoken_forms import may_be_numeric
from mtt_tui.text.writing import Word, is_plain, without_idle_spaces, without_tags, written_words

Op = Literal["equal", "substitute", "delete", "insert"]

_OPS: dict[str, Op] = {"equal": "equal", "replace": "substitute", "delete": "delete", "insert": "insert"}
_NO_WORD = Word("", "")
_has_digit = re.compile("[0-9]").search
_has_leading_zero = re.compile(r"\b0[0-9]").search
# Few distinct counts occur, and sharing them is quicker and smaller than making each anew.
_shared_errors = lru_cache(maxsize=1 << 12)(WordErrors)


@dataclass(frozen=True, slots=True)
class AlignedWord:
    """One word, or one character for CER, as it is compared. The side that lacks it is `""`."""

    op: Op
    said: str
    heard: str
    written: tuple[str, str] = field(default=("", ""), compare=False)
    """Both as they stand in the texts. `4719` stands at the first of the four words that it is heard for."""


def word_errors(reference: str, hypothesis: str, rules: Rules) -> WordErrors:
    said, heard = _plain_words(reference, hypothesis, rules) or map(
        texts, _units(reference, hypothesis, rules)
    )
    substitutions = deletions = insertions = 0
    for edit in Levenshtein.editops(said, heard).as_list():
        if edit[0] == "replace":
            substitutions += 1
        elif edit[0] == "delete":
            deletions += 1
        else:
            insertions += 1
    return _shared_errors(len(said), substitutions, deletions, insertions, rules.options.cer)


def align(reference: str, hypothesis: str, rules: Rules) -> list[AlignedWord]:
    """The steps that `word_errors` counts, with the equal ones between them."""
    said, heard = _units(reference, hypothesis, rules)
    edits = Levenshtein.editops(texts(said), texts(heard))
    return [
        AlignedWord(_OPS[tag], one.text, other.text, (one.written, other.written))
        for tag, start, end, heard_start, heard_end in edits.as_opcodes().as_list()
        for one, other in zip_longest(said[start:end], heard[heard_start:heard_end], fillvalue=_NO_WORD)
    ]


def compared_words(reference: str, hypothesis: str, rules: Rules) -> tuple[Words, Words]:
    said, heard = transcript_words(reference, rules), transcript_words(hypothesis, rules)
    return said, respelled(said, heard, rules.language) if rules.reads_spoken_forms else heard


def transcript_words(text: str, rules: Rules) -> Words:
    text = rules.adjmap.apply(text)
    if rules.reads_spoken_forms:
        return written_words(without_tags(text), rules.language)
    if rules.options.normaliser == "whisper":
        text = _whisper_normaliser(rules.language == "en")(text)
    return tuple(Word(word, word) for word in text.split())


def _units(reference: str, hypothesis: str, rules: Rules) -> tuple[Words, Words]:
    said, heard = compared_words(reference, hypothesis, rules)
    return (_characters(said, rules), _characters(heard, rules)) if rules.options.cer else (said, heard)


def _characters(words: Words, rules: Rules) -> Words:
    text = " ".join(texts(words))
    return tuple(
        Word(c, c) for c in (text if rules.options.normaliser == "whisper" else without_idle_spaces(text))
    )


def _plain_words(reference: str, hypothesis: str, rules: Rules) -> tuple[list[str], list[str]] | None:
    """What `_units` gives, found cheaply: most texts have no tag, and no number that differs."""
    options = rules.options
    if options.cer or options.normaliser == "whisper":
        return None
    if options.strict:
        return rules.text(reference).split(), rules.text(hypothesis).split()
    if rules.adjmap.rules or not is_plain(reference + hypothesis, rules.language):
        return None
    one = rules.text(reference)
    other = one if hypothesis == reference else rules.text(hypothesis)
    said, heard = one.split(), other.split()
    if _has_digit(both := f"{one} {other}") and (_has_leading_zero(both) or _numbers_differ(said, heard)):
        return None
    return said, heard


def _numbers_differ(said: list[str], heard: list[str]) -> bool:
    return any(
        (edit.tag != "insert" and may_be_numeric(said[edit.src_pos]))
        or (edit.tag != "delete" and may_be_numeric(heard[edit.dest_pos]))
        for edit in Levenshtein.editops(said, heard)
    )


@cache
def _whisper_normaliser(english: bool) -> Callable[[str], str]:
    from whisper_normalizer.basic import BasicTextNormalizer
    from whisper_normalizer.english import EnglishTextNormalizer

    normaliser: Callable[[str], str] = EnglishTextNormalizer() if english else BasicTextNormalizer()
    return normaliser
