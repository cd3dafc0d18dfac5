"""Probing a run's engine: for the root causes of its failures, and for what its passes survive."""

import os
from dataclasses import replace
from pathlib import Path

from mtt_tui.config.options import RunOptions
from mtt_tui.config.spec import RunSpec
from mtt_tui.diagnosis.root_causes.search import wrong_answers
from mtt_tui.engines.meter import Budget
from mtt_tui.fixes.remedies import MOST_REMEDIES
from mtt_tui.model.errors import InputError
from mtt_tui.reports.overview import Findings
from mtt_tui.runs.effort import SPENT, spending_recorded
from mtt_tui.runs.history import experiment_of
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.workflows.job import Job, Listener
from mtt_tui.workflows.probing import RUN_AGAIN, Probing, requests_of_a_try, require_probeable
from mtt_tui.workflows.reopening import reopened, require_same, respecified
from mtt_tui.workflows.report import findings_as_run, write_reports


class Explain(Job):
    """It takes no lock: it changes no answer, and two at once only store the same twice."""

    result: Findings | None = None
    unanswered = False
    """Whether the engine failed to answer some probe."""

    def __init__(self, folder: Path, flags: RunOptions, *, tries: bool = False) -> None:
        """`tries` says that the remedies will be tried next, on what is left of the budget."""
        super().__init__()
        self.run_folder, self.flags, self._tries = folder, flags, tries
        self.budget = Budget(flags.budget)

    async def perform(self, listener: Listener) -> None:
        listener.progressed("Reading the run", None)
        run = ScoredRun.load(self.run_folder)
        if objection := why_not_explained(run):
            raise InputError(objection, run.folder)
        wanted = replace(self.flags, explain=self.flags.explain or not self.flags.perturb)
        require_probeable(run.rules.mode, wanted)
        await self.probe(run, wanted, listener)
        run.take_probed({SPENT: run.store.load(SPENT)})
        self.result = findings_as_run(run)
        if os.access(run.folder, os.W_OK):
            listener.progressed("Writing the reports", None)
            write_reports(self.result, run.folder)

    async def probe(self, run: ScoredRun, wanted: RunOptions, listener: Listener) -> None:
        probing = Probing(run, wanted, self.budget)
        spec = self.adapted(respecified(run.record, self.flags, speech=False)[0])
        remedies = min(MOST_REMEDIES, len(wrong_answers(run))) if self._tries else 0
        probing.announce(listener, then=remedies * requests_of_a_try(run))
        with self.budget.in_force(), spending_recorded(run.store, run.spent):
            async with reopened(run.record, spec, self.flags, listener, run.as_run_cases) as engines:
                assert engines.nlu_or_bot
                require_same("NLU", run.record.nlu, engines.nlu_or_bot, RUN_AGAIN)
                answered = await probing.perform(engines, engines.runner(spec), listener, is_fresh=False)
        self.unanswered = not answered

    def adapted(self, spec: RunSpec) -> RunSpec:
        """The spec that the engine is started from."""
        return spec


def why_not_explained(run: ScoredRun) -> str | None:
    if run.live:
        return "The run is still going. Explain it once it has ended."
    if experiment_of(run.folder) and run.rules.mode.uses_bot:
        return "This bot is gone. Train its config, and explain a run of that."
    try:
        require_probeable(run.rules.mode, RunOptions())
    except InputError as error:
        return str(error)
    return None
