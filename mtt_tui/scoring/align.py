"""Aligning what was heard with what was said."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import zip_longest
from typing import Literal

import regex
from rapidfuzz.distance import Levenshtein

from mtt_tui.model.verdicts import WordErrors
from mtt_tui.scoring.rules import Rules
from mtt_tui.text.words import UNSPACED

Op = Literal["equal", "substitute", "delete", "insert"]

_OPS: dict[str, Op] = {"equal": "equal", "replace": "substitute", "delete": "delete", "insert": "insert"}
_SPACE_BY_UNSPACED = regex.compile(rf"(?<=[{UNSPACED}]) | (?=[{UNSPACED}])")
# Few distinct counts occur, and sharing them is quicker and smaller than making each anew.
_shared_errors = lru_cache(maxsize=1 << 12)(WordErrors)


@dataclass(frozen=True, slots=True)
class Step:
    """One word, or one character for CER, as it is compared. The side that lacks it is `""`."""

    op: Op
    said: str
    heard: str


def word_errors(reference: str, hypothesis: str, rules: Rules) -> WordErrors:
    said = _units(reference, rules)
    if reference == hypothesis:
        return _shared_errors(len(said), 0, 0, 0, rules.options.cer)
    heard = _units(hypothesis, rules)
    substitutions = deletions = insertions = 0
    for edit in Levenshtein.editops(said, heard).as_list():
        if edit[0] == "replace":
            substitutions += 1
        elif edit[0] == "delete":
            deletions += 1
        else:
            insertions += 1
    return _shared_errors(len(said), substitutions, deletions, insertions, rules.options.cer)


def align(reference: str, hypothesis: str, rules: Rules) -> list[Step]:
    """The steps that `word_errors` counts, with the equal ones between them."""
    said, heard = _units(reference, rules), _units(hypothesis, rules)
    return [
        Step(_OPS[tag], one, other)
        for tag, start, end, heard_start, heard_end in Levenshtein.editops(said, heard).as_opcodes().as_list()
        for one, other in zip_longest(said[start:end], heard[heard_start:heard_end], fillvalue="")
    ]


def _units(text: str, rules: Rules) -> list[str]:
    words = rules.text(text).split()
    return list(_SPACE_BY_UNSPACED.sub("", " ".join(words))) if rules.options.cer else words
