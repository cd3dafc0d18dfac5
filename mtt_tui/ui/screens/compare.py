"""What changed between two runs, with both answers side by side."""

import asyncio
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text
from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.widgets import Static

from mtt_tui.model.errors import InputError
from mtt_tui.reports.case_text import answer_parts, outcome
from mtt_tui.reports.headline import engine_names
from mtt_tui.reports.styled import BAD, GOOD, QUIET, WARN, plain, sign
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.text.display import counted, percent
from mtt_tui.triage.diff import RunDiff, diff_runs
from mtt_tui.triage.intervals import intervals
from mtt_tui.ui.orderly import OrderlyScreen
from mtt_tui.ui.widgets.bars import KeyBar, TitleBar
from mtt_tui.ui.widgets.case_detail import Fact, labelled
from mtt_tui.ui.widgets.marked_text import expected_in_place
from mtt_tui.ui.widgets.row_list import Pane, RowList, cell

_SIGNS = {
    "regressed": ("✗", BAD),
    "fixed": ("✓", GOOD),
    "changed": ("~", WARN),
    "unanswered": ("!", WARN),
    "added": ("+", ""),
    "removed": ("-", ""),
}


@dataclass(frozen=True, slots=True)
class Change:
    kind: str
    before: int | None
    after: int | None


class CompareScreen(OrderlyScreen[str | None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("n", "next_kind", "next kind", tooltip="Go to the next kind of change"),
        Binding("b,escape", "dismiss", "back", tooltip="Go back"),
    ]

    def __init__(self, one: Path, other: Path, title: str = "Compare two runs, as they ran") -> None:
        super().__init__()
        self._title = title
        self._taught: frozenset[int] = frozenset()
        self._folders = (one, other)
        self._runs: list[ScoredRun] = []
        self._changes: list[Change] = []
        self.rows = RowList(self._row, empty="Comparing…", classes="master")
        self.pane = Pane()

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

    def action_next_kind(self) -> None:
        if self._changes:
            kind, start = self._changes[self.rows.cursor].kind, self.rows.cursor
            self.rows.move_to(
                next((i for i in range(start, self.rows.count) if self._changes[i].kind != kind), 0)
            )
            self.show_change()

    @on(RowList.Moved)
    def show_change(self) -> None:
        if not self._changes:
            return
        change = self._changes[self.rows.cursor]
        run, position = self._subject(change)
        sides = list(zip(self._runs, (change.before, change.after), strict=True))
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
        diff = diff_runs(*runs)
        self._runs, self._changes = runs, _changes(diff)
        self._taught = diff.taught
        counts = Text("  ").join(
            plain(f"{mark} {count:,} {kind}", f"bold {colour}".strip() if count else QUIET)
            for kind, (mark, colour) in _SIGNS.items()
            if (count := len(getattr(diff, kind))) or kind in ("regressed", "fixed")
        )
        caveats = (plain(f"! {caveat}", WARN) for caveat in diff.caveats)
        return Group(
            _run_line("before", runs[0]),
            _run_line("after", runs[1]),
            *((_taught_apart(diff),) if diff.taught else (counts, plain(diff.verdict_sentence))),
            *caveats,
        )

    def _subject(self, change: Change) -> tuple[ScoredRun, int]:
        if change.after is not None:
            return self._runs[1], change.after
        assert change.before is not None
        return self._runs[0], change.before

    def _row(self, index: int, width: int) -> Text:
        change = self._changes[index]
        run, position = self._subject(change)
        mark, colour = _SIGNS[change.kind]
        taught = Text("taught  " * (change.after in self._taught), QUIET)
        return Text.assemble(
            cell(plain(f"{mark} {change.kind}", colour), 13), taught, plain(run.cases[position].text)
        )


class TrialScreen(CompareScreen):
    """A run beside its try of a fix. Gives `save`, `drop`, or `None` to go on with the fix."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(
            "s", "dismiss('save')", "keep and save", tooltip="Look at the changes to your files, then save"
        ),
        Binding(
            "u", "dismiss('drop')", "drop the fix", tooltip="Throw the changes to the training data away"
        ),
    ]


def _taught_apart(diff: RunDiff) -> Table:
    table = Table(box=None, padding=(0, 2, 0, 0), pad_edge=False, header_style=QUIET)
    for heading in ("", "fixed", "broken", ""):
        table.add_column(heading, justify="right" if heading else "left")
    others = diff.untouched
    verdict = others.sentence.partition(": ")[2].replace(", and unlikely by chance", "").rstrip(".")
    for name, flips, remark in (
        ("taught", diff.of_taught, Text("shows memory, not gain", QUIET)),
        ("untouched", others, Text(verdict or ("no change" if others.cases else "no verdict"), "bold")),
    ):
        figures = (
            Text(f"{flips.fixed:,}", GOOD),
            Text(f"{flips.regressed:,}", BAD if flips.regressed else QUIET),
        )
        table.add_row(counted(flips.cases, f"{name} case"), *figures, remark)
    return table


def _changes(diff: RunDiff) -> list[Change]:
    paired = ("regressed", "fixed", "changed", "unanswered")
    return [
        *(
            Change(kind, *pair)
            for kind in paired
            for pair in sorted(getattr(diff, kind), key=lambda pair: pair[1] in diff.taught)
        ),
        *(Change("added", None, position) for position in diff.added),
        *(Change("removed", position, None) for position in diff.removed),
    ]


def _run_line(label: str, run: ScoredRun) -> Text:
    summary, interval = run.summary(), intervals(run)["pass_rate"]
    spread = f" ({interval[0]:.0%} to {interval[1]:.0%})" if interval else ""
    when = run.record.started[5:16].replace("T", " ")
    line = Text.assemble(
        (f"{label:<7}", QUIET),
        (percent(summary["pass_rate"]), "bold"),
        plain(f"{spread}  {when}  {engine_names(summary)}", QUIET),
    )
    line.no_wrap, line.overflow = True, "ellipsis"
    return line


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
