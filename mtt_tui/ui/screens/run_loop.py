"""The part of the run screen that finds root causes, and tries a fix."""

import asyncio
import os
from dataclasses import replace
from typing import ClassVar

from textual import work
from textual.binding import Binding, BindingType

from mtt_tui.config.options import RunOptions
from mtt_tui.engines.meter import Budget
from mtt_tui.engines.registry import nlu_abilities
from mtt_tui.model.errors import InputError
from mtt_tui.text.display import visible
from mtt_tui.triage.editing.save_plan import write_plan
from mtt_tui.triage.roots.finding import stored
from mtt_tui.triage.roots.search import wrong_answers
from mtt_tui.triage.teaching.lessons import Lesson, merged
from mtt_tui.triage.teaching.training_files import plan_saving
from mtt_tui.ui.desk import Desk
from mtt_tui.ui.messages import JobStarted
from mtt_tui.ui.orderly import OrderlyApp
from mtt_tui.ui.screens.compare import TrialScreen
from mtt_tui.ui.screens.dialogs import MessageDialog, PromptDialog
from mtt_tui.ui.screens.fix_dialogs import SaveDialog
from mtt_tui.ui.screens.launch import LaunchDialog
from mtt_tui.ui.screens.run_control import RunControl
from mtt_tui.ui.screens.samples import undo_lesson
from mtt_tui.ui.screens.trust import may_start
from mtt_tui.ui.wording import in_app
from mtt_tui.workflows.background import BackgroundJob, Failed, FoundProblems, Progressed
from mtt_tui.workflows.explain import Explain, why_not_explained
from mtt_tui.workflows.probing import Probing, runs_here
from mtt_tui.workflows.reopening import unstored_secrets
from mtt_tui.workflows.retrain import Retrain, set_up_again, why_not_trained
from mtt_tui.workflows.trust import SetUp


class BudgetDialog(PromptDialog):
    def __init__(self, notice: str) -> None:
        super().__init__("Probe the engine", f"{notice} To make fewer, type the most.")

    def objection(self, value: str) -> str | None:
        return (
            None
            if not value or (value.isdecimal() and int(value))
            else "Type a number from 1 up, or nothing."
        )


class RunLoop(RunControl):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(
            "R", "retrain", "try the fix", tooltip="Retrain on the changed samples, run again and compare"
        ),
        Binding(
            "X", "explain", "root causes", tooltip="Probe the engine for the root causes of the failures"
        ),
        Binding("U", "untrain", show=False, tooltip="Take back the last change to the training data"),
    ]

    desk: Desk
    _explainer: BackgroundJob | None = None
    _explained_unasked = False

    def show_explaining(self) -> None:
        raise NotImplementedError

    async def show_causes(self) -> None:
        raise NotImplementedError

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("retrain", "untrain"):
            return bool(self.desk.lessons.pending)
        if action == "explain":
            return not self._why_not_explain()
        return super().check_action(action, parameters)

    def why_not(self, key: str) -> str | None:
        if key in ("R", "U"):
            return "The training data has no change yet. Make one with + or T, on a cause or a case."
        return self._why_not_explain() if key == "X" else super().why_not(key)

    def _why_not_explain(self) -> str | None:
        if self._explainer:
            return "The root causes are being looked for."
        if not os.access(self.folder, os.W_OK):
            return "The run's folder is read-only or gone, so probes cannot be kept."
        return why_not_explained(self.desk.run)

    def explain_unasked(self) -> None:
        """Once, and only where it costs nothing but this machine's time."""
        run = self.desk.run
        if not self._explained_unasked and runs_here(run) and not self._why_not_explain():
            self._explained_unasked = True
            if not stored(run, "explanation") and not run.unasked and wrong_answers(run):
                self._explain(None)

    def stop_explaining(self) -> None:
        if self._explainer:
            self._explainer.kill()

    @work(group="explain")
    async def action_explain(self) -> None:
        budget: str | None = ""
        if not runs_here(run := self.desk.run):
            if not await may_start(self.app, SetUp.of_run(run.record.spec, run.record.options)):
                return
            with self._app.keys_held():
                probing = await asyncio.to_thread(Probing, run, RunOptions(explain=True), Budget(None))
                notice = await asyncio.to_thread(probing.notice)
            budget = await self.app.push_screen_wait(BudgetDialog(notice))
        if budget is not None:
            self._explain(int(budget) if budget else None)
            await self.show_causes()

    def _explain(self, budget: int | None) -> None:
        flags = replace(unstored_secrets(self.desk.run.record, self.flags), explain=True, budget=budget)
        self._explainer = BackgroundJob(Explain(self.folder, flags))
        self.app.post_message(JobStarted(self._explainer))
        self._follow_explainer(self._explainer)

    @work(group="explain")
    async def _follow_explainer(self, job: BackgroundJob) -> None:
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
            self.desk.run.take_probed(await asyncio.to_thread(self.desk.run.read_probed))
        except InputError as error:
            fault = fault or str(error)
        self._explainer = None
        self._tell(fault)
        self.run_changed(())

    def _tell(self, progress: str) -> None:
        self.desk.explaining = progress
        self.show_explaining()
        self.refresh_bindings()

    def action_untrain(self) -> None:
        undo_lesson(self.app, self.desk)

    @work(group="retrain", exclusive=True)
    async def action_retrain(self) -> None:
        run, lesson = self.desk.run, merged(self.desk.lessons.pending)
        flags = replace(unstored_secrets(run.record, self.flags), rasa=self.flags.rasa)
        set_up = SetUp.of_run(run.record.spec, run.record.options)
        if not (runs_here(run) or why_not_trained(run) or await may_start(self.app, set_up)):
            return
        try:
            try:
                set_up_again(run, flags)
            except InputError as error:
                await self._save(
                    lesson, f"{error.problem.message} Save, retrain it, and run again: mtt then compares."
                )
                return
            job = Retrain(self.folder, flags, lesson)
            if launched := await self.app.push_screen_wait(
                LaunchDialog("Trying the fix", job, to_the_end=True)
            ):
                choice = await self.app.push_screen_wait(
                    TrialScreen(self.folder, launched[1], f"After {lesson.title}")
                )
                if choice == "save":
                    await self._save(lesson, nlu_abilities(run.record.spec).after_teaching)
                elif choice == "drop":
                    self.desk.lessons.note({"kind": "drop"})
                    self.notify("The fix is dropped. No file was changed.")
        except InputError as error:
            self.app.push_screen(MessageDialog("That did not work", str(error)))
        finally:
            self.desk.on_change(())

    async def _save(self, lesson: Lesson, advice: str) -> None:
        with self._app.keys_held():
            plan = await asyncio.to_thread(plan_saving, self.desk.run, lesson)
        shown = replace(plan, note=f"{advice} {plan.note}".strip())
        agreed = await self.app.push_screen_wait(SaveDialog(shown)) if plan.files else True
        if agreed:
            with self.desk.lessons.journal.writing() as append:
                self.notify(visible(write_plan(plan, append)), markup=False)

    @property
    def _app(self) -> OrderlyApp:
        assert isinstance(self.app, OrderlyApp)
        return self.app
