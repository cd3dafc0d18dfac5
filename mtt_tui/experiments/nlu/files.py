"""What `rasa test nlu` writes for a cross-validation or a comparison, under the same names."""

import json
import re
from contextlib import suppress
from pathlib import Path

from mtt_tui.experiments.experiment import Experiment
from mtt_tui.experiments.manifest import Manifest
from mtt_tui.experiments.nlu.study import NluStudy
from mtt_tui.experiments.results.files import write_graph, write_result_file, write_results
from mtt_tui.formats.files import write_atomically
from mtt_tui.formats.rasa.yaml_writer import rasa_training_data
from mtt_tui.model.answers import Prediction
from mtt_tui.reports.rasa.files import RasaFileOptions, json_text, write_rasa_files
from mtt_tui.reports.rasa.folder import LIST_NAME, replace_files
from mtt_tui.reports.rasa.of_run import view_of_run
from mtt_tui.runs.scored import ScoredRun

GRAPH_NAME = "nlu_model_comparison_graph.pdf"
_RUN = re.compile(r"run_\d+")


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
        write_graph(experiment, "examples", out / GRAPH_NAME)
    else:
        write_result_file(out / GRAPH_NAME, None)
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
