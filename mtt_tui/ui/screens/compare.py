"""What changed between two runs, with both answers side by side."""

import asyncio
from collections.abc import Collection
from functools import partial
from pathlib import Path

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text
from textual import on, work
from textual.app import ComposeResult
from textual.containers import Container
from textual.widgets import Static

from mtt_tui.diagnosis.intervals import intervals
from mtt_tui.model.errors import InputError
from mtt_tui.reports.case_text import answer_parts, outcome
from mtt_tui.reports.diff import RunDiff, diff_runs
from mtt_tui.reports.diff_groups import FIXED, REGRESSED, DiffGroup, Sides, grouped
from mtt_tui.reports.headline import SCOPE_RATES, engine_names
from mtt_tui.reports.styled import BAD, GOOD, QUIET, WARN, plain, sign
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.scoring.values import flattened
from mtt_tui.text.display import counted, percent
from mtt_tui.ui import actions
from mtt_tui.ui.orderly import OrderlyScreen
from mtt_tui.ui.widgets.bars import KeyBar, TitleBar
from mtt_tui.ui.widgets.case_detail import Fact, labelled
from mtt_tui.ui.widgets.marked_text import expected_in_place
from mtt_tui.ui.widgets.row_list import Pane, RowList, cell


class CompareScreen(OrderlyScreen[str | None]):
    def __init__(self, one: Path, other: Path, title: str = "Compare two runs, as they ran") -> None:
        super().__init__()
        self._title = title
        self._folders = (one, other)
        self._diff: RunDiff
        self._changes: list[tuple[DiffGroup, Sides]] = []
        self.rows = RowList(self._row, empty="Comparing…", classes="master")
        self.pane = Pane()
        self.offer(actions.NEXT_KIND, self._next_kind)
        self.offer(actions.BACK, self.dismiss)

    def compose(self) -> ComposeResult:
        yield TitleBar(self._title)
        yield Static(id="compared")
        yield Container(self.rows, self.pane, classes="split")
        yield KeyBar()

    @work
    async def on_mount(self) -> None:
        try:
            heading = await asyncio.to_thread(self._compare)
        except InputError as error:
            heading = plain(f"✗ {error}", BAD)
        self.query_one("#compared", Static).update(heading)
        self.rows.empty_text = "No case differs."
        self.rows.set_rows(len(self._changes))
        self.show_change()

    def _next_kind(self) -> None:
        if self._changes:
            kind, start = self._changes[self.rows.cursor][0], self.rows.cursor
            self.rows.move_to(
                next((i for i in range(start, self.rows.count) if self._changes[i][0] != kind), 0)
            )
            self.show_change()

    @on(RowList.Moved)
    def show_change(self) -> None:
        if not self._changes:
            return
        _, (old, new) = self._changes[self.rows.cursor]
        run, position = self._diff.side_of(old, new)
        sides = [(self._diff.before, old), (self._diff.after, new)]
        before, after = (
            {} if at is None or not each.verdicts[at] else answer_parts(each, at) for each, at in sides
        )
        # What both runs answered alike would only hide what changed.
        shared = before.keys() & after.keys()
        facts: list[Fact] = [
            ("expected", expected_in_place(run.cases[position], run.verdicts[position], run.rules.language)),
            ("before", _answer(*sides[0], shared)),
            ("after", _answer(*sides[1], shared)),
        ]
        self.pane.set_title(f"{self.rows.cursor + 1:,} of {self.rows.count:,}")
        self.pane.update(labelled(facts))

    def _compare(self) -> RenderableType:
        runs = sorted(map(ScoredRun.load, self._folders), key=lambda run: run.record.started)
        self._diff = diff = diff_runs(*runs)
        self._changes = [
            (group, sides)
            for group, cases in grouped(diff)
            for sides in sorted(cases, key=lambda sides: sides[1] in diff.taught)
        ]
        counts = Text("  ").join(
            plain(
                f"{group.sign} {len(cases):,} {group.key}", f"bold {group.colour}".strip() if cases else QUIET
            )
            for group, cases in grouped(diff)
            if cases or group in (REGRESSED, FIXED)
        )
        caveats = (plain(f"! {caveat}", WARN) for caveat in diff.caveats)
        if diff.trial:
            # The later run's own rate would count the cases that it was taught.
            memory = f"Below, {counted(len(diff.taught), 'taught case')} can only show memory, not gain."
            remark = [plain(memory, QUIET)] if diff.taught else []
            return Group(plain(diff.verdict_sentence, "bold"), *remark, *caveats)
        return Group(
            *_run_lines("before", diff.before, diff.has_scope),
            *_run_lines("after", diff.after, diff.has_scope),
            *((_taught_apart(diff),) if diff.taught else (counts, plain(diff.verdict_sentence))),
            *caveats,
        )

    def _row(self, index: int, width: int) -> Text:
        group, (old, new) = self._changes[index]
        run, position = self._diff.side_of(old, new)
        taught = Text("taught  " if new in self._diff.taught else "", QUIET)
        label = cell(plain(f"{group.sign} {group.key}", group.colour), 13)
        return Text.assemble(label, taught, plain(run.cases[position].text))


