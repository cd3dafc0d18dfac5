"""Whether the winner of a comparison leads by more than noise."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from mtt_tui.experiments.standings import CellState, ranked_cells
from mtt_tui.experiments.subject import Measure
from mtt_tui.triage.diff import mcnemar

SIGNIFICANCE = 0.05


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
