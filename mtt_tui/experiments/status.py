"""How far an experiment has come: the small file that its writer keeps current for any reader."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from mtt_tui.experiments.documents import read_document, write_document
from mtt_tui.model.cases import Json
from mtt_tui.runs.codec import by_name, reader

FILE_NAME = "status.json"

State = Literal["waiting", "running", "done", "failed"]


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
