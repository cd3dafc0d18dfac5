"""What a draft's rows hold beyond their labels, each in a column of its own."""

from contextlib import suppress
from typing import NamedTuple

from mtt_tui.model.cases import Case

OWN = "mtt_"
REPEATS, TOPIC = "repeats", "topic"
"""Behind `OWN` where the log has such a column itself."""
PLACE = "mtt_place"
DRAW = "mtt_draw"
"""Decides where the row comes in a random sample, and stays as its words are corrected."""
ANSWER, AGAINST = "mtt_answer", "mtt_against"
"""The two engines' intents. Each column's name goes on with its engine's, in brackets."""
NEW, MAYBE_NEW, KNOWN = "new", "maybe", "known"
"""Of a topic: whether the training data has nothing like it."""


class Place(NamedTuple):
    """Of a line among the topics."""

    rank: int
    kind: str
    closeness: float
    """To the middle of its topic."""

    def __str__(self) -> str:
        return f"{self.rank} {self.kind} {self.closeness:.2f}"


def place_of(row: Case) -> Place | None:
    with suppress(ValueError):
        rank, kind, closeness = row.cell(PLACE).split()
        return Place(int(rank), kind, float(closeness))
    return None


def topic_of(row: Case) -> str:
    return row.cell(OWN + TOPIC) or row.cell(TOPIC)


def repeats_of(row: Case) -> int:
    cell = row.cell(OWN + REPEATS) or row.cell(REPEATS)
    return max(int(cell), 1) if cell.isdecimal() else 1


def answer_of(row: Case, side: str) -> str:
    """`side` is `ANSWER` or `AGAINST`. Empty if that engine gave none."""
    return next((cell for name, cell in row.columns if name.startswith(side)), "")


def engine_of(row: Case, side: str) -> str:
    name = next((name for name, _ in row.columns if name.startswith(side)), "")
    return name.removeprefix(side).strip()[1:-1]


def state_of(row: Case) -> str:
    return row.review.lower().partition(" ")[0]


def confidence_of(proposal: Case) -> float | None:
    with suppress(ValueError):
        return float(proposal.review.partition(" ")[2])
    return None
