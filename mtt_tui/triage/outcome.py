"""What an edit, a save or an export tells its caller."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Outcome:
    message: str
    changed: tuple[int, ...] = ()
    """The positions whose row, verdict or mark is different."""
