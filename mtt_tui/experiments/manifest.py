"""What is asked of an experiment, and the versioned files that tell of it: its manifest and its status."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from mtt_tui.config.options import RunOptions
from mtt_tui.formats.files import write_atomically
from mtt_tui.model.annotations import Json
from mtt_tui.model.errors import InputError
from mtt_tui.runs import codec
from mtt_tui.runs.codec import by_name, each, reader, stored_options
from mtt_tui.runs.history import MANIFEST_NAME

if TYPE_CHECKING:
    from mtt_tui.reports.rasa.files import RasaFileOptions


FORMAT = 1

T = TypeVar("T")
Kind = Literal["cross-validation", "comparison"]
SubjectName = Literal["nlu", "core"]

DEFAULT_SEED = 42
FILE_NAME = "status.json"

State = Literal["waiting", "running", "done", "failed"]


def write_document(path: Path, content: object) -> None:
    write_atomically(path, codec.encode({"format": FORMAT, "content": content}))


def read_document(path: Path, decode: Callable[[Any], T]) -> T:
    with codec.readable("The experiment is damaged. Restore a copy, or run again.", path):
        document = json.loads(_content(path))
        if (version := document["format"]) > FORMAT:
            raise InputError(
                f"This experiment has format {version}, and this mtt reads up to {FORMAT}. Upgrade mtt.", path
            )
        return decode(document["content"])


def _content(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}. Restore a copy, or run again.", path) from None


@dataclass(frozen=True, slots=True)
class Cell:
    """One config, trained once and tested once."""

    name: str
    """Of its run's folder."""
    label: str
    config: str
    round: int
    """The fold or the run, from 1. The cells of a round share their test set."""
    percentage: int
    """Of the round's training data that is left out."""
    train_size: int


@dataclass(frozen=True, slots=True)
class Manifest:
    kind: Kind
    title: str
    data: Path
    started: str
    """ISO 8601, with the zone."""
    seed: int | None
    """`None` where nothing is drawn."""
    score_name: str
    cells: tuple[Cell, ...]
    options: RunOptions
    """As the user gave them, less their secrets. `out` is where Rasa's files go."""
    notes: tuple[str, ...] = ()
    """What a reader should know of the data that was used."""
    left_out: Mapping[str, int] = field(default_factory=dict)
    """The intents that were too rare to take part, with their counts."""
    skipped_rows: int = 0
    file_options: Mapping[str, Json] = field(default_factory=dict)
    jobs: int | None = None
    subject: SubjectName = "nlu"

    def save(self, folder: Path) -> None:
        write_document(folder / MANIFEST_NAME, self)

    @staticmethod
    def load(folder: Path) -> "Manifest":
        return read_document(folder / MANIFEST_NAME, _manifest)


_manifest = reader(
    Manifest, {"subject": "nlu"}, data=Path, cells=each(reader(Cell)), options=stored_options, notes=tuple
)


@dataclass(frozen=True, slots=True)
class ExperimentRequest:
    data: Path
    configs: tuple[Path, ...] = ()
    """Files, or folders of them."""
    folds: int = 5
    runs: int = 3
    percentages: tuple[int, ...] = (0, 25, 50, 75)
    """Of the training data to leave out."""
    seed: int = DEFAULT_SEED
    jobs: int | None = None
    """How many cells at a time. `None` uses every core."""
    scheduler: str | None = None
    swap_server_model: bool = False
    out: Path | None = None
    """Where Rasa's files go. `None` writes none."""
    files: "RasaFileOptions | None" = None
    options: RunOptions = field(default_factory=RunOptions)
    """The engine, scoring and gate options."""


@dataclass(frozen=True, slots=True)
class CellStatus:
    state: State = "waiting"
    activity: str = ""
    score: float | None = None
    reason: str = ""
    engine: str = ""
    unanswered: int = 0

    @property
    def finished(self) -> bool:
        return self.state == "done" and not self.unanswered


@dataclass(slots=True)
class ExperimentStatus:
    cells: dict[str, CellStatus] = field(default_factory=dict)
    """By the cell's name."""
    conclusion: list[str] = field(default_factory=list)
    figures: dict[str, Json] = field(default_factory=dict)
    """What the conclusion says, for programs."""

    def of(self, name: str) -> CellStatus:
        return self.cells.get(name, CellStatus())

    def save(self, folder: Path) -> None:
        write_document(folder / FILE_NAME, self)

    @staticmethod
    def load(folder: Path) -> "ExperimentStatus":
        path = folder / FILE_NAME
        return read_document(path, _status) if path.exists() else ExperimentStatus()


_status = reader(ExperimentStatus, cells=by_name(reader(CellStatus, {"state": "waiting"})))
