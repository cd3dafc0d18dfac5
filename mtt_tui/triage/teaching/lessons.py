"""The changes to the training data that are made from a run, in `lessons.jsonl` in its folder."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from mtt_tui.model.cases import Case
from mtt_tui.model.errors import InputError
from mtt_tui.runs import codec
from mtt_tui.triage.editing.journal import Entry, Journal

FILE_NAME = "lessons.jsonl"

Row = tuple[Case, Case]
"""A sample as it is and as it will be. A new one was `deleted`, and one that goes will be."""


@dataclass(frozen=True, slots=True)
class Lesson:
    title: str
    added: tuple[Case, ...] = ()
    changed: tuple[Row, ...] = ()

    @property
    def rows(self) -> list[Row]:
        return [*self.changed, *((replace(case, deleted=True), case) for case in self.added)]


def merged(lessons: Iterable[Lesson]) -> Lesson:
    """Of two changes to one sample, the later holds."""
    each = list(lessons)
    changed = {repr(old): (old, new) for lesson in each for old, new in lesson.changed}
    added = {(case.text, case.intent): case for lesson in each for case in lesson.added}
    rows = tuple((old, new) for old, new in changed.values() if old != new)
    return Lesson("; ".join(lesson.title for lesson in each), tuple(added.values()), rows)


class Lessons:
    def __init__(self, folder: Path, started: str) -> None:
        self.pending: list[Lesson] = []
        self.saved: list[Lesson] = []
        self.awaits_run = False
        """Whether some were saved, and no later run has shown a change yet."""
        self.journal = Journal(folder, started, self._take, FILE_NAME)
        self.journal.catch_up()

    def add(self, lesson: Lesson) -> None:
        self.note({"kind": "lesson", "title": lesson.title, "added": lesson.added, "changed": lesson.changed})

    def undo(self) -> Lesson:
        with self.journal.writing() as append:
            if not self.pending:
                raise InputError("There is no change to the training data to take back.")
            last = self.pending[-1]
            append({"kind": "undo"})
        return last

    def note(self, entry: Entry) -> None:
        with self.journal.writing() as append:
            append(entry)

    def _take(self, entry: Entry) -> None:
        match entry["kind"]:
            case "lesson":
                changed = tuple((codec.case_from(old), codec.case_from(new)) for old, new in entry["changed"])
                self.pending.append(
                    Lesson(entry["title"], tuple(map(codec.case_from, entry["added"])), changed)
                )
            case "undo":
                self.pending.pop()
            case "drop":
                self.pending = []
            case "saved":
                self.saved, self.pending, self.awaits_run = self.saved + self.pending, [], True
            case "compared":
                self.awaits_run = False
            case other:
                raise codec.LaterField(other)
