"""What a change does to cases that it was not made from: the figures, the verdict and their words."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Literal, Self

from mtt_tui.diagnosis.intervals import pooled_error_rate, pooled_share
from mtt_tui.model.annotations import Json
from mtt_tui.model.modes import Mode
from mtt_tui.model.verdicts import Verdict
from mtt_tui.reports.diff import SIGNIFICANCE, mcnemar, p_words
from mtt_tui.reports.overview import lines_of
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.scoring.tally import rate
from mtt_tui.text.display import percent

Verdicts = Mapping[int, Verdict]
"""By position."""
Outcome = Literal["better", "no_gain", "worse"]
PASS_RATE, ERROR_RATE = "pass_rate", "word_error_rate"
_SCOPE_WORDS = {"in_scope_accuracy": "In scope", "out_of_scope_recall": "Out of scope rejected"}


def metric_of(mode: Mode) -> str:
    return ERROR_RATE if mode is Mode.ASR else PASS_RATE


def pooled(verdicts: Verdicts) -> float | None:
    parts = list(map(_part, verdicts.values()))
    return rate(sum(part for part, _ in parts), sum(whole for _, whole in parts))


@dataclass(frozen=True, slots=True)
class Trial:
    metric: str
    cases: int
    now: float | None
    expected: float | None
    low: float | None
    high: float | None
    fixed: list[int]
    broken: list[int]
    """Positions. For the word error rate, those with fewer errors, and with more."""
    p_value: float
    verdict: Outcome
    scope: dict[str, dict[str, float | None]]
    """Each rate's `now` and `expected`. Empty where no case is out of scope."""

    @classmethod
    def of(cls, before: Verdicts, after: Verdicts, texts: Mapping[int, Hashable], options: int = 1) -> Self:
        """Cases with equal `texts` stand or fall together, so they count once in the test and the interval.

        The more `options` are tried, the likelier it is that one wins by luck, so the surer each must be.
        """
        after = {at: verdict for at, verdict in after.items() if verdict.is_answered and at in before}
        before = {at: before[at] for at in after if before[at].is_answered}
        after = {at: after[at] for at in before}
        is_errors = any(verdict.mode is Mode.ASR for verdict in after.values())
        gains = {at: (_part(after[at])[0] - _part(before[at])[0]) * (-1 if is_errors else 1) for at in after}
        by_text, parts = Counter[Hashable](), defaultdict[Hashable, tuple[int, int]](lambda: (0, 0))
        for at, verdict in after.items():
            by_text[texts[at]] += gains[at]
            (part, whole), (more, of) = parts[texts[at]], _part(verdict)
            parts[texts[at]] = part + more, whole + of
        up, down = (sum(gain * sign > 0 for gain in by_text.values()) for sign in (1, -1))
        p_value, counts = mcnemar(up, down), list(parts.values())
        is_sure = p_value < SIGNIFICANCE / options and (up - down) * sum(gains.values()) > 0
        low, high = (pooled_error_rate(counts) if is_errors else pooled_share(counts, 1)) or (None, None)
        now, expected = _scope(before), _scope(after)
        return cls(
            ERROR_RATE if is_errors else PASS_RATE,
            len(after),
            pooled(before),
            pooled(after),
            low,
            high,
            sorted(at for at, gain in gains.items() if gain > 0),
            sorted(at for at, gain in gains.items() if gain < 0),
            p_value,
            "no_gain" if not is_sure else "better" if up > down else "worse",
            {key: {"now": now[key], "expected": expected[key]} for key in now},
        )

    @property
    def gain(self) -> float:
        change = (self.expected or 0) - (self.now or 0)
        return -change if self.metric == ERROR_RATE else change

    @property
    def verdict_words(self) -> str:
        return self.verdict.replace("_", " ")

    @property
    def interval_words(self) -> str:
        return f"{self.low:.0%} to {self.high:.0%}" if self.low is not None and self.high is not None else ""

    @property
    def sentence(self) -> str:
        what = "of words wrong" if self.metric == ERROR_RATE else "to pass"
        spread = f" ({self.interval_words})" if self.interval_words else ""
        verdict = "this could be chance" if self.verdict == "no_gain" else self.verdict
        flips = (
            f"{len(self.fixed):,} fixed, {len(self.broken):,} broken: {verdict} ({p_words(self.p_value)})."
        )
        return (
            f"On new cases, expect {percent(self.expected)} {what}{spread}, against {percent(self.now)} now."
            f" {flips if self.fixed or self.broken else 'Nothing is fixed or broken.'}"
        )

    @property
    def scope_words(self) -> str:
        return " ".join(
            f"{_SCOPE_WORDS[key]} {percent(rates['now'])} → {percent(rates['expected'])}."
            for key, rates in self.scope.items()
            if any(rates.values())
        )

    def as_json(self, run: ScoredRun) -> dict[str, Json]:
        names = ("cases", "now", "expected", "low", "high", "p_value", "verdict")
        flips = {"fixed": self.fixed, "broken": self.broken}
        return {
            **{name: getattr(self, name) for name in names},
            **{name: len(positions) for name, positions in flips.items()},
            "scope": self.scope or None,
            "lines": {name: lines_of(run, positions) for name, positions in flips.items()},
        }


def _part(verdict: Verdict) -> tuple[int, int]:
    """What a case adds to the two sides of the rate."""
    if verdict.mode is Mode.ASR:
        return (verdict.words.total, verdict.words.length) if verdict.words else (0, 0)
    return verdict.is_pass, 1


def _scope(verdicts: Verdicts) -> dict[str, float | None]:
    rated = [verdict for verdict in verdicts.values() if verdict.intent_classes]
    inside = [bool(verdict.intent_right) for verdict in rated if not verdict.is_out_of_scope]
    outside = [verdict.is_rejected for verdict in rated if verdict.is_out_of_scope]
    rates = (rate(sum(hits), len(hits)) for hits in (inside, outside))
    return dict(zip(_SCOPE_WORDS, rates, strict=True)) if outside else {}
