"""An experiment's folder holds ordinary runs: one for each cell, and one that pools a cross-validation."""

from pathlib import Path

from mtt_tui.model.errors import InputError
from mtt_tui.runs.database import holds_run

MANIFEST_NAME = "experiment.json"
POOLED_NAME = "pooled"


def is_experiment(folder: Path) -> bool:
    return (folder / MANIFEST_NAME).is_file() and not holds_run(folder)


def experiment_of(folder: Path) -> Path | None:
    """The experiment that `folder` is, or is a run of."""
    return next(filter(is_experiment, (folder, folder.absolute().parent)), None)


def run_within(folder: Path) -> Path:
    """Where one run is needed, a cross-validation stands for its pooled run."""
    if not is_experiment(folder):
        return folder
    if not holds_run(folder / POOLED_NAME):
        raise InputError(
            "This is a comparison, or a cross-validation that is not finished, so it has no single run."
            " Name one of the runs in its folder.",
            folder,
        )
    return folder / POOLED_NAME
