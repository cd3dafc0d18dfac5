"""Takes an experiment's unfinished cells through the executors, and records each as it ends."""

import asyncio
import logging
import os
from collections import deque
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from mtt_tui.engines.base import Progress, in_thread, usable_cores
from mtt_tui.experiments.cells import CellHandler
from mtt_tui.experiments.executors import ClusterExecutor, Executor, Failure, ProcessExecutor, ThreadExecutor
from mtt_tui.experiments.manifest import Cell, CellStatus, ExperimentStatus
from mtt_tui.model.errors import EngineError
from mtt_tui.runs.runner import gathered
from mtt_tui.text.secrets import redact
from mtt_tui.workflows.job import Listener

log = logging.getLogger(__name__)


def default_jobs(subject: CellHandler, cluster: Any) -> int:
    """One for each worker of the cluster, if there is one."""
    return max(len(cluster.nthreads()), 1) if cluster else local_jobs(subject.bytes_per_worker)


def local_jobs(bytes_each: int) -> int:
    """One for each core, as far as the memory goes."""
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return max(min(usable_cores(), memory // bytes_each), 1)


class CellRunner:
    """The caller holds the folder's lock. Only this process writes; workers take data and return data."""

    def __init__(
        self, folder: Path, cells: Sequence[Cell], subject: CellHandler, progress: Progress, activity: str
    ) -> None:
        self._activity = activity
        self._folder, self._cells, self._subject, self._progress = folder, cells, subject, progress
        stored = ExperimentStatus.load(folder)
        self._status = ExperimentStatus({name: cell for name, cell in stored.cells.items() if cell.finished})
        self._going = asyncio.Event()
        self._going.set()
        self._here = ThreadExecutor()

    @property
    def warnings(self) -> list[str]:
        """What could not be put back as it was."""
        return self._here.warnings

    def pause(self, paused: bool) -> None:
        """Cells under way go on; no other starts."""
        (self._going.clear if paused else self._going.set)()

    async def run(self, jobs: int, cluster: Any = None) -> None:
        self._status.save(self._folder)
        self._announce()
        lanes = self._lanes(jobs, cluster)
        with ExitStack() as closing:
            for executor, _ in lanes:
                closing.callback(executor.close)
            await gathered(self._drain(executor, queue) for executor, queue in lanes)

    def _lanes(self, jobs: int, cluster: Any) -> list[tuple[Executor, deque[Cell]]]:
        cells = [cell for cell in self._cells if not self._status.of(cell.name).finished]
        if jobs == 1 and not cluster:
            return [(self._here, deque(cells))]
        here = deque(cell for cell in cells if self._subject.uses_shared_server(cell))
        away = deque(cell for cell in cells if not self._subject.uses_shared_server(cell))
        executors: list[Executor] = [
            ClusterExecutor(cluster) if cluster else ProcessExecutor() for _ in range(min(jobs, len(away)))
        ]
        return [(self._here, here), *((executor, away) for executor in executors)]

    async def _drain(self, executor: Executor, queue: deque[Cell]) -> None:
        while queue:
            cell = queue.popleft()
            await self._going.wait()
            self._set(cell, CellStatus("running", "Starting"))
            outcome = await executor.run(self._subject.work(cell), self._reporter(cell))
            status = self._keep(cell, outcome)
            log.info("%s: %s %s", cell.label, status.state, status.reason or status.score)
            self._set(cell, status)
            self._announce()

    def _keep(self, cell: Cell, outcome: Any) -> CellStatus:
        if isinstance(outcome, Failure):
            return CellStatus("failed", reason=redact(outcome.reason))
        folder = self._folder / cell.name
        folder.mkdir(exist_ok=True)
        try:
            measure = self._subject.keep(cell, outcome, folder)
        except EngineError as error:
            return CellStatus("failed", reason=redact(str(error)))
        if measure is None:
            return CellStatus("done")
        measure.save(folder)
        return CellStatus("done", score=measure.score, engine=measure.engine, unanswered=measure.unanswered)

    def _reporter(self, cell: Cell) -> Progress:
        loop = asyncio.get_running_loop()

        def show(activity: str) -> None:
            status = self._status.of(cell.name)
            if status.state == "running" and status.activity != activity:
                self._set(cell, replace(status, activity=activity))

        def report(activity: str, done: float | None) -> None:
            # The loop is closed if the job was stopped while this cell was under way.
            with suppress(RuntimeError):
                loop.call_soon_threadsafe(show, redact(activity))

        return report

    def _set(self, cell: Cell, status: CellStatus) -> None:
        self._status.cells[cell.name] = status
        self._status.save(self._folder)

    def _announce(self) -> None:
        ended = sum(cell.state in ("done", "failed") for cell in self._status.cells.values())
        self._progress(f"{self._activity}: {ended} of {len(self._cells)} ended", ended / len(self._cells))


async def connect_cluster(address: str | None, stack: ExitStack, listener: Listener) -> Any:
    if not address:
        return None
    from mtt_tui.engines.cluster import connect

    listener.progressed("Connecting to the cluster", None)
    client = await in_thread(lambda: connect(address))
    stack.callback(client.close)
    return client
