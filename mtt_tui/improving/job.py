"""`mtt improve`: trying every option that applies to a run, and saving one."""

import os
from collections.abc import Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from mtt_tui.config.options import RunOptions
from mtt_tui.engines.meter import Budget, BudgetSpent
from mtt_tui.fixes.run_workspace import RunWorkspace
from mtt_tui.fixes.workspace import SavePlan
from mtt_tui.formats.reading import read_as
from mtt_tui.improving.from_cases import AddCases, Threshold
from mtt_tui.improving.from_training import DropSuspects, OtherPipeline, SettleConflicts
from mtt_tui.improving.option import NotTried, Option, Setting
from mtt_tui.improving.results import Improvements, basis_of
from mtt_tui.improving.trainings import Trainings
from mtt_tui.improving.vocabulary import Vocabulary
from mtt_tui.model.annotations import Json
from mtt_tui.model.errors import InputError, MttError
from mtt_tui.reports.effort import amount
from mtt_tui.reports.headline import engine_names
from mtt_tui.reports.page.brief import BEST_CHANGE
from mtt_tui.reports.trial import metric_of, pooled
from mtt_tui.runs.effort import spending_recorded
from mtt_tui.runs.runner import gathered
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.text.display import counted, percent, shown_path
from mtt_tui.workflows.job import Job, Listener
from mtt_tui.workflows.report import report_again

OPTIONS: dict[str, type[Option]] = {
    each.kind: each
    for each in (Threshold, AddCases, Vocabulary, SettleConflicts, DropSuspects, OtherPipeline)
}
"""In the order in which a budget goes to them."""


def why_not_improved(run: ScoredRun) -> str | None:
    if run.rules.mode.uses_bot:
        return "Changes are tried on utterances, and this run has stories."
    return "The run is not finished. Resume it first." if run.live or run.unasked else None


class Plan:
    """What would be tried, and what that takes. Making it asks no engine."""

    def __init__(self, setting: Setting, only: str | None = None) -> None:
        setting.cases.require_enough()
        self.setting, self.not_tried, offered = setting, dict[str, str](), list[Option]()
        for kind, option in OPTIONS.items():
            try:
                offered += option.offered(setting)
            except NotTried as reason:
                self.not_tried[kind] = str(reason)
        setting.cases.options = len(offered) or 1
        self.options: list[Option] = []
        for each in (each for each in offered if only in (None, each.kind)):
            self.options.append(each)
            if each.requests and (budget := setting.flags.budget) is not None and self.requests > budget:
                needed = counted(self.requests, "request")
                self.not_tried[each.kind] = f"With it there would be {needed}, and the budget is {budget:,}."
                self.options.pop()

    @property
    def trainings(self) -> int:
        """With the one that all are compared with."""
        own = sum(each.trainings for each in self.options)
        return own + bool(own)

    @property
    def requests(self) -> int:
        has_control = self.trainings and self.setting.learner.makes_requests
        control = len(self.setting.cases.positions) if has_control else 0
        return control + sum(each.requests for each in self.options)

    @property
    def notice(self) -> str:
        takes = (
            [f"{counted(self.trainings, 'training')} ({self.setting.learner.title})"]
            if self.trainings
            else []
        )
        if self.requests:
            price = self.setting.run.summary()["cost"]["per_1000"]
            money = f", about {amount(price * self.requests / 1000)} at this run's prices" if price else ""
            takes.append(f"{counted(self.requests, 'request')}{money}")
        elif any(isinstance(each, Vocabulary) for each in self.options):
            takes.append("one more hearing of each clip")
        what = f"up to {' and '.join(takes)}" if takes else "no training"
        free = "" if self.requests else ", no cost"
        return f"Trying {counted(len(self.options), 'change')}: {what}{free}."


