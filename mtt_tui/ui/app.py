"""The app: it wires the screens together, and leaves the terminal sane however it ends."""

import asyncio
import os
import select
import shlex
import signal
import sys
import threading
import traceback
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from rich.text import Text
from textual.css.query import NoMatches
from textual.worker import WorkerFailed

from mtt_tui.config.options import RunOptions
from mtt_tui.runs.collector import free_long_lived
from mtt_tui.text.display import shown_path, visible
from mtt_tui.text.secrets import redact
from mtt_tui.ui import actions
from mtt_tui.ui.messages import JobStarted, RunChosen
from mtt_tui.ui.orderly import OrderlyApp, OrderlyScreen
from mtt_tui.ui.screens.help import HelpScreen, Palette, ScreenActions
from mtt_tui.ui.screens.start import StartScreen
from mtt_tui.ui.screens.stored import screen_for
from mtt_tui.ui.theme import BASIC_THEME, PALETTE, THEME, has_few_colours

if TYPE_CHECKING:
    from mtt_tui.ui.changes import Changes
    from mtt_tui.workflows.background import BackgroundJob

SECONDS_TO_STOP = 10
SECONDS_BEFORE_FREEING = 0.5


class MttApp(OrderlyApp):
    TITLE = "mtt"
    CSS_PATH = "app.tcss"
    COMMANDS: ClassVar = {ScreenActions}
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (130, "-wide")]  # noqa: RUF012

    def __init__(self, options: RunOptions, run_folder: Path | None = None, *, reviews: bool = False) -> None:
        # Textual picks its NO_COLOR filter in the constructor, so the kind of theme is settled first.
        basic = has_few_colours()
        super().__init__(ansi_color=basic)
        self.register_theme(THEME)
        self.ansi_theme_dark = PALETTE
        self.theme = BASIC_THEME if basic else THEME.name
        self.animation_level = "none"
        self.jobs: list[BackgroundJob] = []
        self._start = StartScreen(options, run_folder, reviews=reviews)
        self.offer(actions.PALETTE, self.action_command_palette)
        self.offer(actions.ASK, self._ask, lambda: self.screen.is_modal)
        self.offer(actions.HELP, self._show_help)
        self.offer(actions.QUIT, self.action_quit)
        self.offer(actions.INTERRUPT, self.action_quit)

    def run_to_exit(self) -> int:
        # Searches run in threads, and each time the screen waits for one of them it waits this long.
        sys.setswitchinterval(0.001)
        self.run()
        unfinished = [job for job in self.jobs if job.running and job.folder]
        self.wait_for_jobs()
        for job in unfinished:
            assert job.folder
            hint = (
                "The run goes on. Watch it with: mtt open"
                if job.running
                else "Stopped. Go on with: mtt resume"
            )
            print(hint, visible(shlex.quote(shown_path(job.folder))), file=sys.stderr)
        return self.return_code or 0

    def wait_for_jobs(self) -> None:
        """Stop the jobs that are still going, and give them time to write their reports."""
        for job in self.jobs:
            job.order("stop")
        for job in self.jobs:
            job.wait(SECONDS_TO_STOP)

    def on_mount(self) -> None:
        self.push_screen(self._start)
        if not self.is_headless:
            self._exit_with_the_terminal()

    def on_job_started(self, event: JobStarted) -> None:
        self.jobs.append(event.job)

    def on_run_chosen(self, event: RunChosen) -> None:
        self.push_screen(screen_for(event.folder))

    def on_run_closed(self) -> None:
        # In a message of our own, since the last one that was handled keeps its sender alive.
        self.set_timer(SECONDS_BEFORE_FREEING, lambda: self.call_later(free_long_lived))

    async def action_quit(self) -> None:
        """Asks first where edits are unsaved. A second q or Ctrl+C does not."""
        if isinstance(self.screen, OrderlyScreen) and self.screen.asks_before_quitting:
            self._leave()
        elif pending := [each for each in self._changes if each.workspace.unsaved]:
            self.run_worker(self._ask_before_quitting(pending), group="quit", exclusive=True)
        else:
            self._leave()

    @property
    def _changes(self) -> "list[Changes]":
        return [
            each.changes for each in self.screen_stack if isinstance(each, OrderlyScreen) and each.changes
        ]

    async def _ask_before_quitting(self, pending: "list[Changes]") -> None:
        from mtt_tui.ui.changes import may_leave

        if await may_leave(self, pending, "q", "quit"):
            self._leave()

    def _leave(self) -> None:
        self.workers.cancel_all()
        self.exit()

    def _handle_exception(self, error: Exception) -> None:
        # While the app is taken apart, a worker may wake to find its widgets gone.
        if not (
            isinstance(error, WorkerFailed) and isinstance(error.error, NoMatches) and not self.is_running
        ):
            super()._handle_exception(error)

    def _ask(self) -> None:
        """For a screen that has no sentence of its own: as the nearest one below it would."""
        below = (each for each in reversed(self.screen_stack) if isinstance(each, OrderlyScreen))
        offer = next(offer for each in below for offer in each.offers.values() if offer.action is actions.ASK)
        if not offer.unless():
            offer.handler()

    def action_command_palette(self) -> None:
        if not self.screen.is_modal:
            self.push_screen(Palette(id="--command-palette"))

    def _show_help(self) -> None:
        if not isinstance(self.screen, HelpScreen):
            self.push_screen(HelpScreen(self.screen))

    def _exit_with_the_terminal(self) -> None:
        loop = asyncio.get_running_loop()
        for number in (signal.SIGTERM, signal.SIGINT):
            loop.add_signal_handler(number, self.exit, None, 128 + number)
        loop.add_signal_handler(signal.SIGHUP, self._hang_up)
        threading.Thread(target=self._watch_terminal, name="terminal watch", daemon=True).start()

    def _watch_terminal(self) -> None:
        """A dropped link need not send SIGHUP, and Textual then spins on the dead terminal."""
        poller = select.poll()
        poller.register(sys.__stdin__.fileno() if sys.__stdin__ else 0, select.POLLHUP)
        if any(event & (select.POLLHUP | select.POLLERR) for _, event in poller.poll()):
            self._hang_up()

    def _hang_up(self) -> None:
        # There is no terminal left to restore, and each job stops by itself once we are gone.
        os._exit(128 + signal.SIGHUP)

    def _fatal_error(self) -> None:
        """Replaces Textual's crash report, which prints local variables, secrets among them."""
        report = "".join(traceback.format_exception(self._exception)) if self._exception else ""
        self._exit_renderables.append(
            Text(f"{redact(report)}\nmtt crashed, which is a bug. Answers so far are kept.")
        )
        self._close_messages_no_wait()
