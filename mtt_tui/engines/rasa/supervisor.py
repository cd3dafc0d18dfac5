"""`supervisor.py FOLDER COMMAND...` runs a command until stdin closes, then stops it and removes the folder.

mtt holds the other end of stdin. The system closes that however mtt ends, even by SIGKILL.
"""

import os
import select
import shutil
import signal
import subprocess
import sys
from contextlib import suppress

SECONDS_TO_STOP = 2


def supervise(folder: str, command: list[str]) -> int:
    server = subprocess.Popen(command, cwd=folder, stdin=subprocess.DEVNULL, start_new_session=True)
    try:
        while server.poll() is None and not select.select([sys.stdin], [], [], 0.2)[0]:
            pass
    finally:
        _signal_group(server.pid, signal.SIGTERM)
        with suppress(subprocess.TimeoutExpired):
            server.wait(SECONDS_TO_STOP)
        _signal_group(server.pid, signal.SIGKILL)
    return server.wait()


def _signal_group(leader: int, number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, number)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    try:
        sys.exit(supervise(sys.argv[1], sys.argv[2:]))
    except OSError as error:
        sys.exit(f"{sys.argv[2]} cannot be run: {error.strerror}")
    finally:
        shutil.rmtree(sys.argv[1], ignore_errors=True)