class Improve(Job):
    """It takes no lock: it changes no answer of the run. The truth counts as it has been edited."""

    AFTER_A_STOP = "The same command goes on from here."
    workspace: RunWorkspace
    found: Improvements
    unanswered = False
    """Whether an engine failed, so that an option or some cases are missing."""

    def __init__(
        self, folder: Path, flags: RunOptions, configs: Sequence[Path] = (), apply: str | None = None
    ) -> None:
        """With `apply`, only that kind is tried, and then saved."""
        super().__init__()
        if apply is not None and apply not in OPTIONS:
            raise InputError(f'There is no option "{apply}". Choose one of: {", ".join(OPTIONS)}.')
        self.run_folder, self.flags, self._configs, self._kind = folder, flags, configs, apply
        self.saved: tuple[SavePlan, str] | None = None
        """What was written, and the message that says so."""

    async def perform(self, listener: Listener) -> None:
        listener.progressed("Reading the run", None)
        run = self._read_run()
        with read_as(self.flags.over(run.record.options)):
            plan = Plan(setting := Setting(run, self.flags, self._configs), self._kind)
        cases, setting.listener = setting.cases, listener
        judged_on = setting.learner.title if plan.trainings else engine_names(run.summary())
        figures = metric_of(run.rules.mode), pooled(cases.before), len(cases.positions)
        self.found = Improvements(*figures, judged_on, basis_of(self.workspace), not_tried=plan.not_tried)
        listener.noted(plan.notice)
        self._done, self._planned = 0, plan.trainings
        async with AsyncExitStack() as stack:
            stack.enter_context(Budget(self.flags.budget).in_force())
            stack.enter_context(spending_recorded(run.store, run.spent))
            if plan.trainings:
                trainings = Trainings(run, setting.learner.trainer, partial(self._count, listener))
                setting.learner.trainings = await stack.enter_async_context(trainings)
                stack.callback(setting.stop)
                self._count(listener, 0)
            await gathered(self._try(option, listener) for option in plan.options)
        self._keep(replace(self.found, is_finished=True), setting)
        if self._kind:
            self._apply(self._kind)
        elif os.access(self.run_folder, os.W_OK):
            self._put_on_the_page(setting.run)

    def _put_on_the_page(self, run: ScoredRun) -> None:
        best = next((each for each in self.found.options if each.trial.verdict == "better"), None)
        none = f"None of the {counted(len(self.found.options), 'change')} that were tried is sure to help."
        run.store.save(BEST_CHANGE, f"{best.sentence}. {best.trial.sentence}" if best else none)
        with suppress(InputError):
            report_again(run.folder, RunOptions())

    def as_json(self) -> dict[str, Json]:
        files = [str(change.path) for change in self.saved[0].files] if self.saved else []
        applied = {"kind": self._kind, "files": files} if self._kind else None
        return self.found.as_json(self.workspace.run) | {"applied": applied}

    def _read_run(self) -> ScoredRun:
        run = ScoredRun.load(self.run_folder)
        if objection := why_not_improved(run):
            raise InputError(objection, run.folder)
        if train := self.flags.train:
            more = tuple(path.absolute() for path in self.flags.more_train or ())
            run.record = replace(
                run.record, spec=replace(run.record.spec, train=train.absolute(), more_train=more)
            )
        self.workspace = RunWorkspace(run)
        if self._kind and self.workspace.unsaved:
            remedy = f"Save or undo them first, in: mtt open {shown_path(run.folder)}"
            raise InputError(f"This run has changes that are not saved. {remedy}")
        return run

    def _count(self, listener: Listener, more: int = 1) -> None:
        self._done += more
        listener.progressed("Training", min(self._done / self._planned, 1))

    async def _try(self, option: Option, listener: Listener) -> None:
        try:
            tried = await option.tried()
        except (NotTried, MttError, BudgetSpent) as error:
            self.unanswered |= isinstance(error, MttError)
            reason = "Retries used the budget up." if isinstance(error, BudgetSpent) else str(error)
            self._keep(
                replace(self.found, not_tried=self.found.not_tried | {option.kind: reason}), option.setting
            )
            return
        trial = tried.trial
        if missing := self.found.cases - trial.cases:
            self.unanswered = True
            tried.details.append(f"Left out for want of an answer: {counted(missing, 'case')}.")
        if trial.now != self.found.now:
            tried.details.insert(
                0, f"Without the change, the {tried.judged_on} model gets {percent(trial.now)}."
            )
        self._keep(self.found.plus(tried), option.setting)
        listener.noted(
            f"{tried.sentence}: {percent(trial.now)} → {percent(trial.expected)}, {trial.verdict_words}"
        )

    def _keep(self, found: Improvements, setting: Setting) -> None:
        self.found = replace(found, overlaps=setting.overlaps, notes=setting.cases.notes)
        if not self._kind and os.access(setting.run.folder, os.W_OK):
            self.found.store_in(setting.run)

    def _apply(self, kind: str) -> None:
        workspace = self.workspace
        if not (best := next((each for each in self.found.options if each.kind == kind), None)):
            reason = self.found.not_tried.get(kind, "It does not apply to this run.")
            raise InputError(f"Nothing was saved, as {kind} was not tried. {reason}")
        if not (best.lesson or best.settings):
            self.saved = SavePlan([], "", []), "Nothing to save."
            return
        best.take(workspace)
        try:
            plan = workspace.plan_save()
            self.saved = plan, workspace.save(plan).message
        except InputError:
            workspace.undo()
            raise
