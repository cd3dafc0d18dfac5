"""The first and last lines of every screen."""

from rich.style import Style
from rich.text import Text
from textual.binding import Binding
from textual.events import Click
from textual.keys import format_key
from textual.widget import Widget
from textual.widgets import Static

from mtt_tui.reports.styled import ACCENT, QUIET, plain

_LAST = ("back", "help", "quit")
_KEY_NAMES = {"escape": "esc", "enter": "enter", "tab": "tab", "space": "space", "backspace": "backspace"}


def key_name(binding: Binding) -> str:
    return _KEY_NAMES.get(binding.key) or format_key(binding.key)


class TitleBar(Widget):
    def __init__(self, title: str = "") -> None:
        super().__init__()
        self._title = title
        self._right = Text()

    def show(self, title: str, right: Text | None = None) -> None:
        self._title, self._right = title, right or Text()
        self.refresh()

    def render(self) -> Text:
        left = Text.assemble(("mtt  ", f"bold {ACCENT}"), plain(self._title, "bold"), no_wrap=True)
        left.truncate(max(self.size.width - self._right.cell_len - 1, 5), overflow="ellipsis", pad=True)
        return Text.assemble(left, " ", self._right, no_wrap=True)


class KeyBar(Static):
    """A footer that wraps, so that no key is hidden on a narrow terminal."""

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda screen: self._draw())
        self._draw()

    def on_resize(self) -> None:
        self._draw()

    def _draw(self) -> None:
        bar, column, seen = Text(), 0, set()
        bindings = self.screen.active_bindings.values()
        # Textual lists inherited keys first; "back" belongs at the end, beside "help" and "quit".
        for _, binding, enabled, _ in sorted(
            bindings, key=lambda active: active.binding.description in _LAST
        ):
            if not binding.show or not binding.description or binding.action in seen:
                continue
            seen.add(binding.action)
            key = binding.key_display or key_name(binding)
            item = Text.assemble(
                (key, f"bold {ACCENT}"), " ", binding.description, style="" if enabled else QUIET
            )
            item.stylize(Style(meta={"key": binding.key}))
            if column:
                fits = column + 2 + item.cell_len <= (self.size.width or self.app.size.width - 2)
                bar.append("  " if fits else "\n")
                column = column + 2 if fits else 0
            bar.append_text(item)
            column += item.cell_len
        if bar != self.content:
            self.update(bar)

    def on_click(self, event: Click) -> None:
        if key := event.style.meta.get("key"):
            self.app.simulate_key(key)


def progress_bar(done: float, width: int) -> Text:
    """Two different glyphs, so that it reads without colour."""
    filled = round(done * width)
    return Text.assemble(("━" * filled, ACCENT), ("┄" * (width - filled), QUIET))
