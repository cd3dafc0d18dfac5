"""Keeps one `TrainingServer` open between blocking calls, as Rasa takes half a minute to start."""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import CancelledError, wait
from typing import TYPE_CHECKING, TypeVar

from mtt_tui.engines.base import Progress
from mtt_tui.engines.pipelines import RasaAccess
from mtt_tui.model.errors import EngineUnusable

if TYPE_CHECKING:
    from mtt_tui.engines.rasa.training_server import TrainingServer

T = TypeVar("T")
Job = Callable[["TrainingServer"], Awaitable[T]]

_SECONDS_PER_REPORT = 0.2


class WarmServer:
    """Jobs take turns, on an event loop of its own, so any thread may call."""

    def __init__(self) -> None:
        self._starting = threading.Lock()
        self._loop: asyncio.AbstractEventLoop | None = None
        self._turn = asyncio.Lock()
        self._closing = asyncio.Lock()
        self._jobs: set[asyncio.Task[object]] = set()
        self._server: TrainingServer | None = None
        self._activity: tuple[str, float | None] = ("Waiting for Rasa", None)
        self._warnings: list[str] = []

    def run(self, access: RasaAccess, job: Job[T], progress: Progress) -> T:
        """`progress` is called in the caller's thread, also while Rasa is silent, so it can stop the job."""
        future = asyncio.run_coroutine_threadsafe(self._run(access, job), self._running_loop())
        try:
            while not wait([future], _SECONDS_PER_REPORT).done:
                progress(*self._activity)
            return future.result()
        except CancelledError:
            raise EngineUnusable("Rasa was stopped before it had finished.") from None
        finally:
            future.cancel()

    def release(self) -> list[str]:
        """Ends any job under way. Returns what could not be put back as it was."""
        if self._loop is None:
            return []
        return asyncio.run_coroutine_threadsafe(self._release(), self._loop).result()

    def _running_loop(self) -> asyncio.AbstractEventLoop:
        with self._starting:
            if self._loop is None:
                self._loop = asyncio.new_event_loop()
                threading.Thread(target=self._loop.run_forever, name="mtt-rasa", daemon=True).start()
            return self._loop

    async def _run(self, access: RasaAccess, job: Job[T]) -> T:
        task = asyncio.current_task()
        assert task
        self._jobs.add(task)
        task.add_done_callback(self._jobs.discard)
        async with self._turn:
            server = await self._open(access)
            try:
                return await job(server)
            except asyncio.CancelledError:
                # Rasa would train on, and no call stops it.
                await asyncio.shield(self._close())
                raise

    async def _open(self, access: RasaAccess) -> "TrainingServer":
        from mtt_tui.engines.rasa.training_server import TrainingServer

        if self._server and (self._server.access != access or self._server.has_died):
            await asyncio.shield(self._close())
        if self._server is None:
            self._server = await TrainingServer(access, self._note).__aenter__()
        return self._server

    def _note(self, activity: str, done: float | None) -> None:
        self._activity = activity, done

    async def _close(self) -> None:
        async with self._closing:
            server, self._server = self._server, None
            if server:
                await server.__aexit__()
                self._warnings += server.warnings

    async def _release(self) -> list[str]:
        for task in self._jobs:
            task.cancel()
        async with self._turn:
            await self._close()
        warnings, self._warnings = self._warnings, []
        return warnings


_SERVER = WarmServer()


def with_rasa(access: RasaAccess, job: Job[T], progress: Progress) -> T:
    """Does `job` in this process's Rasa, which stays up until `release`."""
    return _SERVER.run(access, job, progress)


def release() -> list[str]:
    """Stops this process's private Rasa, or gives a server its model back. Returns warnings to show."""
    return _SERVER.release()
