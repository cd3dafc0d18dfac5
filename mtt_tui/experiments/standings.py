"""From the cells' scores: learning curves, the ranking, and whether the winner leads by more than noise."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, pstdev

from mtt_tui.experiments.cells import Measure
from mtt_tui.experiments.manifest import State
from mtt_tui.reports.diff import mcnemar

SIGNIFICANCE = 0.05


@dataclass(frozen=True, slots=True)
class CellState:
    label: str
    config: str
    train_size: int
    state: State = "waiting"
    activity: str = ""
    score: float | None = None
    reason: str = ""
    """Why it failed."""
    run_folder: Path | None = None
    """Its ordinary run, once it is done."""
    round: int = 1
    percentage: int = 0
    engine: str = ""
    unanswered: int = 0


@dataclass(frozen=True, slots=True)
class Point:
    train_size: int
    mean: float
    sd: float
    """Over the rounds, as a population, which is how Rasa gives it."""


@dataclass(frozen=True, slots=True)
class Rank:
    config: str
    engine: str
    mean: float | None
    sd: float | None
    failed: bool
    """It could not be trained on the most data in every round, so it has no place."""


def learning_curves(cells: Sequence[CellState]) -> dict[str, list[Point]]:
    """By config, from the least training data to the most."""
    import pandas as pd

    table = pd.DataFrame(
        [(cell.config, cell.percentage, cell.train_size, cell.score) for cell in cells],
        columns=["config", "percentage", "train_size", "score"],
    ).astype({"score": float})
    table["train_size"] = table.groupby("percentage")["train_size"].transform("mean").round()
    scored = table.dropna().sort_values("percentage", ascending=False, kind="stable")
    curves: dict[str, list[Point]] = {cell.config: [] for cell in cells}
    for _, level in scored.groupby(["percentage", "config"], sort=False):
        first, scores = level.iloc[0], level["score"]
        point = Point(int(first["train_size"]), float(scores.mean()), float(scores.std(ddof=0)))
        curves[first["config"]].append(point)
    return curves


def ranked_cells(cells: Sequence[CellState]) -> list[CellState]:
    """Those with the most data, in the rounds that every sound config has done, so that like meets like."""
    failed = _failed_configs(cells)
    sound = [cell for cell in _with_most_data(cells) if cell.config not in failed]
    open_rounds = {cell.round for cell in sound if cell.score is None}
    return [cell for cell in sound if cell.round not in open_rounds]


def ranking(cells: Sequence[CellState]) -> list[Rank]:
    """Best first."""
    counted, failed = ranked_cells(cells), _failed_configs(cells)
    ranks = []
    for config in dict.fromkeys(cell.config for cell in cells):
        engine = next((cell.engine for cell in cells if cell.config == config and cell.engine), "")
        scores = _scores(counted, config)
        mean, sd = (fmean(scores), pstdev(scores)) if scores else (None, None)
        ranks.append(Rank(config, engine, mean, sd, config in failed))
    return sorted(ranks, key=lambda rank: (rank.failed, -(rank.mean or 0)))


def _with_most_data(cells: Sequence[CellState]) -> list[CellState]:
    least = min((cell.percentage for cell in cells), default=0)
    return [cell for cell in cells if cell.percentage == least]


def _failed_configs(cells: Sequence[CellState]) -> set[str]:
    return {cell.config for cell in _with_most_data(cells) if cell.state == "failed"}


def _scores(cells: Sequence[CellState], config: str) -> list[float]:
    return [cell.score for cell in cells if cell.config == config and cell.score is not None]


@dataclass(frozen=True, slots=True)
class Lead:
    winner: str
    runner_up: str
    items: int
    wins: int
    losses: int
    p_value: float

    @property
    def beyond_noise(self) -> bool:
        return self.wins > self.losses and self.p_value < SIGNIFICANCE


def lead(cells: Sequence[CellState], winner: str, runner_up: str) -> Lead:
    """A paired sign test. The runs' test sets overlap, so an item has one vote however often it comes up."""
    folders = {(cell.config, cell.round): cell.run_folder for cell in ranked_cells(cells) if cell.run_folder}
    balance: Counter[str] = Counter()
    for number in {number for _, number in folders}:
        ours, theirs = (Measure.load(folders[config, number]).right for config in (winner, runner_up))
        for item in ours.keys() & theirs.keys():
            balance[item] += ours[item] - theirs[item]
    wins, losses = sum(net > 0 for net in balance.values()), sum(net < 0 for net in balance.values())
    return Lead(winner, runner_up, len(balance), wins, losses, mcnemar(wins, losses))
