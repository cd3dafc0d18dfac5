"""One writer per run. The kernel drops the lock with its process, so a killed run is never left locked."""

import errno
import fcntl
import os
import signal
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from mtt_tui.model.errors import InputError

FILE_NAME = "run.lock"
_NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP)


@contextmanager
def writing_lock(folder: Path) -> Iterator[None]:
    path = folder / FILE_NAME
    descriptor = _acquire(path)
    try:
        os.ftruncate(descriptor, 0)
        # Only in the main thread does a signal stop the job. Elsewhere it would end the caller's program.
        thread = "" if threading.current_thread() is threading.main_thread() else " in a thread"
        os.write(descriptor, f"{os.getpid()}@{os.uname().nodename}{thread}".encode())
        yield
    finally:
        path.unlink(missing_ok=True)
        os.close(descriptor)


def is_live(folder: Path) -> bool:
    try:
        with (folder / FILE_NAME).open("rb") as file:
            return not _try_lock(file.fileno(), fcntl.LOCK_SH)
    except OSError:
        return False


def stop_writer(folder: Path) -> bool:
    """Ask the process that writes the run to stop. False if that is not in our power."""
    with suppress(OSError, ValueError):
        pid, _, host = (folder / FILE_NAME).read_text().partition("@")
        if host == os.uname().nodename and int(pid) > 1 and is_live(folder):
            os.kill(int(pid), signal.SIGTERM)
            return True
    return False


def _acquire(path: Path) -> int:
    # More than one try, because `is_live` holds the lock for an instant.
    for _ in range(10):
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
        # A writer that was just leaving may have unlinked the file that we opened.
        if _try_lock(descriptor, fcntl.LOCK_EX) and os.fstat(descriptor).st_nlink:
            return descriptor
        os.close(descriptor)
        time.sleep(0.03)
    raise InputError("Another mtt process is writing this run. Watch it with `mtt open`.", path.parent)


@lru_cache(maxsize=64)
def has_locks(folder: Path) -> bool:
    """Tried on a file of its own, since closing one of SQLite's would drop that file's locks."""
    try:
        with tempfile.TemporaryFile(dir=folder) as file:
            return lock_if_possible(file.fileno(), fcntl.LOCK_SH)
    except OSError:
        return True


def lock_if_possible(descriptor: int, kind: int) -> bool:
    """False on a mount that has no locks."""
    try:
        fcntl.flock(descriptor, kind)
    except OSError as error:
        if error.errno not in _NO_LOCKS:
            raise
        return False
    return True


def _try_lock(descriptor: int, kind: int) -> bool:
    try:
        return lock_if_possible(descriptor, kind | fcntl.LOCK_NB) or not _writer_lives(descriptor)
    except BlockingIOError:
        return False


def _writer_lives(descriptor: int) -> bool:
    """On a mount without locks, the writer's own note has to do. One on another machine is taken to live."""
    pid, _, host = os.pread(descriptor, 300, 0).decode(errors="replace").partition("@")
    if not pid.isdecimal() or host.partition(" ")[0] != os.uname().nodename:
        return pid.isdecimal()
    try:
        os.kill(int(pid), 0)
    except (ProcessLookupError, OverflowError):
        return False
    except PermissionError:
        pass
    return True
