"""What a run's journal adds up to: the edits in force, and how much of them the files hold."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from mtt_tui.model.cases import Case, Json
from mtt_tui.runs import codec
from mtt_tui.runs.marks import Mark
from mtt_tui.triage.editing.journal import Entry


@dataclass(slots=True)
class Changes:
    """Differences from the run as it was stored, by position."""

    cases: dict[int, Case] = field(default_factory=dict)
    rules: list[str] = field(default_factory=list)
    marks: dict[int, Mark | None] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Step:
    """One edit, with what it replaced."""

    kind: str
    title: str
    cases: dict[int, Case] = field(default_factory=dict)
    marks: dict[int, Mark | None] = field(default_factory=dict)
    positions: tuple[int, ...] = ()


class Edits:
    def __init__(self, as_run: Sequence[Case], truth: Path) -> None:
        self._as_run, self._truth = as_run, truth
        self.in_force = Changes()
        self.saved = Changes()
        self.copy: Path | None = None
        """The TSV that an earlier save made of a truth in another format."""
        self.steps: list[Step] = []
        self.touched: set[int] = set()
        """The positions that entries named since the reader last emptied this."""

    def case(self, position: int) -> Case:
        return self.in_force.cases.get(position, self._as_run[position])

    def saved_case(self, position: int) -> Case:
        return self.saved.cases.get(position, self._as_run[position])

    def take(self, entry: Entry) -> None:
        takers = {"row": self._row, "rule": self._rule, "marks": self._marks, "undo": self._undo}
        (self._saved if entry["kind"] == "saved" else takers[entry["kind"]])(entry)

    def _row(self, entry: Entry) -> None:
        cases = self._cases(entry)
        self.steps.append(Step("row", entry["title"], cases={at: self.case(at) for at in cases}))
        self._set_cases(cases)

    def _rule(self, entry: Entry) -> None:
        self.steps.append(Step("rule", entry["title"]))
        self.in_force.rules.append(entry["rule"].strip())

    def _marks(self, entry: Entry) -> None:
        marks, in_force = self._read_marks(entry), self.in_force.marks
        replaced = {at: in_force[at] for at in marks if at in in_force}
        self.steps.append(Step("marks", entry["title"], marks=replaced, positions=tuple(marks)))
        in_force.update(marks)
        self.touched.update(marks)

    def _undo(self, _: Entry) -> None:
        step = self.steps.pop()
        self._set_cases(step.cases)
        if step.kind == "rule":
            self.in_force.rules.pop()
        for position in step.positions:
            del self.in_force.marks[position]
        self.in_force.marks.update(step.marks)
        self.touched.update(step.positions)

    def _saved(self, entry: Entry) -> None:
        if entry["truth"] != str(self._truth):
            return
        self.saved.cases.update(self._cases(entry))
        self.saved.marks.update(self._read_marks(entry))
        self.saved.rules = entry.get("rules", self.saved.rules)
        self.copy = Path(entry["copy"]) if entry.get("copy") else self.copy

    def _set_cases(self, cases: dict[int, Case]) -> None:
        for position, case in cases.items():
            self.in_force.cases[position] = case
            if case == self._as_run[position]:
                del self.in_force.cases[position]
        self.touched.update(cases)

    def _cases(self, entry: Entry) -> dict[int, Case]:
        cases = entry.get("cases", {})
        return {self._position(at): codec.decode_case(json.dumps(case)) for at, case in cases.items()}

    def _read_marks(self, entry: Entry) -> dict[int, Mark | None]:
        return {self._position(at): mark and Mark(*mark) for at, mark in entry.get("marks", {}).items()}

    def _position(self, written: Json) -> int:
        return range(len(self._as_run)).index(int(written))


@dataclass(frozen=True, slots=True)
class Outcome:
    message: str
    changed: tuple[int, ...] = ()
    """The positions whose row, verdict or mark is different."""


@dataclass(frozen=True, slots=True)
class Batch:
    """One change to several rows, before it is made."""

    what: str
    cases: dict[int, Case]
    outcomes: dict[str, int]
    """How many of them would then have each outcome."""
    left_out: dict[str, int]
    """How many rows it passes over, by the reason."""

    @property
    def effect(self) -> str:
        return "Result: " + ", ".join(f"{count:,} {word}" for word, count in self.outcomes.items()) + "."
