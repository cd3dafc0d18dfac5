"""The Improve tab: changes ranked by what they gain on cases that they never saw."""

import asyncio
import os
from dataclasses import replace
from functools import partial

from rich.console import Group as Stack
from rich.console import RenderableType
from rich.text import Text

from mtt_tui.config.options import RunOptions
from mtt_tui.engines.registry import nlu_abilities
from mtt_tui.engines.training import trainer_class
from mtt_tui.fixes.workspace import Applied
from mtt_tui.improving.job import Improve, Plan, why_not_improved
from mtt_tui.improving.option import Setting
from mtt_tui.improving.results import HEADINGS, Improvement, Improvements, Overlap, basis_of
from mtt_tui.model.errors import InputError
from mtt_tui.reports.styled import BAD, GOOD, QUIET, WARN, plain
from mtt_tui.ui import actions
from mtt_tui.ui.changes import Changes
from mtt_tui.ui.messages import JobStarted
from mtt_tui.ui.orderly import app_of
from mtt_tui.ui.run_state import RunState
from mtt_tui.ui.screens.explaining import BudgetDialog
from mtt_tui.ui.screens.launch import may_start
from mtt_tui.ui.screens.lesson import take_lesson
from mtt_tui.ui.views.groups import Group, GroupsView, TabColumn, TabTable
from mtt_tui.ui.wording import in_app
from mtt_tui.workflows.background import BackgroundJob, Failed, Progressed
from mtt_tui.workflows.reopening import unstored_secrets
from mtt_tui.workflows.trust import SetUp

_COLUMNS = list(map(TabColumn, HEADINGS, (0, 10, 6, 7, 5, 6)))
_INVITATION = "I tries changes on cases that they never saw, and ranks them."
_OUTDATED = "These figures are from before your changes. I tries again."
_MOST_SAMPLES = 40


