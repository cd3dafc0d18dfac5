"""The `local` ASR engine."""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import replace
from functools import partial
from typing import Self

from mtt_tui.config.spec import EngineSpec
from mtt_tui.engines.base import Abilities, AsrEngine, Limits, no_progress, usable_cores
from mtt_tui.engines.settings import Setting
from mtt_tui.engines.whisper.on_cluster import ClusterRecogniser
from mtt_tui.engines.whisper.recogniser import Recogniser, require_speech
from mtt_tui.model.answers import Transcript
from mtt_tui.model.audio import Clip


class LocalWhisper(AsrEngine):
    _recognise: Callable[[Clip], Awaitable[Transcript]]

    SUMMARY = "Whisper, on this machine"
    SETTINGS = (Setting("scheduler", "the address of a Dask cluster to run on", advanced=True),)
    ABILITIES = Abilities(reads_training=True, runs_here=True, takes_vocabulary=True)

    @classmethod
    def describe(cls, spec: EngineSpec) -> str:
        return f"Whisper {spec.short_target or 'base'}"

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as resources:
            if address := self.settings["scheduler"]:
                await self._join(await resources.enter_async_context(ClusterRecogniser(address)))
            else:
                await self._load_here()
            self._resources = resources.pop_all()
        return self

    async def __aexit__(self, *exception: object) -> None:
        del self._recognise  # It holds the model's memory.
        await self._resources.aclose()

    async def recognise(self, clip: Clip, speaker: str = "") -> Transcript:
        return await self._recognise(clip)

    async def _join(self, cluster: ClusterRecogniser) -> None:
        self.context.progress("Loading the speech model on the cluster", None)
        task = await cluster.task_for(self.spec.target, replace(self.context, progress=no_progress))
        self.info, self.limits = task.info, Limits(concurrency=cluster.concurrency)
        self._recognise = partial(cluster.recognise, self.spec.target, task)

    async def _load_here(self) -> None:
        require_speech()
        abandoned = threading.Event()

        def progress(activity: str, done: float | None) -> None:
            # A thread cannot be cancelled, and quitting must not wait for a download to end.
            if abandoned.is_set():
                raise asyncio.CancelledError
            self.context.progress(activity, done)

        try:
            recogniser = await asyncio.to_thread(Recogniser, self.spec.target, usable_cores(), progress)
        finally:
            abandoned.set()
        task = await asyncio.to_thread(recogniser.task_for, self.context)
        self.info, self.limits = task.info, Limits(concurrency=recogniser.concurrency)
        self._recognise = lambda clip: asyncio.to_thread(recogniser.recognise, task, clip)
