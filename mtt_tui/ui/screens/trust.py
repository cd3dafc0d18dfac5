"""Asking before a stranger's run starts an engine."""

from functools import partial
from typing import Any

from rich.table import Table
from textual.app import App, ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Static

from mtt_tui.model.errors import InputError
from mtt_tui.reports.styled import QUIET, plain
from mtt_tui.ui import actions
from mtt_tui.ui.screens.dialogs import Dialog, MessageDialog, lines
from mtt_tui.workflows.trust import NOT_TRUSTED, SetUp

_RISK = f"This {NOT_TRUSTED}. Its engine may run code as you, and may be sent your keys."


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
