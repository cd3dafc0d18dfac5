"""How confident the engine was when right and when wrong."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

from mtt_tui.model.answers import Prediction
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.scoring.readings import is_intent
from mtt_tui.triage.asked import Positions, rated


@dataclass(frozen=True, slots=True)
class Bin:
    """From `low` to just under `high`. The outer bins also take whatever lies beyond them."""

    low: float
    high: float
    right: Positions
    wrong: Positions


def confidence_bins(run: ScoredRun, bins: int = 10) -> list[Bin]:
    """The engine's own top intents, before any threshold. One without a confidence is in no bin."""
    edges = [index / bins for index in range(bins + 1)]
    right: list[list[int]] = [[] for _ in range(bins)]
    wrong: list[list[int]] = [[] for _ in range(bins)]
    for position, confidence, is_right in _top_intents(run):
        (right if is_right else wrong)[bisect_right(edges, confidence, 1, bins) - 1].append(position)
    return [Bin(edges[i], edges[i + 1], tuple(right[i]), tuple(wrong[i])) for i in range(bins)]


def _top_intents(run: ScoredRun) -> Iterator[tuple[int, float, bool]]:
    for position, verdict in rated(run):
        expected, answer = run.cases[position].intent, run.answers[position].nlu
        if expected and isinstance(answer, Prediction) and answer.confidence is not None:
            if verdict.rejection is None and verdict.rank == 1:
                yield position, answer.confidence, bool(verdict.intent_right)
            else:
                yield position, answer.confidence, is_intent(expected, answer.intent, run.rules)
