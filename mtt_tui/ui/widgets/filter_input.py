"""The line that `/` opens."""

from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.message import Message
from textual.widgets import Input


class FilterInput(Input):
    """Shown while it has the focus or holds text."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "close", "keep the filter"),
        Binding("escape", "discard", "clear it"),
    ]

    class Closed(Message):
        pass

    def __init__(self, hint: str) -> None:
        super().__init__(placeholder=hint, compact=True, select_on_focus=False)
        self.cursor_blink = self.display = False

    def open(self) -> None:
        self.display = True
        self.screen.set_focus(self)

    def watch_value(self, value: str) -> None:
        self.display = bool(value) or self.has_focus

    def on_blur(self) -> None:
        self.display = bool(self.value)

    def action_close(self) -> None:
        self.post_message(self.Closed())

    def action_discard(self) -> None:
        self.value = ""
        self.action_close()
