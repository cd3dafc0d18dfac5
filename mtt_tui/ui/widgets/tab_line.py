"""The names of a screen's tabs."""

from collections.abc import Sequence

from rich.style import Style
from rich.text import Text
from textual.events import Click
from textual.widget import Widget

from mtt_tui.reports.styled import ACCENT, QUIET


class TabLine(Widget):
    def __init__(self, names: Sequence[str]) -> None:
        super().__init__(classes="line")
        self.names = list(names)
        self.current = self.names[0]

    def render(self) -> Text:
        gap = "  " if sum(len(name) + 2 for name in self.names) <= self.size.width else " "
        line = Text()
        for name in self.names:
            look = Style.parse(f"bold underline {ACCENT}" if name == self.current else QUIET)
            line.append(name, look + Style(meta={"tab": name})).append(gap)
        return line

    async def on_click(self, event: Click) -> None:
        if name := event.style.meta.get("tab"):
            await self.screen.run_action(f"tab({name!r})")
