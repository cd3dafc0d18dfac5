"""An experiment as it stands, for the screens and the reports. Loading one reads two small files."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from mtt_tui.experiments.manifest import Cell, CellStatus, ExperimentStatus, Kind, Manifest
from mtt_tui.experiments.standings import CellState, Point, Rank, learning_curves, ranking
from mtt_tui.model.annotations import Json
from mtt_tui.model.errors import InputError
from mtt_tui.runs.database import holds_run
from mtt_tui.runs.history import POOLED_NAME, experiment_folders
from mtt_tui.runs.lock import is_live

__all__ = ["CellState", "Experiment", "Point", "Rank", "past_experiments"]


@dataclass(frozen=True, slots=True)
class Experiment:
    folder: Path
    kind: Kind
    title: str
    data: Path
    started: datetime
    live: bool
    score_name: str
    cells: list[CellState]
    curves: dict[str, list[Point]]
    ranking: list[Rank]
    conclusion: list[str]
    figures: dict[str, Json]
    pooled_run: Path | None
    """A cross-validation's answers as one run, once every fold is done."""

    @property
    def finished(self) -> bool:
        """Whether resuming would find nothing to do."""
        return all(cell.state == "done" and not cell.unanswered for cell in self.cells)

    @classmethod
    def load(cls, folder: Path, *, ended: bool = False) -> "Experiment":
        """`ended` is for the experiment's own writer, which still holds the lock when it reports."""
        # Liveness comes first: a writer that has gone has written all that it will.
        live = not ended and is_live(folder)
        manifest, status = Manifest.load(folder), ExperimentStatus.load(folder)
        cells = [_cell_state(folder, cell, status.of(cell.name), live) for cell in manifest.cells]
        return cls(
            folder=folder,
            kind=manifest.kind,
            title=manifest.title,
            data=manifest.data,
            started=datetime.fromisoformat(manifest.started),
            live=live,
            score_name=manifest.score_name,
            cells=cells,
            curves=learning_curves(cells),
            ranking=ranking(cells),
            conclusion=[*status.conclusion, *manifest.notes],
            figures=status.figures,
            pooled_run=folder / POOLED_NAME if holds_run(folder / POOLED_NAME) else None,
        )


def past_experiments() -> list[Experiment]:
    """The readable experiments under the working directory, newest first."""
    return sorted(_readable(), key=lambda experiment: experiment.started, reverse=True)


def _readable() -> Iterator[Experiment]:
    for folder in experiment_folders():
        with suppress(InputError):
            yield Experiment.load(folder)


def _cell_state(folder: Path, cell: Cell, status: CellStatus, live: bool) -> CellState:
    if status.state == "running" and not live:
        status = CellStatus()
    return CellState(
        label=cell.label,
        config=cell.config,
        train_size=cell.train_size,
        state=status.state,
        activity=status.activity,
        score=status.score,
        reason=status.reason,
        run_folder=folder / cell.name if status.state == "done" else None,
        round=cell.round,
        percentage=cell.percentage,
        engine=status.engine,
        unanswered=status.unanswered,
    )
