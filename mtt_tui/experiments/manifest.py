"""What an experiment sets out to do. It is written once, and says nothing of what a cell trains."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from mtt_tui.config.options import RunOptions
from mtt_tui.experiments.documents import read_document, write_document
from mtt_tui.model.cases import Json
from mtt_tui.runs.codec import each, reader, stored_options
from mtt_tui.runs.nesting import MANIFEST_NAME

Kind = Literal["cross-validation", "comparison"]
SubjectName = Literal["nlu", "core"]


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
