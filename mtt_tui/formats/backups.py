"""Copies of a file as it was before each save."""

import os
from contextlib import suppress
from itertools import count
from pathlib import Path

from mtt_tui.model.errors import InputError


def keep_backup(path: Path, content: bytes) -> Path:
    """Writes `.mtt/backups/NAME.1.bak` beside `path`, or the next free number. Git ignores that folder."""
    folder = path.parent / ".mtt" / "backups"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / ".gitignore").write_text("*\n")
        backups = (folder / f"{path.name}.{number}.bak" for number in count(1))
        return next(backup for backup in backups if create_file(backup, content, path.stat().st_mode & 0o777))
    except OSError as error:
        message = f"no backup can be written, so the file is left as it was: {error.strerror}."
        raise InputError(f"{message} Make room, or check the folder's permissions.", path) from None


def create_file(path: Path, content: bytes, mode: int = 0o666) -> bool:
    """Write a new file, whole or not at all. False if the name is taken."""
    try:
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
    except FileExistsError:
        return False
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(descriptor)
    except OSError:
        with suppress(OSError):
            path.unlink()
        raise
    return True
