"""Choosing a name from a list, by typing part of it."""

from collections.abc import Iterable
from functools import partial

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.widgets import Input, Static

from mtt_tui.reports.styled import QUIET, WARN, plain
from mtt_tui.text.names import fitted
from mtt_tui.ui import actions
from mtt_tui.ui.screens.dialogs import Dialog
from mtt_tui.ui.widgets.row_list import RowList


class Picker(Dialog[str | None]):
    """Gives the name under the cursor. One that is not in the list must be confirmed."""

    def __init__(self, title: str, names: Iterable[str]) -> None:
        """The likeliest names come first."""
        super().__init__(title)
        self.offer(actions.CHOOSE, self._choose_this)
        self.offer(actions.NEXT_CHOICE, partial(self._step, 1))
        self.offer(actions.PREVIOUS_CHOICE, partial(self._step, -1))
        self.offer(actions.CANCEL, self.dismiss)
        self._names = self._shown = list(dict.fromkeys(names))
        self._asked_about = ""
        self._field = Input(placeholder="type part of a name", compact=True)
        self._field.cursor_blink = False
        self._rows, self._note = RowList(self._row, empty="Type a name."), Static(id="verdict")
        self._rows.can_focus = False
        self._rows.set_rows(len(self._shown))

    def compose_body(self) -> ComposeResult:
        yield from (self._field, self._rows, self._note)

    @on(Input.Changed)
    def typed(self) -> None:
        typed = self._field.value.strip()
        parts = typed.casefold().split()
        found = [name for name in self._names if all(part in name.casefold() for part in parts)]
        found.sort(key=lambda name: (name != typed, name.casefold() != typed.casefold()))
        self._shown, self._asked_about = found + ([typed] if typed and typed not in found else []), ""
        self._rows.set_rows(len(self._shown))
        self._rows.move_to(0)
        self._note.update("")

    def _step(self, step: int) -> None:
        self._rows.move_to(self._rows.cursor + step)

    def _choose_this(self) -> None:
        if not self._shown:
            return
        name = self._shown[self._rows.cursor]
        if name in self._names or name == self._asked_about:
            self.dismiss(name)
        else:
            self._asked_about = name
            self._note.update(plain("! Nothing has this name yet. Press enter again to use it.", WARN))

    def _row(self, index: int, width: int) -> Text:
        name = self._shown[index]
        return (
            plain(fitted(name, width))
            if name in self._names
            else Text.assemble(("new: ", QUIET), plain(name))
        )
