"""The list of cases, its filter, and the detail of the case under the cursor."""

import asyncio
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import partial

from textual import on, work
from textual.app import ComposeResult
from textual.containers import Container, Vertical
from textual.widgets import Static

from mtt_tui.diagnosis.query import Query
from mtt_tui.reports.styled import ACCENT, plain
from mtt_tui.ui import actions
from mtt_tui.ui.actions import Acting, Action
from mtt_tui.ui.fixing import Fixer
from mtt_tui.ui.run_state import RunState
from mtt_tui.ui.screens.detail import DetailScreen
from mtt_tui.ui.widgets.case_detail import case_detail
from mtt_tui.ui.widgets.case_list import CaseList
from mtt_tui.ui.widgets.filter_input import FilterInput
from mtt_tui.ui.widgets.row_list import Pane, RowList

FILTER_HINT = "words, intent:  entity:  speaker:  outcome:  kind:  (-term excludes)"
LINES_FOR_FULL_DETAIL = 18
CASES_PER_SLICE = 1000


class CasesView(Acting, Vertical):
    def __init__(self, state: RunState) -> None:
        super().__init__(id="Cases")
        self.state, self.run = state, state.run
        self.cases = CaseList(state)
        self.field = FilterInput(FILTER_HINT)
        self.pane = Pane()
        self.filter = Query()
        self._scope: Sequence[int] | None = None
        """The cases of the cause or table row that was opened."""
        self._following = self.run.live
        """Until the user moves it, the cursor keeps up with a live run."""
        self._changed_meanwhile: set[int] | None = None
        self.offer(actions.DETAIL, self._open_detail)
        self.offer(actions.NEXT_FAILURE, partial(self._go_to_failure, 1))
        self.offer(actions.PREVIOUS_FAILURE, partial(self._go_to_failure, -1))
        self.offer(actions.FAILURES_ONLY, self._switch_failures_only)
        self.offer(actions.FILTER, self._open_filter)
        self.offer(actions.SELECT, self._switch_selection)
        self.offer(actions.SELECT_ALL, self._select_all)
        Fixer(self, self.cases, self.cursor_moved, takes_selection=True).offer_on_cases()

    def compose(self) -> ComposeResult:
        yield Static(classes="line headline")
        yield self.field
        with Container(classes="split"):
            yield self.cases.add_class("master")
            yield self.pane

    def on_mount(self) -> None:
        if not self.run.live:
            self.cases.go_to_failure(1, from_top=True)

    def on_resize(self) -> None:
        self.call_after_refresh(self.redraw)

    def allows(self, action: Action) -> bool:
        return not self.field.has_focus

    def enter(self) -> None:
        self.cases.focus()
        self.redraw()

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
        position, size = self.cases.position, self.pane.size
        brief = size.height < LINES_FOR_FULL_DETAIL or self._wrong_turn_is_far(position, size.height)
        detail = "" if position is None else case_detail(self.state, position, size.width or 78, brief=brief)
        self.pane.update(detail, layout=False)
        place = f"{min(self.cases.cursor + 1, self.cases.count):,} of {self.cases.count:,}"
        place += " · failures only" if self.filter.failures_only else ""
        if count := len(self.state.selected):
            place += f" · {count:,} selected: a accept, l relabel, m mark, D delete"
        self.pane.set_title(place)

    def _wrong_turn_is_far(self, position: int | None, height: int) -> bool:
        """The pane does not scroll, so a long story must not push its mistake out of it."""
        verdict = None if position is None else self.run.verdicts[position]
        wrong = verdict.first_wrong_step if verdict else None
        return wrong is not None and wrong.index > height // 2

    def show_group(self, name: str, positions: Sequence[int] | None) -> None:
        """Narrow the list to these cases; `None` widens it again."""
        self._scope, self._following = positions, False
        self.state.selected = set()
        headline = self.query_one(".headline", Static)
        headline.display = positions is not None
        headline.update(plain(f"› {name}", f"bold {ACCENT}"))
        with self.field.prevent(FilterInput.Changed):
            self.field.value = ""
        self.filter = Query()
        self._select(to_first_failure=positions is not None)

    def clear_filter(self) -> bool:
        """False if there was nothing to clear."""
        if self.state.selected:
            self._set_selection(())
            return True
        if self.filter == Query():
            return False
        self.field.value = ""
        self._apply(Query())
        return True

    @on(RowList.Moved)
    def cursor_moved(self) -> None:
        self._following = False
        self.redraw()

    def _go_to_failure(self, direction: int) -> None:
        if not self.cases.go_to_failure(direction):
            self.notify("No failure in this list.")
        self.cursor_moved()

    def _open_detail(self) -> None:
        if self.cases.position is not None:
            self._following = False
            self.app.push_screen(DetailScreen(self.cases), lambda _: self.redraw())

    def _switch_selection(self) -> None:
        if (position := self.cases.position) is not None:
            self.cases.move_to(self.cases.cursor + 1)
            self._set_selection(self.state.selected ^ {position})

    def _select_all(self) -> None:
        self._set_selection(() if self.state.selected >= set(self.cases.positions) else self.cases.positions)

    def _set_selection(self, positions: Iterable[int]) -> None:
        self.state.selected, self._following = set(positions), False
        self.cases.refresh()
        self.redraw()

    def _switch_failures_only(self) -> None:
        self._apply(replace(self.filter, failures_only=not self.filter.failures_only))

    def _open_filter(self) -> None:
        self.field.open()

    @on(FilterInput.Changed)
    def filter_typed(self, event: FilterInput.Changed) -> None:
        self._apply(replace(self.filter, text=event.value))

    @on(FilterInput.Closed)
    def filter_closed(self) -> None:
        self.cases.focus()

    def _apply(self, query: Query) -> None:
        if query != self.filter:
            self.filter = query
            self._select()

    @work(exclusive=True, group="filter")
    async def _select(self, *, to_first_failure: bool = False) -> None:
        """Works in slices, so that keys are handled meanwhile and a newer filter can take over."""
        matches = self.filter.matcher(self.run)
        candidates = range(len(self.run.cases)) if self._scope is None else self._scope
        changed = self._changed_meanwhile = set()
        positions: list[int] = []
        for start in range(0, len(candidates), CASES_PER_SLICE):
            if start:
                self.pane.set_title(f"filtering, {start / len(candidates):.0%}")
                await asyncio.sleep(0)
            positions += filter(matches, candidates[start : start + CASES_PER_SLICE])
        self._changed_meanwhile = None
        if self._scope is None:
            self.cases.show(positions, matches)
        else:
            ranks = {position: rank for rank, position in enumerate(candidates)}
            self.cases.show(positions, lambda p: p in ranks and matches(p), lambda p: ranks.get(p, -1))
        self.cases.reconsider(changed)
        # An edit is never for a row that is out of sight.
        self.state.selected &= set(positions) if self.state.selected else set()
        if to_first_failure and not self.cases.go_to_failure(1, from_top=True):
            self.cases.move_to(0)
        self.redraw()
