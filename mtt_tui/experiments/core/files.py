"""What `rasa test core` writes when it compares models, under the same names."""

import json
from pathlib import Path

from mtt_tui.experiments.core.study import CoreStudy
from mtt_tui.experiments.experiment import CellState, Experiment
from mtt_tui.experiments.manifest import Manifest
from mtt_tui.experiments.results.files import write_graph, write_result_file, write_results
from mtt_tui.experiments.subject import Measure

GRAPH_NAME = "core_model_comparison_graph.pdf"


def write_core_files(experiment: Experiment, manifest: Manifest, study: CoreStudy, out: Path) -> None:
    if study.size_unit:
        write_results(experiment, out, _passing)
    else:
        passing = {cell.config: [_passing(cell)] for cell in experiment.cells}
        write_result_file(out / "results.json", json.dumps(passing, indent=2) + "\n")
    if study.size_unit and manifest.file_options.get("plot", True):
        write_graph(experiment, study.size_unit, out / GRAPH_NAME)
    else:
        write_result_file(out / GRAPH_NAME, None)


def _passing(cell: CellState) -> int | None:
    """A count with answers missing would pass for a worse model's."""
    if not cell.run_folder or cell.unanswered:
        return None
    return sum(Measure.load(cell.run_folder).right.values())
