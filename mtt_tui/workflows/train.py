"""Training the built-in baseline, and saving the model."""

import time
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from mtt_tui.engines.base import Progress, no_progress
from mtt_tui.engines.local_nlu.cache import cached_model
from mtt_tui.engines.local_nlu.model import NluModel
from mtt_tui.engines.local_nlu.model_file import SUFFIX
from mtt_tui.engines.local_nlu.settings import TrainingSettings
from mtt_tui.formats.files import write_atomically
from mtt_tui.model.dataset import Dataset
from mtt_tui.model.errors import InputError


@dataclass(frozen=True, slots=True)
class Destination:
    """Where a model is to be saved."""

    out: Path
    """A folder; or the file itself, if it has an extension and there is no `name`."""
    name: str | None = None
    force: bool = False

    def file(self, training: Path) -> Path:
        path = self._named_file()
        if path is None:
            return _unused_file(self.out)
        if path.exists() and path.samefile(training):
            raise InputError("this is the training data. Save the model somewhere else.", path)
        if path.exists() and not self.force:
            raise InputError("this file exists. Choose another name, or add --force to replace it.", path)
        return path

    def _named_file(self) -> Path | None:
        if self.name:
            return self.out / f"{self.name.removesuffix(SUFFIX)}{SUFFIX}"
        is_folder = self.out.is_dir() if self.out.exists() else not self.out.suffix
        return None if is_folder else self.out


def train_nlu(
    dataset: Dataset, destination: Destination, language: str | None = None, progress: Progress = no_progress
) -> tuple[Path, NluModel]:
    # Asked before, to refuse without a wait, and after, as a file may have appeared meanwhile.
    destination.file(dataset.path)
    packed = cached_model(dataset, TrainingSettings(language), progress)
    path = destination.file(dataset.path)
    write_atomically(path, packed.content)
    return path, packed.model


def _unused_file(folder: Path) -> Path:
    stem = time.strftime("nlu-%Y%m%d-%H%M%S")
    paths = (folder / (f"{stem}-{number}{SUFFIX}" if number > 1 else stem + SUFFIX) for number in count(1))
    return next(path for path in paths if not path.exists())
