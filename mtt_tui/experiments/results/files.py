"""A comparison's `results.json` and graph, in Rasa's shape."""

import json
from collections.abc import Callable
from pathlib import Path

from mtt_tui.experiments.experiment import CellState, Experiment
from mtt_tui.formats.files import write_atomically
from mtt_tui.reports.curves import write_curves


def write_results(
    experiment: Experiment, out: Path, value: Callable[[CellState], float | None] = lambda cell: cell.score
) -> None:
    """By config, then run, then percentage in the order given. A cell with no score is `null`."""
    scores: dict[str, dict[int, list[float | None]]] = {}
    for cell in experiment.cells:
        scores.setdefault(cell.config, {}).setdefault(cell.round, []).append(value(cell))
    results = {config: list(runs.values()) for config, runs in scores.items()}
    write_atomically(out / "results.json", json.dumps(results, indent=2, allow_nan=False) + "\n")


def write_graph(experiment: Experiment, unit: str, path: Path) -> None:
    curves = {
        config: [(point.train_size, point.mean, point.sd) for point in curve]
        for config, curve in experiment.curves.items()
    }
    write_curves(curves, f"training {unit}", experiment.score_name, path)
