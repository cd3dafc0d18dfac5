"""One writer per run. The kernel drops the lock with its process, so a killed run is never left locked."""

import fcntl
import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mtt_tui.model.errors import InputError

FILE_NAME = "run.lock"


@contextmanager
def writing_lock(folder: Path) -> Iterator[None]:
    path = folder / FILE_NAME
    descriptor = _acquire(path)
    try:
        os.ftruncate(descriptor, 0)
        # Only in the main thread does a signal stop the job. Elsewhere it would end the caller's program.
        if threading.current_thread() is threading.main_thread():
            os.write(descriptor, f"{os.getpid()}@{os.uname().nodename}".encode())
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


def _try_lock(descriptor: int, kind: int) -> bool:
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
