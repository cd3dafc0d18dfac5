"""The screen for a folder that holds results."""

from pathlib import Path
from typing import TYPE_CHECKING

from textual.screen import Screen

from mtt_tui.config.options import RunOptions

if TYPE_CHECKING:
    from mtt_tui.workflows.background import BackgroundJob


def screen_for(
    folder: Path,
    job: "BackgroundJob | None" = None,
    flags: RunOptions | None = None,
    truth: Path | None = None,
    *,
    improves: bool = False,
) -> Screen[None]:
    # Imported here so that the first screen does not wait for them.
    from mtt_tui.runs.history import is_experiment
    from mtt_tui.ui.screens.run import RunScreen

    if not is_experiment(folder):
        return RunScreen(folder, job, flags, truth, improves=improves)
    from mtt_tui.ui.screens.experiment import ExperimentScreen

    return ExperimentScreen(folder, job, flags)
