"""A cross-validation or a comparison: its cells as they are done, then the ranking and the curves."""

import asyncio
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from string import ascii_uppercase

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text
from textual import on, work
from textual.app import ComposeResult
from textual.containers import Container
from textual.widgets import Static

from mtt_tui.config.options import RunOptions
from mtt_tui.experiments.experiment import CellState, Experiment
from mtt_tui.experiments.jobs import ResumeExperiment, set_up_of
from mtt_tui.experiments.manifest import Manifest
from mtt_tui.experiments.report import load_study
from mtt_tui.model.errors import InputError
from mtt_tui.reports.styled import ACCENT, BAD, GOOD, QUIET, WARN, plain
from mtt_tui.text.display import percent
from mtt_tui.ui import actions
from mtt_tui.ui.actions import Action
from mtt_tui.ui.orderly import OrderlyScreen
from mtt_tui.ui.screens.dialogs import MessageDialog
from mtt_tui.ui.screens.launch import LaunchDialog, may_start
from mtt_tui.ui.screens.page import PageScreen
from mtt_tui.ui.screens.run import RunScreen
from mtt_tui.ui.screens.steering import Steering
from mtt_tui.ui.widgets.bars import KeyBar, TitleBar, progress_bar
from mtt_tui.ui.widgets.row_list import Pane, RowList, cell
from mtt_tui.workflows.background import BackgroundJob

SECONDS_BETWEEN_LOOKS = 0.25
_SIGNS = {"waiting": ("·", QUIET), "running": ("…", ACCENT), "done": ("✓", GOOD), "failed": ("✗", BAD)}
Curve = Sequence[tuple[float, float]]

_COLOURS = ("cyan", "magenta", "yellow", "green", "blue", "red")
_AXIS_WIDTH = 8


