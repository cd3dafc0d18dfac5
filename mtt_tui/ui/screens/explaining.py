"""The parts of the run screen that find root causes, and try a fix."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from dataclasses import replace

from mtt_tui.config.options import RunOptions
from mtt_tui.diagnosis.root_causes.finding import is_outdated, stored
from mtt_tui.diagnosis.root_causes.search import wrong_answers
from mtt_tui.engines.meter import Budget
from mtt_tui.engines.registry import nlu_abilities
from mtt_tui.experiments.nlu.explaining import explaining
from mtt_tui.fixes.workspace import Applied
from mtt_tui.improving.learner import set_up_again, why_not_trained
from mtt_tui.improving.retrain import Retrain
from mtt_tui.model.errors import InputError
from mtt_tui.runs.history import experiment_of
from mtt_tui.ui import actions
from mtt_tui.ui.changes import Changes
from mtt_tui.ui.messages import JobStarted
from mtt_tui.ui.orderly import OrderlyApp, OrderlyScreen, app_of
from mtt_tui.ui.run_state import RunState
from mtt_tui.ui.screens.compare import TriedFixScreen
from mtt_tui.ui.screens.dialogs import PromptDialog
from mtt_tui.ui.screens.launch import LaunchDialog, may_start
from mtt_tui.ui.views.causes import CausesView
from mtt_tui.ui.wording import in_app
from mtt_tui.workflows.background import BackgroundJob, Failed, FoundProblems, Progressed
from mtt_tui.workflows.explain import why_not_explained
from mtt_tui.workflows.probing import Probing, can_be_probed, runs_here
from mtt_tui.workflows.reopening import unstored_secrets
from mtt_tui.workflows.trust import SetUp


class BudgetDialog(PromptDialog):
    def __init__(self, title: str, notice: str) -> None:
        super().__init__(title, f"{notice} To make fewer, type the most.")

    def objection(self, value: str) -> str | None:
        return (
            None
            if not value or (value.isdecimal() and int(value))
            else "Type a number from 1 up, or nothing."
        )


class Explainer:
    """Looks for root causes in the background."""

    def __init__(
        self,
        screen: OrderlyScreen[None],
        state: RunState,
        flags: RunOptions,
        causes: CausesView,
        show: Callable[[], Awaitable[None]],
    ) -> None:
        """`show` brings `causes` to the front."""
        self._screen, self._state, self._flags, self._causes, self._show = screen, state, flags, causes, show
        self._job: BackgroundJob | None = None
        self._has_started_unasked = False
        screen.offer(actions.EXPLAIN, lambda: screen.run_worker(self._ask(), group="explain"), self._why_not)

    def start_unasked(self) -> None:
        """Once, and only where it costs nothing but this machine's time."""
        run = self._state.run
        if not self._has_started_unasked and runs_here(run) and not self._why_not():
            self._has_started_unasked = True
            is_due = not stored(run, "explanation") or is_outdated(run)
            if is_due and can_be_probed(run) and not run.unasked and wrong_answers(run):
                self._start(None)

    def stop(self) -> None:
        if self._job:
            self._job.kill()

    def _why_not(self) -> str | None:
        if self._job:
            return "The root causes are being looked for."
        if not os.access(self._state.run.folder, os.W_OK):
            return "The run's folder is read-only or gone, so probes cannot be kept."
        return why_not_explained(self._state.run)

    async def _ask(self) -> None:
        app, run = app_of(self._screen), self._state.run
        budget: str | None = ""
        if not (runs_here(run) or experiment_of(run.folder)):
            if not await may_start(app, SetUp.of_run(run.record.spec, run.record.options)):
                return
            with app.keys_held():
                probing = await asyncio.to_thread(Probing, run, RunOptions(explain=True), Budget(None))
                notice = await asyncio.to_thread(probing.notice)
            budget = await app.push_screen_wait(BudgetDialog("Probe the engine", notice))
        if budget is not None:
            self._start(int(budget) if budget else None)
            await self._show()

    def _start(self, budget: int | None) -> None:
        run = self._state.run
        flags = replace(unstored_secrets(run.record, self._flags), explain=True, budget=budget)
        self._job = BackgroundJob(explaining(run.folder, flags))
        self._screen.app.post_message(JobStarted(self._job))
        self._screen.run_worker(self._follow(self._job), group="explain")

    async def _follow(self, job: BackgroundJob) -> None:
        fault = ""
        self._tell("Looking for root causes…")
        while event := await job.next_event():
            match event:
                case Progressed(_, float(done)):
                    self._tell(f"Looking for root causes… {event.activity.lower()}, {done:.0%}")
                case Failed(message):
                    fault = f"No root causes: {in_app(message)}"
                case FoundProblems((problem, *_)):
                    fault = problem.message.replace("`mtt explain`", "X")
        try:
            self._state.run.take_probed(await asyncio.to_thread(self._state.run.read_probed))
        except InputError as error:
            fault = fault or str(error)
        self._job = None
        self._tell(fault)
        self._state.on_change(())

    def _tell(self, progress: str) -> None:
        self._state.explaining = progress
        if self._causes.is_mounted:
            self._causes.show_headline(progress)
        self._screen.refresh_bindings()


async def try_fix(app: OrderlyApp, state: RunState, flags: RunOptions, changes: Changes) -> Applied | None:
    """Retrains on the changed samples, shows what that did, and offers to save them."""
    run, lesson = state.run, state.workspace.lesson
    flags = replace(unstored_secrets(run.record, flags), rasa=flags.rasa)
    set_up = SetUp.of_run(run.record.spec, run.record.options)
    if not (runs_here(run) or why_not_trained(run) or await may_start(app, set_up)):
        return None
    try:
        set_up_again(run, flags)
    except InputError as error:
        return await changes.save(
            f"{error.problem.message} Save, retrain it, and run again: mtt then compares."
        )
    launch = LaunchDialog("Trying the fix", Retrain(run.folder, flags, lesson), to_the_end=True)
    if not (launched := await app.push_screen_wait(launch)):
        return None
    choice = await app.push_screen_wait(TriedFixScreen(run.folder, launched[1], f"After {lesson.title}"))
    if choice == "save":
        return await changes.save(nlu_abilities(run.record.spec).after_teaching)
    return state.workspace.drop_lessons() if choice == "drop" else None
