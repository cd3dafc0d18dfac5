"""Earlier runs."""

import asyncio
from pathlib import Path

from rich.text import Text
from textual import on, work
from textual.app import ComposeResult
from textual.widgets import Static

from mtt_tui.experiments.experiment import Experiment, past_experiments
from mtt_tui.fixes.stranded import unsaved_edits
from mtt_tui.reports.headline import engine_names, moved_caveat, score_line, scored_count
from mtt_tui.reports.styled import ACCENT, QUIET, WARN, plain
from mtt_tui.runs.history import RUNS_FOLDER, PastRun, past_runs, trend
from mtt_tui.runs.scored import by_earlier_rules, judged_anew
from mtt_tui.text.display import percent, shown_path
from mtt_tui.ui import actions
from mtt_tui.ui.orderly import OrderlyScreen
from mtt_tui.ui.widgets.bars import KeyBar, TitleBar
from mtt_tui.ui.widgets.row_list import RowList, cell


class HistoryScreen(OrderlyScreen[Path | None]):
    """Gives the folder of the run that was chosen."""

    def __init__(self, compare_with: Path | None = None) -> None:
        super().__init__()
        self.offer(actions.OPEN_RUN, self._open)
        self.offer(actions.BACK, self.dismiss)
        self._compare_with = compare_with
        self._plain_runs: list[PastRun] = []
        self._unsaved: dict[Path, int] = {}
        self.runs: list[PastRun | Experiment] = []
        self.rows = RowList(self._row, empty=f"No {'other ' if compare_with else ''}runs in {RUNS_FOLDER}.")

    def compose(self) -> ComposeResult:
        yield TitleBar("Compare with which run?" if self._compare_with else "Earlier runs")
        yield self.rows
        yield Static(id="past")
        yield KeyBar()

    @work
    async def on_mount(self) -> None:
        self._plain_runs = await asyncio.to_thread(past_runs)
        experiments = [] if self._compare_with else await asyncio.to_thread(past_experiments)
        this = next((run for run in self._plain_runs if run.folder == self._compare_with), None)
        others = [run for run in self._plain_runs if run is not this]
        self.runs = [*others, *experiments]
        self.runs.sort(key=lambda run: run.started, reverse=True)
        # The likeliest choice is the last run of the same file.
        alike = (
            i for i, run in enumerate(others) if this and run.record.spec.truth == this.record.spec.truth
        )
        self.rows.set_rows(len(self.runs))
        self.rows.move_to(next(alike, 0))
        self.describe()
        for run in list(self.runs):
            if count := await asyncio.to_thread(unsaved_edits, run.folder):
                self._unsaved[run.folder] = count
                self.rows.refresh()
        await self._judge_anew()

    async def _judge_anew(self) -> None:
        """One by one, so that the list is usable meanwhile."""
        for index, run in enumerate(self._plain_runs):
            if run.summary and by_earlier_rules(run.summary):
                judged = self._plain_runs[index] = await asyncio.to_thread(judged_anew, run)
                self.runs = [judged if each is run else each for each in self.runs]
                self.rows.set_rows(len(self.runs), self.rows.cursor)
                self.describe()

    @on(RowList.Moved)
    def describe(self) -> None:
        if not self.runs:
            return
        run = self.runs[self.rows.cursor]
        if isinstance(run, Experiment):
            lines = [plain(run.title), plain(run.conclusion[0] if run.conclusion else "")]
        elif run.summary:
            lines = [score_line(run.summary), _trend_line(trend(self._plain_runs, run))]
            lines += [plain(f"! {note}", WARN) for note in moved_caveat(run.summary)]
            lines.append(plain(engine_names(run.summary), QUIET))
        else:
            lines = []
        lines.append(plain(shown_path(run.folder), QUIET))
        self.query_one("#past", Static).update(Text("\n").join(filter(None, lines)))

    def _open(self) -> None:
        if self.runs:
            self.dismiss(self.runs[self.rows.cursor].folder)

    def _row(self, index: int, width: int) -> Text:
        run = self.runs[index]
        if isinstance(run, Experiment):
            path, kind = run.data, "folds" if run.kind == "cross-validation" else "compare"
        else:
            path, kind = run.record.spec.truth, run.record.spec.mode.title_text
        room = min(max(width - 56, 10), 50)
        unsaved = plain(f"{count:,} unsaved" if (count := self._unsaved.get(run.folder)) else "", WARN)
        when = Text(f"{run.started.astimezone():%b %d %H:%M}", QUIET)
        return Text("  ").join(
            [when, cell(plain(shown_path(path)[-room:]), room), cell(Text(kind), 8), _outcome(run), unsaved]
        )


def _trend_line(rates: list[float]) -> Text:
    """From the first run to the last. The bars span only the rates that occur, so other ends are named."""
    rates = rates[-24:]
    if len(rates) < 2:
        return Text()
    low, high = min(rates), max(rates)
    bars = "".join("▁▂▃▄▅▆▇█"[round((rate - low) / (high - low) * 7) if high > low else 3] for rate in rates)
    scale = f"  {percent(rates[0])} to {percent(rates[-1])} over {len(rates)} runs of this file"
    if {low, high} != {rates[0], rates[-1]}:
        scale += f"; lowest {percent(low)}, highest {percent(high)}"
    return Text.assemble(("trend ", QUIET), (bars, ACCENT), (scale, QUIET))


def _outcome(run: PastRun | Experiment) -> Text:
    if run.live:
        return Text("… running", ACCENT)
    if isinstance(run, Experiment):
        return Text("finished", QUIET) if run.finished else Text("! unfinished", WARN)
    if not run.summary or run.summary["not_asked"]:
        return Text("! unfinished", WARN)
    rate = percent(run.summary["pass_rate"])
    return Text.assemble((f"{rate:>6}", "bold"), (f" of {scored_count(run.summary):,}", QUIET))
