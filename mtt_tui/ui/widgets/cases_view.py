"""The list of cases, its filter, and the detail of the case under the cursor."""

import asyncio
from collections.abc import Collection
from dataclasses import replace
from typing import ClassVar

from rich.text import Text
from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, Vertical
from textual.widgets import Input, Static

from mtt_tui.reports.styled import ACCENT, QUIET, plain
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.triage.query import Query
from mtt_tui.ui.screens.detail import DetailScreen
from mtt_tui.ui.widgets.case_detail import case_detail
from mtt_tui.ui.widgets.case_list import CaseList
from mtt_tui.ui.widgets.row_list import RowList

FILTER_HINT = "words, intent:  entity:  speaker:  status:  kind:  (-term excludes)"
LINES_FOR_FULL_DETAIL = 18


class FilterInput(Input):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "submit", "keep the filter"),
        Binding("escape", "discard", "clear it"),
    ]

    async def action_discard(self) -> None:
        self.value = ""
        await self.action_submit()


class CasesView(Vertical):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "detail", "detail", tooltip="Open the case in full"),
        Binding("n", "failure(1)", "next/previous ✗", key_display="n/N", tooltip="Go to the next failure"),
        Binding("N", "failure(-1)", show=False, tooltip="Go to the previous failure"),
        Binding("f", "failures_only", "failures", tooltip="Show failures only, or all cases"),
        Binding("slash", "filter", "filter", tooltip="Search and filter the cases"),
    ]

    def __init__(self, run: ScoredRun) -> None:
        super().__init__()
        self.run = run
        self.cases = CaseList(run)
        self.filter = Query()
        self._following = run.live
        """Until the user moves it, the cursor keeps up with a live run."""
        self._changed_meanwhile: set[int] | None = None

    def compose(self) -> ComposeResult:
        yield Static(id="cases-heading", classes="line")
        yield FilterInput(placeholder=FILTER_HINT, id="filter", compact=True, select_on_focus=False)
        with Container(id="cases-body"):
            yield self.cases
            yield Static(id="case-pane")

    def on_mount(self) -> None:
        self.query_one(Input).cursor_blink = False
        self.cases.focus()
        if not self.run.live:
            self.cases.go_to_failure(1, from_top=True)
        self.redraw()

    def on_resize(self) -> None:
        self.call_after_refresh(self.redraw)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not self.query_one(Input).has_focus

    def take_changes(self, positions: Collection[int]) -> None:
        if self._changed_meanwhile is not None:
            self._changed_meanwhile.update(positions)
        self.cases.reconsider(positions)
        if self._following and not self.run.live:
            self._following = False
            self.cases.go_to_failure(1, from_top=True)
        elif self._following and (judged := [p for p in positions if self.run.verdicts[p]]):
            self.cases.reveal(max([*judged, *self.run.activity.asking]))
            self.cases.go_to(max(judged))
        self.redraw()

    def redraw(self) -> None:
        pane, position = self.query_one("#case-pane", Static), self.cases.position
        brief = pane.size.height < LINES_FOR_FULL_DETAIL
        detail = (
            "" if position is None else case_detail(self.run, position, pane.size.width or 78, brief=brief)
        )
        pane.update(detail, layout=False)
        self.query_one("#cases-heading", Static).update(self._heading(), layout=False)

    @on(RowList.Moved)
    def cursor_moved(self) -> None:
        self._following = False
        self.redraw()

    def action_failure(self, direction: int) -> None:
        if not self.cases.go_to_failure(direction):
            self.notify("No failure in this list.")
        self.cursor_moved()

    def action_detail(self) -> None:
        if self.cases.position is not None:
            self._following = False
            self.app.push_screen(DetailScreen(self.cases), lambda _: self.redraw())

    def action_failures_only(self) -> None:
        self.apply_filter(replace(self.filter, failures_only=not self.filter.failures_only))

    def action_filter(self) -> None:
        self.query_one(Input).add_class("-open").focus()

    @on(Input.Changed)
    def filter_typed(self, event: Input.Changed) -> None:
        self.apply_filter(replace(self.filter, text=event.value))

    @on(Input.Submitted)
    @on(Input.Blurred)
    def filter_closed(self) -> None:
        self.query_one(Input).remove_class("-open")
        self.cases.focus()

    def clear_filter(self) -> bool:
        """False if there was nothing to clear."""
        if self.filter == Query():
            return False
        self.query_one(Input).value = ""
        self.apply_filter(Query())
        return True

    def apply_filter(self, query: Query) -> None:
        self.filter = query
        self._select(query)

    @work(exclusive=True, group="filter")
    async def _select(self, query: Query) -> None:
        """Works in slices, so that keys are handled meanwhile and a newer filter can take over."""
        matches, total = query.matcher(self.run), len(self.run.cases)
        changed = self._changed_meanwhile = set()
        positions: list[int] = []
        for start in range(0, total, 2000):
            positions += filter(matches, range(start, min(start + 2000, total)))
            await asyncio.sleep(0)
        self._changed_meanwhile = None
        self.cases.show(positions, matches)
        self.cases.reconsider(changed)
        self.redraw()

    def _heading(self) -> Text:
        name = "Failures" if self.filter.failures_only else "Cases"
        place = f"{min(self.cases.cursor + 1, self.cases.count):,} of {self.cases.count:,}"
        heading = Text.assemble((name, f"bold {ACCENT}"), (f"  {place}", QUIET))
        return heading.append_text(plain(f"  / {self.filter.text}", "bold")) if self.filter.text else heading
