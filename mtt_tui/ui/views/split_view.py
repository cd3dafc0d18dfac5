"""What every tab with rows has: a filter, and a pane about the current row that can be enlarged."""

from textual import on
from textual.containers import Vertical

from mtt_tui.ui import actions
from mtt_tui.ui.actions import Acting, Action
from mtt_tui.ui.widgets.filter_input import FilterInput
from mtt_tui.ui.widgets.row_list import Pane, RowList


class SplitView(Acting, Vertical):
    rows: RowList

    def __init__(self, id: str, filter_hint: str) -> None:
        super().__init__(id=id)
        self.field, self.pane = FilterInput(filter_hint), Pane()
        self.offer(actions.ENLARGE, self._switch_size)

    def redraw(self) -> None:
        raise NotImplementedError

    def allows(self, action: Action) -> bool:
        return not self.field.has_focus

    def on_resize(self) -> None:
        self.call_after_refresh(self.redraw)

    def _switch_size(self) -> None:
        self.toggle_class("-enlarged")
        self.on_resize()

    @on(FilterInput.Closed)
    def filter_closed(self) -> None:
        self.rows.focus()
