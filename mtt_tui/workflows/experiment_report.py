"""Concluding an experiment, and writing its reports."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from mtt_tui.config.options import RunOptions
from mtt_tui.experiments.core.files import write_core_files
from mtt_tui.experiments.core.study import CoreStudy
from mtt_tui.experiments.experiment import Experiment
from mtt_tui.experiments.manifest import Manifest
from mtt_tui.experiments.nlu.files import write_comparison_files, write_run_files
from mtt_tui.experiments.nlu.pooling import fold_figures, pooled_run
from mtt_tui.experiments.nlu.study import NluStudy
from mtt_tui.experiments.results import conclusions
from mtt_tui.experiments.status import ExperimentStatus
from mtt_tui.formats.files import write_atomically
from mtt_tui.model.cases import Json
from mtt_tui.model.errors import Problem
from mtt_tui.reports.overview import Findings, findings
from mtt_tui.reports.own_files import require_own_reports
from mtt_tui.reports.rasa.folder import mark_baseline
from mtt_tui.runs.scored import SUMMARY_FORMAT, ScoredRun
from mtt_tui.triage.editing.known import store_known
from mtt_tui.workflows.experiment_plan import refuse_gates
from mtt_tui.workflows.gates import Gates
from mtt_tui.workflows.report import report_again, write_reports

Study = NluStudy | CoreStudy


@dataclass(frozen=True, slots=True)
class ExperimentResult:
    experiment: Experiment
    manifest: Manifest
    pooled: Findings | None = None

    @property
    def overview(self) -> Mapping[str, Json]:
        if self.pooled:
            return self.pooled.overview
        experiment = self.experiment
        figures = {**conclusions.cell_figures(experiment), **experiment.figures}
        return {
            "format": SUMMARY_FORMAT,
            "run": str(experiment.folder),
            "truth": str(experiment.data),
            "skipped_rows": self.manifest.skipped_rows,
            "experiment": figures,
        }

    @property
    def exit_status(self) -> int:
        """As for `mtt test`: wrong predictions fail nothing but a gate."""
        if self.manifest.skipped_rows:
            return 2
        if not self.experiment.finished:
            return 3
        return 0 if all(gate["passed"] for gate in self.overview.get("gates", ())) else 1


def load_study(folder: Path, manifest: Manifest) -> Study:
    return CoreStudy.load(folder) if manifest.subject == "core" else NluStudy.load(folder)


def conclude(folder: Path, manifest: Manifest, study: Study, gates: Gates) -> ExperimentResult:
    """For the experiment's writer, once every cell has ended."""
    experiment, run = Experiment.load(folder, ended=True), None
    if manifest.kind == "comparison" or isinstance(study, CoreStudy):
        sentences, figures = conclusions.comparison_conclusion(experiment)
    elif all(cell.state == "done" for cell in experiment.cells):
        run = pooled_run(folder, study, manifest.cells)
        figures = fold_figures(run, manifest.cells)
        sentences = list(conclusions.fold_sentences(figures))
    else:
        sentences, figures = ["There is no fold mean or pooled figure until every fold is done."], {}
    sentences += conclusions.trouble(experiment)
    figures |= {
        **conclusions.cell_figures(experiment),
        "seed": manifest.seed,
        "left_out": dict(manifest.left_out),
        "conclusion": [*sentences, *manifest.notes],
    }
    pooled = _report_pooled(run, figures, gates) if run else None
    replace(ExperimentStatus.load(folder), conclusion=sentences, figures=figures).save(folder)
    result = ExperimentResult(Experiment.load(folder, ended=True), manifest, pooled)
    _write_overview(result, folder)
    if manifest.options.out:
        _write_rasa_files(result, study, manifest.options.out)
    return result


def report_experiment(folder: Path, options: RunOptions) -> tuple[ExperimentResult, list[Problem]]:
    """Writes the reports again. Rasa's files are written only where `options` names a folder."""
    experiment, manifest = Experiment.load(folder), Manifest.load(folder)
    refuse_gates(manifest.kind, options)
    pooled, problems = report_again(experiment.pooled_run, options) if experiment.pooled_run else (None, [])
    result = ExperimentResult(experiment, manifest, pooled)
    if options.out:
        _write_overview(result, options.out)
        _write_rasa_files(result, load_study(folder, manifest), options.out)
    elif not experiment.live and os.access(folder, os.W_OK):
        _write_overview(result, folder)
    return result, problems


def _report_pooled(run: ScoredRun, figures: dict[str, Json], gates: Gates) -> Findings:
    run.store.save("experiment", figures)
    store_known(run)
    found = findings(run, gates.results)
    run.store.save("summary", found.overview)
    write_reports(found, run.folder)
    return found


def _write_overview(result: ExperimentResult, folder: Path) -> None:
    require_own_reports(folder, ["overview.json"])
    write_atomically(folder / "overview.json", json.dumps(result.overview, indent=2, allow_nan=False) + "\n")


def _write_rasa_files(result: ExperimentResult, study: Study, out: Path) -> None:
    if isinstance(study, CoreStudy):
        write_core_files(result.experiment, result.manifest, study, out)
    elif result.manifest.kind == "comparison":
        write_comparison_files(result.experiment, result.manifest, study, out)
    else:
        run = result.pooled.run if result.pooled else None
        write_run_files(run, out, result.manifest)
        mark_baseline(out, "nlu", run.record if run else None)
