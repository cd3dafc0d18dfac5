"""Everything that a comparison of dialogue models needs to go on, but the models themselves."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from mtt_tui.experiments.documents import read_document, write_document
from mtt_tui.model.cases import Case
from mtt_tui.model.errors import EngineError
from mtt_tui.runs.codec import by_name, case_from, each, reader, record_from
from mtt_tui.runs.record import RunRecord

FILE_NAME = "core_study.json"


@dataclass(frozen=True, slots=True)
class ModelFile:
    path: Path
    absence: str = ""
    """Why there is no such file, if that is known."""
    digest: str = ""
    """Of the file as the comparison began, if it existed."""

    @staticmethod
    def at(path: Path, absence: str = "") -> "ModelFile":
        return ModelFile(path.absolute(), absence, _digest(path))

    def require_unchanged(self) -> None:
        if not self.path.is_file():
            raise EngineError(self.absence or f"There is no {self.path}.")
        if self.digest and _digest(self.path) != self.digest:
            raise EngineError("Its model has been replaced since the comparison began. Start a new one.")

    @property
    def is_rasas(self) -> bool:
        return self.path.name.endswith(".tar.gz")


@dataclass(frozen=True, slots=True)
class CoreStudy:
    cases: tuple[Case, ...]
    models: Mapping[str, ModelFile]
    """By the name of the cell."""
    record: RunRecord
    """What the records of all its runs have in common."""
    size_unit: str | None
    """What a cell's `train_size` counts. `None` for models that were named one by one."""

    def save(self, folder: Path) -> None:
        write_document(folder / FILE_NAME, self)

    @staticmethod
    def load(folder: Path) -> "CoreStudy":
        return read_document(folder / FILE_NAME, _study)


def _digest(path: Path) -> str:
    """Empty if it cannot be read, which whatever loads it will explain."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""


_study = reader(
    CoreStudy, cases=each(case_from), models=by_name(reader(ModelFile, path=Path)), record=record_from
)
