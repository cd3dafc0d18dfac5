"""Performing a job in a process of its own, so that the app stays quick however busy the engines are."""

import asyncio
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from mtt_tui.model.errors import Problem
from mtt_tui.runs.child_process import start_child

if TYPE_CHECKING:
    from mtt_tui.workflows.job import Job

Order = Literal["pause", "go", "stop", "detach"]


@dataclass(frozen=True, slots=True)
class Progressed:
    activity: str
    done: float | None


@dataclass(frozen=True, slots=True)
class FoundProblems:
    problems: tuple[Problem, ...]


@dataclass(frozen=True, slots=True)
class Opened:
    folder: Path


@dataclass(frozen=True, slots=True)
class Failed:
    message: str
    exit_status: int
    error_class: str = ""


Event = Progressed | FoundProblems | Opened | Failed


class BackgroundJob:
    """The job stops when this process goes away, however it goes, unless it was told to detach."""

    def __init__(self, job: "Job") -> None:
        self._process, ours = start_child("mtt_tui.workflows.worker")
        self._connection = Connection(ours.detach())
        self._connection.send(job)
        self._detached = False
        self.folder: Path | None = None

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    def order(self, order: Order) -> None:
        """A detached job takes no further orders."""
        if not self._detached:
            self._detached = order == "detach"
            with suppress(OSError):
                self._connection.send(order)

    def kill(self) -> None:
        """For a job that has nothing to finish."""
        self._process.kill()

    def wait(self, seconds: float) -> None:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(0 if self._detached else seconds)

    async def next_event(self) -> Event | None:
        """The job's next report, or `None` once its process has ended."""
        if self._connection.closed:
            return None
        await self._readable()
        try:
            event: Event = self._connection.recv()
        except (EOFError, ConnectionResetError):
            self._connection.close()
        else:
            if isinstance(event, Opened):
                self.folder = event.folder
            return event
        if status := await asyncio.to_thread(self._process.wait):
            cause = f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
            return Failed(f"The run's process {cause}. Answers so far are kept.", 3)
        return None

    async def _readable(self) -> None:
        loop, ready, descriptor = asyncio.get_running_loop(), asyncio.Event(), self._connection.fileno()
        loop.add_reader(descriptor, ready.set)
        try:
            await ready.wait()
        finally:
            loop.remove_reader(descriptor)
