"""What a run's journal adds up to: its one list of changes, and how much of them the files hold."""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from mtt_tui.config.options import OPTIONS
from mtt_tui.fixes.lesson import Lesson
from mtt_tui.fixes.workspace import FILE_NAME, Journal, JournalEntry
from mtt_tui.model.annotations import Json
from mtt_tui.model.cases import Case
from mtt_tui.runs import codec
from mtt_tui.runs.marks import KnownMark
from mtt_tui.runs.scored import ScoredRun

SETTINGS = ("reject_intent", "threshold", "confirm_threshold")
"""The options that can be changed in an open run."""
LESSONS_NAME = "lessons.jsonl"
"""Where format 1 kept the changes to the training data. It is only read."""


@dataclass(slots=True)
class Differences:
    """Differences from the run as it was stored, by position."""

    cases: dict[int, Case] = field(default_factory=dict)
    rules: list[str] = field(default_factory=list)
    marks: dict[int, KnownMark | None] = field(default_factory=dict)
    settings: dict[str, Json] = field(default_factory=dict)
    """Scoring options, by name."""


@dataclass(frozen=True, slots=True)
class Change:
    """One step of the list, with what it replaced."""

    kind: str
    title: str
    cases: dict[int, Case] = field(default_factory=dict)
    marks: dict[int, KnownMark | None] = field(default_factory=dict)
    positions: tuple[int, ...] = ()
    lesson: Lesson | None = None
    settings: dict[str, Json] = field(default_factory=dict)


class ChangeList:
    def __init__(self, run: ScoredRun, truth: Path | None = None) -> None:
        self._as_run, self._truth = run.as_run_cases, truth
        self.steps: list[Change] = []
        """What can be undone, oldest first."""
        self.in_force = Differences()
        self.saved = Differences()
        self.copy: Path | None = None
        """The TSV that an earlier save made of a truth in another format."""
        self.saved_lessons: list[Lesson] = []
        self.awaits_run = False
        """Whether lessons were saved, and no later run has shown a change yet."""
        self.touched: set[int] = set()
        """The positions that entries named since the reader last emptied this."""
        Journal(run.folder, run.record.started, self._take_format_1_lesson, LESSONS_NAME).catch_up()
        self.journal = Journal(run.folder, run.record.started, self._take)
        self.journal.catch_up()

    @property
    def lessons(self) -> list[Lesson]:
        """The changes to the training data that are not saved."""
        return [step.lesson for step in self.steps if step.lesson]

    @property
    def edits(self) -> list[Change]:
        """The changes to rows, rules, marks and settings."""
        return [step for step in self.steps if not step.lesson]

    def case(self, position: int) -> Case:
        return self.in_force.cases.get(position, self._as_run[position])

    def saved_case(self, position: int) -> Case:
        return self.saved.cases.get(position, self._as_run[position])

    def _take(self, entry: JournalEntry) -> None:
        match entry["kind"]:
            case "row":
                self._row(entry)
            case "rule":
                self._rule(entry)
            case "marks":
                self._marks(entry)
            case "settings":
                self.steps.append(Change("settings", entry["title"], settings=self.in_force.settings))
                self.in_force.settings = self.in_force.settings | checked_settings(entry["settings"])
            case "lesson":
                self._lesson(entry)
            case "undo":
                self._undo()
            case "saved":
                self._saved(entry)
            case "lessons_saved":
                self.saved_lessons += self.lessons
                self.steps[:], self.awaits_run = self.edits, True
            case "drop":
                self.steps[:] = self.edits
            case "compared":
                self.awaits_run = False
            case other:
                raise codec.LaterField(other)

    def _take_format_1_lesson(self, entry: JournalEntry) -> None:
        """These count as made before every edit, since their order among the edits was not stored."""
        self._take({"kind": "lessons_saved"} if entry["kind"] == "saved" else entry)

    def _lesson(self, entry: JournalEntry) -> None:
        lesson = Lesson.read(entry)
        self.steps.append(Change("lesson", lesson.title, lesson=lesson))

    def _row(self, entry: JournalEntry) -> None:
        cases = self._cases(entry)
        self.steps.append(Change("row", entry["title"], cases={at: self.case(at) for at in cases}))
        self._set_cases(cases)

    def _rule(self, entry: JournalEntry) -> None:
        self.steps.append(Change("rule", entry["title"]))
        self.in_force.rules.append(entry["rule"].strip())

    def _marks(self, entry: JournalEntry) -> None:
        marks, in_force = self._read_marks(entry), self.in_force.marks
        replaced = {at: in_force[at] for at in marks if at in in_force}
        self.steps.append(Change("marks", entry["title"], marks=replaced, positions=tuple(marks)))
        in_force.update(marks)
        self.touched.update(marks)

    def _undo(self) -> None:
        step = self.steps.pop()
        self._set_cases(step.cases)
        if step.kind == "rule":
            self.in_force.rules.pop()
        if step.kind == "settings":
            self.in_force.settings = step.settings
        for position in step.positions:
            del self.in_force.marks[position]
        self.in_force.marks.update(step.marks)
        self.touched.update(step.positions)

    def _saved(self, entry: JournalEntry) -> None:
        if entry["truth"] != str(self._truth):
            return
        self.saved.cases.update(self._cases(entry))
        self.saved.marks.update(self._read_marks(entry))
        self.saved.rules = entry.get("rules", self.saved.rules)
        self.saved.settings = (
            checked_settings(entry["settings"]) if "settings" in entry else self.saved.settings
        )
        self.copy = Path(entry["copy"]) if entry.get("copy") else self.copy

    def _set_cases(self, cases: dict[int, Case]) -> None:
        for position, case in cases.items():
            self.in_force.cases[position] = case
            if case == self._as_run[position]:
                del self.in_force.cases[position]
        self.touched.update(cases)

    def _cases(self, entry: JournalEntry) -> dict[int, Case]:
        cases = entry.get("cases", {})
        return {self._position(at): codec.decode_case(json.dumps(case)) for at, case in cases.items()}

    def _read_marks(self, entry: JournalEntry) -> dict[int, KnownMark | None]:
        return {self._position(at): mark and KnownMark(*mark) for at, mark in entry.get("marks", {}).items()}

    def _position(self, written: Json) -> int:
        return range(len(self._as_run)).index(int(written))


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


def checked_settings(settings: dict[str, Json]) -> dict[str, Json]:
    """They reach the user's `mtt.toml`, so a run from elsewhere must not bring any others."""
    for name, value in settings.items():
        if name not in SETTINGS or not (value is None or OPTIONS[name].kind.accepts(value)):
            raise ValueError(name)
    return settings


def holds_lesson(journal: Path) -> bool:
    """Tells without replaying it, which is slow for a large run, and fails on any damaged edit."""
    with suppress(OSError):
        return b'"kind":"lesson' in journal.read_bytes()
    return False


def saved_lessons(run: ScoredRun) -> list[Lesson]:
    unread = (
        Journal(run.folder, run.record.started, lambda _: None, name) for name in (FILE_NAME, LESSONS_NAME)
    )
    return ChangeList(run).saved_lessons if any(holds_lesson(each.path) for each in unread) else []
