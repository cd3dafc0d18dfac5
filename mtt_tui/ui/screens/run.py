"""A run, live or stored."""

import asyncio
from pathlib import Path
from typing import ClassVar

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.widgets import Static

from mtt_tui.config.options import RunOptions
from mtt_tui.model.errors import InputError
from mtt_tui.runs.lock import stop_writer
from mtt_tui.runs.scored import News, ScoredRun
from mtt_tui.text.display import counted
from mtt_tui.ui.screens.about_run import about_run
from mtt_tui.ui.screens.dialogs import MenuDialog, MessageDialog
from mtt_tui.ui.screens.history import HistoryScreen
from mtt_tui.ui.screens.launch import LaunchDialog
from mtt_tui.ui.screens.page import PageScreen
from mtt_tui.ui.widgets.bars import KeyBar
from mtt_tui.ui.widgets.cases_view import CasesView
from mtt_tui.ui.widgets.run_header import RunHeader
from mtt_tui.workflows.background import BackgroundJob, Failed
from mtt_tui.workflows.resume import Resume, Selection, unstored_secrets

SECONDS_BETWEEN_LOOKS = 0.1


class RunScreen(Screen[None]):
    """Reads the run from its store, so a run of our own and one from another terminal are shown alike."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("p", "pause", "pause", tooltip="Pause the run, or let it go on"),
        Binding("c", "cancel", "cancel", tooltip="Stop the run, keeping the answers so far"),
        Binding("d", "detach", "detach", tooltip="Let the run go on after mtt quits or the link drops"),
        Binding(
            "r",
            "ask_again",
            "rerun",
            tooltip="Resume the run, or ask again about this row, the failures or the errors",
        ),
        Binding("i", "about", "info", tooltip="Show the run's engines, rules, caveats and problems"),
        Binding("h", "history", "history", tooltip="List earlier runs"),
        Binding("b,escape", "back", "back", tooltip="Clear the filter, or go back"),
    ]

    def __init__(
        self, folder: Path, job: BackgroundJob | None = None, flags: RunOptions | None = None
    ) -> None:
        super().__init__()
        self.folder = folder
        self.job = job
        self._flags = flags or RunOptions()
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
        live = bool(self.run and self.run.live)
        if action in ("pause", "detach"):
            return live and self.job is not None
        if action == "cancel":
            return live
        if action == "ask_again":
            return self.run is not None and not live
        return self.run is not None or action != "about"

    @work(group="run", exclusive=True)
    async def _watch_run(self) -> None:
        try:
            run = self.run or await self._open()
            while True:
                self._take(run, await asyncio.to_thread(run.read_news))
                if not run.live:
                    break
                await asyncio.sleep(SECONDS_BETWEEN_LOOKS)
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
        was_live = run.live
        run.apply(news)
        self.query_one(RunHeader).show(run)
        self.query_one(CasesView).take_changes(news.changes.keys())
        if run.live != was_live:
            self.refresh_bindings()

    def action_pause(self) -> None:
        assert self.job and self.run
        self.job.order("go" if self.run.activity.paused else "pause")

    def action_cancel(self) -> None:
        if self.job:
            self.job.order("stop")
        elif not stop_writer(self.folder):
            self.notify("Another user or machine is running this. Stop it there.")

    def action_detach(self) -> None:
        assert self.job
        self.job.order("detach")
        self.job = None
        self.refresh_bindings()
        self.notify("Detached: the run goes on if you quit. Come back to it with mtt open.")

    @work(exclusive=True, group="ask again")
    async def action_ask_again(self) -> None:
        assert self.run
        offers = rerun_offers(self.run, self.query_one(CasesView).cases.position)
        menu = MenuDialog("Ask again", {key: label for key, (label, _) in offers.items()})
        if not (key := await self.app.push_screen_wait(menu)):
            return
        job = Resume(self.folder, unstored_secrets(self.run.record, self._flags), offers[key][1])
        if launched := await self.app.push_screen_wait(LaunchDialog("Asking again", job)):
            self.job = launched[0]
            self.run.record = self.run.store.record()
            self._watch_run()
            self._watch_job(self.job)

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
            self.notify("The run is still going. Cancel it with c, or detach it with d.")
        else:
            self.dismiss()


def rerun_offers(run: ScoredRun, position: int | None) -> dict[str, tuple[str, Selection]]:
    summary = run.summary()
    counts = summary["transactions"]
    errors = counts["server_failed"] - run.unasked + summary["asr_errors"]
    offers: dict[str, tuple[str, Selection]] = {}
    if run.unasked:
        offers["r"] = ("resume: everything that has no answer", "unanswered")
    if errors > 0:
        offers["e"] = ("the errors", "errors")
    if counts["failed"]:
        offers["f"] = (f"the {counted(counts['failed'], 'failure')}", "failures")
    if position is not None:
        offers["t"] = (f"this row: {run.cases[position].text[:50]}", (position,))
    return offers
