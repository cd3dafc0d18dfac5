"""What every long job has in common: it reports, it can be paused, and it stops cleanly on a signal."""

import asyncio
import signal
import threading
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path

from mtt_tui.model.errors import Problem
from mtt_tui.runs.runner import Runner

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Listener:
    """Hears how a job is going. This one ignores it all."""

    def progressed(self, activity: str, done: float | None) -> None:
        """Reading, training, downloading or loading. Called from any thread."""

    def noted(self, sentence: str) -> None:
        """Something to be read, which the next step must not wipe out."""
        self.progressed(sentence, None)

    def found_problems(self, problems: Sequence[Problem]) -> None:
        pass

    def opened(self, folder: Path) -> None:
        """The run's folder exists, and answers are about to arrive in it."""


class Job(ABC):
    AFTER_A_STOP = ""
    """How to go on, for a job that has no folder to resume."""

    def __init__(self) -> None:
        self.folder: Path | None = None
        self.runner: Runner | None = None
        self.stopped_by: signal.Signals | None = None
        self._task: asyncio.Task[None] | None = None

    @abstractmethod
    async def perform(self, listener: Listener) -> None: ...

    def pause(self, paused: bool) -> None:
        if self.runner:
            self.runner.pause(paused)

    def stop(self, cause: signal.Signals = signal.SIGTERM) -> None:
        """Only the first call counts, so that an impatient second one cannot cut the clean-up short."""
        if self._task and not self.stopped_by:
            self.stopped_by = cause
            self._task.cancel()

    def run_to_end(self, listener: Listener, loop: asyncio.AbstractEventLoop | None = None) -> None:
        """Perform the job, or stop it on a signal. Unlike `asyncio.run`, this waits for no thread."""
        loop = loop or asyncio.new_event_loop()
        self._task = loop.create_task(self.perform(listener))
        if threading.current_thread() is threading.main_thread():
            for number in STOP_SIGNALS:
                # `nohup` and `&` ask for a signal to be ignored; respect that.
                if signal.getsignal(number) is not signal.SIG_IGN:
                    loop.add_signal_handler(number, self.stop, number)
        try:
            loop.run_until_complete(self._task)
        except asyncio.CancelledError:
            if not self.stopped_by:
                raise
        finally:
            loop.run_until_complete(loop.shutdown_asyncgens())
            loop.close()
