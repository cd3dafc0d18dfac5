"""Training the built-in baseline or a Rasa config, and saving the model."""

import time
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from mtt_tui.engines.base import Progress
from mtt_tui.engines.training import ConfigTrainer, TrainedModel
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
    trainer: ConfigTrainer,
    dataset: Dataset,
    destination: Destination,
    language: str | None,
    progress: Progress,
) -> tuple[Path, TrainedModel]:
    suffix = trainer.NLU_SUFFIX
    # Asked before, to refuse without a wait, and after, as a file may have appeared meanwhile.
    planned = destination.file(dataset.path, suffix)
    if not (trainer.loads_any_name or planned.name.endswith(suffix)):
        raise InputError(f"Rasa loads only archives whose names end in {suffix}. Rename it.", planned)
    model = trainer.nlu_model(dataset, language, progress)
    path = destination.file(dataset.path, suffix)
    write_atomically(path, model.content)
    return path, model


def _unused_file(folder: Path, kind: str, suffix: str) -> Path:
    stem = time.strftime(f"{kind}-%Y%m%d-%H%M%S")
    paths = (folder / (f"{stem}-{number}{suffix}" if number > 1 else stem + suffix) for number in count(1))
    return next(path for path in paths if not path.exists())
