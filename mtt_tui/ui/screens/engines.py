"""Choosing the engines of a run, and setting one up."""

import asyncio
import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from rich.text import Text
from textual import work
from textual.app import ComposeResult

from mtt_tui.config.options import RunOptions
from mtt_tui.model.errors import InputError
from mtt_tui.reports.styled import ACCENT, QUIET, plain
from mtt_tui.text.display import shown_path, visible
from mtt_tui.text.secrets import redact
from mtt_tui.ui import actions
from mtt_tui.ui.orderly import OrderlyScreen
from mtt_tui.ui.screens.asking import AskScreen
from mtt_tui.ui.screens.dialogs import MessageDialog
from mtt_tui.ui.screens.form import Field, Form
from mtt_tui.ui.widgets.bars import KeyBar, TitleBar
from mtt_tui.ui.widgets.row_list import RowList, cell
from mtt_tui.workflows.engine_setup import EngineChoice, engine_choices, save_engine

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
            self.app.push_screen(AskScreen(self.choice.applied_to(self.options), role=self.choice.role))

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
