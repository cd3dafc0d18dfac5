"""The line that `/` opens."""

from textual.message import Message
from textual.widgets import Input

from mtt_tui.ui import actions
from mtt_tui.ui.actions import Acting


class FilterInput(Acting, Input):
    """Shown while it has the focus or holds text."""

    class Closed(Message):
        pass

    def __init__(self, hint: str) -> None:
        super().__init__(placeholder=hint, compact=True, select_on_focus=False)
        self.offer(actions.KEEP_FILTER, self._close)
        self.offer(actions.CLEAR_FILTER, self._discard)
        self.cursor_blink = self.display = False

    def open(self) -> None:
        self.display = True
        self.screen.set_focus(self)

    def watch_value(self, value: str) -> None:
        self.display = bool(value) or self.has_focus

    def on_blur(self) -> None:
        self.display = bool(self.value)

    def _close(self) -> None:
        self.post_message(self.Closed())

    def _discard(self) -> None:
        self.value = ""
        self._close()
