"""A run, live or stored: its scores above, and its cases and their breakdowns in tabs."""

import asyncio
from collections.abc import Collection
from pathlib import Path
from typing import ClassVar

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input, Static

from mtt_tui.config.options import RunOptions
from mtt_tui.model.errors import InputError
from mtt_tui.reports.views import VIEWS
from mtt_tui.text.display import counted
from mtt_tui.triage.query import is_failure
from mtt_tui.ui.desk import Desk
from mtt_tui.ui.fixing import FILE_BINDINGS, Fixer
from mtt_tui.ui.messages import RunChosen, RunClosed
from mtt_tui.ui.screens.about_run import about_run
from mtt_tui.ui.screens.compare import CompareScreen
from mtt_tui.ui.screens.dialogs import MenuDialog, MessageDialog
from mtt_tui.ui.screens.history import HistoryScreen
from mtt_tui.ui.screens.page import PageScreen
from mtt_tui.ui.screens.run_loop import RunLoop
from mtt_tui.ui.views.cases import CasesView
from mtt_tui.ui.views.causes import CausesView
from mtt_tui.ui.views.groups import GroupsView
from mtt_tui.ui.views.suspects import SuspectsView
from mtt_tui.ui.views.tables import tabs_for
from mtt_tui.ui.widgets.bars import KeyBar, TabLine
from mtt_tui.ui.widgets.run_header import RunHeader
from mtt_tui.ui.wording import in_app
from mtt_tui.workflows.background import BackgroundJob
from mtt_tui.workflows.run import UNSAVED

SECONDS_BEFORE_SUSPECTING = 0.3


