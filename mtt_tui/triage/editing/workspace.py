"""Pending changes, to a run or to a draft: undoing them, showing what a save would write, and saving."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

from rapidfuzz.distance import Levenshtein

from mtt_tui.formats.archives import ZIP_MARK
from mtt_tui.formats.decoding import TextFile, decode
from mtt_tui.formats.files import keep_backup, read_bytes, require_writable, write_atomically
from mtt_tui.formats.rewriting import NewContent
from mtt_tui.formats.table.delimited import LINE
from mtt_tui.model.cases import Case
from mtt_tui.model.errors import InputError
from mtt_tui.triage.editing.journal import Journal, JournalEntry


@dataclass(frozen=True, slots=True)
class FileChange:
    path: Path
    before: list[str]
    """Every line, without its end. For a TSV made of another format: that TSV without the edits."""
    after: list[str]
    diff: list[str]
    """The changed lines, behind `-` and `+`, each group under `@@ line N`."""
    created: bool
    old: bytes | None = field(repr=False)
    new: bytes = field(repr=False)
    rows: tuple[tuple[Case, Case], ...] = ()
    """For truth data: each row that changes, as it is and as it will be."""
    like: Path | None = None
    """Whose permissions a new file gets."""
    interim: bytes | None = field(default=None, repr=False)
    """What it must hold before any file of the plan is replaced."""


@dataclass(frozen=True, slots=True)
class SavePart:
    change: FileChange | None
    """`None` where the file already holds the edits."""
    record: JournalEntry
    """What the journal is told once it does. Empty where a later part tells of this file too."""


@dataclass(frozen=True, slots=True)
class SavePlan:
    files: list[FileChange]
    note: str
    parts: list[SavePart] = field(repr=False)
    losses: tuple[str, ...] = ()
    """What the truth's own format cannot hold, in sentences."""
    has_choice: bool = False
    """Whether a TSV beside the truth, which would lose nothing, can be asked for instead."""
    has_sequel: bool = False
    """Whether more is to be saved to these files, which can be planned only once they are written."""


def file_change(path: Path, file: TextFile | None, raw: str, shown_before: str = "") -> FileChange | None:
    """`file` is what `path` holds, if it exists."""
    if raw == (file.raw if file else ""):
        return None
    before, after = _lines(file.raw if file else shown_before), _lines(raw)
    old = file.encode(file.raw) if file else None
    new = file.encode(raw) if file else raw.encode("utf-8", "backslashreplace")
    return FileChange(path, before, after, _diff(before, after), file is None, old, new)


def content_change(content: NewContent, rows: Sequence[tuple[Case, Case]]) -> FileChange:
    path, old, new, interim = content
    before, after = (
        [] if data.startswith(ZIP_MARK) else _lines(decode(data, path).raw) for data in (old, new)
    )
    return FileChange(
        path, before, after, _diff(before, after), False, old, new, tuple(rows), interim=interim
    )


def write_plan(plan: SavePlan, record: Callable[[JournalEntry], None]) -> str:
    """Every file is checked and backed up before any is written. Returns the message for the user."""
    for change in plan.files:
        _check(change)
    backups = [keep_backup(change.path, change.old) for change in plan.files if change.old is not None]
    written: dict[str, None] = {}
    try:
        for change in plan.files:
            if change.interim is not None:
                write_atomically(change.path, change.interim)
                written[change.path.name] = None
        for part in plan.parts:
            if part.change and part.change.new != part.change.interim:
                write_atomically(part.change.path, part.change.new, part.change.like)
                written[part.change.path.name] = None
            if part.record:
                record(part.record)
    except (InputError, OSError) as error:
        done = f"Only {', '.join(written)} was saved." if written else "Nothing was saved."
        raise InputError(f"{done} {error}") from None
    if not written:
        return "Nothing to save."
    kept = f" Backup in {backups[0].parent}." if backups else ""
    return f"Saved {', '.join(change.path.name for change in plan.files)}.{kept}"


def _check(change: FileChange) -> None:
    path = change.path
    if (read_bytes(path) if path.exists() else None) != change.old:
        raise InputError(
            "this file changed meanwhile, so nothing was saved. Save again to see it anew.", path
        )
    require_writable(path)


def _lines(text: str) -> list[str]:
    return [line[1] for line in LINE.finditer(text) if line[0]]


def _diff(before: list[str], after: list[str]) -> list[str]:
    diff = []
    for tag, start, end, new_start, new_end in Levenshtein.opcodes(before, after, score_hint=32).as_list():
        if tag != "equal":
            diff.append(f"@@ line {start + 1}")
            diff += [f"-{line}" for line in before[start:end]]
            diff += [f"+{line}" for line in after[new_start:new_end]]
    return diff


@dataclass(frozen=True, slots=True)
class Applied:
    message: str
    changed: tuple[int, ...] = ()
    """The positions whose row, verdict or mark is different."""


class Workspace(ABC):
    """Each change is in the journal at once, so none is lost, and in the user's files only after `save`."""

    journal: Journal
    KEPT: ClassVar[str]
    """Tells a person who leaves without saving where the changes stay."""

    @property
    def warning(self) -> str | None:
        """To show before a change is made."""
        return None

    @property
    @abstractmethod
    def unsaved(self) -> int:
        """How many changes the files do not hold yet."""

    @abstractmethod
    def undo(self) -> Applied:
        """Takes back the last change, of whatever kind."""

    @abstractmethod
    def plan_save(self, *, as_tsv: bool = False) -> SavePlan:
        """Reads the files and writes nothing. `as_tsv` is for a plan that `has_choice`."""

    def save(self, plan: SavePlan) -> Applied:
        with self.journal.writing() as append:
            try:
                message = write_plan(plan, append)
            finally:
                changed = self._show()
        return Applied(message, changed)

    @abstractmethod
    def _show(self) -> tuple[int, ...]:
        """Brings what is shown in line with the journal. Returns the positions that changed."""
