"""What a threshold for rejecting, and one for confirming, would make of a run's intents."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from operator import itemgetter
from typing import NamedTuple

from mtt_tui.diagnosis.asked import rated
from mtt_tui.model.answers import Prediction
from mtt_tui.model.verdicts import Verdict
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.scoring.rasa_view import FALLBACK, beneath_fallback
from mtt_tui.scoring.readings import accepts
from mtt_tui.scoring.rules import Rules
from mtt_tui.scoring.tally import rate

STOPS = (*(step / 100 for step in range(100)), 0.995, 0.999, 1.0)
"""The thresholds on offer. Many engines crowd their confidences just under 1."""
AIMS = (0.01, 0.02, 0.05, 0.1, 0.2)
"""Shares of all cases that may be wrongly accepted."""
USUAL_AIM = 0.05


class Point(NamedTuple):
    confidence: float
    """Under every threshold for the engine's own rejection, and over every one where it gives none."""
    position: int
    is_right: bool
    may_be_rejected: bool


class Split(NamedTuple):
    """Where some cases would go."""

    right: int
    wrong: int
    confirmed: int
    rejected: int


class Answered:
    """Some cases, by their confidence."""

    def __init__(self, points: Iterable[Point]) -> None:
        self.points = sorted(points, key=itemgetter(0))
        self._all = [point.confidence for point in self.points]
        self._right = [point.confidence for point in self.points if point.is_right]
        self._rejectable = [point.confidence for point in self.points if point.may_be_rejected]

    def __len__(self) -> int:
        return len(self.points)

    def split(self, reject: float, confirm: float = 0) -> Split:
        sure = max(reject, confirm)
        rejected, unsure = bisect_left(self._all, reject), bisect_left(self._all, sure)
        right = len(self._right) - bisect_left(self._right, sure)
        return Split(right, len(self) - unsure - right, unsure - rejected, rejected)

    def accuracy(self, reject: float) -> float | None:
        return rate(self.split(reject).right + bisect_left(self._rejectable, reject), len(self))

    @property
    def best_threshold(self) -> float:
        """The lowest of those that get the most intents right."""
        return max(STOPS, key=lambda stop: (self.accuracy(stop) or 0, -stop))

    def between(self, low: float, high: float) -> list[Point]:
        return self.points[bisect_left(self._all, low) : bisect_left(self._all, high)]

    def mistakes(self, reject: float) -> list[int]:
        """The positions of those that would be wrongly accepted or wrongly rejected."""
        return sorted(
            point.position
            for point in self.points
            if not (point.may_be_rejected if point.confidence < reject else point.is_right)
        )


class Suggestion(NamedTuple):
    reject: float
    """It gets the most intents right."""
    confirm: float | None
    """From here up, answers meet the aim. `None` if they do nowhere."""


class Curve:
    """Of the engine's own top intents, whatever threshold the run had."""

    def __init__(self, run: ScoredRun, rules: Rules, verdicts: Iterable[tuple[int, Verdict]]) -> None:
        by_intent = defaultdict[str | None, list[Point]](list)
        self._version = run.version
        self.undone = 0
        """How many of Rasa's fallbacks stand here as the intent that was ranked beneath them."""
        for position, verdict in verdicts:
            case, answer = run.cases[position], run.answers[position].nlu
            if not (verdict.intent_classes and isinstance(answer, Prediction)):
                continue
            intent, confidence = answer.intent, answer.confidence
            if intent == FALLBACK and (top := beneath_fallback(answer)).intent != FALLBACK:
                intent, confidence = top.intent, top.confidence
                self.undone += 1
            is_rejection = rules.is_rejection(intent)
            # Negative scores are known, and a threshold of 0 is none.
            level = -math.inf if is_rejection else math.inf if confidence is None else max(confidence, 0)
            is_judged = verdict.rank == 1 and not verdict.is_rejected
            is_right = (
                bool(verdict.intent_right) if is_judged else not is_rejection and accepts(case, intent, rules)
            )
            may_be_rejected = verdict.is_out_of_scope or accepts(case, None, rules)
            point = Point(level, position, is_right, may_be_rejected)
            by_intent[None if verdict.is_out_of_scope else verdict.intent_classes[0]].append(point)
        self.out_of_scope = Answered(by_intent.pop(None, ()))
        self.intents = {name: Answered(points) for name, points in by_intent.items() if name}
        self.in_scope = Answered(point for points in by_intent.values() for point in points)
        self.every = Answered((*self.in_scope.points, *self.out_of_scope.points))

    @classmethod
    def of(cls, run: ScoredRun) -> "Curve":
        curve = run.derived.get(cls)
        if not isinstance(curve, cls) or curve._version != run.version:
            curve = run.derived[cls] = cls(run, run.rules, rated(run))
        return curve

    @property
    def has_confidences(self) -> bool:
        return bool(self.every.between(0, math.inf))

    def rates(self, reject: float, confirm: float = 0) -> dict[str, float | None]:
        """The first three are those of a run with that threshold, in which confirming changes nothing."""
        return {
            "accuracy": self.every.accuracy(reject),
            "in_scope_accuracy": self.in_scope.accuracy(reject),
            "out_of_scope_recall": rate(self.out_of_scope.split(reject).rejected, len(self.out_of_scope)),
            "wrongly_accepted": rate(self.every.split(reject, confirm).wrong, len(self.every)),
        }

    def suggestion(self, aim: float = USUAL_AIM) -> Suggestion:
        reject = self.every.best_threshold
        meeting = (stop for stop in STOPS if self.every.split(reject, stop).wrong <= aim * len(self.every))
        confirm = next(meeting, None)
        return Suggestion(reject, None if confirm is None else max(confirm, reject))
