"""Trying an engine outside a run: does it answer, and what does it make of this?"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from mtt_tui.config.engine_choice import choose_engine
from mtt_tui.config.layers import Role, layered
from mtt_tui.config.options import RunOptions
from mtt_tui.config.rasa_project import with_project_model
from mtt_tui.config.resolve import default_training
from mtt_tui.config.spec import RunSpec
from mtt_tui.engines.base import AsrEngine, Engine, EngineContext, NluEngine, Progress
from mtt_tui.engines.gate import Gate
from mtt_tui.engines.registry import abilities_of, engine_class, opened
from mtt_tui.formats.audio.wav import read_clip
from mtt_tui.formats.load import load_dataset
from mtt_tui.formats.reading import read_as
from mtt_tui.model.answers import Answer, NoAnswer
from mtt_tui.model.audio import Clip
from mtt_tui.model.errors import MttError
from mtt_tui.text.secrets import redact
from mtt_tui.workflows.plan import load_training

_SILENCE = Clip(Path("silence.wav"), bytes(16_000), 16_000)


class Trial:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine

    async def probe(self) -> Answer:
        """One harmless request, since many services accept a connection and refuse only the first call."""
        return await self._answer("hello" if isinstance(self.engine, NluEngine) else _SILENCE)

    async def ask(self, typed: str) -> Answer:
        """`typed` is a sentence for NLU, and a clip's path for ASR."""
        try:
            return await self._answer(typed if isinstance(self.engine, NluEngine) else read_clip(Path(typed)))
        except MttError as error:
            return NoAnswer(redact(str(error)))

    async def _answer(self, request: str | Clip) -> Answer:
        # A gate of its own for each request, so that earlier failures do not count against it.
        if isinstance(request, str):
            assert isinstance(self.engine, NluEngine)
            return await Gate(self.engine).ask(lambda engine: engine.interpret(request))
        assert isinstance(self.engine, AsrEngine)
        return await Gate(self.engine).ask(lambda engine: engine.recognise(request), request.seconds)


@asynccontextmanager
async def trial(role: Role, options: RunOptions, progress: Progress) -> AsyncIterator[Trial]:
    engine = await asyncio.to_thread(_engine, role, options, progress)
    engine.settings["retries"] = 0
    async with opened(engine):
        yield Trial(engine)


def _engine(role: Role, options: RunOptions, progress: Progress) -> Engine:
    layers = layered(with_project_model(options))
    spec, training = choose_engine(role, layers), None
    if abilities_of(role, spec).reads_training:
        with read_as(layers.options):
            train = layers.options.train or (options.truth and default_training(load_dataset(options.truth)))
            nlu = spec if role == "nlu" else None
            more = layers.options.more_train or ()
            training = load_training(RunSpec(options.truth or Path(), nlu=nlu, train=train, more_train=more))
    language = layers.options.language or (training.language if training else None)
    return engine_class(role, spec)(spec, EngineContext(language, training, progress))
