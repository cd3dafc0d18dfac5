"""A comparison's `results.json` and graph, in Rasa's shape."""

import io
import json
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from mtt_tui.experiments.experiment import CellState, Experiment
from mtt_tui.reports.rasa.folder import replace_files
from mtt_tui.text.display import visible

Curve = Sequence[tuple[int, float, float]]
"""Training size, mean and standard deviation, in the order of size."""


def write_results(
    experiment: Experiment, out: Path, value: Callable[[CellState], float | None] = lambda cell: cell.score
) -> None:
    """By config, then run, then percentage in the order given. A cell with no score is `null`."""
    scores: dict[str, dict[int, list[float | None]]] = {}
    for cell in experiment.cells:
        scores.setdefault(cell.config, {}).setdefault(cell.round, []).append(value(cell))
    results = {config: list(runs.values()) for config, runs in scores.items()}
    write_result_file(out / "results.json", json.dumps(results, indent=2, allow_nan=False) + "\n")


def write_graph(experiment: Experiment, unit: str, path: Path) -> None:
    curves = {
        config: [(point.train_size, point.mean, point.sd) for point in curve]
        for config, curve in experiment.curves.items()
    }
    write_curves(curves, f"training {unit}", experiment.score_name, path)


def write_curves(curves: Mapping[str, Curve], x_label: str, y_label: str, path: Path) -> None:
    """A PDF. A config with no point is named in the legend as failed, and never drawn at 0."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

    figure = Figure(figsize=(8, 5), layout="constrained")
    axes = figure.subplots()
    lines = []
    for curve in curves.values():
        sizes = [size for size, _, _ in curve]
        (line,) = axes.plot(sizes, [mean for _, mean, _ in curve], marker="o")
        lows, highs = ([mean + side * sd for _, mean, sd in curve] for side in (-1, 1))
        axes.fill_between(sizes, lows, highs, color=line.get_color(), alpha=0.2, linewidth=0)
        lines.append(line)
    names = [visible(name) + ("" if curve else " (failed)") for name, curve in curves.items()]
    for text in axes.legend(lines, names).get_texts():
        text.set_parse_math(False)
    axes.set(xlabel=x_label, ylabel=y_label, title="Mean over the runs, ± one standard deviation")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(alpha=0.3)
    content = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(content, format="pdf", metadata={"CreationDate": None})
    write_result_file(path, content.getvalue())


def write_result_file(path: Path, content: str | bytes | None) -> None:
    """`None` removes an earlier one."""
    replace_files(path.parent, path.name, {} if content is None else {path.name: content}, [path.name])
