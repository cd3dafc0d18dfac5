"""The built-in baseline as an engine."""

import asyncio
import threading
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

from mtt_tui.engines.base import EngineInfo, NluEngine
from mtt_tui.engines.local_nlu.config import TrainingSettings
from mtt_tui.engines.settings import Setting
from mtt_tui.formats.decoding import read_text
from mtt_tui.model.answers import Prediction, Transcript
from mtt_tui.model.dataset import Dataset
from mtt_tui.model.errors import InputError
from mtt_tui.version import __version__

if TYPE_CHECKING:
    from mtt_tui.engines.local_nlu.model import NluModel


class _Abandoned(Exception):
    """Ends the training thread once nobody waits for its model."""


class LocalNlu(NluEngine):
    """Loads the model file that `spec.target` names, or else learns from `context.training`."""

    _model: "NluModel"
    batch_size = 500

    SUMMARY = "The built-in baseline, trained on your data"
    SETTINGS = (Setting("pipeline", "a training config that says `engine: local`", advanced=True),)

    async def __aenter__(self) -> Self:
        self._abandoned = threading.Event()
        try:
            # The methods import NumPy and the rest themselves, to keep that off the event loop too.
            if self.spec.target:
                await asyncio.to_thread(self._load, Path(self.spec.target).expanduser())
            elif self.context.training is not None:
                await asyncio.to_thread(self._train, self.context.training)
            else:
                raise InputError(
                    "the built-in baseline has no training data. Name a TRSX, Rasa or truth file with "
                    "--train, or a saved model with --model, or put project.trsx beside the truth file."
                )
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
