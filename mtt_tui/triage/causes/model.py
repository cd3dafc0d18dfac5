"""A cause, and the faults that it is made of."""

from dataclasses import dataclass
from typing import NamedTuple

from mtt_tui.triage.asked import Positions


@dataclass(frozen=True, slots=True)
class Symptom:
    """Its texts hold the user's words, and are not yet safe to display."""

    kind: str
    sentence: str
    advice: str
    positions: Positions
    fixes: int
    """How many cases would pass if this alone were fixed."""
    details: tuple[str, ...] = ()


class Pattern(NamedTuple):
    """What failures can share. `wording` has a sentence for each kind, with a place for each subject."""

    kind: str
    subjects: tuple[str, ...] = ()


class Fault(NamedTuple):
    """One thing that is wrong with one case. It ends up in exactly one cause."""

    position: int
    symptom: Pattern
    example: str = ""
    narrower: Pattern | None = None
    """A more exact account, which is taken if it recurs."""
    note: str = ""
    """The heading under which the cause's details list `example`, if not the kind's usual one."""
