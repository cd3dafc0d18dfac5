"""Asking which columns of a table hold the text and the intent."""

import asyncio
from functools import partial
from pathlib import Path

from rich.cells import cell_len
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.widgets import Static

from mtt_tui.config.options import RunOptions
from mtt_tui.formats.reading import read_as
from mtt_tui.formats.table.glance import Glance, glance_at
from mtt_tui.formats.table.guess import values_of
from mtt_tui.formats.table.names import ROLES, as_flag, format_choice
from mtt_tui.reports.styled import ACCENT, QUIET, WARN, plain
from mtt_tui.ui import actions
from mtt_tui.ui.orderly import OrderlyApp
from mtt_tui.ui.screens.dialogs import Dialog
from mtt_tui.ui.widgets.row_list import RowList
from mtt_tui.workflows.preview import in_force

_MOST_VALUES = 8
_MOST_NAME_WIDTH = 20
_ROLE_WIDTH = 10


def look_at_columns(path: Path, options: RunOptions) -> Glance | None:
    """Reads the file, so it belongs in a thread."""
    with read_as(in_force(options)[0]):
        return glance_at(path)


async def ask_columns(app: OrderlyApp, path: Path, options: RunOptions, *, if_unknown: bool) -> str | None:
    """A value for `--columns`, if one was chosen."""
    with app.keys_held():
        glance = await asyncio.to_thread(look_at_columns, path, options)
    if if_unknown and (glance is None or glance.is_readable):
        return None
    if glance is None:
        app.notify("This file has no columns to choose.")
        return None
    return await app.push_screen_wait(ColumnsDialog(path, glance))


def describe_unknown(glance: Glance) -> RenderableType:
    table = Table.grid(padding=(0, 2, 0, 0), expand=True)
    table.add_column(no_wrap=True, max_width=_MOST_NAME_WIDTH)
    table.add_column(style=QUIET, no_wrap=True, ratio=1)
    for name, values in _columns(glance, glance.has_header):
        table.add_row(plain(name), plain(values))
    return Group(Text("Which columns are the text and the intent? Press enter to say.", WARN), "", table)


class ColumnsDialog(Dialog[str | None]):
    """Gives a value for `--columns`."""

    DEFAULT_CSS = """
    ColumnsDialog RowList { max-height: 45vh; margin: 1 0; }
    ColumnsDialog #outcome { margin-bottom: 1; }
    """

    def __init__(self, path: Path, glance: Glance) -> None:
        super().__init__(f"Columns of {path.name}")
        self.offer(actions.OK, self._accept)
        self.offer(actions.TEXT_COLUMN, partial(self._mark, "transcription"))
        self.offer(actions.INTENT_COLUMN, partial(self._mark, "intent"))
        self.offer(actions.FIRST_ROW, self._switch_first_row, lambda: self._glance.is_sure)
        self.offer(actions.CANCEL, self.dismiss)
        self._glance, self._has_header, self._positions = glance, glance.has_header, glance.likeliest()
        self._columns = _columns(glance, glance.has_header)
        self._rows, self._outcome = RowList(self._row), Static(id="outcome")
        self._rows.set_rows(glance.width)
        self._rows.styles.height = glance.width

    def compose_body(self) -> ComposeResult:
        if doubt := self._glance.doubt:
            yield Static(plain(doubt, WARN))
        yield Static(plain("Move to a column, and press t for the text or i for the intent.", QUIET))
        yield from (self._rows, self._outcome)

    def on_mount(self) -> None:
        self._show()

    def _mark(self, column: str) -> None:
        """A column that had another role trades places."""
        at, before = self._rows.cursor, self._positions.get(column)
        others = {name: before if place == at else place for name, place in self._positions.items()}
        self._positions = {name: place for name, place in others.items() if place is not None} | {column: at}
        self._show()

    def _switch_first_row(self) -> None:
        self._has_header = not self._has_header
        self._columns = _columns(self._glance, self._has_header)
        self._show()

    def _accept(self) -> None:
        self.dismiss(format_choice(self._glance.choice(self._positions, self._has_header)))

    def _show(self) -> None:
        flag = as_flag(self._glance.choice(self._positions, self._has_header))
        said = Text.assemble(("On the command line: ", QUIET), plain(flag))
        if not self._glance.is_sure:
            first = "names the columns" if self._has_header else "is a case"
            said = Text.assemble(f"The first row {first}.\n", said)
        self._outcome.update(said)
        self._rows.refresh()

    def _row(self, index: int, width: int) -> Text:
        role = next((role for role, column in ROLES.items() if self._positions.get(column) == index), "")
        name, values = map(plain, self._columns[index])
        name.truncate(
            min(max(cell_len(each) for each, _ in self._columns), _MOST_NAME_WIDTH),
            overflow="ellipsis",
            pad=True,
        )
        values.stylize(QUIET)
        return Text.assemble(
            (role[: _ROLE_WIDTH - 1].ljust(_ROLE_WIDTH), f"bold {ACCENT}"), name, "  ", values
        )


def _columns(glance: Glance, has_header: bool) -> list[tuple[str, str]]:
    """Each one's name, and its first few values."""
    names = [cell.strip() if has_header else "" for cell in glance.rows[0]]
    values = (list(dict.fromkeys(values_of(glance.rows[has_header:], at))) for at in range(glance.width))
    return [
        (name or f"column {at}", " · ".join(" ".join(value.split()) for value in its[:_MOST_VALUES]))
        for at, (name, its) in enumerate(zip(names, values, strict=True), 1)
    ]
