"""A journal has every change of a workspace, one JSON object a line, on disk before it takes effect."""

import fcntl
import hashlib
import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from io import FileIO
from pathlib import Path

from mtt_tui.config.folders import state_folder
from mtt_tui.model.cases import Json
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
