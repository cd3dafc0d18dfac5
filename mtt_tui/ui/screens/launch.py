"""Shown while a job reads, trains and downloads, until its run exists."""

from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, cast

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from mtt_tui.reports.styled import BAD, GOOD, QUIET, plain
from mtt_tui.ui.screens.dialogs import Dialog, lines
from mtt_tui.ui.widgets.bars import progress_bar
from mtt_tui.workflows.background import BackgroundJob, Failed, Opened, Progressed
from mtt_tui.workflows.job import Job

if TYPE_CHECKING:
    from mtt_tui.ui.app import MttApp

Launched = tuple[BackgroundJob, Path]


class LaunchDialog(Dialog[Launched | None]):
    """Gives the job and its run's folder, or `None` if the job failed or was cancelled."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("b,escape,c", "cancel", "back"),
        Binding("enter", "close", show=False),
    ]

    def __init__(self, title: str, job: Job) -> None:
        super().__init__(title)
        self._job = BackgroundJob(job)
        self._steps: list[str] = []

    def compose_body(self) -> ComposeResult:
        yield Static(Text("… Starting"), classes="dialog-body")

    def on_mount(self) -> None:
        cast("MttApp", self.app).jobs.append(self._job)
        self._follow()

    def action_cancel(self) -> None:
        self._job.order("stop")
        self.dismiss(None)

    def action_close(self) -> None:
        if not self._job.running:
            self.dismiss(None)

    @work
    async def _follow(self) -> None:
        body = self.query_one(".dialog-body", Static)
        while event := await self._job.next_event():
            match event:
                case Progressed():
                    body.update(self._progress(event))
                case Failed(message):
                    body.update(lines(f"✗ {message}", BAD))
                case Opened(folder):
                    self.dismiss((self._job, folder))
                    return

    def _progress(self, event: Progressed) -> Text:
        if event.activity not in self._steps[-1:]:
            self._steps.append(event.activity)
        rows = [Text.assemble(("✓ ", GOOD), plain(step, QUIET)) for step in self._steps[-6:-1]]
        rows.append(plain(f"… {event.activity}"))
        if event.done is not None:
            rows.append(Text.assemble("  ", progress_bar(event.done, 50), f" {event.done:.0%}"))
        return Text("\n").join(rows)
