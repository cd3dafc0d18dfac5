"""The keys that steer a job, for any screen that watches one."""

from pathlib import Path
from typing import ClassVar

from textual import work
from textual.binding import Binding, BindingType

from mtt_tui.config.options import RunOptions
from mtt_tui.runs.lock import stop_writer
from mtt_tui.ui.orderly import OrderlyScreen
from mtt_tui.ui.screens.dialogs import MessageDialog
from mtt_tui.workflows.background import BackgroundJob, Failed


class SteeringScreen(OrderlyScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("p", "pause", "pause", tooltip="Pause the run, or let it go on"),
        Binding("c", "cancel", "cancel run", tooltip="Stop the run, keeping the answers so far"),
        Binding("d", "detach", "detach", tooltip="Let the run go on after mtt quits or the link drops"),
    ]

    def __init__(self, folder: Path, job: BackgroundJob | None, flags: RunOptions | None) -> None:
        """`job` is `None` for a run that this app did not start. `flags` may hold secrets that it needs."""
        super().__init__()
        self.folder = folder
        self.job = job
        self.flags = flags or RunOptions()
        self.paused = False

    @property
    def live(self) -> bool:
        raise NotImplementedError

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("pause", "detach"):
            return self.live and self.job is not None
        return self.live or action != "cancel"

    def why_not(self, key: str) -> str | None:
        if key not in ("p", "c", "d"):
            return None
        return "Another process has this run; c stops it." if self.live else "Nothing is running."

    @work
    async def report_failure(self, job: BackgroundJob) -> None:
        while event := await job.next_event():
            if isinstance(event, Failed):
                self.app.push_screen(MessageDialog("The run stopped", event.message))

    def leave(self) -> None:
        if self.job and self.live:
            self.notify("The run is still going. Cancel it with c, or detach it with d.")
        else:
            self.dismiss()

    def action_pause(self) -> None:
        assert self.job
        self.paused = not self.paused
        self.job.order("pause" if self.paused else "go")

    def action_cancel(self) -> None:
        self.paused = False
        if self.job:
            self.job.order("stop")
        elif not stop_writer(self.folder):
            self.notify("Another user, machine or program is running this. Stop it there.")

    def action_detach(self) -> None:
        assert self.job
        self.job.order("detach")
        self.job, self.paused = None, False
        self.refresh_bindings()
        self.notify("Detached: the run goes on if you quit. Come back to it with mtt open.")
