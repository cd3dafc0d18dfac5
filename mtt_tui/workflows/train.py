"""Training the built-in baseline or a Rasa config, and saving the model."""

import asyncio
import time
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from mtt_tui.engines.base import EngineInfo, Progress, no_progress
from mtt_tui.engines.local_nlu.cache import cached_model
from mtt_tui.engines.local_nlu.model import NluModel
from mtt_tui.engines.local_nlu.model_file import SUFFIX
from mtt_tui.engines.pipelines import DEFAULT_PIPELINE, Pipeline, RasaAccess, require_trainable
from mtt_tui.formats.files import write_atomically
from mtt_tui.model.dataset import Dataset
from mtt_tui.model.errors import InputError

RASA_SUFFIX = ".tar.gz"


@dataclass(frozen=True, slots=True)
class Destination:
    """Where a model is to be saved."""

    out: Path
    """A folder; or the file itself, if it has an extension and there is no `name`."""
    name: str | None = None
    force: bool = False

    def file(self, training: Path, suffix: str, kind: str = "nlu") -> Path:
        path = self._named_file(suffix)
        if path is None:
            return _unused_file(self.out, kind, suffix)
        if path.exists() and path.samefile(training):
            raise InputError("this is the training data. Save the model somewhere else.", path)
        if path.exists() and not self.force:
            raise InputError("this file exists. Choose another name, or add --force to replace it.", path)
        return path

    def _named_file(self, suffix: str) -> Path | None:
        if self.name:
            return self.out / f"{self.name.removesuffix(suffix)}{suffix}"
        is_folder = self.out.is_dir() if self.out.exists() else not self.out.suffix
        return None if is_folder else self.out


def train_nlu(
    dataset: Dataset,
    destination: Destination,
    pipeline: Pipeline = DEFAULT_PIPELINE,
    language: str | None = None,
    progress: Progress = no_progress,
) -> tuple[Path, NluModel]:
    # Asked before, to refuse without a wait, and after, as a file may have appeared meanwhile.
    destination.file(dataset.path, SUFFIX)
    settings = pipeline.local_settings()
    packed = cached_model(dataset, replace(settings, language=language or settings.language), progress)
    path = destination.file(dataset.path, SUFFIX)
    write_atomically(path, packed.content)
    return path, packed.model


def train_rasa_nlu(
    dataset: Dataset,
    destination: Destination,
    pipeline: Pipeline,
    access: RasaAccess,
    progress: Progress = no_progress,
) -> tuple[Path, EngineInfo]:
    from mtt_tui.engines.rasa import nlu_training
    from mtt_tui.engines.rasa.trainer import Archive, RasaTrainer

    async def train() -> tuple[Archive, EngineInfo]:
        async with RasaTrainer(access, progress) as trainer:
            return await nlu_training.train_nlu(trainer, pipeline, dataset)

    require_trainable([pipeline], access)
    if not (planned := destination.file(dataset.path, RASA_SUFFIX)).name.endswith(RASA_SUFFIX):
        raise InputError(f"Rasa loads only archives whose names end in {RASA_SUFFIX}. Rename it.", planned)
    archive, info = asyncio.run(train())
    path = destination.file(dataset.path, RASA_SUFFIX)
    write_atomically(path, archive.content)
    return path, info


def _unused_file(folder: Path, kind: str, suffix: str) -> Path:
    stem = time.strftime(f"{kind}-%Y%m%d-%H%M%S")
    paths = (folder / (f"{stem}-{number}{suffix}" if number > 1 else stem + suffix) for number in count(1))
    return next(path for path in paths if not path.exists())