class RunScreen(RunLoop):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("t", "tab('Causes')", "causes", tooltip="Group the failures by cause"),
        Binding(
            "right,tab", "step_tab(1)", "view", key_display="←→", priority=True, tooltip="Go to the next view"
        ),
        Binding(
            "left,shift+tab", "step_tab(-1)", show=False, priority=True, tooltip="Go to the previous view"
        ),
        *FILE_BINDINGS,
        Binding("v", "compare", "compare", tooltip="Compare with another run"),
        Binding("i", "about", "info", tooltip="Show the run's engines, rules, caveats and problems"),
        Binding("h", "history", "history", tooltip="List earlier runs"),
        Binding("b,escape", "back", "back", tooltip="Clear the filter, or go back"),
    ]

    tabs: TabLine
    cases: CasesView

    def __init__(
        self,
        folder: Path,
        job: BackgroundJob | None = None,
        flags: RunOptions | None = None,
        truth: Path | None = None,
    ) -> None:
        super().__init__(folder, job, flags)
        self._truth, self._header = truth, RunHeader()
        self._views: dict[str, CasesView | GroupsView] = {}
        self._opened_from: str | None = None
        """The tab whose row narrowed the list of cases."""

    def compose(self) -> ComposeResult:
        yield self._header
        yield Static("Opening the run…", id="opening", classes="line")
        yield KeyBar()

    @work
    async def on_mount(self) -> None:
        try:
            self.desk = desk = await asyncio.to_thread(Desk, self.folder, self._truth)
        except InputError as error:
            await self.app.push_screen_wait(MessageDialog("Cannot read the run", str(error)))
            self.dismiss()
            return
        desk.on_change = self._edited
        self.cases = CasesView(desk)
        self._views = {"Cases": self.cases}
        self._fixer = Fixer(self.cases.cases, takes_selection=False)
        for name, tabulate in tabs_for(desk.run).items():
            if name == VIEWS["cause"].title:
                self._views[name] = self._causes = CausesView(desk, name)
            elif name == VIEWS["suspect"].title:
                self._views[name] = SuspectsView(desk, tabulate, name, self._fixer)
            else:
                self._views[name] = GroupsView(desk, tabulate, name)
        self.tabs = TabLine(list(self._views))
        await self.query_one("#opening").remove()
        await self.mount(self.tabs, self.cases)
        self.follow(desk.run)
        self.cases.enter()
        self.run_changed(())
        self.refresh_bindings()
        for problem in desk.run.record.problems if self.job else ():
            if UNSAVED in problem.message:
                self.notify(in_app(problem.message), severity="warning", markup=False, timeout=10)

    @property
    def unsaved(self) -> int:
        return self.desk.editor.unsaved + len(self.desk.lessons.pending) if self.run else 0

    async def may_quit(self) -> bool:
        choices = {"s": "save them, then quit", "q": "quit; they stay with this run, and mtt open finds them"}
        if not self.desk.editor.unsaved:
            del choices["s"]
        menu = MenuDialog(f"{counted(self.unsaved, 'edit')} not saved to your files", choices)
        menu.asks_before_quitting = True
        if (choice := await self.app.push_screen_wait(menu)) == "s":
            await self._fixer.perform("save")
        return choice == "q" or (
            choice == "s" and not self.desk.editor.unsaved and (not self.unsaved or await self.may_quit())
        )

    def action_fix(self, name: str) -> None:
        self.run_worker(self._fixer.perform(name), group="fix")

    def why_not(self, key: str) -> str | None:
        if self.run is None:
            return None
        untried = "R tries the changes to the training data, and offers to save them."
        said = {
            "s": untried if self.desk.lessons.pending else "There is nothing to save.",
            "t": "These are the causes. b goes back to the cases.",
        }
        return said.get(key) or super().why_not(key)

    def show_explaining(self) -> None:
        if self._causes.is_mounted:
            self._causes.show_headline(self.desk.explaining)

    async def show_causes(self) -> None:
        await self.action_tab("Causes")

    def on_unmount(self) -> None:
        self.stop_explaining()
        self.app.post_message(RunClosed())

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if self.run is None or isinstance(self.focused, Input):
            return action == "back"
        if action == "fix":
            return self._fixer.offers(str(parameters[0]))
        return (action != "tab" or parameters[0] != self.tabs.current) and super().check_action(
            action, parameters
        )

    def current_position(self) -> int | None:
        return self.cases.cases.position

    def run_changed(self, positions: Collection[int]) -> None:
        self._header.show(self.desk)
        self.cases.take_changes(positions)
        if isinstance(view := self._views[self.tabs.current], GroupsView):
            view.catch_up()
        if not self.desk.run.live:
            self._update_suspects()
            self.explain_unasked()

    def _edited(self, positions: Collection[int]) -> None:
        self.run_changed(positions)
        self.refresh_bindings()

    @work(exclusive=True, group="suspects")
    async def _update_suspects(self) -> None:
        # A burst of edits needs only one search.
        await asyncio.sleep(SECONDS_BEFORE_SUSPECTING if self.desk.suspects else 0)
        await asyncio.to_thread(self.desk.update_suspects)
        self.cases.take_changes(())

    async def action_tab(self, name: str) -> None:
        if self._opened_from:
            self._opened_from = None
            self.cases.show_group("", None)
        await self._show(name)

    async def action_step_tab(self, step: int) -> None:
        names = self.tabs.names
        await self.action_tab(names[(names.index(self.tabs.current) + step) % len(names)])

    @on(GroupsView.Opened)
    async def group_opened(self, event: GroupsView.Opened) -> None:
        self._opened_from = self.tabs.current
        self.cases.show_group(event.group.name, event.group.positions)
        if event.select:
            self.desk.selected = {at for at in event.group.positions if is_failure(self.desk.run, at)}
        await self._show("Cases")

    async def _show(self, name: str) -> None:
        self._views[self.tabs.current].display = False
        self.tabs.current, view = name, self._views[name]
        self.tabs.refresh()
        view.display = True
        if not view.is_mounted:
            await self.mount(view)
        view.enter()
        self.refresh_bindings()

    def action_about(self) -> None:
        self.app.push_screen(PageScreen("About this run", about_run(self.desk.run)))

    @work
    async def action_history(self) -> None:
        folder = await self.app.push_screen_wait(HistoryScreen())
        if folder and folder != self.folder:
            self.app.post_message(RunChosen(folder))

    @work
    async def action_compare(self) -> None:
        if other := await self.app.push_screen_wait(HistoryScreen(compare_with=self.folder)):
            self.app.push_screen(CompareScreen(other, self.folder))

    async def action_back(self) -> None:
        if self.run is None:
            self.dismiss()
        elif self._views[self.tabs.current].clear_filter() or (
            self.tabs.current == "Causes" and await self._causes.go_up()
        ):
            pass
        elif self._opened_from or self.tabs.current != "Cases":
            await self.action_tab(self._opened_from or "Cases")
        else:
            self.leave()
