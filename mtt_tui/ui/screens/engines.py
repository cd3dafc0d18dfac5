"""Choosing the engines of a run, setting one up, and trying it on whatever is typed."""

import asyncio
import json
import time
from collections.abc import Awaitable, Iterator
from dataclasses import replace
from pathlib import Path

from rich.console import Group, RenderableType
from rich.text import Text
from textual import on, work
from textual.app import ComposeResult
from textual.message import Message
from textual.widgets import Input, Static

from mtt_tui.config.layers import Role
from mtt_tui.config.options import RunOptions
from mtt_tui.model.answers import Answer, NoAnswer, Prediction, Transcript
from mtt_tui.model.errors import InputError, MttError
from mtt_tui.reports.styled import ACCENT, BAD, GOOD, QUIET, WARN, plain
from mtt_tui.text.display import shown_path, visible
from mtt_tui.text.secrets import redact
from mtt_tui.ui import actions
from mtt_tui.ui.orderly import OrderlyScreen
from mtt_tui.ui.screens.dialogs import MessageDialog, PathSuggester, lines
from mtt_tui.ui.screens.form import Field, Form
from mtt_tui.ui.screens.page import Page
from mtt_tui.ui.widgets.bars import KeyBar, TitleBar
from mtt_tui.ui.widgets.case_detail import Fact, labelled, ranking
from mtt_tui.ui.widgets.comparison import found_entity
from mtt_tui.ui.widgets.marked_text import unjudged_in_place
from mtt_tui.ui.widgets.row_list import RowList, cell
from mtt_tui.workflows.engine_setup import EngineChoice, Trial, engine_choices, save_engine, trial

_HEADINGS = {"nlu": "Language understanding (NLU)", "asr": "Speech recognition (ASR)"}
_SECRET_HINT = "It is kept in your own secrets file; or write ${NAME} to read the environment."


class EnginesScreen(OrderlyScreen[RunOptions]):
    """Gives the options, with the engines that were chosen."""

    def __init__(self, options: RunOptions) -> None:
        super().__init__()
        self.offer(actions.USE_ENGINE, self._choose_this, lambda: not self.entries)
        self.offer(actions.TRY_ENGINE, self._try, lambda: not self.entries)
        self.offer(actions.SET_UP_ENGINE, self._set_up, lambda: not self.entries)
        self.offer(actions.BACK, self._go_back)
        self.options = options
        self.entries: list[EngineChoice | str] = []
        self.rows = RowList(self._row, empty="Looking for engines…")
        self.rows.can_select = lambda index: isinstance(self.entries[index], EngineChoice)

    def compose(self) -> ComposeResult:
        yield TitleBar("Engines")
        yield self.rows
        yield KeyBar()

    def on_mount(self) -> None:
        self._list_engines("nlu")

    @property
    def choice(self) -> EngineChoice:
        entry = self.entries[self.rows.cursor]
        assert isinstance(entry, EngineChoice)
        return entry

    def _choose_this(self) -> None:
        if self.choice.needs_setting_up:
            self._set_up()
        else:
            self.options = self.choice.applied_to(self.options)
            self._list_engines(self.choice.role)

    def _try(self) -> None:
        if self.choice.needs_setting_up:
            self._set_up()
        else:
            self.app.push_screen(TrialScreen(self.choice.role, self.choice.applied_to(self.options)))

    @work
    async def _set_up(self) -> None:
        choice = self.choice
        if not choice.settings:
            self.notify("This engine has nothing to set up.")
        elif choice.spec.source and choice.spec.source.suffix != ".toml":
            self.notify(f"Edit {choice.spec.source.name} to change this engine.", markup=False)
        elif result := await self.app.push_screen_wait(engine_form(choice, self.options)):
            name, path = result
            self.notify(visible(f"Saved in {shown_path(path)}"), markup=False)
            saved = replace(choice, spec=replace(choice.spec, name=name, target=None), chosen=False)
            self.options = saved.applied_to(self.options)
            self._list_engines(choice.role)

    def _go_back(self) -> None:
        self.dismiss(self.options)

    @work(exclusive=True)
    async def _list_engines(self, role: str) -> None:
        """With the cursor on the engine chosen for `role`."""
        try:
            choices = await asyncio.to_thread(engine_choices, self.options)
        except InputError as error:
            await self.app.push_screen_wait(MessageDialog("Cannot list the engines", str(error)))
            self._go_back()
            return
        self.entries = []
        for each, heading in _HEADINGS.items():
            self.entries += ["", heading, *(choice for choice in choices if choice.role == each)]
        self.rows.set_rows(len(self.entries))
        self.rows.move_to(self.entries.index(next(c for c in choices if c.chosen and c.role == role)))
        self.refresh_bindings()

    def _row(self, index: int, width: int) -> Text:
        entry = self.entries[index]
        if isinstance(entry, str):
            return Text(entry, f"bold {ACCENT}")
        name = plain(f"({'•' if entry.chosen else ' '}) {entry.spec.title}", "bold" if entry.chosen else "")
        return Text.assemble(cell(name, 17), " ", plain(entry.summary, QUIET))


def engine_form(choice: EngineChoice, options: RunOptions) -> Form[tuple[str, Path]]:
    """The form gives the engine's name and the file that it was saved in."""

    def save(typed: dict[str, str]) -> tuple[str, Path]:
        name = typed.pop("name")
        return name, save_engine(choice, name, typed, options)

    return Form(f"Set up {choice.spec.kind} for {choice.role.upper()}", list(_fields(choice)), save)


def _fields(choice: EngineChoice) -> Iterator[Field]:
    name = choice.spec.name or f"my-{choice.spec.kind}"
    yield Field("name", name, "What --nlu-engine and --asr-engine will call it.")
    for setting in choice.settings:
        text = _written(choice.spec.settings.get(setting.name))
        by_reference = "${" in text
        # A URL or header with a secret written into it is left out rather than shown.
        if not setting.advanced and (setting.secret or by_reference or redact(text) == text):
            yield Field(
                setting.name,
                text,
                hint=f"{setting.help}. {_SECRET_HINT if setting.secret else ''}",
                placeholder="needed" if setting.required else _written(setting.default),
                secret=setting.secret and not by_reference,
            )


def _written(value: object) -> str:
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, default=str)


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
        self.offer(actions.LEAVE_DIALOG, self.dismiss)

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
