"""How mtt trains an engine: for a fold of an experiment, to try a fix, and for `mtt train`."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

from mtt_tui.config.spec import EngineSpec, RunSpec
from mtt_tui.engines.base import Abilities, EngineContext, EngineInfo, NluEngine, Progress, no_progress
from mtt_tui.engines.gate import Gate
from mtt_tui.engines.pipelines import Pipeline, RasaAccess
from mtt_tui.engines.registry import engine_class, nlu_engine, opened
from mtt_tui.model.answers import NoAnswer, Prediction
from mtt_tui.model.dataset import Bot, Dataset
from mtt_tui.model.errors import InputError


@dataclass(frozen=True, slots=True)
class Trained:
    info: EngineInfo
    answers: list[Prediction | NoAnswer]
    """One for each text, in order."""


@dataclass(frozen=True, slots=True)
class TrainedModel:
    content: bytes
    """Of its file."""
    summary: str
    """A sentence on what was trained."""
    notes: tuple[str, ...] = ()


class Trainer:
    """Trains one pipeline. As it stands, it serves any engine that learns as it is entered."""

    trains_in_process = True
    shares_server = False
    """Whether it trains on a server that holds one model at a time, and so must not run beside another."""
    bytes_needed = 2**29
    """Roughly the memory that one training takes on this machine."""

    def __init__(self, pipeline: Pipeline, access: RasaAccess) -> None:
        self.pipeline, self.access = pipeline, access

    @classmethod
    def of_run(cls, spec: RunSpec) -> Self:
        """Trains a run's own engine. Raises `InputError` if something that it needs is missing."""
        assert spec.nlu
        return cls(Pipeline.of_engine(spec.nlu), RasaAccess())

    def require_ready(self) -> None:
        """Refuses, before any work, what could not be trained here. It starts and downloads nothing."""

    def fetch(self) -> None:
        """Downloads what the pipeline needs, so that a training cannot fail for want of it."""

    def engine(self, context: EngineContext) -> NluEngine:
        """An engine that learns `context.training` when it is entered."""
        assert self.pipeline.engine
        return nlu_engine(self.pipeline.engine, context)

    def train_and_ask(self, training: Dataset, texts: Sequence[str], progress: Progress) -> Trained:
        """Blocks. A failed training raises `MttError`; an exception raised by `progress` stops the work."""
        engine = self.engine(EngineContext(training.language, training, progress))
        return asyncio.run(_ask_all(engine, texts, progress))


class ConfigTrainer(Trainer, ABC):
    """A trainer that takes config files, and whose models can be saved."""

    NLU_SUFFIX: ClassVar[str]
    loads_any_name = True
    """Whether an NLU model's file may have another suffix."""
    augments = False
    """Whether `--augmentation` has an effect."""

    @abstractmethod
    def nlu_model(self, training: Dataset, language: str | None, progress: Progress) -> TrainedModel: ...

    @abstractmethod
    def dialogue_model(self, bot: Bot, augmentation: int | None, progress: Progress) -> TrainedModel: ...


class TrainableNlu(NluEngine):
    """Learns `context.training` in `__aenter__`, so it can be cross-validated and can try a fix."""

    ABILITIES = Abilities(reads_training=True, learns=True)
    TRAINER: ClassVar[type[Trainer]] = Trainer

    @classmethod
    def can_be_trained(cls, spec: EngineSpec) -> bool:
        """Override it where that depends on the set-up."""
        return True


def trainer_class(spec: EngineSpec | None) -> type[Trainer] | None:
    """`None` for an engine that mtt cannot train, or that is not installed."""
    try:
        found = engine_class("nlu", spec) if spec else None
    except InputError:
        return None
    return (
        found.TRAINER
        if spec and found and issubclass(found, TrainableNlu) and found.can_be_trained(spec)
        else None
    )


def trainer_of(pipeline: Pipeline, access: RasaAccess) -> Trainer:
    if not (found := trainer_class(pipeline.engine or EngineSpec(pipeline.kind))):
        raise InputError(
            f'mtt cannot train the engine "{pipeline.kind}". Install the package that provides it.'
        )
    return found(pipeline, access)


def config_trainer(pipeline: Pipeline, access: RasaAccess) -> ConfigTrainer:
    trainer = trainer_of(pipeline, access)
    assert isinstance(trainer, ConfigTrainer)
    return trainer


def train_and_ask(
    pipeline: Pipeline,
    training: Dataset,
    texts: Sequence[str],
    access: RasaAccess,
    progress: Progress = no_progress,
) -> Trained:
    """What one fold or comparison cell needs, in any thread or process."""
    trainer = trainer_of(pipeline, access)
    trainer.require_ready()
    return trainer.train_and_ask(training, texts, progress)


def train_core(
    pipeline: Pipeline, bot: Bot, access: RasaAccess, augmentation: int | None, progress: Progress
) -> TrainedModel:
    return config_trainer(pipeline, access).dialogue_model(bot, augmentation, progress)


async def _ask_all(engine: NluEngine, texts: Sequence[str], progress: Progress) -> Trained:
    async with opened(engine):
        gate, answers = Gate(engine), list[Prediction | NoAnswer]()

        async def ask(text: str) -> Prediction | NoAnswer:
            return await gate.ask(lambda engine: engine.interpret(text))

        for start in range(0, len(texts), gate.concurrency):
            progress("Asking the model", start / len(texts))
            answers += await asyncio.gather(*map(ask, texts[start : start + gate.concurrency]))
        return Trained(engine.info, answers)
