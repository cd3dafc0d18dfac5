"""95% intervals for the headline rates: how far they might move on another test set of the same kind."""

import math
from collections.abc import Sequence

from mtt_tui.model.modes import Mode
from mtt_tui.model.verdicts import Kind, Verdict
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.scoring.tally import pass_counts

Interval = tuple[float, float]
Counts = Sequence[tuple[int, int]]
"""Each case's share of a pooled rate: its numerator, then its denominator."""

INTERVAL_KEYS = (
    "pass_rate",
    "intent.accuracy",
    "entities.f1",
    "word_error_rate",
    "actions.accuracy",
    "scope.in_scope_accuracy",
    "scope.out_of_scope_recall",
)

_Z = 1.959964
# What each kind adds to the two sides of F1 = 2 TP / (2 TP + FP + FN).
_F1_PARTS = {Kind.MATCH: (2, 2), Kind.MISSING: (0, 1), Kind.EXTRA: (0, 1), Kind.UNSCORED: (0, 0)}
_WRONG_PARTS = (0, 2)


def intervals(run: ScoredRun) -> dict[str, Interval | None]:
    """By the summary's dotted keys; `None` where the rate is undefined."""
    judged = [verdict for verdict in run.verdicts if verdict]
    understood = [verdict for verdict in judged if not verdict.asr_fallback]
    found = (
        wilson(*pass_counts(judged)),
        _intent_interval(understood, run.rules.mode),
        pooled_share([_f1_parts(verdict) for verdict in understood if verdict.entities or verdict.steps]),
        pooled_error_rate([(each.words.total, each.words.length) for each in judged if each.words]),
        pooled_share([_hits([step.right for step in each.actions]) for each in judged if each.steps], 1),
        _intent_interval([verdict for verdict in understood if not verdict.is_out_of_scope], run.rules.mode),
        wilson(*_hits([verdict.is_rejected for verdict in understood if verdict.is_out_of_scope])),
    )
    return dict(zip(INTERVAL_KEYS, found, strict=True))


def intervals_json(run: ScoredRun) -> dict[str, dict[str, float] | None]:
    return {key: {"low": ends[0], "high": ends[1]} if ends else None for key, ends in intervals(run).items()}


def wilson(hits: float, count: float, z: float = _Z) -> Interval | None:
    if not count:
        return None
    centre, reach = hits + z * z / 2, z * math.sqrt(hits * (count - hits) / count + z * z / 4)
    low, high = (centre - reach) / (count + z * z), (centre + reach) / (count + z * z)
    return (low if hits else 0.0), (high if hits < count else 1.0)


def pooled_share(counts: Counts, weight: int = 2) -> Interval | None:
    """Wilson's interval at the effective sample size, since the entities or steps of one case fail together.

    `weight` is the most that one of them adds to a denominator.
    """
    counts = [pair for pair in counts if pair[1]]
    if not counts:
        return None
    rate, variance = _ratio(counts)
    most = sum(math.ceil(whole / weight) for _, whole in counts)
    size = min(rate * (1 - rate) / variance, most) if variance else len(counts)
    return wilson(rate * size, size, _student(len(counts)))


def pooled_error_rate(counts: Counts) -> Interval | None:
    """The score interval of an overdispersed count, since errors come in bursts and the rate can pass 1.

    It ends at 100%, or at the worst case's own rate. `None` where that is still over three times the rate.
    """
    if not any(length for _, length in counts):
        return None
    rate, variance = _ratio(counts)
    if not rate:
        return wilson(0, len(counts))
    errors, z = sum(errors for errors, _ in counts), _student(len(counts))
    bursts = min(rate * rate / variance, errors) if variance else min(len(counts), errors)
    centre, reach = bursts + z * z / 2, z * math.sqrt(bursts + z * z / 4)
    low, high = rate * (centre - reach) / bursts, rate * (centre + reach) / bursts
    high = min(high, max(1, rate, *(errors / max(length, 1) for errors, length in counts)))
    return (low, high) if high <= max(1, 3 * rate) else None


def _intent_interval(verdicts: Sequence[Verdict], mode: Mode) -> Interval | None:
    if mode.uses_bot:
        return pooled_share([_intent_hits(verdict.utterances) for verdict in verdicts], 1)
    return wilson(*_intent_hits(verdicts))


def _intent_hits(verdicts: Sequence[Verdict]) -> tuple[int, int]:
    return _hits([expected == got for expected, got in filter(None, (v.intent_classes for v in verdicts))])


def _hits(outcomes: Sequence[bool]) -> tuple[int, int]:
    return sum(outcomes), len(outcomes)


def _f1_parts(verdict: Verdict) -> tuple[int, int]:
    parts = [_F1_PARTS.get(each.kind, _WRONG_PARTS) for part in verdict.utterances for each in part.entities]
    return sum(part for part, _ in parts), sum(whole for _, whole in parts)


def _ratio(counts: Counts) -> tuple[float, float]:
    """The pooled rate, and its variance when whole cases are what is sampled."""
    total, cases = sum(whole for _, whole in counts), len(counts)
    rate = sum(part for part, _ in counts) / total
    squares = math.fsum((part - rate * whole) ** 2 for part, whole in counts)
    # Cases that all have the same rate leave only rounding error, which says nothing of the spread.
    return rate, (squares / total**2 * cases / (cases - 1) if squares > 1e-12 else 0.0)


def _student(cases: int) -> float:
    """Student's 97.5% point: a variance taken from few cases is itself unsure."""
    from scipy.special import stdtrit

    return float(stdtrit(max(cases - 1, 1), 0.975))
