"""Probing a run's engine: for the root causes of its failures, and for what its passes survive."""

import os
from dataclasses import replace
from pathlib import Path

from mtt_tui.config.options import RunOptions
from mtt_tui.config.spec import RunSpec
from mtt_tui.model.errors import InputError
from mtt_tui.reports.overview import Findings
from mtt_tui.runs.gate import Gate
from mtt_tui.runs.history import experiment_of
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.workflows.job import Job, Listener
from mtt_tui.workflows.probing import Probing, require_probeable
from mtt_tui.workflows.report import findings_as_run, write_reports
from mtt_tui.workflows.resume import reopened, require_same, respecified


class Explain(Job):
    """It takes no lock: it changes no answer, and two at once only store the same twice."""

    result: Findings | None = None
    unanswered = False
    """Whether the engine failed to answer some probe."""

    def __init__(self, folder: Path, flags: RunOptions) -> None:
        super().__init__()
        self.run_folder, self.flags = folder, flags

    async def perform(self, listener: Listener) -> None:
        listener.progressed("Reading the run", None)
        run = ScoredRun.load(self.run_folder)
        if objection := why_not_explained(run):
            raise InputError(objection, run.folder)
        probing = Probing(run, replace(self.flags, explain=self.flags.explain or not self.flags.perturb))
        spec = self.adapted(replace(respecified(run.record, self.flags), asr=None))
        async with reopened(run.record, spec, self.flags, listener, run.as_run_cases) as engines:
            assert engines.nlu
            require_same("NLU", run.record.nlu, engines.nlu, "Run again, and explain that run.")
            self.unanswered = not await probing.perform(engines, Gate(engines.nlu), listener)
        self.result = findings_as_run(run)
        if os.access(run.folder, os.W_OK):
            listener.progressed("Writing the reports", None)
            write_reports(self.result, run.folder)

    def adapted(self, spec: RunSpec) -> RunSpec:
        """The spec that the engine is started from."""
        return spec


def why_not_explained(run: ScoredRun) -> str | None:
    if run.live:
        return "The run is still going. Explain it once it has ended."
    if experiment_of(run.folder):
        return "A fold's model is gone. Split the data, and explain a run of its test half."
    try:
        require_probeable(run.rules.mode)
    except InputError as error:
        return str(error)
    return None
