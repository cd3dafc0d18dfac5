"""`run.db`: its schema, its version, and connections to it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from mtt_tui.model.errors import InputError
from mtt_tui.runs.lock import has_locks

FILE_NAME = "run.db"
FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"mttr")

# The default rollback journal, not WAL: the run is always one file, which can be copied.
SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE meta (name TEXT PRIMARY KEY, data TEXT NOT NULL);
CREATE TABLE cases (
    position INTEGER PRIMARY KEY,
    part TEXT NOT NULL DEFAULT '',
    key TEXT NOT NULL,
    data TEXT NOT NULL
);
CREATE TABLE answers (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    position INTEGER NOT NULL REFERENCES cases,
    stage TEXT NOT NULL,
    data TEXT NOT NULL,
    raw TEXT,
    UNIQUE (position, stage)
);
"""


def holds_run(folder: Path) -> bool:
    return (folder / FILE_NAME).exists()


@contextmanager
def connect(folder: Path) -> Iterator[sqlite3.Connection]:
    """A connection to an existing run. SQLite makes it read-only where the file is."""
    path = folder / FILE_NAME
    if not path.is_file():
        raise InputError(
            f"This is not a run: it has no {FILE_NAME}. Give a run's folder, or `latest`.", folder
        )
    with explained_errors(path), closing(open_database(path, "rw")) as connection:
        _check_format(connection, path)
        yield connection


def open_database(path: Path, mode: str) -> sqlite3.Connection:
    """On a mount without locks, SQLite locks by making a folder beside the file instead."""
    query = f"mode={mode}" + ("" if has_locks(path.absolute().parent) else "&vfs=unix-dotfile")
    return sqlite3.connect(f"{path.absolute().as_uri()}?{query}", uri=True, timeout=30)


@contextmanager
def explained_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise InputError(
            f"The run cannot be used: {error}. Check the folder's permissions and free space.", path
        ) from error
    except sqlite3.DatabaseError as error:
        raise InputError(f"The run is damaged: {error}. Restore a copy, or run again.", path) from error


def _check_format(connection: sqlite3.Connection, path: Path) -> None:
    if connection.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise InputError("This file was not written by mtt. Give the folder of an mtt run.", path)
    version = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT_VERSION:
        raise InputError(
            f"This run has format {version}, and this mtt reads up to {FORMAT_VERSION}. Upgrade mtt.", path
        )
