"""Asking an engine about a sentence as it is edited, or about a clip, and keeping the sentence as a test."""

import asyncio
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from rich.console import Group
from rich.text import Text
from textual import on, work
from textual.app import App, ComposeResult
from textual.containers import VerticalScroll
from textual.message import Message
from textual.widgets import Input, Static

from mtt_tui.config.layers import Role
from mtt_tui.config.options import RunOptions
from mtt_tui.diagnosis.nearest import Neighbour
from mtt_tui.fixes.workspace import write_plan
from mtt_tui.model.answers import Answer, NoAnswer, Prediction, Transcript
from mtt_tui.model.errors import InputError, MttError
from mtt_tui.model.modes import Mode
from mtt_tui.reports.styled import BAD, GOOD, QUIET, WARN, plain
from mtt_tui.scoring.rules import utterances_of
from mtt_tui.text.display import visible
from mtt_tui.text.secrets import redact
from mtt_tui.ui import actions
from mtt_tui.ui.orderly import OrderlyScreen, app_of
from mtt_tui.ui.run_state import RunState
from mtt_tui.ui.screens.chat import ChatScreen
from mtt_tui.ui.screens.dialogs import MessageDialog, PathSuggester, lines
from mtt_tui.ui.screens.fix_dialogs import SaveDialog
from mtt_tui.ui.screens.launch import may_start
from mtt_tui.ui.screens.picker import Picker
from mtt_tui.ui.widgets.bars import KeyBar, TitleBar
from mtt_tui.ui.widgets.case_detail import Fact, labelled, neighbour_table, ranking
from mtt_tui.ui.widgets.comparison import found_entity
from mtt_tui.ui.widgets.marked_text import unjudged_in_place
from mtt_tui.ui.wording import in_app
from mtt_tui.workflows.asking import Trial, options_of_run, plan_new_test, trial
from mtt_tui.workflows.trust import SetUp

SECONDS_OF_REST = 0.3
"""So long after the last key, the sentence is asked about."""


