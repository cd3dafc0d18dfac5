"""A table whose every row stands for some cases, and opens them."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise, zip_longest
from typing import Any, cast

from rich.console import Group as Stack
from rich.console import RenderableType
from rich.text import Text
from textual import on, work
from textual.app import ComposeResult
from textual.containers import Container, Vertical, VerticalGroup
from textual.message import Message
from textual.widgets import Static

from mtt_tui.diagnosis.query import is_failure
from mtt_tui.reports.styled import QUIET, plain
from mtt_tui.runs.collector import long_lived_objects
from mtt_tui.text.display import counted
from mtt_tui.text.names import apart
from mtt_tui.text.names import fitted as fitted_names
from mtt_tui.ui import actions
from mtt_tui.ui.run_state import RunState
from mtt_tui.ui.views.split_view import SplitView
from mtt_tui.ui.widgets.case_list import case_row
from mtt_tui.ui.widgets.filter_input import FilterInput
from mtt_tui.ui.widgets.row_list import RowList, cell

SECONDS_BETWEEN_LIVE_UPDATES = 2
_FOR_A_CASE = "This key is for a case. Press enter to list this row's cases."


@dataclass(frozen=True, slots=True)
class TabColumn:
    heading: str
    width: int = 0
    """0 shares out the room that is left, and aligns left."""
    ascending: bool = False
    """Which end is the bad one, and so comes first."""
    share: int = 1
    """Its part of the room that is shared out."""
    is_rival: bool = False
    """Whether its names are to be told from those of the column before."""


@dataclass(frozen=True, slots=True)
class Group:
    name: str
    cells: Sequence[Text]
    positions: Sequence[int]
    notes: Sequence[RenderableType] = ()
    sort_keys: Sequence[float | str | None] = ()
    """One for each column, if the table can be sorted."""
    key: object = None
    """What it stands for, where its view needs to know."""


@dataclass(frozen=True, slots=True)
class TabTable:
    columns: Sequence[TabColumn]
    groups: Sequence[Group]
    empty: str = "Nothing here."
    headline: str = ""


class TableView(SplitView):
    @dataclass
    class Opened(Message):
        group: Group
        select: bool = False

    def __init__(self, id: str, noun: str) -> None:
        """`noun` is what its groups hold."""
        super().__init__(id, "part of a name")
        self._noun = noun
        self._table = TabTable((), ())
        self._groups: Sequence[Group] = ()
        self._order: int | None = None
        self.rows = RowList(self._row, empty="Working it out…")
        self.offer(
            actions.ORDER, self._order_by_next, lambda: not (self._groups and self._groups[0].sort_keys)
        )
        self.offer(actions.FIND, self.field.open)

    def compose(self) -> ComposeResult:
        yield self.field
        yield Static(classes="line headline")
        with Container(classes="split"):
            with Vertical(classes="master"):
                yield VerticalGroup(Static(classes="headings"))
                yield self.rows
            yield self.pane

    @property
    def current(self) -> Group | None:
        return self._groups[self.rows.cursor] if self._groups else None

    def first_position(self) -> int | None:
        return self.current.positions[0] if self.current else None

    def enter(self) -> None:
        self.rows.focus()
        self.catch_up()

    def catch_up(self) -> None:
        """Works the table out anew, if what it stands for has changed."""
        raise NotImplementedError

    def show_headline(self, text: str) -> None:
        self._table = replace(self._table, headline=text)
        self.redraw()

    def clear_filter(self) -> bool:
        had_text, self.field.value = bool(self.field.value), ""
        return had_text

    def _open(self, select: bool = False) -> None:
        if self._groups and self._groups[self.rows.cursor].positions:
            self.post_message(self.Opened(self._groups[self.rows.cursor], select))

    def _order_by_next(self) -> None:
        following = 0 if self._order is None else self._order + 1
        self._order = following if following < len(self._groups[0].sort_keys) else None
        self._arrange(keep_cursor=False)

    @on(FilterInput.Changed)
    def filter_typed(self) -> None:
        self._arrange(keep_cursor=False)

    def _arrange(self, *, keep_cursor: bool = True) -> None:
        # At the top, the cursor stays there as a weightier row arrives.
        current = self._groups[self.rows.cursor].name if self.rows.cursor and keep_cursor else None
        wanted, order = self.field.value.casefold(), self._order
        groups = [group for group in self._table.groups if wanted in group.name.casefold()]
        if order is not None:
            column = self._table.columns[order]
            known = [group for group in groups if group.sort_keys[order] is not None]
            known.sort(
                key=lambda g: cast(Any, g.sort_keys[order]),
                reverse=bool(column.width) and not column.ascending,
            )
            groups = known + [group for group in groups if group.sort_keys[order] is None]
        self._groups = groups
        self.rows.empty_text = "No row holds that text." if wanted else self._table.empty
        fallback = self.rows.cursor if keep_cursor else 0
        self.rows.set_rows(
            len(groups), next((i for i, g in enumerate(groups) if g.name == current), fallback)
        )
        self.refresh_bindings()
        self.call_after_refresh(self.redraw)

    @on(RowList.Moved)
    def redraw(self) -> None:
        headline = self.query_one(".headline", Static)
        headline.display = bool(self._table.headline)
        headline.update(plain(self._table.headline), layout=False)
        marks = [
            "" if i != self._order else "↑" if c.ascending or not c.width else "↓"
            for i, c in enumerate(self._table.columns)
        ]
        headings = [
            plain(mark + c.heading, QUIET) for mark, c in zip(marks, self._table.columns, strict=True)
        ]
        line = self._laid_out(headings, self.rows.scrollable_content_region.width - 2)
        self.query_one(".headings", Static).update(Text.assemble("  ", line), layout=False)
        group = self._groups[self.rows.cursor] if self._groups else None
        title = (
            f"{self.rows.cursor + 1:,} of {len(self._groups):,} · {counted(len(group.positions), self._noun)}"
            if group
            else ""
        )
        self.pane.set_title(title)
        self.pane.update(self._describe(group) if group else "", layout=False)

    def _describe(self, group: Group) -> RenderableType:
        raise NotImplementedError

    def _row(self, index: int, width: int) -> Text:
        return self._laid_out(self._groups[index].cells, width)

    def _laid_out(self, cells: Sequence[Text], width: int) -> Text:
        columns = self._table.columns
        # Text stands a little apart from a figure on its left.
        gaps = [" " * (1 + bool(left.width and not right.width)) for left, right in pairwise(columns)]
        room = width - sum(column.width for column in columns) - len("".join(gaps)) - 1
        shares = sum(column.share for column in columns if not column.width) or 1
        widths = [column.width or room * column.share // shares for column in columns]
        fitted = (
            cell(text, size, right=bool(column.width))
            for text, size, column in zip(_shortened(cells, widths, columns), widths, columns, strict=True)
        )
        return Text().join(Text.assemble(text, gap) for text, gap in zip_longest(fitted, gaps, fillvalue=""))


class GroupsView(TableView):
    def __init__(self, state: RunState, tabulate: Callable[[RunState], TabTable], id: str) -> None:
        super().__init__(id, "case")
        self.state, self._tabulate = state, tabulate
        self._version, self._updating = -1, False
        self.offer(actions.OPEN_GROUP, self._open)
        self.offer(actions.SELECT_FAILURES, partial(self._open, select=True))

    def why_not(self, key: str) -> str | None:
        is_for_a_case = any(key == action.key for action in actions.ON_A_CASE)
        return _FOR_A_CASE if is_for_a_case else super().why_not(key)

    def catch_up(self) -> None:
        if self._version != self.state.run.version and not self._updating:
            self._updating = True
            self._update()

    @work
    async def _update(self) -> None:
        run = self.state.run
        try:
            while self.display and self._version != run.version:
                self._version = run.version
                self._table = await asyncio.to_thread(self._work_out)
                self._arrange()
                if run.live:
                    await asyncio.sleep(SECONDS_BETWEEN_LIVE_UPDATES)
        finally:
            self._updating = False

    def _work_out(self) -> TabTable:
        with long_lived_objects():
            return self._tabulate(self.state)

    def _describe(self, group: Group) -> RenderableType:
        """The group's notes, then as many of its cases as fit, failures first."""
        run, size = self.state.run, self.pane.size
        examples = sorted(group.positions[:2000], key=lambda position: not is_failure(run, position))
        rows = [case_row(self.state, position, size.width) for position in examples[: size.height]]
        for row in rows:
            row.truncate(size.width, overflow="ellipsis")
        return Stack(*group.notes, *([""] if group.notes and size.height > 12 else []), *rows)


def _shortened(cells: Sequence[Text], widths: Sequence[int], columns: Sequence[TabColumn]) -> list[Text]:
    texts = [text.plain for text in cells]
    for at, column in enumerate(columns):
        if column.is_rival and max(map(len, texts[at - 1 : at + 1])) > widths[at]:
            # Each must fit its own column, so the shorter lends the longer no room.
            spare = abs(len(texts[at]) - len(texts[at - 1]))
            texts[at - 1 : at + 1] = apart(texts[at - 1], texts[at], 2 * widths[at] - spare, cut=False)
    short = (
        text if text[:1] == "…" else fitted_names(text, size)
        for text, size in zip(texts, widths, strict=True)
    )
    return [old if new == old.plain else Text(new) for old, new in zip(cells, short, strict=True)]
