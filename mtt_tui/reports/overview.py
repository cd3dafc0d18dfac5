"""`overview.json`: a run's totals, and what triage found."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from mtt_tui.model.cases import Json
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.triage.intervals import intervals

Overview = dict[str, Json]
GateCheck = Callable[[ScoredRun, Overview], list[Json]]


@dataclass(frozen=True, slots=True)
class Findings:
    """A run's analysis, made once for the summary and all the reports."""

    run: ScoredRun
    overview: Overview
    causes: Sequence[Any]
    suspects: Mapping[int, Sequence[Any]]


def findings(run: ScoredRun, gates: GateCheck | None = None) -> Findings:
    figures = {
        **run.summary(),
        "intervals": {
            key: ends and {"low": ends[0], "high": ends[1]} for key, ends in intervals(run).items()
        },
    }
    return Findings(run, {**figures, "gates": gates(run, figures) if gates else []}, [], {})


def overview(run: ScoredRun) -> Overview:
    return findings(run).overview
