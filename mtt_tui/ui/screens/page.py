"""A full screen of text to scroll through."""

from typing import ClassVar

from rich.console import RenderableType
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static

from mtt_tui.ui import actions
from mtt_tui.ui.orderly import OrderlyScreen
from mtt_tui.ui.widgets.bars import KeyBar, TitleBar


class Page(VerticalScroll):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("k", "scroll_up", show=False),
        Binding("j", "scroll_down", show=False),
        Binding("space", "page_down", show=False),
    ]


class PageScreen(OrderlyScreen[None]):
    def __init__(self, title: str = "", body: RenderableType = "") -> None:
        super().__init__()
        self.title_bar = TitleBar(title)
        self.body = Static(body, markup=False)
        self.page = Page(self.body, classes="page")
        self.offer(actions.BACK, self.dismiss)

    def compose(self) -> ComposeResult:
        yield self.title_bar
        yield self.page
        yield KeyBar()
