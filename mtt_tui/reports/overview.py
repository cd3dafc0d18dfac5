"""`overview.json`: a run's totals, and what triage found."""

from mtt_tui.model.cases import Json
from mtt_tui.runs.scored import ScoredRun


def overview(run: ScoredRun) -> dict[str, Json]:
    return run.summary()
