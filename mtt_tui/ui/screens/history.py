"""Earlier runs."""

import asyncio
from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.widgets import Static

from mtt_tui.reports.headline import engine_names
from mtt_tui.reports.styled import ACCENT, QUIET, WARN, plain, score_line
from mtt_tui.runs.history import RUNS_FOLDER, PastRun, past_runs, shown_path, trend
from mtt_tui.text.display import percent
from mtt_tui.ui.widgets.bars import KeyBar, TitleBar
from mtt_tui.ui.widgets.row_list import RowList, cell


class HistoryScreen(Screen[Path | None]):
    """Gives the folder of the run that was chosen."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "open", "open", tooltip="Open the run"),
        Binding("b,escape", "dismiss(None)", "back", tooltip="Go back"),
    ]

    def __init__(self, compare_with: Path | None = None) -> None:
        super().__init__()
        self._compare_with = compare_with
        self.runs: list[PastRun] = []
        self.rows = RowList(self._row, empty=f"No {'other ' if compare_with else ''}runs in {RUNS_FOLDER}.")

    def compose(self) -> ComposeResult:
        yield TitleBar("Compare with which run?" if self._compare_with else "Earlier runs")
        yield self.rows
        for name in ("past-scores", "past-trend", "past-engines", "past-folder"):
            yield Static(id=name, classes="line")
        yield KeyBar()

    @work
    async def on_mount(self) -> None:
        self.runs = await asyncio.to_thread(past_runs)
        this = next((run for run in self.runs if run.folder == self._compare_with), None)
        self.runs = [run for run in self.runs if run is not this]
        # The likeliest choice is the last run of the same file.
        alike = (
            i for i, run in enumerate(self.runs) if this and run.record.spec.truth == this.record.spec.truth
        )
        self.rows.set_rows(len(self.runs))
        self.rows.move_to(next(alike, 0))
        self.describe()

    @on(RowList.Moved)
    def describe(self) -> None:
        if self.runs:
            run = self.runs[self.rows.cursor]
            summary = run.summary
            self.query_one("#past-trend", Static).update(_trend_line(trend(self.runs, run)))
            self.query_one("#past-scores", Static).update(score_line(summary) if summary else "")
            self.query_one("#past-engines", Static).update(
                plain(engine_names(summary) if summary else "", QUIET)
            )
            self.query_one("#past-folder", Static).update(plain(shown_path(run.folder), QUIET))

    def action_open(self) -> None:
        if self.runs:
            self.dismiss(self.runs[self.rows.cursor].folder)

    def _row(self, index: int, width: int) -> Text:
        run = self.runs[index]
        spec = run.record.spec
        columns = [
            Text(f"{run.started.astimezone():%b %d %H:%M}", QUIET),
            cell(plain(shown_path(spec.truth)[-(width - 52) :]), min(width - 52, 50)),
            cell(Text(spec.mode.title_text), 8),
            _outcome(run),
        ]
        return Text("  ").join(columns)


def _trend_line(rates: list[float]) -> Text:
    """The scale is named, since it spans only the rates that occur."""
    rates = rates[-24:]
    if len(rates) < 2:
        return Text()
    low, high = min(rates), max(rates)
    bars = "".join("▁▂▃▄▅▆▇█"[round((rate - low) / (high - low) * 7) if high > low else 3] for rate in rates)
    scale = f"  {percent(low)} to {percent(high)} over {len(rates)} runs of this file"
    return Text.assemble(("trend ", QUIET), (bars, ACCENT), (scale, QUIET))


def _outcome(run: PastRun) -> Text:
    if run.live:
        return Text("… running", ACCENT)
    if not run.summary or run.summary["not_asked"]:
        return Text("! unfinished", WARN)
    counts = run.summary["transactions"]
    rate = percent(run.summary["pass_rate"])
    return Text.assemble((f"{rate:>6}", "bold"), (f" of {counts['count']:,}", QUIET))
