"""A run, live or stored."""

import asyncio
from pathlib import Path
from typing import ClassVar

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.widgets import Static

from mtt_tui.model.errors import InputError
from mtt_tui.runs.scored import News, ScoredRun
from mtt_tui.ui.screens.about_run import about_run
from mtt_tui.ui.screens.dialogs import MessageDialog
from mtt_tui.ui.screens.history import HistoryScreen
from mtt_tui.ui.screens.page import PageScreen
from mtt_tui.ui.widgets.bars import KeyBar
from mtt_tui.ui.widgets.cases_view import CasesView
from mtt_tui.ui.widgets.run_header import RunHeader
from mtt_tui.workflows.background import BackgroundJob, Failed

SECONDS_BETWEEN_LOOKS = 0.1


class RunScreen(Screen[None]):
    """Reads the run from its store, so a run of our own and one from another terminal are shown alike."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("p", "pause", "pause", tooltip="Pause the run, or let it go on"),
        Binding("c", "cancel", "cancel", tooltip="Stop the run, keeping the answers so far"),
        Binding("i", "about", "info", tooltip="Show the run's engines, rules, caveats and problems"),
        Binding("h", "history", "history", tooltip="List earlier runs"),
        Binding("b,escape", "back", "back", tooltip="Clear the filter, or go back"),
    ]

    def __init__(self, folder: Path, job: BackgroundJob | None = None) -> None:
        super().__init__()
        self.folder = folder
        self.job = job
        self.run: ScoredRun | None = None

    def compose(self) -> ComposeResult:
        yield RunHeader()
        yield Static("Opening the run…", id="opening", classes="line")
        yield KeyBar()

    def on_mount(self) -> None:
        self._watch_run()
        if self.job:
            self._watch_job(self.job)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("pause", "cancel"):
            return bool(self.job and self.run and self.run.live)
        return self.run is not None or action != "about"

    @work(group="run", exclusive=True)
    async def _watch_run(self) -> None:
        try:
            run = self.run or await self._open()
            while run.live:
                await asyncio.sleep(SECONDS_BETWEEN_LOOKS)
                self._take(run, await asyncio.to_thread(run.read_news))
        except InputError as error:
            self.app.push_screen(MessageDialog("Cannot read the run", str(error)))

    @work
    async def _watch_job(self, job: BackgroundJob) -> None:
        while event := await job.next_event():
            if isinstance(event, Failed):
                self.app.push_screen(MessageDialog("The run stopped", event.message))

    async def _open(self) -> ScoredRun:
        run = await asyncio.to_thread(ScoredRun.load, self.folder)
        await self.query_one("#opening").remove()
        await self.mount(CasesView(run))
        self.run = run
        self.query_one(RunHeader).show(run)
        self.refresh_bindings()
        return run

    def _take(self, run: ScoredRun, news: News) -> None:
        if news.live == run.live and news.activity == run.activity and not news.changes:
            return
        run.apply(news)
        self.query_one(RunHeader).show(run)
        self.query_one(CasesView).take_changes(news.changes.keys())
        if not run.live:
            self.refresh_bindings()

    def action_pause(self) -> None:
        assert self.job and self.run
        self.job.order("go" if self.run.activity.paused else "pause")

    def action_cancel(self) -> None:
        assert self.job
        self.job.order("stop")

    def action_about(self) -> None:
        assert self.run
        self.app.push_screen(PageScreen("About this run", about_run(self.run)))

    def action_history(self) -> None:
        def show(folder: Path | None) -> None:
            if folder and folder != self.folder:
                self.app.push_screen(RunScreen(folder))

        self.app.push_screen(HistoryScreen(), show)

    def action_back(self) -> None:
        if self.run and self.query_one(CasesView).clear_filter():
            return
        if self.job and self.run and self.run.live:
            self.notify("The run is still going. Cancel it with c first.")
        else:
            self.dismiss()
