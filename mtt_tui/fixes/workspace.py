"""Pending changes, to a run or to a draft: their journal, what a save would write, and saving."""

import fcntl
import hashlib
import json
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from io import FileIO
from itertools import chain, count
from pathlib import Path
from typing import ClassVar

from rapidfuzz.distance import Levenshtein

from mtt_tui.config.folders import state_folder
from mtt_tui.formats.archives import ZIP_MARK
from mtt_tui.formats.decoding import TextFile, decode
from mtt_tui.formats.files import keep_backup, read_bytes, require_writable, write_atomically
from mtt_tui.formats.rewriting import NewContent
from mtt_tui.formats.table.delimited import LINE
from mtt_tui.model.annotations import Json
from mtt_tui.model.cases import Case
from mtt_tui.model.errors import InputError
from mtt_tui.runs import codec
from mtt_tui.runs.lock import lock_if_possible

FILE_NAME = "edits.jsonl"
FORMAT = 2
"""In format 1, changes to the training data had a journal of their own."""

JournalEntry = dict[str, Json]


class Journal:
    """Hands each entry to `take` once and in the file's order, whichever process wrote it."""

    def __init__(
        self, folder: Path, started: str, take: Callable[[JournalEntry], None], file: str = FILE_NAME
    ) -> None:
        """`started` tells its entries from those of another run that was in that folder."""
        name = hashlib.sha256(os.fsencode(folder.resolve()) + started.encode()).hexdigest()[:20]
        self._in_run, self._in_state = folder / file, state_folder() / Path(file).stem / f"{name}.jsonl"
        self._started, self._take = started, take
        self._offset = 0
        self._lines: list[bytes] = []

    @property
    def path(self) -> Path:
        return self._in_state if self._in_state.exists() else self._in_run

    def catch_up(self) -> None:
        try:
            with FileIO(self.path) as file:
                lock_if_possible(file.fileno(), fcntl.LOCK_SH)
                self._read(file)
        except (FileNotFoundError, NotADirectoryError):
            return
        except OSError as error:
            raise InputError(f"the edits cannot be read: {error.strerror}.", self.path) from None

    @contextmanager
    def writing(self) -> Iterator[Callable[[JournalEntry], None]]:
        """Catches up, and keeps other writers out while the caller decides what to append."""
        try:
            with self._open() as file:
                lock_if_possible(file.fileno(), fcntl.LOCK_EX)
                self._read(file)
                yield lambda entry: self._append(file, entry)
        except OSError as error:
            message = f"the edit cannot be recorded, so it was not made: {error.strerror}. Make room."
            raise InputError(message, self.path) from None

    def _open(self) -> FileIO:
        with suppress(OSError):
            return FileIO(self.path, "a+")
        # A draft, or a run that is read-only or gone: carry on elsewhere, from the edits that it came with.
        self._in_state.parent.mkdir(parents=True, exist_ok=True)
        draft = self._in_state.with_suffix(f".{os.getpid()}.tmp")
        try:
            draft.write_bytes(self._in_run.read_bytes() if self._in_run.is_file() else b"".join(self._lines))
            with suppress(FileExistsError):
                os.link(draft, self._in_state)
        finally:
            draft.unlink(missing_ok=True)
        return FileIO(self._in_state, "a+")

    def _read(self, file: FileIO) -> None:
        if os.fstat(file.fileno()).st_size < self._offset:
            raise InputError("the list of edits was cut short meanwhile. Open the run again.", self.path)
        file.seek(self._offset)
        # What follows the last line feed was torn by a crash.
        for line in file.readall().split(b"\n")[:-1]:
            self._take_line(line)
            self._offset += len(line) + 1
            self._lines.append(line + b"\n")

    def _take_line(self, line: bytes) -> None:
        with codec.readable("this edit is damaged. Delete its line.", self.path, len(self._lines) + 1):
            entry = json.loads(line)
            if entry["format"] > FORMAT:
                raise InputError(
                    "a newer mtt wrote these edits. Upgrade mtt.", self.path, len(self._lines) + 1
                )
            if entry["run"] == self._started:
                self._take(entry)

    def _append(self, file: FileIO, entry: JournalEntry) -> None:
        line = (codec.encode({"format": FORMAT, "run": self._started, **entry}) + "\n").encode()
        file.truncate(self._offset)
        try:
            while line:
                line = line[file.write(line) :]
            os.fsync(file.fileno())
        except OSError:
            file.truncate(self._offset)
            raise
        self._read(file)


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


def free_name(truth: Path, suffix: str, word: str, *, plain_first: bool = True) -> Path:
    """Beside the truth: `NAME.tsv`, else `NAME.edited.tsv`, else that with a number."""
    stem = truth.name if truth.is_dir() else truth.stem.removesuffix(".trsx")
    endings = chain(([""] if plain_first else []), [f".{word}"], (f".{word}-{number}" for number in count(2)))
    paths = (truth.parent / f"{stem}{ending}{suffix}" for ending in endings)
    return next(path for path in paths if not os.path.lexists(path))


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
            return Applied(write_plan(plan, append))
