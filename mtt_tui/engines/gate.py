"""Every request to an engine passes through its gate: pace, time-out, retries, and when to give up."""

import asyncio
import logging
import random
import time
from collections.abc import Awaitable, Callable
from dataclasses import fields, replace
from functools import partial
from typing import Generic, TypeVar, cast

from mtt_tui.engines.base import Engine, Limits, NluEngine
from mtt_tui.engines.meter import BudgetSpent, charged, count_request
from mtt_tui.engines.settings import PRICE_SETTINGS
from mtt_tui.model.answers import ActionChoice, NoAnswer, Prediction, StepAnswer, Transcript, Usage
from mtt_tui.model.errors import (
    AskAgain,
    EngineError,
    EngineRefused,
    EngineUnreachable,
    EngineUnusable,
    MttError,
    TransientEngineError,
    UnusableAnswer,
)
from mtt_tui.text.display import counted
from mtt_tui.text.secrets import redact

log = logging.getLogger(__name__)

E = TypeVar("E", bound=Engine)
A = TypeVar("A")

LONGEST_BACKOFF = 30
LONGEST_RETRY_AFTER = 120
# How many cases in a row may go unanswered before the engine is taken to be out of reach.
PATIENCE_AT_FIRST, PATIENCE_LATER, PATIENCE_WITH_SERVER_FAULTS = 3, 8, 25


class Gate(Generic[E]):
    def __init__(self, engine: E) -> None:
        self._engine = engine
        given = {f.name: value for f in fields(Limits) if (value := engine.settings[f.name]) is not None}
        self._limits = replace(engine.limits, **given)
        self.concurrency = max(self._limits.concurrency, 1)
        is_priced = any(engine.settings[setting.name] for setting in PRICE_SETTINGS)
        is_metered = self._limits.rate_limit or self._limits.timeout or is_priced
        batches = isinstance(engine, NluEngine) and not is_metered
        self.batch_size: int = getattr(engine, "batch_size", 1) if batches else 1
        self._slots = asyncio.Semaphore(self.concurrency)
        self._next_start = 0.0
        self._has_answered = False
        self._failures_in_a_row = self._under_way = 0

    async def ask(self, request: Callable[[E], Awaitable[A]], extra_seconds: float = 0) -> A | NoAnswer:
        """Raises `EngineUnusable` once there is no point in asking about further cases, or `BudgetSpent`."""
        return await self.ask_in_steps(partial(self.step, request, extra_seconds))

    async def ask_in_steps(self, steps: Callable[[], Awaitable[A]]) -> A | NoAnswer:
        """`steps` makes each of its requests through `step`. A retry starts it again from the first."""
        async with self._slots:
            try:
                answer = await self._with_retries(steps)
            except (EngineUnusable, BudgetSpent):
                raise
            except MttError as error:
                self._count_failure(error)
                return NoAnswer(
                    redact(str(error)), error.usage if isinstance(error, UnusableAnswer) else None
                )
            except Exception as error:
                # A fault in an engine costs one case, not the run.
                log.exception("the engine raised an unexpected error")
                return NoAnswer(redact(f"{type(error).__name__}: {error}"))
        self._has_answered, self._failures_in_a_row = True, 0
        return answer

    async def _with_retries(self, steps: Callable[[], Awaitable[A]]) -> A:
        retry = 0
        while True:
            try:
                return await steps()
            except AskAgain as error:
                log.info("asking again: %s", error)
            except TransientEngineError as error:
                if not self._may_retry(error, retry):
                    raise
                log.info("retrying after: %s", error)
                await self._back_off(error, retry)
                retry += 1

    async def step(self, request: Callable[[E], Awaitable[A]], extra_seconds: float = 0) -> A:
        count_request()
        while (wait := self._next_start - time.monotonic()) > 0:
            await asyncio.sleep(wait)
        if self._limits.rate_limit:
            self._next_start = time.monotonic() + 1 / self._limits.rate_limit
        if not self._limits.timeout:
            return await self._measured(request)
        seconds = self._limits.timeout + extra_seconds
        try:
            async with asyncio.timeout(seconds):
                return await self._measured(request)
        except TimeoutError:
            raise EngineUnreachable(
                f"No answer within {seconds:.3g} s. Raise --timeout if it is just slow."
            ) from None

    async def _measured(self, request: Callable[[E], Awaitable[A]]) -> A:
        """Only the try that is answered is timed, without the waits before it."""
        self._under_way += 1
        at_once, started = self._under_way, time.perf_counter()

        def completed(usage: Usage | None) -> Usage:
            usage, seconds = usage or Usage(), float(f"{time.perf_counter() - started:.3g}")
            timed = usage._replace(seconds=seconds, at_once=max(at_once, self._under_way))
            return charged(timed, self._engine.settings)

        try:
            answer = await request(self._engine)
            if isinstance(answer, Prediction | Transcript | ActionChoice | StepAnswer):
                return cast(A, replace(answer, usage=completed(answer.usage)))
            return answer
        except EngineError as error:
            if error.usage or isinstance(error, UnusableAnswer):
                error.usage = completed(error.usage)
            raise
        finally:
            self._under_way -= 1

    def _may_retry(self, error: TransientEngineError, retry: int) -> bool:
        never_reached = isinstance(error, EngineUnreachable) and not self._has_answered
        allowed = min(self._limits.retries, 1) if never_reached else self._limits.retries
        return retry < allowed and (error.retry_after or 0) <= LONGEST_RETRY_AFTER

    async def _back_off(self, error: TransientEngineError, retry: int) -> None:
        if error.retry_after:
            # The server means all of us, not only this request.
            self._next_start = max(self._next_start, time.monotonic() + error.retry_after)
        else:
            pause = min(self._limits.retry_sleep * 2 ** min(retry, 16), LONGEST_BACKOFF)
            await asyncio.sleep(pause * random.uniform(1, 1.25))

    def _count_failure(self, error: MttError) -> None:
        if isinstance(error, EngineUnreachable | EngineRefused):
            patience = PATIENCE_LATER if self._has_answered else PATIENCE_AT_FIRST
        elif isinstance(error, TransientEngineError):
            patience = PATIENCE_WITH_SERVER_FAULTS if self._has_answered else PATIENCE_LATER
        else:
            # The engine is there, and objects to this one case.
            self._failures_in_a_row = 0
            return
        self._failures_in_a_row += 1
        if self._failures_in_a_row >= patience:
            cases = counted(self._failures_in_a_row, "case")
            raise EngineUnusable(f"{self._engine.info.label} gave no answer for {cases} in a row. {error}")
