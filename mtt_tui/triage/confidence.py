"""How confident the engine was when right and when wrong, and what a threshold would do."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

from mtt_tui.model.answers import Prediction
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.scoring.readings import is_intent
from mtt_tui.scoring.tally import rate
from mtt_tui.triage.asked import Positions, rated


@dataclass(frozen=True, slots=True)
class Bin:
    """From `low` to just under `high`. The outer bins also take whatever lies beyond them."""

    low: float
    high: float
    right: Positions
    wrong: Positions


@dataclass(frozen=True, slots=True)
class ThresholdEffect:
    accepted_right: Positions
    accepted_wrong: Positions
    rejected_right: Positions
    rejected_wrong: Positions
    precision: float | None
    """The share of the accepted intents that are right."""
    coverage: float | None
    """The share of the intents that are accepted."""


def confidence_bins(run: ScoredRun, bins: int = 10) -> list[Bin]:
    """The engine's own top intents, before any threshold. One without a confidence is in no bin."""
    edges = [index / bins for index in range(bins + 1)]
    right: list[list[int]] = [[] for _ in range(bins)]
    wrong: list[list[int]] = [[] for _ in range(bins)]
    for position, confidence, is_right in _top_intents(run):
        (right if is_right else wrong)[bisect_right(edges, confidence, 1, bins) - 1].append(position)
    return [Bin(edges[i], edges[i + 1], tuple(right[i]), tuple(wrong[i])) for i in range(bins)]


def at_threshold(run: ScoredRun, threshold: float) -> ThresholdEffect:
    """An intent exactly as confident as the threshold is accepted, as in scoring."""
    groups: list[list[int]] = [[], [], [], []]
    for position, confidence, is_right in _top_intents(run):
        groups[2 * (confidence < threshold) + (not is_right)].append(position)
    accepted_right, accepted_wrong, rejected_right, rejected_wrong = map(tuple, groups)
    accepted = len(accepted_right) + len(accepted_wrong)
    precision, coverage = rate(len(accepted_right), accepted), rate(accepted, sum(map(len, groups)))
    return ThresholdEffect(
        accepted_right, accepted_wrong, rejected_right, rejected_wrong, precision, coverage
    )


def _top_intents(run: ScoredRun) -> Iterator[tuple[int, float, bool]]:
    for position, verdict in rated(run):
        expected, answer = run.cases[position].intent, run.answers[position].nlu
        if expected and isinstance(answer, Prediction) and answer.confidence is not None:
            if verdict.rejection is None and verdict.rank == 1:
                yield position, answer.confidence, bool(verdict.intent_right)
            else:
                yield position, answer.confidence, is_intent(expected, answer.intent, run.rules)
