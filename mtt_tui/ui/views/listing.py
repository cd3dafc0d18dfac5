"""A list that can be searched, narrowed to a group and selected from, with the current row's detail."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import replace

from textual import on, work
from textual.app import ComposeResult
from textual.containers import Container
from textual.widgets import Static

from mtt_tui.diagnosis.query import Query, Searched
from mtt_tui.reports.styled import ACCENT, plain
from mtt_tui.ui import actions
from mtt_tui.ui.actions import Action
from mtt_tui.ui.views.split_view import SplitView
from mtt_tui.ui.widgets.case_list import PositionList
from mtt_tui.ui.widgets.filter_input import FilterInput

CASES_PER_SLICE = 1000


class Listing(SplitView):
    rows: PositionList

    def __init__(self, rows: PositionList, searched: Searched, hint: str, id: str) -> None:
        super().__init__(id, hint)
        self.rows, self._searched = rows, searched
        self.headline = Static(classes="line headline")
        self.filter = Query()
        self._scope: Sequence[int] | None = None
        """The cases of the group that was opened, in its order."""
        self._changed_meanwhile: set[int] | None = None
        self._is_narrowed_unasked = False
        """Then a search looks at every row, and `b` has no filter to clear."""

    def offer_filter_and_selection(self, only: Action) -> None:
        """`only` leaves just the rows that need work."""
        self.offer(only, self._switch_failures_only, lambda: self.filter.failures_only)
        self.offer(actions.ALL_CASES, self._switch_failures_only, lambda: not self.filter.failures_only)
        self.offer(actions.FILTER, self.field.open)
        self.offer(actions.SELECT, self._switch_selection)
        self.offer(actions.SELECT_ALL, self._select_all)

    def compose(self) -> ComposeResult:
        yield self.headline
        yield self.field
        with Container(classes="split"):
            yield self.rows.add_class("master")
            yield self.pane

    def enter(self) -> None:
        self.rows.focus()
        self.redraw()

    @property
    def place(self) -> str:
        return f"{min(self.rows.cursor + 1, self.rows.count):,} of {self.rows.count:,}"

    def on_row_list_moved(self) -> None:
        self.cursor_moved()

    def cursor_moved(self) -> None:
        self.redraw()

    def show_group(self, name: str, positions: Sequence[int] | None) -> None:
        """Narrow the list to these cases; `None` widens it again."""
        self._scope, self._is_narrowed_unasked = positions, False
        self.rows.select(())
        self.headline.display = bool(name)
        self.headline.update(plain(f"› {name}", f"bold {ACCENT}"))
        with self.field.prevent(FilterInput.Changed):
            self.field.value = ""
        self.filter = Query()
        self._list_matches(to_first_failure=positions is not None)

    def clear_filter(self) -> bool:
        """False if there was nothing to clear."""
        if self.rows.selected:
            self._set_selection(())
            return True
        if self.filter == Query(failures_only=self._is_narrowed_unasked):
            return False
        self.field.value = ""
        self._apply(Query(failures_only=self._is_narrowed_unasked))
        return True

    def show_failures(self) -> None:
        self._is_narrowed_unasked, self.filter = True, Query(failures_only=True)
        self._list_matches(to_first_failure=True)

    def _switch_failures_only(self) -> None:
        self._is_narrowed_unasked = False
        self._apply(replace(self.filter, failures_only=not self.filter.failures_only))
        self.refresh_bindings()

    def _switch_selection(self) -> None:
        if (position := self.rows.position) is not None:
            self.rows.selected ^= {position}
            self.rows.move_to(self.rows.cursor + 1)
            self.cursor_moved()

    def _select_all(self) -> None:
        self._set_selection(() if self.rows.selected >= set(self.rows.positions) else self.rows.positions)

    def _set_selection(self, positions: Iterable[int]) -> None:
        self.rows.select(positions)
        self.cursor_moved()

    @on(FilterInput.Changed)
    def filter_typed(self, event: FilterInput.Changed) -> None:
        only = not event.value if self._is_narrowed_unasked else self.filter.failures_only
        self._apply(Query(event.value, only))

    def _apply(self, query: Query) -> None:
        if query != self.filter:
            self.filter = query
            self._list_matches()

    @work(exclusive=True, group="filter")
    async def _list_matches(self, *, to_first_failure: bool = False) -> None:
        """Works in slices, so that keys are handled meanwhile and a newer filter can take over."""
        matches = self.filter.among(self._searched)
        candidates = range(len(self._searched.cases)) if self._scope is None else self._scope
        changed = self._changed_meanwhile = set()
        positions: list[int] = []
        for start in range(0, len(candidates), CASES_PER_SLICE):
            if start:
                self.pane.set_title(f"filtering, {start / len(candidates):.0%}")
                await asyncio.sleep(0)
            positions += filter(matches, candidates[start : start + CASES_PER_SLICE])
        self._changed_meanwhile = None
        self.rows.show(positions, matches, self._scope)
        self.rows.reconsider(changed)
        if self.rows.selected:
            # An edit is never for a row that is out of sight.
            self.rows.selected.intersection_update(positions)
        if to_first_failure and not self.rows.go_to_next(self._searched.is_failure, 1, from_top=True):
            self.rows.move_to(0)
        self.refresh_bindings()
        self.redraw()
