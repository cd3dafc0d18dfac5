"""The process at the other end of a `BackgroundJob`."""

import asyncio
import os
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

from mtt_tui.model.errors import MttError, Problem, os_error_words
from mtt_tui.runs.collector import collect_seldom
from mtt_tui.text.secrets import redact
from mtt_tui.workflows.background import Event, Failed, FoundProblems, Opened, Progressed
from mtt_tui.workflows.job import Job, Listener


class Worker(Listener):
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._sending = threading.Lock()
        self._job: Job = connection.recv()
        self._loop = asyncio.new_event_loop()

    def work(self) -> None:
        self._loop.add_reader(self._connection.fileno(), self._take_order)
        try:
            self._job.run_to_end(self, self._loop)
        except MttError as error:
            self._send(Failed(redact(str(error)), error.exit_status, type(error).__name__))
        except OSError as error:
            self._send(Failed(os_error_words(error), 2))
        except Exception as error:
            self._send(Failed(redact(f"mtt failed unexpectedly: {type(error).__name__}: {error}"), 3))

    def progressed(self, activity: str, done: float | None) -> None:
        self._send(Progressed(activity, done))

    def found_problems(self, problems: Sequence[Problem]) -> None:
        self._send(FoundProblems(tuple(problems)))

    def opened(self, folder: Path) -> None:
        self._send(Opened(folder))

    def _take_order(self) -> None:
        try:
            order = self._connection.recv()
        except (EOFError, OSError):
            order = "stop"
        if order in ("pause", "go", "detach"):
            self._job.pause(order == "pause")
        if order in ("stop", "detach"):
            self._loop.remove_reader(self._connection.fileno())
        if order == "stop":
            self._job.stop()

    def _send(self, event: Event) -> None:
        with self._sending, suppress(OSError):
            self._connection.send(event)


if __name__ == "__main__":
    collect_seldom()
    Worker(Connection(int(sys.argv[1]))).work()
    # A stopped job may leave a thread training or recognising, and nothing is gained by waiting for it.
    os._exit(0)
