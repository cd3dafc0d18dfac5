"""The process behind a `ProcessExecutor`. It ends when its connection closes, however the other side went."""

import os
import signal
import sys
import threading
from contextlib import suppress
from multiprocessing.connection import Connection

from mtt_tui.experiments.cells import Work
from mtt_tui.experiments.executors import StepReport, attempt


def serve(connection: Connection) -> None:
    sending = threading.Lock()

    def send(message: object) -> None:
        with sending, suppress(OSError):
            connection.send(message)

    def perform(work: Work) -> None:
        send(attempt(work, lambda activity, done: send(StepReport(activity, done))))

    work = None
    with suppress(EOFError, OSError):
        while True:
            work = connection.recv()
            threading.Thread(target=perform, args=[work], daemon=True).start()
    if work:
        work.release()


if __name__ == "__main__":
    try:
        serve(Connection(int(sys.argv[1])))
    finally:
        # The group is this process and whatever its training started.
        os.killpg(os.getpid(), signal.SIGKILL)
