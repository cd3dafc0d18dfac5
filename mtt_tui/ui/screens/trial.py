"""Tests an engine's connection, then shows what it makes of whatever is typed."""

import asyncio
import time
from collections.abc import Awaitable

from rich.console import Group, RenderableType
from rich.text import Text
from textual import on, work
from textual.app import ComposeResult
from textual.message import Message
from textual.widgets import Input, Static

from mtt_tui.config.layers import Role
from mtt_tui.config.options import RunOptions
from mtt_tui.model.answers import Answer, NoAnswer, Prediction, Transcript
from mtt_tui.model.errors import MttError
from mtt_tui.reports.styled import BAD, GOOD, QUIET, WARN, plain
from mtt_tui.text.secrets import redact
from mtt_tui.ui import actions
from mtt_tui.ui.orderly import OrderlyScreen
from mtt_tui.ui.screens.dialogs import PathSuggester, lines
from mtt_tui.ui.screens.page import Page
from mtt_tui.ui.widgets.bars import KeyBar, TitleBar
from mtt_tui.ui.widgets.case_detail import Fact, labelled, ranking
from mtt_tui.ui.widgets.comparison import found_entity
from mtt_tui.ui.widgets.marked_text import unjudged_in_place
from mtt_tui.workflows.trial import Trial, trial


class TrialScreen(OrderlyScreen[None]):
    class Progressed(Message):
        def __init__(self, text: str) -> None:
            super().__init__()
            self.text = text

    def __init__(self, role: Role, options: RunOptions) -> None:
        super().__init__()
        self._role, self._options = role, options
        self._typed: asyncio.Queue[str] = asyncio.Queue()
        hint = "Type a sentence, then enter" if role == "nlu" else "Type the path of a WAV file, then enter"
        suggester = PathSuggester() if role == "asr" else None
        self.field = Input(placeholder=hint, compact=True, suggester=suggester, id="trial-input")
        self.field.cursor_blink = self.field.display = False
        self.offer(actions.STOP_TRYING, self.dismiss)

    def compose(self) -> ComposeResult:
        yield TitleBar(f"Try the {self._role.upper()} engine")
        yield Static(Text("… Connecting"), id="trial-status")
        yield self.field
        yield Page(Static(id="trial-answer"), classes="page")
        yield KeyBar()

    @work
    async def on_mount(self) -> None:
        """Holds the engine open until the screen closes, which cancels this worker."""
        try:
            async with trial(self._role, self._options, self._report) as engine:
                await self._serve(engine)
        except MttError as error:
            self._show_status(lines(f"✗ {redact(str(error))}", BAD))

    @on(Progressed)
    def show_progress(self, event: Progressed) -> None:
        self._show_status(plain(f"… {event.text}"))

    @on(Input.Submitted)
    def ask(self, event: Input.Submitted) -> None:
        if event.value.strip():
            self._typed.put_nowait(event.value)
            self.field.select_all()

    def _report(self, activity: str, done: float | None) -> None:
        self.post_message(self.Progressed(activity if done is None else f"{activity}, {done:.0%}"))

    def _show_status(self, status: RenderableType) -> None:
        self.query_one("#trial-status", Static).update(status)

    async def _serve(self, engine: Trial) -> None:
        info = engine.engine.info
        answer, took = await _timed(engine.probe())
        if isinstance(answer, NoAnswer):
            status = plain(f"✗ {info.label}: {answer.reason}", BAD)
        else:
            status = Text.assemble(("✓ ", GOOD), plain(info.label), (f" answered in {took}", QUIET))
        # After any progress that is still queued.
        self.call_later(self._show_status, Group(status, *(plain(f"! {note}", WARN) for note in info.notes)))
        self.field.display = True
        self.field.focus()
        while True:
            answer, took = await _timed(engine.ask(await self._typed.get()))
            self.query_one("#trial-answer", Static).update(labelled([*_facts(answer), ("took", took)]))


async def _timed(request: Awaitable[Answer]) -> tuple[Answer, str]:
    started = time.perf_counter()
    return await request, f"{(time.perf_counter() - started) * 1000:,.0f} ms"


def _facts(answer: Answer) -> list[Fact]:
    if isinstance(answer, NoAnswer):
        return [("error", plain(f"! {answer.reason}", WARN))]
    if isinstance(answer, Transcript):
        return [("heard", plain(answer.text) if answer.text else Text("nothing", QUIET))]
    assert isinstance(answer, Prediction)
    confidence = "" if answer.confidence is None else f" {answer.confidence:.2f}"
    return [
        ("found", unjudged_in_place(answer)),
        ("intent", Text.assemble(plain(answer.intent or "none", "bold"), (confidence, QUIET))),
        *(
            ("entity", Text.assemble(plain(f"{e.label}  "), found_entity(e, whole=True)))
            for e in answer.entities
        ),
        ("n-best", ranking(answer, None)),
    ]
