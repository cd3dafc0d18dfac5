"""The list of cases, its filter, and the detail of the case under the cursor."""

from collections.abc import Collection, Sequence
from functools import partial

from mtt_tui.diagnosis.query import Query, Searched
from mtt_tui.ui import actions
from mtt_tui.ui.fixing import Fixer
from mtt_tui.ui.run_state import RunState
from mtt_tui.ui.screens.detail import DetailScreen
from mtt_tui.ui.views.listing import Listing
from mtt_tui.ui.widgets.case_detail import case_detail
from mtt_tui.ui.widgets.case_list import CaseList

FILTER_HINT = "words, intent:  entity:  speaker:  outcome:  kind:  (-term excludes)"
LINES_FOR_FULL_DETAIL = 18


class CasesView(Listing):
    def __init__(self, state: RunState) -> None:
        self.cases = CaseList(state)
        super().__init__(self.cases, Searched.of_run(state.run), FILTER_HINT, "Cases")
        self.state, self.run = state, state.run
        self._following = self.run.live
        """Until the user moves it, the cursor keeps up with a live run."""
        self.offer(actions.DETAIL, self._open_detail)
        self.offer(actions.NEXT_FAILURE, partial(self._go_to_failure, 1))
        self.offer(actions.PREVIOUS_FAILURE, partial(self._go_to_failure, -1))
        self.offer_filter_and_selection(actions.FAILURES_ONLY)
        Fixer(self, self.cases, self.cursor_moved, takes_selection=True).offer_on_cases()

    def on_mount(self) -> None:
        if not self.run.live:
            self._open_on_failures()

    def _open_on_failures(self) -> None:
        if self.filter == Query() and self._scope is None and self.cases.go_to_failure(1, from_top=True):
            self.show_failures()

    def take_changes(self, positions: Collection[int]) -> None:
        if self._changed_meanwhile is not None:
            self._changed_meanwhile.update(positions)
        self.cases.reconsider(positions)
        if self._following and not self.run.live:
            self._following = False
            self._open_on_failures()
        elif self._following and (judged := [p for p in positions if self.run.verdicts[p]]):
            self.cases.reveal(max([*judged, *self.run.activity.asking]))
            self.cases.go_to(max(judged))
        self.redraw()

    def redraw(self) -> None:
        position, size = self.cases.position, self.pane.size
        is_roomy = size.height >= LINES_FOR_FULL_DETAIL or self.has_class("-enlarged")
        brief = not is_roomy or self._wrong_turn_is_far(position, size.height)
        detail = "" if position is None else case_detail(self.state, position, size.width or 78, brief=brief)
        self.pane.update(detail, layout=False)
        place = self.place + " · failures only · f shows all" * self.filter.failures_only
        if count := len(self.state.selected):
            place += f" · {count:,} selected: a accept, l relabel, m mark, D delete"
        self.pane.set_title(place)

    def _wrong_turn_is_far(self, position: int | None, height: int) -> bool:
        """The pane does not scroll, so a long story must not push its mistake out of it."""
        verdict = None if position is None else self.run.verdicts[position]
        wrong = verdict.first_wrong_step if verdict else None
        return wrong is not None and (wrong.index > height // 2 or wrong.kind in ("check", "turn"))

    def show_group(self, name: str, positions: Sequence[int] | None) -> None:
        self._following = False
        super().show_group(name, positions)
        if (
            positions is None
            and not self.run.live
            and any(map(self._searched.is_failure, range(len(self.run.cases))))
        ):
            self.show_failures()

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
