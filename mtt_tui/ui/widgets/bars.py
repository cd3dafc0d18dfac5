"""The lines around a screen: its title, its tabs and its keys."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.style import Style
from rich.text import Text
from textual.events import Click
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Static

from mtt_tui.reports.styled import ACCENT, QUIET, plain
from mtt_tui.ui.actions import ALWAYS_SHOWN, Action, available

ROOMY_HEIGHT = 30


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
    """A footer of one line, which leaves the rest to the palette. In a dialog it wraps."""

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda screen: self._draw())
        self._draw()

    def on_resize(self) -> None:
        self._draw()

    def on_click(self, event: Click) -> None:
        if key := event.style.meta.get("key"):
            self.app.simulate_key(key)

    def _draw(self) -> None:
        shown = (action for action, _, _ in available(self.screen) if action.label)
        ordered = sorted(shown, key=lambda action: action.place)
        items = [_item(action) for action in ordered if action.place < ALWAYS_SHOWN]
        last = [_item(action) for action in ordered if action.place >= ALWAYS_SHOWN]
        width = self.size.width or self.app.size.width - 2
        rows = _wrapped(items + last, width)
        while len(rows) > 1 and items and not self.screen.is_modal:
            items.pop()
            rows = _wrapped([*items, *last], width)
        if (bar := Text("\n").join(rows)) != self.content:
            self.update(bar)


def _item(action: Action) -> Text:
    item = Text.assemble((action.shown_as or action.key_name, f"bold {ACCENT}"), " ", action.label)
    item.stylize(Style(meta={"key": action.key}))
    return item


def _wrapped(items: list[Text], width: int) -> list[Text]:
    rows: list[Text] = []
    for item in items:
        if rows and rows[-1].cell_len + 2 + item.cell_len <= width:
            rows[-1].append("  ").append_text(item)
        else:
            rows.append(item.copy())
    return rows


def progress_bar(done: float, width: int) -> Text:
    """Two different glyphs, so that it reads without colour."""
    filled = round(done * width)
    return Text.assemble(("━" * filled, ACCENT), ("┄" * (width - filled), QUIET))


class TabLine(Widget):
    @dataclass
    class Clicked(Message):
        name: str

    def __init__(self, names: Sequence[str]) -> None:
        super().__init__(classes="line")
        self.names = list(names)
        self.current = self.names[0]

    def render(self) -> Text:
        gap = "  " if sum(len(name) + 2 for name in self.names) <= self.size.width else " "
        line, shown = Text(), self.names
        # Where not all fit, the first ones make way for the current one.
        while (
            len(gap.join(shown[: shown.index(self.current) + 1])) > self.size.width
            and shown[0] != self.current
        ):
            shown = shown[1:]
        for name in shown:
            look = Style.parse(f"bold underline {ACCENT}" if name == self.current else QUIET)
            line.append(name, look + Style(meta={"tab": name})).append(gap)
        return line

    def on_click(self, event: Click) -> None:
        if name := event.style.meta.get("tab"):
            self.post_message(self.Clicked(name))
