"""What is asked of an experiment, and its manifest: written once, with nothing of what a cell trains."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from mtt_tui.config.options import RunOptions
from mtt_tui.experiments.documents import read_document, write_document
from mtt_tui.model.cases import Json
from mtt_tui.runs.codec import each, reader, stored_options
from mtt_tui.runs.history import MANIFEST_NAME

Kind = Literal["cross-validation", "comparison"]
SubjectName = Literal["nlu", "core"]
if TYPE_CHECKING:
    from mtt_tui.reports.rasa.files import RasaFileOptions

DEFAULT_SEED = 42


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
