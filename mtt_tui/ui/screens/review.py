"""Drafting a truth file from the start screen, and the review of a draft."""

import asyncio
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal

from rich.text import Text
from textual import on, work
from textual.app import ComposeResult
from textual.widgets import Input

from mtt_tui.config.options import RunOptions
from mtt_tui.fixes.workspace import Applied
from mtt_tui.model.cases import CONFIRMED, CORRECTED, PROPOSED, UNSEEN
from mtt_tui.model.errors import InputError
from mtt_tui.model.modes import Mode
from mtt_tui.reports.styled import ACCENT, GOOD, QUIET, WARN
from mtt_tui.text.display import shown_path
from mtt_tui.ui import actions
from mtt_tui.ui.actions import Action
from mtt_tui.ui.changes import Changes, may_leave
from mtt_tui.ui.orderly import OrderlyApp, OrderlyScreen, app_of
from mtt_tui.ui.screens.asking import AskScreen
from mtt_tui.ui.screens.dialogs import MessageDialog, PathDialog
from mtt_tui.ui.screens.fix_dialogs import NewFileDialog, SaveDialog
from mtt_tui.ui.screens.launch import LaunchDialog
from mtt_tui.ui.views.draft_lines import DifferencesView, Labeller, LinesView, SampleView
from mtt_tui.ui.views.groups import TableView
from mtt_tui.ui.views.topics import TopicsView
from mtt_tui.ui.widgets.bars import KeyBar, TabLine, TitleBar
from mtt_tui.ui.wording import in_app
from mtt_tui.workflows.draft import DraftTruth
from mtt_tui.workflows.review import OpenDraft

MOST_PROBLEMS = 20
_BLIND = "That would show which engine said what."

NextStep = Literal["run", "improve"] | None


class ReviewScreen(OrderlyScreen[NextStep]):
    def __init__(self, draft: OpenDraft) -> None:
        super().__init__()
        self._draft, self._workspace, self._title = draft, draft.workspace, TitleBar("")
        self.changes: Changes = Changes(self, self._workspace, self._changed)
        labeller = Labeller(self, draft, self.changes)
        self._lines = LinesView(labeller, draft.by_doubt)
        views: list[LinesView | TopicsView | None] = [
            DifferencesView(labeller, draft.differences, "Differences") if draft.differences else None,
            TopicsView(labeller) if draft.topics else None,
            self._lines,
            SampleView(labeller, draft.sample, "Sample") if draft.sample else None,
        ]
        self._views = {str(view.id): view for view in views if view is not None}
        self._tabs, self._is_in_topic = TabLine(list(self._views)), False
        self.offer(actions.TRAIN_ON_LINES, partial(self.changes.start, self._teach), self._has_no_label)
        self.changes.offer_undo_and_save()
        self.offer(actions.SAVE_AND_RUN, partial(self._save_and, "run"), self._has_no_label)
        self.offer(actions.SAVE_AND_IMPROVE, partial(self._save_and, "improve"), self._has_no_label)
        self.offer(actions.ASK, self._ask, lambda: isinstance(self._view, DifferencesView) and _BLIND)
        self.offer(actions.NEXT_VIEW, partial(self._step, 1))
        self.offer(actions.PREVIOUS_VIEW, partial(self._step, -1))
        self.offer(actions.CLEAR_OR_BACK, self._go_back)

    def compose(self) -> ComposeResult:
        yield from (self._title, self._tabs, self._view, KeyBar())

    def on_mount(self) -> None:
        self._view.enter()
        self._show_counts()

    def allows(self, action: Action) -> bool:
        return action is actions.CLEAR_OR_BACK or not isinstance(self.focused, Input)

    @property
    def _view(self) -> LinesView | TopicsView:
        return self._views[self._tabs.current]

    def _has_no_label(self) -> bool:
        return not any(self._workspace.counts[state] for state in (CONFIRMED, CORRECTED, UNSEEN))

    def _changed(self, applied: Applied) -> None:
        if isinstance(self._view, LinesView):
            self._view.take_changes(applied.changed)
        else:
            self._view.catch_up()
        self._show_counts()

    def _show_counts(self) -> None:
        counts = self._workspace.counts
        left = (f"{counts[PROPOSED]:,} to go", WARN) if counts[PROPOSED] else ("all done: r runs it", GOOD)
        done = "".join(f"{counts[s]:,} {s} · " for s in (CONFIRMED, CORRECTED, UNSEEN) if counts[s])
        unsaved = f"{count:,} unsaved  " if (count := self._workspace.unsaved) else ""
        self._title.show(self._workspace.path.name, Text.assemble((unsaved, ACCENT), (done, QUIET), left))
        self.refresh_bindings()

    @on(TabLine.Clicked)
    async def tab_clicked(self, event: TabLine.Clicked) -> None:
        await self._go_to(event.name)

    @on(TableView.Opened)
    async def topic_opened(self, event: TableView.Opened) -> None:
        await self._go_to("Lines")
        self._is_in_topic = True
        self._lines.show_topic(event.group.name, event.group.positions)

    async def _step(self, step: int) -> None:
        names = self._tabs.names
        await self._go_to(names[(names.index(self._tabs.current) + step) % len(names)])

    async def _go_to(self, name: str) -> None:
        self._view.display = False
        if self._is_in_topic and name == "Lines":
            self._is_in_topic = False
            self._lines.show_topic("", None)
        self._tabs.current = name
        self._tabs.refresh()
        self._view.display = True
        if not self._view.is_mounted:
            await self.mount(self._view)
        self._view.enter()
        self.refresh_bindings()

    async def _go_back(self) -> None:
        # A topic's lines come ticked, so leaving it should not have to untick them first.
        if self._is_in_topic and self._view is self._lines and not self._lines.filter.text:
            await self._go_to("Topics")
        elif not self._view.clear_filter():
            self._leave()

    def _ask(self) -> None:
        at = self._view.rows.position if isinstance(self._view, LinesView) else None
        text = "" if at is None else self._draft.rows[at].text
        self.app.push_screen(AskScreen(self._draft.options, text, adds_tests=False))

    async def _teach(self) -> Applied | None:
        with app_of(self).keys_held():
            plan = await asyncio.to_thread(self._draft.plan_teaching)
        return self._workspace.save(plan) if await self.app.push_screen_wait(SaveDialog(plan)) else None

    @work(exclusive=True, group="leave")
    async def _save_and(self, step: NextStep) -> None:
        if self._workspace.unsaved:
            await self.changes.perform(self.changes.save)
        if not self._workspace.unsaved:
            self.dismiss(step)

    @work(exclusive=True, group="leave")
    async def _leave(self) -> None:
        if await may_leave(app_of(self), [self.changes], "b", "go back"):
            self.dismiss(None)


