"""What a user asks of a cross-validation or a comparison."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from mtt_tui.config.options import RunOptions

if TYPE_CHECKING:
    from mtt_tui.reports.rasa import RasaFileOptions

DEFAULT_SEED = 42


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
