"""Starting and stopping the engines of a run."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, replace

from mtt_tui.config.spec import RunSpec
from mtt_tui.engines.base import AsrEngine, Engine, EngineContext, NluEngine, Progress
from mtt_tui.engines.registry import asr_engine, nlu_engine
from mtt_tui.engines.settings import unknown_settings
from mtt_tui.model.dataset import Dataset
from mtt_tui.text.secrets import redact


@dataclass(frozen=True, slots=True)
class Engines:
    nlu: NluEngine | None
    asr: AsrEngine | None


@asynccontextmanager
async def opened(engine: Engine) -> AsyncIterator[None]:
    """Enter an engine, and make its `info` fit to show and to store."""
    async with engine:
        info = engine.info
        notes = (*info.notes, *unknown_settings(engine.spec.settings, engine.SETTINGS))
        model = info.model and redact(info.model)
        engine.info = replace(info, label=redact(info.label), model=model, notes=tuple(map(redact, notes)))
        yield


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
                await stack.enter_async_context(opened(engine))
        yield engines
