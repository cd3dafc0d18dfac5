"""The built-in baseline as an engine, and its trainer."""

import asyncio
import threading
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

from mtt_tui.config.spec import EngineSpec, RunSpec
from mtt_tui.engines.base import Abilities, EngineContext, EngineInfo, NluEngine, Progress
from mtt_tui.engines.local_nlu.config import SUFFIX, TrainingSettings
from mtt_tui.engines.pipelines import DEFAULT_PIPELINE, Pipeline, RasaAccess, load_pipeline
from mtt_tui.engines.settings import Setting
from mtt_tui.engines.training import ConfigTrainer, TrainableNlu, Trained, TrainedModel
from mtt_tui.formats.decoding import read_text
from mtt_tui.model.answers import NoAnswer, Prediction, Transcript
from mtt_tui.model.dataset import Bot, Dataset
from mtt_tui.model.errors import InputError
from mtt_tui.text.display import counted
from mtt_tui.version import __version__

if TYPE_CHECKING:
    from mtt_tui.engines.local_nlu.model import NluModel


_TEXTS_PER_REPORT = 200


class _Abandoned(Exception):
    """Ends the training thread once nobody waits for its model."""


class BaselineTrainer(ConfigTrainer):
    """Its methods import NumPy and the rest themselves, so that naming the engine costs nothing."""

    NLU_SUFFIX = SUFFIX

    @classmethod
    def of_run(cls, spec: RunSpec) -> Self:
        assert spec.nlu
        path = spec.nlu.path(given) if (given := spec.nlu.settings.get("pipeline")) else None
        return cls(replace(load_pipeline(path) if path else DEFAULT_PIPELINE, engine=spec.nlu), RasaAccess())

    def fetch(self) -> None:
        if self.pipeline.local_settings().embeddings:
            from mtt_tui.engines.local_nlu.embeddings import load_embeddings

            load_embeddings()

    def require_ready(self) -> None:
        if self.pipeline.local_settings().embeddings:
            from mtt_tui.engines.local_nlu.embeddings import check_installed

            check_installed()

    def engine(self, context: EngineContext) -> NluEngine:
        return super().engine(context) if self.pipeline.engine else _OfConfig(self.pipeline, context)

    def train_and_ask(self, training: Dataset, texts: Sequence[str], progress: Progress) -> Trained:
        from mtt_tui.engines.local_nlu.cache import with_same_half
        from mtt_tui.engines.local_nlu.model_file import model_digest
        from mtt_tui.engines.local_nlu.training import train_model

        # Not into the cache: a fold's model is used once, and would push out those that are used again.
        model = train_model(training, self.pipeline.local_settings(), progress, with_same_half)
        answers: list[Prediction | NoAnswer] = []
        for done in range(0, len(texts), _TEXTS_PER_REPORT):
            progress("Asking the model", done / len(texts))
            answers += model.predict_all(texts[done : done + _TEXTS_PER_REPORT])
        label = f"{model.title}, config {self.pipeline.name}"
        return Trained(EngineInfo(label, model_digest(model)[:12], __version__, model.notes), answers)

    def nlu_model(self, training: Dataset, language: str | None, progress: Progress) -> TrainedModel:
        from mtt_tui.engines.local_nlu.cache import cached_model

        settings = self.pipeline.local_settings()
        packed = cached_model(training, replace(settings, language=language or settings.language), progress)
        model = packed.model
        intents = counted(len(model.intents.names), "intent")
        entities = counted(len(model.tagger.slots), "entity type")
        samples = counted(len(model.samples), "sample")
        summary = f"Learned {intents} and {entities} from {samples} ({model.title})."
        return TrainedModel(packed.content, summary, model.notes)

    def dialogue_model(self, bot: Bot, augmentation: int | None, progress: Progress) -> TrainedModel:
        from mtt_tui.engines.local_dialogue.model import train_dialogue
        from mtt_tui.engines.local_dialogue.model_file import save_dialogue_model

        progress("Training the dialogue model", None)
        content = save_dialogue_model(train_dialogue(bot, self.pipeline.dialogue_settings()))
        return TrainedModel(content, f"Trained by the built-in baseline, config {self.pipeline.name}.")


