"""A list that draws only its visible rows, so its cost does not depend on its length."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

from rich.style import Style
from rich.text import Text
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.events import Click
from textual.geometry import Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.widgets import Static

from mtt_tui.reports.styled import ACCENT, QUIET

DrawRow = Callable[[int, int], Text]
"""Takes a row's index and the width available."""


class RowList(ScrollView, can_focus=True):
    COMPONENT_CLASSES: ClassVar[set[str]] = {"row-list--cursor"}
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "step(-1)", show=False),
        Binding("down,j", "step(1)", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("pagedown,space", "page(1)", show=False),
        Binding("home,g", "edge(-1)", show=False),
        Binding("end,G", "edge(1)", show=False),
    ]

    @dataclass
    class Moved(Message):
        """The user moved the cursor."""

        row_list: "RowList"

        @property
        def control(self) -> "RowList":
            return self.row_list

    def __init__(self, draw: DrawRow, *, empty: str = "", id: str | None = None, classes: str = "") -> None:
        super().__init__(id=id, classes=classes)
        self._draw = draw
        self.empty_text = empty
        self.count = 0
        self.cursor = 0
        self.can_select: Callable[[int], bool] = lambda index: True

    def set_rows(self, count: int, cursor: int = 0) -> None:
        """Change the rows, keeping the cursor on the same line of the screen."""
        line = self.cursor - self.scroll_offset.y
        self.count = count
        self.cursor = max(0, min(cursor, count - 1))
        self.virtual_size = Size(0, count)
        if self.cursor - self.scroll_offset.y != line:
            self.scroll_to(y=max(0, self.cursor - line), animate=False, immediate=True, force=True)
            self._reveal_cursor()
        self.refresh()

    def move_to(self, index: int) -> None:
        self.cursor = max(0, min(index, self.count - 1))
        self._reveal_cursor()
        self.refresh()

    def on_resize(self) -> None:
        self._reveal_cursor()

    def render_line(self, y: int) -> Strip:
        index, width = self.scroll_offset.y + y, self.scrollable_content_region.width
        style = self.rich_style
        if index >= self.count:
            row = Text(f"  {self.empty_text}" if index == 0 else "", QUIET)
        elif index == self.cursor:
            row = Text.assemble(("▸ ", f"bold {ACCENT}"), self._draw(index, width - 2))
            style = self.get_component_rich_style("row-list--cursor")
            if style.reverse:
                # Coloured words would turn into coloured blocks.
                row = Text(row.plain)
        else:
            row = Text.assemble("  ", self._draw(index, width - 2))
        row.truncate(width, overflow="ellipsis", pad=True)
        row.stylize_before(row.style)
        strip = Strip(row.render(self.app.console), width)
        return strip.apply_style(style + Style(meta={"row": index}))

    def action_step(self, step: int) -> None:
        self._move_by_hand(self.cursor + step, 1 if step > 0 else -1)

    def action_page(self, direction: int) -> None:
        self.action_step(direction * max(1, self.scrollable_content_region.height - 1))

    def action_edge(self, direction: int) -> None:
        self.action_step(direction * self.count)

    def on_click(self, event: Click) -> None:
        index = event.style.meta.get("row")
        if index is not None and index < self.count and self.can_select(index):
            self._move_by_hand(index, 1)
            if event.chain == 2:
                self.app.simulate_key("enter")

    def _move_by_hand(self, index: int, direction: int) -> None:
        index = min(max(0, index), self.count - 1)
        onward = range(index, self.count if direction > 0 else -1, direction)
        backward = range(index, -1 if direction > 0 else self.count, -direction)
        selectable = (i for rows in (onward, backward) for i in rows if i >= 0 and self.can_select(i))
        self.move_to(next(selectable, self.cursor))
        self.post_message(self.Moved(self))

    def _reveal_cursor(self) -> None:
        height, top = self.scrollable_content_region.height, self.scroll_offset.y
        if not height:
            return
        margin = 1 if height > 4 else 0
        wanted = min(max(top, self.cursor + margin + 1 - height), self.cursor - margin)
        wanted = max(0, min(wanted, self.count - height))
        if wanted != top:
            self.scroll_to(y=wanted, animate=False, immediate=True, force=True)


def cell(text: Text, width: int, *, right: bool = False) -> Text:
    """`text` cut or padded to a column of `width` terminal cells."""
    text = text.copy()
    text.truncate(max(width, 1), overflow="ellipsis")
    padding = " " * (width - text.cell_len)
    return Text.assemble(padding, text) if right else Text.assemble(text, padding)


class Pane(Static):
    """Says more about the row under a list's cursor."""

    def set_title(self, title: str) -> None:
        self.border_title = Content(f" {title} " if title else "")
