"""What an ended experiment found, in sentences and as figures."""

from collections.abc import Iterator
from dataclasses import asdict

from mtt_tui.experiments.experiment import Experiment
from mtt_tui.experiments.results.standings import Lead, lead
from mtt_tui.model.cases import Json
from mtt_tui.text.display import counted, percent

_FIGURE_NAMES = {
    "pass_rate": "Pass rate",
    "intent_accuracy": "Intent accuracy",
    "intent_weighted_f1": "Weighted intent F1",
    "entity_f1": "Entity F1",
}
_AS_RASA = {"intent_accuracy": "rasa_intent_accuracy", "intent_weighted_f1": "rasa_intent_weighted_f1"}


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
