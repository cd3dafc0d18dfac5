"""Whisper on a Dask cluster. Clips travel as bytes, so the workers need no folder of the client's."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from functools import lru_cache, partial
from typing import Any, Self, TypeVar

from mtt_tui.engines.base import EngineContext
from mtt_tui.engines.cluster import connect
from mtt_tui.engines.whisper.recogniser import Listening, Recogniser
from mtt_tui.model.answers import Transcript
from mtt_tui.model.audio import Clip
from mtt_tui.model.errors import EngineError, EngineUnusable, InputError

_Result = TypeVar("_Result")
_LOADING = threading.Lock()


class ClusterRecogniser:
    def __init__(self, address: str) -> None:
        self._address = address

    async def __aenter__(self) -> Self:
        self._client: Any = await asyncio.to_thread(connect, self._address)
        self.concurrency = max(sum((await asyncio.to_thread(self._client.nthreads)).values()), 1)
        # asyncio's own pool is sized for this machine, not for the cluster.
        self._waiters = ThreadPoolExecutor(self.concurrency)
        return self

    async def __aexit__(self, *exception: object) -> None:
        self._waiters.shutdown(wait=False, cancel_futures=True)
        await asyncio.to_thread(self._client.close)

    async def task_for(self, target: str | None, context: EngineContext) -> Listening:
        return await self._on_worker(_task_for, target, context)

    async def recognise(self, target: str | None, task: Listening, clip: Clip) -> Transcript:
        return await self._on_worker(_recognise, target, task, clip)

    async def _on_worker(self, function: Callable[..., _Result], *arguments: object) -> _Result:
        return await asyncio.wrap_future(self._waiters.submit(self._call, function, arguments))

    def _call(self, function: Callable[..., _Result], arguments: tuple[object, ...]) -> _Result:
        from distributed import KilledWorker

        try:
            # As a partial, the data is pickled whole; Dask would search plain arguments for futures.
            result: _Result = self._client.submit(partial(function, *arguments), pure=False).result()
        except InputError as error:
            raise InputError(f"On a Dask worker: {error}") from None
        except KilledWorker:
            raise EngineError(
                "Each Dask worker that tried this died. Give the workers more memory."
            ) from None
        except (CancelledError, OSError, RuntimeError) as error:
            cause = f"The Dask cluster at {self._address} stopped answering ({error})"
            raise EngineUnusable(f"{cause}. Start it again, then resume the run.") from None
        return result


def _task_for(target: str | None, context: EngineContext) -> Listening:
    return _workers_recogniser(target).task_for(context)


def _recognise(target: str | None, task: Listening, clip: Clip) -> Transcript:
    try:
        recogniser = _workers_recogniser(target)
    except InputError as error:
        raise EngineUnusable(f"On a Dask worker: {error}") from None
    if recogniser.fingerprint(task.language, task.prompt) != task.info.model:
        raise EngineUnusable("The Dask workers hold different speech models. Copy one model to them all.")
    return recogniser.recognise(task, clip)


def _workers_recogniser(target: str | None) -> Recogniser:
    with _LOADING:
        return _load(target)


@lru_cache(maxsize=1)
def _load(target: str | None) -> Recogniser:
    from distributed import get_worker

    return Recogniser(target, get_worker().state.nthreads)
