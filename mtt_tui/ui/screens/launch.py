"""Starting a job: asking before a stranger's run starts an engine, and waiting until the run exists."""

from functools import partial
from pathlib import Path
from typing import Any

from rich.table import Table
from rich.text import Text
from textual import work
from textual.app import App, ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Static

from mtt_tui.model.errors import EngineChanged, InputError, Problem
from mtt_tui.reports.styled import BAD, GOOD, QUIET, plain
from mtt_tui.ui import actions
from mtt_tui.ui.messages import JobStarted
from mtt_tui.ui.screens.dialogs import Dialog, MessageDialog, lines
from mtt_tui.ui.widgets.bars import progress_bar
from mtt_tui.ui.wording import in_app
from mtt_tui.workflows.background import BackgroundJob, Failed, FoundProblems, Opened, Progressed
from mtt_tui.workflows.job import Job
from mtt_tui.workflows.resume import Resume
from mtt_tui.workflows.trust import NOT_TRUSTED, SetUp

Launched = tuple[BackgroundJob, Path]
_RISK = f"This {NOT_TRUSTED}. Its engine may run code as you, and may be sent your keys."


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


class TrustDialog(Dialog[bool]):
    def __init__(self, set_up: SetUp) -> None:
        super().__init__("Start this engine?")
        self._set_up = set_up
        self.offer(actions.TRUST, partial(self.dismiss, True))
        self.offer(actions.DISTRUST, partial(self.dismiss, False))

    def compose_body(self) -> ComposeResult:
        table = Table.grid(padding=(0, 2, 0, 0))
        table.add_column(no_wrap=True)
        table.add_column(overflow="fold")
        for label, value in self._set_up.facts():
            table.add_row(plain(label, QUIET), lines(value.rstrip()))
        with VerticalScroll(classes="dialog-body"):
            yield Static(lines(f"{_RISK}\n"))
            yield Static(table)


async def may_start(app: App[Any], set_up: SetUp) -> bool:
    """Call it in a worker."""
    if not set_up.engines or set_up.is_trusted:
        return True
    if not await app.push_screen_wait(TrustDialog(set_up)):
        return False
    try:
        set_up.trust()
    except InputError as error:
        app.push_screen(MessageDialog("Your answer cannot be kept", f"{error} MTT_STATE names the folder."))
        return False
    return True
