"""A run, live or stored: its scores above, and its cases and their breakdowns in tabs."""

import asyncio
from collections.abc import Collection
from contextlib import suppress
from functools import partial
from pathlib import Path

from rich.console import Group, RenderableType
from rich.text import Text
from textual import on, work
from textual.app import ComposeResult
from textual.widgets import Input, Static

from mtt_tui.config.options import RunOptions
from mtt_tui.diagnosis.query import is_failure
from mtt_tui.fixes.workspace import Applied
from mtt_tui.improving.job import why_not_improved
from mtt_tui.model.errors import InputError
from mtt_tui.reports.effort import effort_rows
from mtt_tui.reports.headline import caveats, scope_line, score_line
from mtt_tui.reports.styled import BAD, WARN, plain
from mtt_tui.reports.views import VIEWS
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.text.display import percent, shown_path, visible
from mtt_tui.ui import actions
from mtt_tui.ui.actions import Action
from mtt_tui.ui.changes import Changes
from mtt_tui.ui.fixing import Fixer
from mtt_tui.ui.messages import RunChosen, RunClosed
from mtt_tui.ui.orderly import OrderlyScreen, app_of
from mtt_tui.ui.run_state import RunState
from mtt_tui.ui.screens.asking import ask_about
from mtt_tui.ui.screens.compare import CompareScreen
from mtt_tui.ui.screens.dialogs import MessageDialog
from mtt_tui.ui.screens.explaining import Explainer, try_fix
from mtt_tui.ui.screens.history import HistoryScreen
from mtt_tui.ui.screens.page import PageScreen
from mtt_tui.ui.screens.steering import RunFollower
from mtt_tui.ui.views.cases import CasesView
from mtt_tui.ui.views.causes import CausesView
from mtt_tui.ui.views.groups import GroupsView, TableView
from mtt_tui.ui.views.improve import ImproveView
from mtt_tui.ui.views.tables import empty_views, tabs_for, tabulate
from mtt_tui.ui.views.thresholds import ThresholdsView
from mtt_tui.ui.widgets.bars import KeyBar, TabLine
from mtt_tui.ui.widgets.case_detail import Fact, labelled
from mtt_tui.ui.widgets.run_header import RunHeader
from mtt_tui.ui.wording import in_app
from mtt_tui.workflows.background import BackgroundJob
from mtt_tui.workflows.report import report_again, report_with_edits
from mtt_tui.workflows.run import UNSAVED

SECONDS_BEFORE_SUSPECTING = 0.3
MOST_PROBLEMS = 200
_THESE_ARE_CAUSES = "These are the causes. b goes back to the cases."
_NO_THRESHOLDS = "Thresholds are for NLU on utterances."

View = CasesView | GroupsView | ThresholdsView


