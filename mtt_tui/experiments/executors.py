"""Where a cell's work is done: a thread, a process, or a Dask cluster. Each takes one cell at a time."""

import os
import pickle
import signal
import socket
import subprocess
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any, Protocol

from mtt_tui.engines.base import Progress, in_thread, no_progress
from mtt_tui.experiments.cells import Work
from mtt_tui.model.errors import MttError
from mtt_tui.runs.child_process import start_child

_one_at_a_time = threading.Lock()
ATTEMPTS = 3
SECONDS_TO_LEAVE = 15
SECONDS_WITHOUT_WORKERS = 120
SECONDS_PER_LOOK = 2


@dataclass(frozen=True, slots=True)
class StepReport:
    activity: str
    done: float | None


@dataclass(frozen=True, slots=True)
class Failure:
    reason: str


def attempt(work: Work, progress: Progress) -> Any:
    try:
        return work.perform(progress)
    except MttError as error:
        return Failure(str(error))
    except Exception as error:
        return Failure(f"{type(error).__name__}: {error}")


def attempt_once(pickled: bytes) -> bytes:
    """For a cluster's worker, which outlives the experiment and so must keep nothing running."""
    work: Work = pickle.loads(pickled)
    # Its threads would share the process's one private Rasa.
    with _one_at_a_time:
        try:
            return pickle.dumps(attempt(work, no_progress))
        finally:
            work.release()


class Executor(Protocol):
    async def run(self, work: Work, progress: Progress) -> Any:
        """What the work returned, or a `Failure`."""

    def close(self) -> None: ...


class ThreadExecutor:
    def __init__(self) -> None:
        self._last: Work | None = None
        self.warnings: list[str] = []

    async def run(self, work: Work, progress: Progress) -> Any:
        self._last = work
        return await in_thread(lambda: attempt(work, progress))

    def close(self) -> None:
        if self._last:
            self.warnings = self._last.release()


class ProcessExecutor:
    """Unlike a `ProcessPoolExecutor`, it loses no other cell with a killed worker, and can end a busy one."""

    def __init__(self) -> None:
        self._worker: _Worker | None = None

    async def run(self, work: Work, progress: Progress) -> Any:
        for _ in range(ATTEMPTS):
            self._worker = self._worker or _Worker()
            try:
                return await self._worker.perform(work, progress)
            except (EOFError, OSError):
                self.close()
                progress("Starting again, since its worker ended", None)
        return Failure(f"Its worker ended {ATTEMPTS} times, perhaps for lack of memory. Try fewer --jobs.")

    def close(self) -> None:
        if self._worker:
            self._worker.end()
            self._worker = None


class ClusterExecutor:
    """Dask itself gives a killed worker's cell to another, a bounded number of times."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._last_saw_worker = time.monotonic()

    async def run(self, work: Work, progress: Progress) -> Any:
        progress("On the cluster", None)
        try:
            # As bytes, or Dask would search every case for tasks of its own.
            future = self._client.submit(attempt_once, pickle.dumps(work), pure=False)
            return await in_thread(lambda: self._outcome(future))
        except Exception as error:
            return Failure(f"The cluster could not run it: {type(error).__name__}: {error}")

    def _outcome(self, future: Any) -> Any:
        while True:
            with suppress(TimeoutError):
                return pickle.loads(future.result(SECONDS_PER_LOOK))
            if future.done():
                return pickle.loads(future.result())
            if self._client.nthreads():
                self._last_saw_worker = time.monotonic()
            elif time.monotonic() - self._last_saw_worker > SECONDS_WITHOUT_WORKERS:
                return Failure("The cluster has no worker left. Start one, and resume.")

    def close(self) -> None:
        """Closing the client, which the executors share, withdraws their cells."""


class _Worker:
    def __init__(self) -> None:
        self._process, self._socket = start_child("mtt_tui.experiments.worker")

    async def perform(self, work: Work, progress: Progress) -> Any:
        # The thread has a descriptor of its own, which `end` cannot close under it.
        connection = Connection(os.dup(self._socket.fileno()))

        def converse() -> Any:
            with connection:
                connection.send(work)
                while isinstance(message := connection.recv(), StepReport):
                    progress(message.activity, message.done)
                return message

        return await in_thread(converse)

    def end(self) -> None:
        with self._socket, suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(SECONDS_TO_LEAVE)
        # A worker that was killed leaves its own children in its process group.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
