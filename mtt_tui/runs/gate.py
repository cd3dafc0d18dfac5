"""Every request to an engine passes through its gate."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

from mtt_tui.config.spec import RunSpec
from mtt_tui.engines.base import Engine
from mtt_tui.model.answers import NoAnswer
from mtt_tui.model.errors import EngineUnusable, MttError

log = logging.getLogger(__name__)

E = TypeVar("E", bound=Engine)
A = TypeVar("A")


class Gate(Generic[E]):
    def __init__(self, engine: E, spec: RunSpec) -> None:
        self._engine = engine
        self.concurrency = spec.concurrency or engine.limits.concurrency
        self._slots = asyncio.Semaphore(self.concurrency)

    async def ask(self, request: Callable[[E], Awaitable[A]]) -> A | NoAnswer:
        async with self._slots:
            try:
                return await request(self._engine)
            except EngineUnusable:
                raise
            except MttError as error:
                return NoAnswer(str(error))
            except Exception as error:
                # A fault in an engine costs one case, not the run.
                log.exception("the engine raised an unexpected error")
                return NoAnswer(f"{type(error).__name__}: {error}")