class RunScreen(OrderlyScreen[None]):
    state: RunState
    tabs: TabLine

    def __init__(
        self,
        folder: Path,
        job: BackgroundJob | None = None,
        flags: RunOptions | None = None,
        truth: Path | None = None,
        *,
        improves: bool = False,
    ) -> None:
        """`job` is `None` for a run that this app did not start. `flags` may hold secrets that it needs.

        With `improves`, changes are tried as soon as the run has ended.
        """
        super().__init__()
        self._improves = improves
        self.folder, self._job, self._flags, self._truth = folder, job, flags or RunOptions(), truth
        self._header = RunHeader()
        self._is_open = self._has_told_of_fix = False
        self._thresholds: ThresholdsView | None = None
        self._improve: ImproveView | None = None
        self._views: dict[str, View] = {}
        self._opened_from: View | None = None
        """The tab whose row narrowed the list of cases."""
        self.offer(actions.CLEAR_OR_BACK, self._go_back)

    def compose(self) -> ComposeResult:
        yield self._header
        yield Static("Opening the run…", id="opening", classes="line")
        yield KeyBar()

    @work
    async def on_mount(self) -> None:
        try:
            self.state = state = await asyncio.to_thread(RunState, self.folder, self._truth)
        except InputError as error:
            await self.app.push_screen_wait(MessageDialog("Cannot read the run", str(error)))
            self.dismiss()
            return
        state.flags = self._flags
        state.on_change, state.on_answers = self._edited, self._run_changed
        self._make_tabs()
        self._make_parts()
        await self.query_one("#opening").remove()
        await self.mount(self.tabs, self._cases)
        self._is_open = True
        self._follower.follow(self._job)
        self._cases.enter()
        self._edited(())
        for problem in state.run.record.problems if self._job else ():
            if UNSAVED in problem.message:
                self.notify(in_app(problem.message), severity="warning", markup=False, timeout=10)

    def _make_tabs(self) -> None:
        state = self.state
        self._cases = CasesView(state)
        self._views = {"Cases": self._cases}
        for key in tabs_for(state.run):
            title = VIEWS[key].title
            if key == "cause":
                self._views[title] = self._causes = CausesView(state, title)
                if not state.run.rules.mode.uses_bot:
                    self._views["Improve"] = self._improve = ImproveView(state, self._flags, "Improve")
            elif key == "confidence":
                self._views[title] = self._thresholds = ThresholdsView(state, title)
            else:
                self._views[title] = view = GroupsView(state, partial(tabulate, key), title)
                if key == "suspect":
                    Fixer(view, self._cases.cases, position=view.first_position).offer_on_suspects()
        self.tabs = TabLine(list(self._views))

    def _make_parts(self) -> None:
        state, flags = self.state, self._flags
        show_causes = partial(self._go_to, self._causes)
        self.changes = changes = Changes(self, state.workspace, lambda applied: self._edited(applied.changed))
        self._follower = RunFollower(self, state, flags, lambda: self._cases.cases.position)
        try_it = partial(changes.start, partial(try_fix, app_of(self), state, flags, changes))
        self.offer(actions.TRY_FIX, try_it, lambda: not state.workspace.has_lessons)
        self._explainer = Explainer(self, state, flags, self._causes, show_causes)
        self.offer(actions.CAUSES, show_causes, lambda: self._view is self._causes and _THESE_ARE_CAUSES)
        self.offer(actions.IMPROVE, partial(changes.start, self._try_changes), self._why_not_improved)
        self.offer(actions.NEXT_VIEW, partial(self._step, 1))
        self.offer(actions.PREVIOUS_VIEW, partial(self._step, -1))
        self.offer(
            actions.THRESHOLD,
            partial(changes.start, self._choose_threshold),
            lambda: not self._thresholds and _NO_THRESHOLDS,
        )
        if thresholds := self._thresholds:
            # Here, since the screen's own arrows would take the keys before its tab.
            self.offer(actions.TAB_TO_VIEW, partial(self._step, 1), lambda: not thresholds.is_on_a_threshold)
            self.offer(actions.RAISE, partial(thresholds.move, 1), lambda: not thresholds.is_on_a_threshold)
            self.offer(actions.LOWER, partial(thresholds.move, -1), lambda: not thresholds.is_on_a_threshold)
        changes.offer_undo_and_save()
        self.offer(actions.COMPARE, self._compare)
        self.offer(actions.ABOUT_RUN, self._show_about)
        self.offer(actions.HISTORY, self._show_history)
        self.offer(actions.REPORT, partial(changes.start, self._write_report))
        self.offer(actions.ASK, lambda: ask_about(self.app, state, self._cases.cases.position))
        for title, view in self._views.items():
            if view not in (self._causes, self._improve):
                show = Action("", help=f"Show the {title} view", why_not="It has nothing to show.")
                self.offer(show, partial(self._go_to, view), partial(self._is_hidden, title))

    def _is_hidden(self, title: str) -> bool:
        return title not in self.tabs.names

    def _update_tabs(self) -> None:
        empty = empty_views(self.state) - {self.tabs.current}
        self.tabs.names = [title for title in self._views if title not in empty]
        self.tabs.refresh()

    async def _write_report(self) -> None:
        write = report_with_edits if self.state.workspace.titles else lambda *given: report_again(*given)[0]
        with app_of(self).keys_held():
            found = await asyncio.to_thread(write, self.folder, RunOptions())
        page = shown_path((found.rasa_folder or self.folder) / "report.html")
        self.app.push_screen(
            MessageDialog("The report", f"{page}\n\nIt is one file, which any browser opens.")
        )

    def allows(self, action: Action) -> bool:
        return action is actions.CLEAR_OR_BACK or (self._is_open and not isinstance(self.focused, Input))

    def on_unmount(self) -> None:
        if self._is_open:
            self._explainer.stop()
        if self._improve:
            self._improve.stop()
        self.app.post_message(RunClosed())

    @property
    def _view(self) -> View:
        return self._views[self.tabs.current]

    def _run_changed(self, positions: Collection[int]) -> None:
        self._header.show(self.state)
        self._update_tabs()
        self._cases.take_changes(positions)
        if not isinstance(self._view, CasesView):
            self._view.catch_up()
        if not self.state.run.live:
            self._update_suspects()
            self._explainer.start_unasked()
            if self._improves and self._is_open:
                self._improves = False
                if why := self._why_not_improved():
                    self.notify(why, markup=False)
                else:
                    self.changes.start(self._try_changes)
            if self._job and not self._has_told_of_fix:
                self._has_told_of_fix = True
                if verdict := since_the_fix(self.state.run):
                    self.notify(verdict, title="Since your saved change", markup=False, timeout=15)

    def _edited(self, positions: Collection[int]) -> None:
        self._run_changed(positions)
        self.refresh_bindings()

    @work(exclusive=True, group="suspects")
    async def _update_suspects(self) -> None:
        # A burst of edits needs only one search.
        await asyncio.sleep(SECONDS_BEFORE_SUSPECTING if self.state.suspects else 0)
        await asyncio.to_thread(self.state.update_suspects)
        self._cases.take_changes(())
        self._update_tabs()

    @on(TabLine.Clicked)
    async def tab_clicked(self, event: TabLine.Clicked) -> None:
        if event.name != self.tabs.current:
            await self._go_to(self._views[event.name])

    @on(TableView.Opened)
    async def group_opened(self, event: TableView.Opened) -> None:
        self._opened_from = self._view
        self._cases.show_group(event.group.name, event.group.positions)
        if event.select:
            self._cases.cases.select(at for at in event.group.positions if is_failure(self.state.run, at))
        await self._show(self._cases)

    async def _step(self, step: int) -> None:
        views = [self._views[title] for title in self.tabs.names]
        await self._go_to(views[(views.index(self._view) + step) % len(views)])

    async def _go_to(self, view: View) -> None:
        if self._opened_from is not None:
            self._opened_from = None
            self._cases.show_group("", None)
        await self._show(view)

    async def _show(self, view: View) -> None:
        self._view.display = False
        self.tabs.current = next(title for title, each in self._views.items() if each is view)
        self._update_tabs()
        view.display = True
        if not view.is_mounted:
            await self.mount(view)
        view.enter()
        self.refresh_bindings()

    def _why_not_improved(self) -> str | None:
        return self._improve.why_not_tried() if self._improve else why_not_improved(self.state.run)

    async def _try_changes(self) -> None:
        assert self._improve
        with app_of(self).keys_held():
            await self._go_to(self._improve)
        await self._improve.start()

    async def _choose_threshold(self) -> Applied | None:
        """A label that the header takes for out of scope becomes the reject intent first."""
        workspace, applied = self.state.workspace, None
        assert self._thresholds
        with app_of(self).keys_held():
            if label := self.state.run.unlearned_label():
                settings = {"reject_intent": label["name"]}
                rescoring = await asyncio.to_thread(workspace.rescored_with, settings)
                applied = workspace.set_options(
                    settings, f"the label {label['name']} is out of scope", rescoring
                )
            await self._go_to(self._thresholds)
            await self._thresholds.go_to_threshold()
        return applied

    def _show_about(self) -> None:
        self.app.push_screen(PageScreen("About this run", about_run(self.state.run)))

    @work
    async def _show_history(self) -> None:
        folder = await self.app.push_screen_wait(HistoryScreen())
        if folder and folder != self.folder:
            self.app.post_message(RunChosen(folder))

    @work
    async def _compare(self) -> None:
        if other := await self.app.push_screen_wait(HistoryScreen(compare_with=self.folder)):
            self.app.push_screen(CompareScreen(other, self.folder))

    async def _go_back(self) -> None:
        if not self._is_open:
            self.dismiss()
        elif self._view.clear_filter():
            pass
        elif self._opened_from is not None:
            await self._go_to(self._opened_from)
        elif self._view is not self._cases:
            await self._go_to(self._cases)
        else:
            self._follower.steering.leave()


