"""What each kind of experiment must supply: a cell's work, and how its result is stored and scored."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol

from mtt_tui.engines.base import Progress
from mtt_tui.experiments.manifest import Cell, read_document, write_document
from mtt_tui.runs.codec import reader

_MEASURE_NAME = "measure.json"


@dataclass(frozen=True, slots=True)
class Measure:
    score: float
    engine: str
    right: Mapping[str, bool]
    """Whether it got each test item right, under a name that is the same in every round."""
    unanswered: int = 0

    def save(self, folder: Path) -> None:
        write_document(folder / _MEASURE_NAME, self)

    @staticmethod
    def load(folder: Path) -> "Measure":
        return read_document(folder / _MEASURE_NAME, reader(Measure))


class Work(Protocol):
    """A cell's training and asking. It is pickled with all its data, since a worker may share no folder."""

    def perform(self, progress: Progress) -> Any:
        """Raises `MttError` if the cell fails."""

    def release(self) -> list[str]:
        """Undo what `perform` keeps ready in this process for the next cell. Returns warnings."""


class CellHandler(Protocol):
    @property
    def bytes_per_worker(self) -> int:
        """Roughly the memory that one cell needs."""

    def uses_shared_server(self, cell: Cell) -> bool:
        """Such cells run one at a time, in the process that can put the server's model back."""

    def work(self, cell: Cell) -> Work: ...

    def keep(self, cell: Cell, outcome: Any, folder: Path) -> Measure | None:
        """Store what `perform` returned as a run in `folder`, and score it. `EngineError` fails the cell.

        `None` is for a cell that only trains.
        """


def use_one_thread() -> None:
    """Makes training repeatable: the number of threads changes the last digits of a model."""
    from threadpoolctl import threadpool_limits  # type: ignore[import-untyped, unused-ignore]

    # The limit reaches only the libraries that are loaded.
    import_module("sklearn.linear_model")
    threadpool_limits(1)
