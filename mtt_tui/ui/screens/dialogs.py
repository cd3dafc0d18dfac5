"""Small windows over a screen: a message, a question, a line to type."""

from pathlib import Path
from typing import TypeVar

from rich.console import RenderableType
from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.containers import VerticalGroup, VerticalScroll
from textual.content import Content
from textual.events import Key
from textual.screen import ModalScreen
from textual.suggester import Suggester
from textual.widgets import Input, Static

from mtt_tui.reports.styled import ACCENT, BAD, QUIET, plain
from mtt_tui.text.display import visible
from mtt_tui.ui import actions
from mtt_tui.ui.orderly import OrderlyScreen
from mtt_tui.ui.widgets.bars import KeyBar

Result = TypeVar("Result")


class Dialog(ModalScreen[Result], OrderlyScreen[Result]):
    def __init__(self, title: str) -> None:
        super().__init__()
        self._heading = title
        self.offer(actions.QUIT_FROM_DIALOG, lambda: self.app.action_quit())

    def compose(self) -> ComposeResult:
        # A notice of the step before would cover the keys.
        self.app.clear_notifications()
        with VerticalGroup(classes="dialog") as window:
            window.border_title = Content(visible(self._heading))
            yield from self.compose_body()
            yield KeyBar()

    def compose_body(self) -> ComposeResult:
        yield from ()


class MessageDialog(Dialog[None]):
    def __init__(self, title: str, body: RenderableType) -> None:
        super().__init__(title)
        self._body = lines(body) if isinstance(body, str) else body
        self.offer(actions.CLOSE, self.dismiss)

    def compose_body(self) -> ComposeResult:
        with VerticalScroll(classes="dialog-body"):
            yield Static(self._body)


class MenuDialog(Dialog[str | None]):
    """Offers a few choices, each on a key. Gives the key, or `None`."""

    def __init__(self, title: str, choices: dict[str, str]) -> None:
        super().__init__(title)
        self._choices = choices
        self.offer(actions.CANCEL if "b" in choices else actions.LEAVE_MENU, self.dismiss)

    def compose_body(self) -> ComposeResult:
        rows = [
            Text.assemble((key, f"bold {ACCENT}"), "  ", plain(label)) for key, label in self._choices.items()
        ]
        yield Static(Text("\n").join(rows), classes="dialog-body")

    def on_key(self, event: Key) -> None:
        if event.character in self._choices:
            event.stop()
            self.dismiss(event.character)


class PromptDialog(Dialog[str | None]):
    """Asks for one line. Gives `None` if the user backs out."""

    def __init__(self, title: str, hint: str, value: str = "") -> None:
        super().__init__(title)
        self._hint = hint
        self.field = Input(value, compact=True, select_on_focus=False)
        self.field.cursor_blink = False
        self.offer(actions.OK, self._accept)
        self.offer(actions.CANCEL, self.dismiss)

    def compose_body(self) -> ComposeResult:
        yield self.field
        with VerticalGroup(classes="dialog-body"):
            yield Static(lines(self._hint, QUIET), id="feedback")

    def objection(self, value: str) -> str | None:
        """Why `value` will not do, if it will not."""
        return None

    def show_feedback(self, feedback: RenderableType) -> None:
        self.query_one("#feedback", Static).update(feedback)

    @on(Input.Changed)
    def typed(self) -> None:
        self.show_feedback(lines(self._hint, QUIET))

    def _accept(self) -> None:
        if objection := self.objection(self.field.value.strip()):
            self.show_feedback(lines(f"✗ {objection}", BAD))
        else:
            self.dismiss(self.field.value.strip())


class PathSuggester(Suggester):
    def __init__(self) -> None:
        super().__init__(use_cache=False, case_sensitive=True)

    async def get_suggestion(self, value: str) -> str | None:
        folder, slash, start = value.rpartition("/")
        try:
            entries = sorted(Path(folder + slash).expanduser().iterdir())
        except (OSError, RuntimeError, ValueError):
            return None
        for entry in entries:
            if entry.name.startswith(start) and (start or entry.name[0] != ".") and entry.name.isprintable():
                return f"{folder}{slash}{entry.name}{'/' if entry.is_dir() else ''}"
        return None


class PathDialog(PromptDialog):
    """Asks for a path that exists, with completion. An empty answer is allowed."""

    def __init__(self, title: str, hint: str, value: str = "") -> None:
        super().__init__(title, hint, value)
        self.field.suggester = PathSuggester()
        self.offer(actions.COMPLETE, self._complete)

    def objection(self, value: str) -> str | None:
        try:
            return None if not value or Path(value).expanduser().exists() else f"There is nothing at {value}."
        except (OSError, RuntimeError, ValueError) as error:
            return f"That path cannot be used: {error}"

    async def _complete(self) -> None:
        if completed := await PathSuggester().get_suggestion(self.field.value):
            self.field.value = completed
            self.field.action_end()


def lines(text: str, style: str = "") -> Text:
    """Like `plain`, but line breaks stay line breaks."""
    return Text("\n").join(plain(line, style) for line in text.split("\n"))