def since_the_fix(run: ScoredRun) -> str | None:
    with suppress(InputError):
        return (diff := run.store.load("after_fix")) and visible(diff["verdict"])
    return None


def about_run(run: ScoredRun) -> RenderableType:
    record, summary = run.record, run.summary()
    facts: list[Fact] = []
    if summary["intent"]["count"] or summary["entities"]["f1"] is not None:
        for label, figures in (("intents", summary["intent"]), ("entities", summary["entities"])):
            rates = {k: v for k, v in figures.items() if v is None or isinstance(v, float)}
            words = (
                f"{key.replace('_', ' ').replace('f1', 'F1')} {percent(rate)}" for key, rate in rates.items()
            )
            facts.append((label, Text(" · ".join(words))))
    facts += [("caveat", plain(f"! {note}", WARN)) for note in caveats(summary)]
    facts += [("since fix", plain(verdict))] if (verdict := since_the_fix(run)) else []
    facts.append(("", ""))
    for role, info in record.engines.items():
        facts.append((role, plain(" · ".join(filter(None, (info.label, info.version, info.model))))))
    facts += [(label.lower(), Text(line)) for label, line in effort_rows(summary)]
    facts.append(("rules", Text("\n").join(map(plain, summary["rules"]))))
    particulars = {
        "truth": record.spec.truth,
        "audio": record.spec.audio,
        "started": record.started[:19].replace("T", " "),
        "command": record.command,
        "commit": record.git_commit,
        "folder": run.folder,
    }
    facts += [(label, plain(value)) for label, value in particulars.items() if value]
    facts.append(("", ""))
    for problem in sorted(record.problems, key=lambda problem: problem.level)[:MOST_PROBLEMS]:
        facts.append((problem.level, plain(problem, BAD if problem.level == "error" else WARN)))
    return Group("", score_line(summary), scope_line(summary), labelled(facts))