class LocalNlu(TrainableNlu):
    """Loads the model file that `spec.target` names, or else learns from `context.training`."""

    _model: "NluModel"
    batch_size = 500

    SUMMARY = "The built-in baseline, trained on your data"
    SETTINGS = (Setting("pipeline", "a training config that says `engine: local`", advanced=True),)
    NO_TRAINING = (
        "The built-in baseline has no training data. Give it some with --train FILE or a saved model"
        " with --model FILE, or put project.trsx beside the truth file."
    )
    TRAINER = BaselineTrainer

    @classmethod
    def abilities(cls, spec: EngineSpec) -> Abilities:
        advice = "These are the baseline's confidences. Your own engine needs thresholds of its own."
        return Abilities(
            reads_training=not spec.target, learns=not spec.target, runs_here=True, thresholds=advice
        )

    @classmethod
    def can_be_trained(cls, spec: EngineSpec) -> bool:
        return not spec.target

    @classmethod
    def describe(cls, spec: EngineSpec) -> str:
        return f"built-in baseline {spec.short_target}".strip()

    async def __aenter__(self) -> Self:
        self._abandoned = threading.Event()
        try:
            # The methods import NumPy and the rest themselves, to keep that off the event loop too.
            if self.spec.target:
                await asyncio.to_thread(self._load, Path(self.spec.target).expanduser())
            elif self.context.training is not None:
                await asyncio.to_thread(self._train, self.context.training)
            else:
                raise InputError(self.NO_TRAINING)
        except asyncio.CancelledError:
            self._abandoned.set()
            raise
        return self

    async def interpret(self, text: str, heard: Transcript | None = None) -> Prediction:
        return self._model.predict(text)

    async def interpret_all(self, texts: Sequence[str]) -> list[Prediction]:
        return self._model.predict_all(texts)

    def _load(self, path: Path) -> None:
        from mtt_tui.engines.local_nlu.model_file import load_model, model_at

        self._report("Loading the model", None)
        path = model_at(path)
        self._model, digest, _ = load_model(path, self._report)
        self.training_samples = self._model.samples
        self._describe(f"model {path.name}", digest)

    def _train(self, dataset: Dataset) -> None:
        from mtt_tui.engines.local_nlu.cache import cached_model
        from mtt_tui.engines.local_nlu.config import read_local_config
        from mtt_tui.engines.local_nlu.training import usable_samples

        config = self.spec.path(given) if (given := self.settings["pipeline"]) else None
        settings = read_local_config(read_text(config).text, config) if config else TrainingSettings()
        settings = replace(settings, language=settings.language or self.context.language)
        self._model, digest, _ = cached_model(dataset, settings, self._report)
        self.training_samples = usable_samples(dataset)
        origin = "from " + ", ".join(p.name or p.resolve().name for p in (dataset.path, *dataset.other_paths))
        self._describe(f"config {config.stem}, {origin}" if config else origin, digest)

    def _describe(self, origin: str, digest: str) -> None:
        self.info = EngineInfo(f"{self._model.title}, {origin}", digest[:12], __version__, self._model.notes)

    def _report(self, activity: str, done: float | None) -> None:
        if self._abandoned.is_set():
            raise _Abandoned
        self.context.progress(activity, done)


class _OfConfig(LocalNlu):
    """Trains as a fold of an experiment does."""

    def __init__(self, pipeline: Pipeline, context: EngineContext) -> None:
        super().__init__(EngineSpec(pipeline.kind), context)
        self._pipeline = pipeline

    def _train(self, dataset: Dataset) -> None:
        from mtt_tui.engines.local_nlu.model_file import model_digest
        from mtt_tui.engines.local_nlu.training import train_model

        self._model = train_model(dataset, self._pipeline.local_settings(), self._report)
        self._describe(f"config {self._pipeline.name}", model_digest(self._model))