class TriedFixScreen(CompareScreen):
    """A run beside its try of a fix. Gives `save`, `drop`, or `None` to go on with the fix."""

    def __init__(self, run: Path, tried: Path, title: str) -> None:
        super().__init__(run, tried, title)
        self.offer(actions.KEEP_FIX, partial(self.dismiss, "save"))
        self.offer(actions.DROP_FIX, partial(self.dismiss, "drop"))


def _taught_apart(diff: RunDiff) -> Table:
    table = Table(box=None, padding=(0, 2, 0, 0), pad_edge=False, header_style=QUIET)
    for heading in ("", "fixed", "broken", ""):
        table.add_column(heading, justify="right" if heading else "left")
    for name, flips, remark in (
        ("taught", diff.of_taught, Text("shows memory, not gain", QUIET)),
        ("untouched", diff.untouched, Text(diff.untouched.brief, "bold")),
    ):
        figures = (
            Text(f"{flips.fixed:,}", GOOD),
            Text(f"{flips.regressed:,}", BAD if flips.regressed else QUIET),
        )
        table.add_row(counted(flips.cases, f"{name} case"), *figures, remark)
    return table


def _run_lines(label: str, run: ScoredRun, with_scope: bool) -> list[Text]:
    summary, ends = run.summary(), intervals(run)
    figures, when = flattened(summary), run.record.started[5:16].replace("T", " ")

    def rate(key: str) -> Text:
        spread = f" ({each[0]:.0%} to {each[1]:.0%})" if (each := ends[key]) else ""
        return Text.assemble((percent(figures[key]), "bold"), (spread, QUIET))

    about = plain(f"  {when}  {engine_names(summary)}", QUIET)
    lines = [Text.assemble((f"{label:<7}", QUIET), rate("pass_rate"), about)]
    if with_scope:
        rates = (Text.assemble((f"{name} ", QUIET), rate(key)) for key, name in SCOPE_RATES.items())
        lines.append(Text(" " * 7) + Text("  ").join(rates))
    for line in lines:
        line.no_wrap, line.overflow = True, "ellipsis"
    return lines


def _answer(run: ScoredRun, position: int | None, shared: Collection[object]) -> RenderableType:
    verdict = None if position is None else run.verdicts[position]
    if position is None or verdict is None:
        return Text("not in this run" if position is None else "still to come", QUIET)
    said = outcome(run, position)
    parts = [
        plain(part)
        for key, part in answer_parts(run, position).items()
        if key not in shared and not part.endswith(said)
    ]
    for part in parts:
        if part.plain == f"intent: {verdict.intent}" and verdict.confidence is not None:
            part.append(f" {verdict.confidence:.2f}", QUIET)
    return Text("  ").join([Text.assemble(sign(verdict), " ", plain(said)), *parts])
