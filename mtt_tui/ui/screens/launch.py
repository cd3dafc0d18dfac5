"""Shown while a job reads, trains and downloads, until its run exists."""

from pathlib import Path

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.widgets import Static

from mtt_tui.model.errors import EngineChanged, Problem
from mtt_tui.reports.styled import BAD, GOOD, QUIET, plain
from mtt_tui.ui import actions
from mtt_tui.ui.messages import JobStarted
from mtt_tui.ui.screens.dialogs import Dialog, lines
from mtt_tui.ui.widgets.bars import progress_bar
from mtt_tui.ui.wording import in_app
from mtt_tui.workflows.background import BackgroundJob, Failed, FoundProblems, Opened, Progressed
from mtt_tui.workflows.job import Job
from mtt_tui.workflows.resume import Resume

Launched = tuple[BackgroundJob, Path]


class LaunchDialog(Dialog[Launched | None]):
    """Gives the job and its run's folder, or `None` if the job failed or was cancelled."""

    def __init__(self, title: str, job: Job, *, to_the_end: bool = False) -> None:
        """`to_the_end` stays until the job is done."""
        super().__init__(title)
        self._wanted, self._to_the_end = job, to_the_end
        self._job = BackgroundJob(job)
        self._can_force = False
        self._steps: list[str] = []
        self.problems: list[Problem] = []
        self.offer(actions.STOP_LAUNCH, self._cancel)
        self.offer(actions.CLOSE_IF_ENDED, self._close)
        self.offer(actions.GO_ON_ANYWAY, self._force, lambda: not self._can_force)

    def compose_body(self) -> ComposeResult:
        yield Static(Text("… Starting"), classes="dialog-body")

    def on_mount(self) -> None:
        self.app.post_message(JobStarted(self._job))
        self._follow()

    def _force(self) -> None:
        assert isinstance(self._wanted, Resume)
        self._wanted.force, self._can_force = True, False
        self._job = BackgroundJob(self._wanted)
        self.refresh_bindings()
        self.on_mount()

    def _cancel(self) -> None:
        self._job.order("stop")
        self.dismiss(None)

    def _close(self) -> None:
        if not self._job.running:
            self.dismiss(None)

    @work(exclusive=True)
    async def _follow(self) -> None:
        body = self.query_one(".dialog-body", Static)
        while event := await self._job.next_event():
            match event:
                case Progressed():
                    body.update(self._progress(event))
                case FoundProblems(problems):
                    self.problems += problems
                case Failed(message):
                    has_changed = event.error_class == EngineChanged.__name__
                    self._can_force = has_changed and isinstance(self._wanted, Resume)
                    self.refresh_bindings()
                    body.update(lines(f"✗ {in_app(message)}", BAD))
                    self._job.folder = None
                case Opened() if self._to_the_end:
                    body.update(self._progress(Progressed("Asking", None)))
                case Opened(folder):
                    self.dismiss((self._job, folder))
                    return
        if self._to_the_end and self._job.folder:
            self.dismiss((self._job, self._job.folder))

    def _progress(self, event: Progressed) -> Text:
        if event.activity not in self._steps[-1:]:
            self._steps.append(event.activity)
        rows = [Text.assemble(("✓ ", GOOD), plain(step, QUIET)) for step in self._steps[-6:-1]]
        rows.append(plain(f"… {event.activity}"))
        if event.done is not None:
            rows.append(Text.assemble("  ", progress_bar(event.done, 50), f" {event.done:.0%}"))
        return Text("\n").join(rows)
