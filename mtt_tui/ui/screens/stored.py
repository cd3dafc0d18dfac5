"""The screen for a folder that holds results."""

from pathlib import Path

from textual.screen import Screen

from mtt_tui.config.options import RunOptions
from mtt_tui.runs.nesting import is_experiment
from mtt_tui.workflows.background import BackgroundJob


def screen_for(
    folder: Path, job: BackgroundJob | None = None, flags: RunOptions | None = None, truth: Path | None = None
) -> Screen[None]:
    # Imported here so that the first screen does not wait for them.
    from mtt_tui.ui.screens.experiment import ExperimentScreen
    from mtt_tui.ui.screens.run import RunScreen

    return (
        ExperimentScreen(folder, job, flags)
        if is_experiment(folder)
        else RunScreen(folder, job, flags, truth)
    )
