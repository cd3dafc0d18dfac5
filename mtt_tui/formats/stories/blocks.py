"""Stories and rules as they are written, before checkpoints and alternatives are expanded."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from mtt_tui.model.cases import Json
from mtt_tui.model.errors import InputError, Problem
from mtt_tui.model.stories import Rule, Step


@dataclass(frozen=True, slots=True)
class Checkpoint:
    name: str
    line: int
    conditions: Mapping[str, Json] = field(default_factory=dict)


Alternatives = tuple[tuple[Step, ...], ...]
"""One written step: the choices of an OR, or a single one. A choice may set several slots."""


@dataclass(frozen=True, slots=True)
class Block:
    name: str
    source: str
    line: int
    items: list[Alternatives | Checkpoint]
    rule: Rule | None = None
    """For a rule: everything but its steps."""


def skipped(name: str, error: InputError, source: str, line: int) -> Problem:
    return Problem("error", f"{name!r} is skipped: {error.problem.message}", source, line)