class AskScreen(OrderlyScreen[None]):
    class Progressed(Message):
        def __init__(self, text: str) -> None:
            super().__init__()
            self.text = text

    def __init__(
        self, options: RunOptions, text: str = "", role: Role = "nlu", *, adds_tests: bool = True
    ) -> None:
        super().__init__()
        self._role, self._options = role, options
        self._typed: asyncio.Queue[str] = asyncio.Queue()
        hint = "Type a sentence" if role == "nlu" else "Type the path of a WAV file, then enter"
        suggester = PathSuggester() if role == "asr" else None
        self.field = Input(
            text, hint, compact=True, suggester=suggester, select_on_focus=False, id="trial-input"
        )
        self.field.cursor_blink = False
        self._status, self._body = Static(Text("… Connecting"), id="trial-status"), Static()
        self._trial: Trial | None = None
        self._answer: Prediction | None = None
        self.offer(actions.SEND, self._send)
        if adds_tests and role == "nlu":
            self.offer(actions.SAVE_AS_TEST, self._add_as_test, self._why_not_added)
        self.offer(actions.LEAVE_TYPING, self.dismiss)

    def compose(self) -> ComposeResult:
        yield TitleBar(f"Ask the {self._role.upper()} engine")
        yield from (
            self._status,
            self.field,
            VerticalScroll(self._body, classes="page", can_focus=False),
            KeyBar(),
        )

    @work
    async def on_mount(self) -> None:
        """Holds the engine open until the screen closes, which cancels this worker."""
        self.field.focus()
        try:
            async with trial(self._role, self._options, self._report) as engine:
                await self._serve(engine)
        except MttError as error:
            self.call_later(self._status.update, lines(f"✗ {in_app(redact(str(error)))}", BAD))

    @on(Progressed)
    def show_progress(self, event: Progressed) -> None:
        self._status.update(plain(f"… {event.text}"))

    @on(Input.Changed)
    @work(exclusive=True, group="typing")
    async def typed(self) -> None:
        """Where each request may cost money, it waits for enter."""
        await asyncio.sleep(SECONDS_OF_REST)
        if self._trial and self._trial.is_free:
            self._send()

    def _send(self) -> None:
        if self.field.value.strip():
            self._typed.put_nowait(self.field.value)

    def _report(self, activity: str, done: float | None) -> None:
        self.post_message(self.Progressed(activity if done is None else f"{activity}, {done:.0%}"))

    async def _serve(self, engine: Trial) -> None:
        self._trial, info, asked = engine, engine.engine.info, ""
        if not self.field.value.strip() and isinstance(answer := await engine.probe(), NoAnswer):
            status = plain(f"✗ {info.label}: {answer.reason}", BAD)
        else:
            status = Text.assemble(("✓ ", GOOD), plain(info.label))
        # After any progress that is still queued.
        self.call_later(
            self._status.update, Group(status, *(plain(f"! {note}", WARN) for note in info.notes))
        )
        if self._role == "nlu":
            self._send()
        while True:
            text = await self._typed.get()
            if not self._typed.empty() or (text == asked and self._answer):
                continue
            began, asked = time.perf_counter(), text
            answer = await engine.ask(text)
            took = f"{(time.perf_counter() - began) * 1000:,.0f} ms"
            self._answer = answer if isinstance(answer, Prediction) else None
            nearest = await asyncio.to_thread(engine.nearest, text) if self._answer else []
            self._body.update(labelled([*_facts(answer, nearest, self.size.width), ("took", took)]))
            self.refresh_bindings()

    def _why_not_added(self) -> str | None:
        if not (self._answer and self._answer.text.strip() == self.field.value.strip()):
            return "Ask about the sentence first."
        return None if self._options.truth else "There is no truth file to add it to."

    @work
    async def _add_as_test(self) -> None:
        answer, truth = self._answer, self._options.truth
        assert answer and truth and self._trial
        known = sorted({sample.intent for sample in self._trial.samples if sample.intent})
        names = filter(None, (answer.intent, *(each.intent for each in answer.ranking), *known))
        if not (intent := await self.app.push_screen_wait(Picker("Its right intent", names))):
            return
        try:
            with app_of(self).keys_held():
                plan = await asyncio.to_thread(plan_new_test, truth, self._options, answer, intent)
            if await self.app.push_screen_wait(SaveDialog(plan)):
                self.notify(visible(write_plan(plan, lambda _: None)), markup=False)
        except InputError as error:
            self.app.push_screen(MessageDialog("That did not work", str(error)))


def _facts(answer: Answer, nearest: Sequence[Neighbour], width: int) -> Iterator[Fact]:
    if isinstance(answer, NoAnswer):
        yield "error", plain(f"! {answer.reason}", WARN)
    elif isinstance(answer, Transcript):
        yield "heard", plain(answer.text) if answer.text else Text("nothing", QUIET)
    elif isinstance(answer, Prediction):
        confidence = "" if answer.confidence is None else f" {answer.confidence:.2f}"
        yield "got", unjudged_in_place(answer)
        yield "intent", Text.assemble(plain(answer.intent or "none", "bold"), (confidence, QUIET))
        for entity in answer.entities:
            yield "entity", Text.assemble(plain(f"{entity.label}  "), found_entity(entity, whole=True))
        yield "ranking", ranking(answer, None)
        if nearest:
            yield "trained", neighbour_table(nearest, width)


def ask_about(app: App[Any], state: RunState, position: int | None) -> None:
    """With the run's own engine, starting from this case."""
    run = state.run

    async def ask() -> None:
        if not await may_start(app, SetUp.of_run(run.record.spec, run.record.options)):
            return
        try:
            options = replace(options_of_run(run, state.flags), truth=state.workspace.truth)
        except InputError as error:
            app.push_screen(MessageDialog("Cannot ask", in_app(str(error))))
            return
        said = next(utterances_of([run.cases[position]]), None) if position is not None else None
        is_chat = run.rules.mode is Mode.CHAT
        app.push_screen(ChatScreen(options) if is_chat else AskScreen(options, (said and said.text) or ""))

    app.run_worker(ask(), group="ask", exclusive=True)
