"""Which column is the truth, where a table also holds what an earlier model answered."""

from collections.abc import Sequence
from typing import NamedTuple

from mtt_tui.formats.table.guess import SAMPLE_ROWS, Cells, are_one_wording, could_be, pairs_of, values_of
from mtt_tui.formats.table.names import SURE_NAMES, is_bare_truth, may_be_true, says_it_is_true, simple
from mtt_tui.text.words import plain_words

_VERDICTS = frozenset({"true", "false", "yes", "no", "y", "n", "0", "1", "pass", "fail", "ok", "x"})


class Contest(NamedTuple):
    winner: int
    doubt: int | None = None
    """A column that differs from it, and may be the truth just as well."""


def contest(header: Cells, rows: Sequence[Cells], column: str, usual: int, free: Sequence[int]) -> Contest:
    """`usual` is the column with the usual name, and `free` are those with no part yet."""
    declared = [
        at
        for at in (usual, *free)
        if (says_it_is_true(header[at], column) or is_bare_truth(header[at], column))
        and (at == usual or _holds_the_same_kind(rows, column, at, usual, header[at]))
    ]
    if column == "annotation":
        return Contest(next(iter(declared), usual))
    if declared:
        winner, *rivals = declared
        # One that is filled in only here and there may be corrections, which leave the rest as it is.
        if 2 * len(values_of(rows, winner)) < len(values_of(rows, usual)):
            return Contest(usual, winner)
    else:
        winner = usual
        named = (
            at for at in free if may_be_true(header[at], column) or simple(header[at]) in SURE_NAMES[column]
        )
        rivals = [at for at in named if _are_alike(rows, column, at, usual)]
    return Contest(winner, next((at for at in rivals if _differ(rows, column, at, winner)), None))


def _holds_the_same_kind(rows: Sequence[Cells], column: str, at: int, usual: int, name: str) -> bool:
    if column == "annotation":
        return says_it_is_true(name, column)
    values = values_of(rows[:SAMPLE_ROWS], at)
    if _are_alike(rows, column, at, usual):
        return True
    if not values or {value.lower() for value in values} <= _VERDICTS:
        return False
    if says_it_is_true(name, column):
        return True
    return column == "intent" and could_be(column, values) and not any(" " in value for value in values)


def _are_alike(rows: Sequence[Cells], column: str, one: int, other: int) -> bool:
    if column == "intent":
        return not set(values_of(rows[:SAMPLE_ROWS], one)).isdisjoint(values_of(rows[:SAMPLE_ROWS], other))
    return are_one_wording(rows, one, other)


def _differ(rows: Sequence[Cells], column: str, one: int, other: int) -> bool:
    form = str if column == "intent" else plain_words
    return any(
        first != second and form(first) != form(second) for first, second in pairs_of(rows, one, other)
    )