class ImproveView(GroupsView):
    def __init__(self, state: RunState, flags: RunOptions, id: str) -> None:
        super().__init__(state, self._table_now, id)
        self._flags, self._status = flags, ""
        self._job: BackgroundJob | None = None
        self._changes = changes = Changes(
            self, state.workspace, lambda applied: state.on_change(applied.changed)
        )
        self.offer(actions.KEEP_OPTION, partial(changes.start, self._keep), self._why_not_taken)
        self.offer(actions.TAKE_OPTION, partial(changes.start, self._take), self._why_not_taken)
        self.offer(actions.STOP_TRYING, self.stop, lambda: not self._job)

    def why_not_tried(self) -> str | None:
        if not os.access(self.state.run.folder, os.W_OK):
            return "The run's folder is read-only or gone, so nothing that is tried can be kept."
        return why_not_improved(self.state.run)

    async def start(self) -> None:
        """Unless its figures still hold. Only what may cost money is asked about first."""
        app, run, found = app_of(self), self.state.run, Improvements.stored_in(self.state.run)
        if self._job or (found and found.is_finished and not self._is_outdated(found)):
            return
        starts_engine = trainer_class(run.record.spec.nlu) or run.rules.mode.uses_asr
        if starts_engine and not await may_start(app, SetUp.of_run(run.record.spec, run.record.options)):
            return
        flags = replace(unstored_secrets(run.record, self._flags), rasa=self._flags.rasa)
        with app.keys_held():
            plan = await asyncio.to_thread(lambda: Plan(Setting(run, flags)))
        budget = await app.push_screen_wait(BudgetDialog("Try changes", plan.notice)) if plan.requests else ""
        if budget is not None:
            self._job = BackgroundJob(
                Improve(run.folder, replace(flags, budget=int(budget) if budget else None))
            )
            self.post_message(JobStarted(self._job))
            self.run_worker(self._follow(self._job, plan.notice), group="improve")

    def stop(self) -> None:
        if self._job:
            self._job.order("stop")

    async def _follow(self, job: BackgroundJob, notice: str) -> None:
        fault = ""
        self._tell(notice)
        while event := await job.next_event():
            match event:
                case Progressed(_, float(done)):
                    self._tell(f"{done:.0%} · {notice}")
                case Progressed():
                    self._tell(self._status)
                case Failed(message):
                    fault = in_app(message)
        self._job = None
        self._tell(fault)

    def catch_up(self) -> None:
        """Its rows also change with what is stored and saved, which leaves the run as it is."""
        self._version = -1
        super().catch_up()

    def _tell(self, status: str) -> None:
        self._status = status
        self.catch_up()

    def _is_outdated(self, found: Improvements) -> bool:
        return found.basis != basis_of(self.state.workspace)

    @property
    def _option(self) -> Improvement | None:
        return self.current.key if self.current and isinstance(self.current.key, Improvement) else None

    def _why_not_taken(self) -> str | None:
        if not (self._option and (self._option.lesson or self._option.settings)):
            return "This row is no change that mtt can make."
        return (
            "A change is pending. s saves it, and u undoes it." if self.state.workspace.has_lessons else None
        )

    async def _take(self) -> Applied | None:
        option = self._option
        assert option
        if option.lesson and option.lesson.rows:
            return await take_lesson(self.app, self.state, option.lesson)
        return option.take(self.state.workspace)

    async def _keep(self) -> Applied | None:
        """What would change or drop the project's own samples is gone through first."""
        option = self._option
        assert option
        is_mending = option.lesson and not option.lesson.is_made_by_rule
        if not (taken := await self._take() if is_mending else option.take(self.state.workspace)):
            return None
        self.state.on_change(taken.changed)
        advice = nlu_abilities(self.state.run.record.spec).after_teaching if option.lesson else ""
        return await self._changes.save(advice) or replace(
            taken, message="Not saved. s saves it, and u undoes it."
        )

    def _describe(self, group: Group) -> RenderableType:
        """What it breaks comes before what it fixes."""
        if not isinstance(option := group.key, Improvement):
            return Stack(*group.notes)
        room, rows = max(self.pane.size.height // 3, 1), []
        for word, colour, flips in (
            ("broken", BAD, option.trial.broken),
            ("fixed ", GOOD, option.trial.fixed),
        ):
            for case in (self.state.run.cases[at] for at in flips[:room]):
                row = Text.assemble(
                    (word, colour), "  ", plain(case.text), plain(f"  {case.intent or ''}", QUIET)
                )
                row.truncate(self.pane.size.width, overflow="ellipsis")
                rows.append(row)
        return Stack(*group.notes, *rows)

    def _table_now(self, state: RunState) -> TabTable:
        try:
            found = Improvements.stored_in(state.run)
        except InputError as error:
            return TabTable(_COLUMNS, [], str(error))
        if not found:
            return TabTable(_COLUMNS, [], "Trying…" if self._job else _INVITATION, self._status)
        stopped = "" if found.is_finished else "Stopped early. I goes on where it left off."
        headline = self._status or (_OUTDATED if self._is_outdated(found) else stopped) or found.headline
        groups = [
            *(_of_option(option, found) for option in found.options),
            *map(_of_overlap, found.overlaps),
            *(
                _remark(f"Not tried: {kind.replace('_', ' ')}", [why])
                for kind, why in found.not_tried.items()
            ),
        ]
        return TabTable(_COLUMNS, groups, "Trying…", headline)


def _of_option(option: Improvement, found: Improvements) -> Group:
    trial = option.trial
    notes = [plain(trial.sentence, "bold"), *(plain(in_app(note)) for note in option.notes)]
    notes += [plain(f"! {in_app(note)}", WARN) for note in found.notes]
    return Group(option.sentence, option.cells, [*trial.broken, *trial.fixed], notes, key=option)


def _of_overlap(overlap: Overlap) -> Group:
    samples = (f"{text}  ({intent})" for intent, text in overlap.samples[:_MOST_SAMPLES])
    return _remark(
        f"Overlap: {' / '.join(overlap.intents)}",
        [f"{overlap.sentence}. Merging them is your decision, and is not counted as a gain.", *samples],
    )


def _remark(title: str, notes: list[str]) -> Group:
    cells = [plain(title, QUIET), *(Text() for _ in HEADINGS[1:])]
    return Group(title, cells, (), [plain(in_app(note)) for note in notes])
