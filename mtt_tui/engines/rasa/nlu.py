"""The `rasa` NLU engine, and the trainer of Rasa's configs."""

import asyncio
from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import replace
from typing import Self

from mtt_tui.config.rasa_project import RASA_CONFIG, find_rasa_project
from mtt_tui.config.spec import RunSpec
from mtt_tui.engines.base import Abilities, EngineContext, EngineInfo, NluEngine, Progress
from mtt_tui.engines.pipelines import DIALOGUE_SUFFIXES, Pipeline, RasaAccess, load_pipeline, require_rasa
from mtt_tui.engines.rasa.connection import RasaEngine
from mtt_tui.engines.rasa.probe import probe
from mtt_tui.engines.rasa.training_server import TrainingServer
from mtt_tui.engines.rasa.warm import with_rasa
from mtt_tui.engines.training import ConfigTrainer, TrainableNlu, Trained, TrainedModel
from mtt_tui.model.answers import Prediction, Transcript
from mtt_tui.model.dataset import Bot, Dataset
from mtt_tui.model.errors import InputError


class RasaTrainer(ConfigTrainer):
    """Its methods import the writers of Rasa's data themselves, so that a plain run need not load them."""

    NLU_SUFFIX = DIALOGUE_SUFFIXES["rasa"]
    loads_any_name = trains_in_process = False
    augments = True

    def __init__(self, pipeline: Pipeline, access: RasaAccess) -> None:
        super().__init__(pipeline, access)
        if access.url:
            self.shares_server = True
        else:
            self.bytes_needed = 3 * 2**30

    @classmethod
    def of_run(cls, spec: RunSpec) -> Self:
        """Always in a private Rasa: a server that the run asked keeps its model."""
        assert spec.nlu
        project = find_rasa_project(spec.truth)
        if not (project and (project / RASA_CONFIG).is_file()):
            raise InputError(f"There is no Rasa project with a {RASA_CONFIG} here to retrain.")
        access = RasaAccess(spec.nlu.settings.get("rasa"))
        try:
            require_rasa(str(RASA_CONFIG), access)
        except InputError:
            raise InputError(
                "There is no Rasa here to retrain with. Put one on PATH, or run with --rasa PATH."
            ) from None
        return cls(replace(load_pipeline(project / RASA_CONFIG), engine=spec.nlu), access)

    def require_ready(self) -> None:
        require_rasa(self.pipeline.name, self.access)

    def engine(self, context: EngineContext) -> NluEngine:
        return _FreshlyTrained(self, context)

    def train_and_ask(self, training: Dataset, texts: Sequence[str], progress: Progress) -> Trained:
        from mtt_tui.engines.rasa.nlu_training import train_then_parse

        return Trained(
            *with_rasa(
                self.access, lambda server: train_then_parse(server, self.pipeline, training, texts), progress
            )
        )

    def nlu_model(self, training: Dataset, language: str | None, progress: Progress) -> TrainedModel:
        from mtt_tui.engines.rasa.nlu_training import train_nlu

        async def train() -> TrainedModel:
            async with TrainingServer(self.access, progress) as server:
                archive, info = await train_nlu(server, self.pipeline, training)
            return TrainedModel(archive.content, f"Trained by {info.label}.", info.notes)

        if language:
            raise InputError("A Rasa config names its own language. Leave out --language.")
        self.require_ready()
        return asyncio.run(train())

    def dialogue_model(self, bot: Bot, augmentation: int | None, progress: Progress) -> TrainedModel:
        from mtt_tui.engines.rasa.training_core import train_policies

        self.require_ready()
        content, info = with_rasa(
            self.access, lambda server: train_policies(server, self.pipeline, bot, augmentation), progress
        )
        return TrainedModel(content, f"Trained by {info.label}.")


class RasaNlu(RasaEngine, TrainableNlu):
    ABILITIES = Abilities(
        thresholds="In config.yml, give FallbackClassifier threshold: {reject} and ambiguity_threshold: 0.",
        after_teaching="Then train your own model with `rasa train`.",
    )
    TRAINER = RasaTrainer

    async def examine(self, seconds_to_answer: float) -> None:
        self.info = await probe(self.client, seconds_to_answer)

    async def interpret(self, text: str, heard: Transcript | None = None) -> Prediction:
        with self.watching_server():
            return await self.client.parse(text)


class _FreshlyTrained(RasaNlu):
    """Entering trains a config in a private Rasa, and that Rasa then answers."""

    def __init__(self, trainer: RasaTrainer, context: EngineContext) -> None:
        assert trainer.pipeline.engine
        super().__init__(trainer.pipeline.engine, context)
        self._trainer = trainer

    async def __aenter__(self) -> Self:
        from mtt_tui.engines.rasa.nlu_training import train_nlu

        assert self.context.training
        async with AsyncExitStack() as held:
            server = await held.enter_async_context(
                TrainingServer(self._trainer.access, self.context.progress)
            )
            archive, self.info = await train_nlu(server, self._trainer.pipeline, self.context.training)
            await server.load(archive)
            self.client, self._held = server.client, held.pop_all()
        return self

    async def info_now(self) -> EngineInfo:
        return self.info