class ExperimentScreen(OrderlyScreen[None]):
    def __init__(self, folder: Path, job: BackgroundJob | None, flags: RunOptions | None) -> None:
        super().__init__()
        self.folder, self.flags, self._first_job = folder, flags or RunOptions(), job
        self.experiment: Experiment | None = None
        self._cells: list[CellState] = []
        self.rows = RowList(self._row, empty="Reading…", classes="master")
        self.pane = Pane()
        self._steering = Steering(self, folder, lambda: self.live, self._redraw)
        self.offer(actions.OPEN_CELL, self._open)
        self.offer(
            actions.RESUME,
            self._resume,
            lambda: self.live or (self.experiment and self.experiment.finished),
        )
        self.offer(actions.ABOUT_EXPERIMENT, self._show_about)
        self.offer(actions.BACK, self._steering.leave)

    @property
    def live(self) -> bool:
        return bool(self.experiment and self.experiment.live)

    def allows(self, action: Action) -> bool:
        return self.experiment is not None or action is actions.BACK

    def compose(self) -> ComposeResult:
        yield TitleBar()
        yield Static(id="standings")
        yield Container(self.rows, self.pane, classes="split")
        yield KeyBar()

    def on_mount(self) -> None:
        self._steering.take(self._first_job)
        self._follow()

    def on_resize(self) -> None:
        self.call_after_refresh(self._redraw)

    @work(exclusive=True, group="follow")
    async def _follow(self) -> None:
        while True:
            try:
                latest = await asyncio.to_thread(Experiment.load, self.folder)
            except InputError as error:
                self.app.push_screen(MessageDialog("Cannot read the experiment", str(error)))
                return
            if latest != self.experiment:
                self.experiment, self._cells = latest, _rows_of(latest)
                self.rows.set_rows(len(self._cells), self.rows.cursor)
                self.query_one("#standings", Static).update(_standings(latest))
                self.refresh_bindings()
                self.call_after_refresh(self._redraw)
            if not latest.live:
                return
            await asyncio.sleep(SECONDS_BETWEEN_LOOKS)

    @on(RowList.Moved)
    def _redraw(self) -> None:
        if (experiment := self.experiment) is None:
            return
        self.query_one(TitleBar).show(experiment.title, self._progress(experiment))
        current, size = self._cells[self.rows.cursor], self.pane.size
        if current.state == "failed":
            self.pane.set_title("why it failed")
            self.pane.update(plain(current.reason, BAD))
        elif experiment.kind == "comparison":
            self.pane.set_title(experiment.score_name)
            self.pane.update(_curves(experiment, size.width, min(size.height, 22)))
        else:
            self.pane.set_title(current.label)
            fold = f"Trained on {current.train_size:,} samples: {current.engine or current.config}."
            pooled = current.run_folder and current.run_folder == experiment.pooled_run
            self.pane.update(
                plain("Every sample, answered by a model that had not seen it." if pooled else fold, QUIET)
            )

    def _progress(self, experiment: Experiment) -> Text:
        done, total = sum(c.state in ("done", "failed") for c in experiment.cells), len(experiment.cells)
        if experiment.live:
            paused = ("  paused" if self._steering.paused else "", f"bold {WARN}")
            return Text.assemble(progress_bar(done / total, 12), f" {done}/{total}", paused)
        return (
            plain("finished", QUIET) if done == total else plain(f"stopped at {done}/{total}", f"bold {WARN}")
        )

    def _row(self, index: int, width: int) -> Text:
        each = self._cells[index]
        outcome = {
            "waiting": plain("waiting" if self.live else "not done", QUIET),
            "running": plain(each.activity, ACCENT),
            "done": plain("" if each.score is None else percent(each.score), "bold"),
            "failed": plain(f"failed: {each.reason}", BAD),
        }[each.state]
        if each.unanswered:
            outcome.append(f"  ! {each.unanswered:,} unanswered", WARN)
        widest = min(max(len(other.label) for other in self._cells), width // 2)
        return Text.assemble(_SIGNS[each.state], " ", cell(plain(each.label), widest), "  ", outcome)

    def _open(self) -> None:
        if folder := self._cells[self.rows.cursor].run_folder:
            self.app.push_screen(RunScreen(folder))
        else:
            self.notify("This one has no answers to look at.")

    def _show_about(self) -> None:
        assert self.experiment
        curves = (
            _curves(self.experiment, self.size.width - 4, 16) if self.experiment.kind == "comparison" else ""
        )
        body = Group("", _standings(self.experiment), "", curves, "", plain(self.folder, QUIET))
        self.app.push_screen(PageScreen(self.experiment.title, body))

    @work(exclusive=True, group="resume")
    async def _resume(self) -> None:
        try:
            manifest = Manifest.load(self.folder)
            set_up = set_up_of(manifest, await asyncio.to_thread(load_study, self.folder, manifest))
        except InputError as error:
            self.app.push_screen(MessageDialog("Cannot read the experiment", str(error)))
            return
        if not await may_start(self.app, set_up):
            return
        job = ResumeExperiment(self.folder, RunOptions(rasa=self.flags.rasa))
        if launched := await self.app.push_screen_wait(LaunchDialog("Resuming", job)):
            self._steering.take(launched[0])
            self._follow()


def _rows_of(experiment: Experiment) -> list[CellState]:
    if experiment.pooled_run is None:
        return experiment.cells
    last = experiment.cells[-1]
    pooled = CellState(
        "all folds, pooled", last.config, last.train_size, "done", run_folder=experiment.pooled_run
    )
    return [pooled, *experiment.cells]


def _standings(experiment: Experiment) -> RenderableType:
    table = Table.grid(padding=(0, 2, 0, 0))
    table.add_column(no_wrap=True)
    table.add_column(no_wrap=True)
    marks = {name: curve_mark(index) for index, name in enumerate(experiment.curves)}
    for rank in experiment.ranking:
        if rank.failed or rank.mean is None:
            score = plain("failed", BAD) if rank.failed else plain("no score yet", QUIET)
        else:
            score = Text.assemble((percent(rank.mean), "bold"), (f" ±{(rank.sd or 0) * 100:.1f}", QUIET))
        name = Text.assemble(marks[rank.config], " ", plain(rank.config))
        engine = plain(rank.engine, QUIET)
        engine.no_wrap, engine.overflow = True, "ellipsis"
        table.add_row(name, score, engine)
    over = (
        "on the most training data, mean of the runs"
        if experiment.kind == "comparison"
        else "mean of the folds"
    )
    heading = plain(f"{experiment.score_name}, {over}{' so far' if experiment.live else ''}", QUIET)
    return Group(heading, table, *map(plain, experiment.conclusion))


def _curves(experiment: Experiment, width: int, height: int) -> Text:
    curves = {name: [(p.train_size, p.mean) for p in points] for name, points in experiment.curves.items()}
    # Models that were only tested have no training size to plot against.
    if not any(size for curve in curves.values() for size, _ in curve):
        return Text()
    return plot_curves(curves, "training size", width, height)


def curve_mark(index: int) -> Text:
    return Text.assemble((ascii_uppercase[index % 26], f"bold {_COLOURS[index % len(_COLOURS)]}"))


def plot_curves(curves: Mapping[str, Curve], x_name: str, width: int, height: int) -> Text:
    """Rates against a count. `*` is where curves meet."""
    points = [point for curve in curves.values() for point in curve]
    columns, rows = width - _AXIS_WIDTH, height - 1
    if not points or columns < 20 or rows < 3:
        return Text()
    left, right = min(x for x, _ in points), max(x for x, _ in points)
    low, high = min(y for _, y in points), max(y for _, y in points)
    grid: dict[tuple[int, int], Text] = {}

    def place(x: float, y: float) -> tuple[int, int]:
        column = (x - left) / (right - left) if right > left else 0.5
        row = (high - y) / (high - low) if high > low else 0.5
        return round(row * (rows - 1)), round(column * (columns - 1))

    for index, curve in enumerate(curves.values()):
        for (x0, y0), (x1, y1) in pairwise(curve):
            steps = max(place(x1, y1)[1] - place(x0, y0)[1], 1)
            for step in range(1, steps):
                spot = place(x0 + (x1 - x0) * step / steps, y0 + (y1 - y0) * step / steps)
                grid[spot] = Text.assemble(("·", _COLOURS[index % len(_COLOURS)]))
    marked: dict[tuple[int, int], Text] = {}
    for index, curve in enumerate(curves.values()):
        for spot in {place(*point) for point in curve}:
            marked[spot] = Text.assemble(("*", "bold")) if spot in marked else curve_mark(index)
    grid |= marked
    labels = {0: f"{high:.1%}", rows - 1: f"{low:.1%}"} if high > low else {place(left, low)[0]: f"{low:.1%}"}
    lines = [
        Text.assemble(
            (f"{labels.get(row, ''):>6} │", QUIET), *(grid.get((row, c), " ") for c in range(columns))
        )
        for row in range(rows)
    ]
    ends = f"{left:,.0f}", f"{right:,.0f}"
    scale = ends[0] + x_name.center(columns - len("".join(ends))) + ends[1]
    return Text("\n").join([*lines, Text.assemble((" " * _AXIS_WIDTH + scale, QUIET))])