async def draft(app: OrderlyApp, options: RunOptions, near: Path) -> Path | None:
    """Asks for a source and a name, and gives the file that was written."""
    hint = "A folder of recordings, a list with one utterance a line, or a table without labels."
    if not (
        answer := await app.push_screen_wait(PathDialog("Draft a truth file from", hint, shown_path(near)))
    ):
        return None
    source = Path(answer).expanduser().resolve()
    hint = "The engines and the training data are those that the start screen shows."
    dialog = NewFileDialog("Write the draft to", hint, shown_path(source.parent / "truth.tsv"))
    if not (name := await app.push_screen_wait(dialog)):
        return None
    target = Path(name).expanduser().absolute()
    launch = LaunchDialog(
        "Drafting", DraftTruth(source, target, replace(options, mode=None)), to_the_end=True
    )
    if not await app.push_screen_wait(launch):
        return None
    if said := [in_app(str(replace(p, path=p.path and shown_path(Path(p.path))))) for p in launch.problems]:
        more = [f"and {len(said) - MOST_PROBLEMS:,} more"] if len(said) > MOST_PROBLEMS else []
        await app.push_screen_wait(MessageDialog("Drafted, but", "\n".join(said[:MOST_PROBLEMS] + more)))
    return target


async def review(app: OrderlyApp, options: RunOptions) -> tuple[NextStep, Mode | None]:
    """What to do with the file now, and the mode that its rows call for."""
    try:
        with app.keys_held():
            opened = await asyncio.to_thread(lambda: OpenDraft(options).for_review())
    except InputError as error:
        await app.push_screen_wait(MessageDialog("Nothing to review", str(error)))
        return None, None
    step, rows = await app.push_screen_wait(ReviewScreen(opened)), opened.rows
    if not all(row.audio for row in rows):
        return step, None
    return step, Mode.ASR_NLU if any(row.intent for row in rows) else Mode.ASR
