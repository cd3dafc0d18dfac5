"""The cases of a run that meet a filter."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain
from pathlib import PureWindowsPath

from rich.cells import cell_len
from rich.text import Text

from mtt_tui.diagnosis.query import is_failure
from mtt_tui.model.answers import Stage
from mtt_tui.model.cases import Case
from mtt_tui.reports.case_text import blamed, outcome
from mtt_tui.reports.styled import ACCENT, OUTCOME_SIGNS, QUIET, WARN, plain, sign
from mtt_tui.text.names import fitted
from mtt_tui.ui.run_state import RunState
from mtt_tui.ui.widgets.row_list import DrawRow, RowList, cell

_DOING = {
    Stage.ASR: "recognising",
    Stage.NLU: "interpreting",
    Stage.NLU_ON_TEXT: "interpreting",
    Stage.ACTION: "replaying",
}
WIDEST_NAME = 14
_LEAST_FOR_OUTCOME, _LEAST_FOR_TWO_NAMES = 22, 45


class PositionList(RowList):
    """Some of a run's cases or a draft's rows, each known by its position among them all."""

    def __init__(self, draw: DrawRow, positions: Iterable[int], selected: set[int], empty: str) -> None:
        """`draw` takes a position."""
        super().__init__(lambda index, width: draw(self.positions[index], width), empty=empty)
        self.positions, self.selected = list(positions), selected
        self._rank: Callable[[int], int] | None = None
        self._matches: Callable[[int], bool] = lambda position: True
        self.set_rows(len(self.positions))

    def select(self, positions: Iterable[int]) -> None:
        chosen = set(positions)
        self.selected.clear()
        self.selected.update(chosen)
        self.refresh()

    @property
    def position(self) -> int | None:
        """That of the case under the cursor."""
        return self.positions[self.cursor] if self.positions else None

    def show(self, positions: list[int], matches: Callable[[int], bool], order: Sequence[int] | None) -> None:
        """Show other cases, staying on the same one or else the next. Only those in `order` can come."""
        current = self.position or 0
        self.positions, self._matches, self._rank = positions, matches, None
        if order is not None:
            ranks = {position: rank for rank, position in enumerate(order)}
            self._matches, self._rank = lambda p: p in ranks and matches(p), lambda p: ranks.get(p, -1)
        self.set_rows(len(positions), self._index(current))

    def _index(self, position: int) -> int:
        return bisect_left(self.positions, self._rank(position) if self._rank else position, key=self._rank)

    def reconsider(self, changed: Iterable[int]) -> None:
        """Cases were judged anew. The one under the cursor stays, even if it no longer meets the filter."""
        current = self.position
        for position in changed:
            index, listed = self._index(position), self.lists(position)
            if self._matches(position) == listed:
                continue
            if not listed:
                self.positions.insert(index, position)
            elif position != current:
                del self.positions[index]
        self.set_rows(len(self.positions), self._index(current or 0))

    def lists(self, position: int) -> bool:
        index = self._index(position)
        return self.positions[index : index + 1] == [position]

    def go_to(self, position: int) -> None:
        self.move_to(self._index(position))

    def reveal(self, position: int) -> None:
        """Scroll to a case and a little beyond it."""
        self.move_to(self._index(position) + 1)

    def go_to_next(self, fits: Callable[[int], bool], direction: int, *, from_top: bool = False) -> bool:
        """Goes round at the end. False if no case fits."""
        start = -1 if from_top else self.cursor
        if direction > 0:
            order = chain(range(start + 1, self.count), range(min(start + 1, self.count)))
        else:
            order = chain(range(start - 1, -1, -1), range(self.count - 1, max(start - 1, -1), -1))
        index = next((i for i in order if fits(self.positions[i])), None)
        if index is not None:
            self.move_to(index)
        return index is not None


class CaseList(PositionList):
    def __init__(self, state: RunState) -> None:
        run = self.run = state.run
        super().__init__(self._row, range(len(run.cases)), state.selected, "No case meets the filter.")
        self.state = state
        ends = (*range(0, len(run.cases), 1 + len(run.cases) // 50), len(run.cases) - 1)
        self._name_width = min(max(len(_name_of(run.cases[position])) for position in ends), WIDEST_NAME)
        self._words_width = sorted(cell_len(run.cases[position].text) for position in ends)[
            len(ends) * 9 // 10
        ]

    def go_to_failure(self, direction: int, *, from_top: bool = False) -> bool:
        return self.go_to_next(partial(is_failure, self.run), direction, from_top=from_top)

    def _row(self, position: int, width: int) -> Text:
        return case_row(self.state, position, width, self._name_width, self._words_width)


def case_row(state: RunState, position: int, width: int, name_width: int = 0, words_width: int = 200) -> Text:
    """The sign, the case's name if there is room for one, its words, and what became of it."""
    case = state.run.cases[position]
    name = (
        Text.assemble(cell(plain(_name_of(case), QUIET), name_width, right=True), "  ")
        if name_width
        else Text()
    )
    room = width - name.cell_len - 4
    # The sentence gets the room that it needs, since the detail has the rest in full.
    share = room * 2 // 5 if case.story else max(room // 2, min(words_width, room - _LEAST_FOR_OUTCOME))
    words = cell(plain(case.text[:room], f"strike {QUIET}" if case.deleted else ""), share)
    mark, note = _state(state, position, room - words.cell_len)
    return Text.assemble(mark, ("●", ACCENT) if position in state.selected else " ", name, words, "  ", note)


def _name_of(case: Case) -> str:
    path = PureWindowsPath(case.audio or case.short_place)
    return path.stem if case.audio else path.name


def _state(state: RunState, position: int, room: int) -> tuple[Text, Text]:
    run, verdict = state.run, state.run.asked_verdict(position)
    if run.live and (stage := run.activity.asking.get(position)):
        return Text("…", ACCENT), Text(_DOING[stage], ACCENT)
    if verdict is None:
        return sign(None), Text("waiting" if run.live else "not asked", QUIET)
    mark, note = sign(verdict), Text()
    if state.workspace.is_edited(position) and not run.cases[position].deleted:
        note.append("edited ", ACCENT)
    elif position in state.suspects:
        note.append("? ", f"bold {WARN}")
    if position in run.repeats.others:
        note.append("unsteady ", WARN)
    if verdict.is_pass:
        words, colour = verdict.intent or "", QUIET
    elif position in run.known:
        mark, words, colour = (
            Text(mark.plain, QUIET),
            f"known: {run.known[position] or outcome(run, position)}",
            QUIET,
        )
    else:
        words, colour = (
            {"asr": "ASR: ", "clip": "clip: "}.get(blamed(run, position) or "", "") + outcome(run, position),
            OUTCOME_SIGNS[verdict.outcome][1],
        )
    is_tight = room < _LEAST_FOR_TWO_NAMES or cell_len(words) > room - note.cell_len
    if verdict.intent_right is False and not verdict.rejection and is_tight:
        # One whole name says more than two halves, and the detail has the expected one.
        words = words.replace(f"{run.cases[position].expected_intents} taken for ", "got ")
    return mark, note.append_text(plain(fitted(words, room - note.cell_len), colour))
