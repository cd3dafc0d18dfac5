"""How the cases of a diff are grouped and named, for `mtt diff` and for the app."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mtt_tui.reports.diff import RunDiff
from mtt_tui.reports.styled import BAD, GOOD, WARN

Sides = tuple[int | None, int | None]
"""A case's positions in the earlier run and in the later one."""


class DiffGroup(NamedTuple):
    key: str
    """As in the JSON. The app also shows it."""
    title: str
    sign: str
    colour: str = ""


REGRESSED = DiffGroup("regressed", "Regressed", "✗", BAD)
FIXED = DiffGroup("fixed", "Fixed", "✓", GOOD)
CHANGED = DiffGroup("changed", "Failing in another way", "~", WARN)
UNSTEADY = DiffGroup("unsteady", "Flipped, but unsteady anyway", "±", WARN)
UNANSWERED = DiffGroup("unanswered", "Unanswered", "!", WARN)
ADDED = DiffGroup("added", "Added", "+")
REMOVED = DiffGroup("removed", "Removed", "-")

OF_RASA_FOLDERS = (
    REGRESSED,
    DiffGroup("newly_failing", "Failing only in B: regressed, or new", "✗", BAD),
    FIXED,
    DiffGroup("no_longer_failing", "Failing only in A: fixed, or removed", "✓", GOOD),
    CHANGED,
    ADDED,
    REMOVED,
)


def grouped(diff: RunDiff) -> Iterator[tuple[DiffGroup, Sequence[Sides]]]:
    """Every group, empty or not, in the order in which they are shown."""
    yield REGRESSED, diff.regressed
    yield FIXED, diff.fixed
    yield CHANGED, diff.changed
    yield UNSTEADY, diff.unsteady
    yield UNANSWERED, diff.unanswered
    yield ADDED, [(None, position) for position in diff.added]
    yield REMOVED, [(position, None) for position in diff.removed]
