"""`mtt test nlu` on one model: an ordinary run, with Rasa's view of it and Rasa's files."""

from dataclasses import replace
from pathlib import Path

from mtt_tui.config.options import RunOptions
from mtt_tui.config.rasa_project import with_rasa_defaults
from mtt_tui.reports.rasa import RasaFileOptions
from mtt_tui.reports.rasa.folder import require_results_folder
from mtt_tui.reports.rasa.of_run import request_files
from mtt_tui.runs.store import RunStore
from mtt_tui.workflows.job import Listener
from mtt_tui.workflows.run import NewRun


class EvaluateNlu(NewRun):
    """`out` gets Rasa's files. The run itself goes to `options.out`, or else under `.mtt/runs`."""

    listener: Listener | None = None
    """Hears the job in place of whoever performs it."""

    def __init__(self, options: RunOptions, files: RasaFileOptions, out: Path) -> None:
        super().__init__(replace(options, rasa_view=True))
        self.files, self.out = files, out

    async def perform(self, listener: Listener) -> None:
        require_results_folder(self.out)
        self.options = with_rasa_defaults(self.options)
        await super().perform(self.listener or listener)

    def created(self, store: RunStore) -> None:
        request_files(store, self.out, self.files)
