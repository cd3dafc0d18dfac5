"""Starting and stopping the engines of a run."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from mtt_tui.config.spec import RunSpec
from mtt_tui.engines.base import AsrEngine, EngineContext, NluEngine, Progress
from mtt_tui.engines.registry import asr_engine, nlu_engine
from mtt_tui.model.dataset import Dataset


@dataclass(frozen=True, slots=True)
class Engines:
    nlu: NluEngine | None
    asr: AsrEngine | None


@asynccontextmanager
async def open_engines(spec: RunSpec, training: Dataset | None, progress: Progress) -> AsyncIterator[Engines]:
    context = EngineContext(spec.scoring.language, training, progress)
    engines = Engines(
        nlu_engine(spec.nlu, context) if spec.nlu else None,
        asr_engine(spec.asr, context) if spec.asr else None,
    )
    async with AsyncExitStack() as stack:
        # ASR first: a missing extra is reported before any time goes into training.
        for engine in (engines.asr, engines.nlu):
            if engine:
                await stack.enter_async_context(engine)
        yield engines
