"""Concluding an experiment, and writing its reports."""

import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from mtt_tui.config.options import RunOptions
from mtt_tui.experiments.core.study import CoreStudy
from mtt_tui.experiments.experiment import Experiment
from mtt_tui.experiments.manifest import ExperimentStatus, Manifest
from mtt_tui.experiments.nlu.plan import refuse_gates
from mtt_tui.experiments.nlu.pooling import fold_figures, pooled_run
from mtt_tui.experiments.nlu.study import NluStudy
from mtt_tui.experiments.rasa_files import write_comparison_files, write_core_files, write_run_files
from mtt_tui.experiments.standings import Lead, lead
from mtt_tui.fixes.known import store_known
from mtt_tui.formats.files import write_atomically
from mtt_tui.model.annotations import Json
from mtt_tui.model.errors import Problem
from mtt_tui.reports.overview import Findings, findings
from mtt_tui.reports.own_files import require_own_reports
from mtt_tui.reports.rasa.folder import mark_baseline
from mtt_tui.runs.scored import SUMMARY_FORMAT, ScoredRun
from mtt_tui.text.display import counted, percent
from mtt_tui.workflows.gates import Gates
from mtt_tui.workflows.report import report_again, write_reports

_FIGURE_NAMES = {
    "pass_rate": "Pass rate",
    "intent_accuracy": "Intent accuracy",
    "intent_weighted_f1": "Weighted intent F1",
    "entity_f1": "Entity F1",
}
_AS_RASA = {"intent_accuracy": "rasa_intent_accuracy", "intent_weighted_f1": "rasa_intent_weighted_f1"}
Study = NluStudy | CoreStudy


def cell_figures(experiment: Experiment) -> dict[str, Json]:
    cells = [
        {
            "label": cell.label,
            "config": cell.config,
            "round": cell.round,
            "percentage": cell.percentage,
            "train_size": cell.train_size,
            "state": cell.state,
            "score": cell.score,
            "reason": cell.reason or None,
            "unanswered": cell.unanswered,
            "run": cell.run_folder and cell.run_folder.name,
        }
        for cell in experiment.cells
    ]
    return {"kind": experiment.kind, "score_name": experiment.score_name, "cells": cells}


def trouble(experiment: Experiment) -> Iterator[str]:
    """One sentence for each config and reason."""
    failed: dict[tuple[str, str], list[str]] = {}
    for cell in experiment.cells:
        if cell.state == "failed":
            failed.setdefault((cell.config, cell.reason), []).append(cell.label)
    noun = "fold" if experiment.kind == "cross-validation" else "cell"
    for (config, reason), labels in failed.items():
        yield f"{config} failed in {counted(len(labels), noun)}: {reason}"
    if missing := sum(cell.unanswered for cell in experiment.cells):
        yield f"The scores leave out {counted(missing, 'question')} that got no answer."


def fold_sentences(figures: dict[str, Json]) -> Iterator[str]:
    mean, sd, pooled = figures["fold_mean"], figures["fold_sd"], figures["pooled"]

    def shown(key: str) -> str:
        return f"fold mean {percent(mean[key])} (sd {sd[key] * 100:.1f}), pooled {percent(pooled[key])}."

    for key, name in _FIGURE_NAMES.items():
        if pooled[key] is not None:
            yield f"{name}: {shown(key)}"
            if (rasa := _AS_RASA.get(key)) and pooled[rasa] is not None and shown(rasa) != shown(key):
                yield f"{name} by Rasa's rules: {shown(rasa)}"


def comparison_conclusion(experiment: Experiment) -> tuple[list[str], dict[str, Json]]:
    placed = [rank for rank in experiment.ranking if rank.mean is not None]
    found = lead(experiment.cells, placed[0].config, placed[1].config) if len(placed) > 1 else None
    figures = {
        "ranking": [asdict(rank) for rank in experiment.ranking],
        "curves": {config: [asdict(point) for point in curve] for config, curve in experiment.curves.items()},
        "lead": found and {**asdict(found), "beyond_noise": found.beyond_noise},
    }
    if found:
        return _lead_sentences(
            found, placed[0].mean or 0, placed[1].mean or 0, experiment.score_name
        ), figures
    return [f"Only {rank.config} has a score, so there is no winner." for rank in placed], figures


def _lead_sentences(found: Lead, best: float, second: float, score_name: str) -> list[str]:
    if best == second:
        verdict = f"{found.winner} and {found.runner_up} are level at {percent(best)} {score_name}."
    else:
        weight = "is more than noise" if found.beyond_noise else "could be noise"
        verdict = (
            f"{found.winner} leads {found.runner_up}, {percent(best)} to {percent(second)} {score_name}."
            f" The lead {weight}."
        )
    chance = "p < 0.001" if found.p_value < 0.001 else f"p = {found.p_value:.3f}"
    evidence = (
        f"Of {counted(found.items, 'different test case')}, {found.winner} does better on {found.wins:,}"
        f" and {found.runner_up} on {found.losses:,} (paired sign test, {chance})."
    )
    return [verdict, evidence]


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
        figures = {**cell_figures(experiment), **experiment.figures}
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
        sentences, figures = comparison_conclusion(experiment)
    elif all(cell.state == "done" for cell in experiment.cells):
        run = pooled_run(folder, study, manifest.cells)
        figures = fold_figures(run, manifest.cells)
        sentences = list(fold_sentences(figures))
    else:
        sentences, figures = ["There is no fold mean or pooled figure until every fold is done."], {}
    sentences += trouble(experiment)
    figures |= {
        **cell_figures(experiment),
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
