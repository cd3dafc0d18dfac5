"""What `rasa test` writes for a cross-validation or a comparison, under its names and in its shapes."""

import io
import json
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from mtt_tui.experiments.cells import Measure
from mtt_tui.experiments.core.study import CoreStudy
from mtt_tui.experiments.experiment import CellState, Experiment
from mtt_tui.experiments.manifest import Manifest
from mtt_tui.experiments.nlu.study import NluStudy
from mtt_tui.formats.files import write_atomically
from mtt_tui.formats.rasa.yaml_writer import rasa_training_data
from mtt_tui.model.answers import Prediction
from mtt_tui.reports.rasa.files import RasaFileOptions, json_text, write_rasa_files
from mtt_tui.reports.rasa.folder import LIST_NAME, replace_files
from mtt_tui.reports.rasa.of_run import view_of_run
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.text.display import visible

Curve = Sequence[tuple[int, float, float]]
"""Training size, mean and standard deviation, in the order of size."""
CORE_GRAPH_NAME = "core_model_comparison_graph.pdf"
NLU_GRAPH_NAME = "nlu_model_comparison_graph.pdf"
_RUN = re.compile(r"run_\d+")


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


def write_core_files(experiment: Experiment, manifest: Manifest, study: CoreStudy, out: Path) -> None:
    if study.size_unit:
        write_results(experiment, out, _passing)
    else:
        passing = {cell.config: [_passing(cell)] for cell in experiment.cells}
        write_result_file(out / "results.json", json.dumps(passing, indent=2) + "\n")
    if study.size_unit and manifest.file_options.get("plot", True):
        write_graph(experiment, study.size_unit, out / CORE_GRAPH_NAME)
    else:
        write_result_file(out / CORE_GRAPH_NAME, None)


def _passing(cell: CellState) -> int | None:
    """A count with answers missing would pass for a worse model's."""
    if not cell.run_folder or cell.unanswered:
        return None
    return sum(Measure.load(cell.run_folder).right.values())


def write_run_files(run: ScoredRun | None, out: Path, manifest: Manifest) -> None:
    """With no run, an earlier one's files go, since they would pass for this one's."""
    if run is None:
        if out.is_dir():
            replace_files(out, "nlu", {})
        return
    written = write_rasa_files(view_of_run(run), out, RasaFileOptions(**manifest.file_options))
    if any(run.parts):
        _name_folds(
            run, [path for path in written if path.name.endswith(("_errors.json", "_successes.json"))]
        )


def write_comparison_files(experiment: Experiment, manifest: Manifest, study: NluStudy, out: Path) -> None:
    write_results(experiment, out)
    if RasaFileOptions(**manifest.file_options).plot:
        write_graph(experiment, "examples", out / NLU_GRAPH_NAME)
    else:
        write_result_file(out / NLU_GRAPH_NAME, None)
    remove_earlier_runs(out)
    for cell, state in zip(manifest.cells, experiment.cells, strict=True):
        level = out / f"run_{cell.round}" / f"{cell.percentage}%_exclusion"
        if cell.config == manifest.cells[0].config:
            replace_files(level / "train", "nlu", {"train.yml": rasa_training_data(study.training(cell))})
            if cell.percentage == manifest.cells[0].percentage:
                replace_files(level.parent, "nlu", {"test.yml": rasa_training_data(study.test(cell))})
        run = ScoredRun.load(state.run_folder) if state.run_folder else None
        write_run_files(run, level / f"{cell.config}_report", manifest)


def _name_folds(run: ScoredRun, paths: list[Path]) -> None:
    """An entry names its case by the text alone, and cases with the same text share a fold."""
    answers = zip((found.nlu for found in run.answers), run.parts, strict=True)
    folds = {answer.text: part for answer, part in answers if isinstance(answer, Prediction)}
    for path in paths:
        entries = json.loads(path.read_bytes())
        write_atomically(path, json_text([{**entry, "fold": folds.get(entry["text"])} for entry in entries]))


def remove_earlier_runs(out: Path) -> None:
    """Only the files that mtt wrote go, and the folders that this empties."""
    for run in out.glob("run_*"):
        if _RUN.fullmatch(run.name) and not run.is_symlink():
            for listing in list(run.rglob(LIST_NAME)):
                _empty(listing, out)


def _empty(listing: Path, out: Path) -> None:
    replace_files(listing.parent, "nlu", {})
    listing.unlink()
    with suppress(OSError):
        for folder in listing.relative_to(out).parents[:-1]:
            (out / folder).rmdir()
