"""A suspect row, and the evidence for it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property

from mtt_tui.model.cases import Case
from mtt_tui.model.verdicts import Verdict
from mtt_tui.text.words import Words, plain_words

FEWEST_RIGHT_ANSWERS = 20
"""With fewer, a run says little of its engine."""
# Each goes from a strong engine to a weak one.
_ERROR_RATES = (0.14, 0.30)
_SAMPLES_PER_INTENT = (50, 10)


class SuspicionKind(StrEnum):
    TYPO = "typo"
    UNANNOTATED = "unannotated"
    CONFLICT = "conflict"
    CONFIDENT = "confident"
    AUDIO = "audio"


@dataclass(frozen=True, slots=True)
class Suspicion:
    kind: SuspicionKind
    reason: str
    """One sentence. It quotes the user's text as written."""
    label: str = field(default="", compare=False)
    proposed: str = field(default="", compare=False)
    """What is in doubt, and what it should perhaps be."""
    fix: Case | None = field(default=None, compare=False)
    """The row with that change."""
    is_hint: bool = field(default=False, compare=False)
    """Whether it is worth a look, but too weak to be given as the cause of a failure."""


def other_intent(kind: SuspicionKind, reason: str, case: Case, intent: str | None) -> Suspicion:
    return Suspicion(kind, reason, case.intent or "", intent or "", replace(case, intent=intent))


Finding = tuple[int, Suspicion]
"""With the position of its case."""


@dataclass(frozen=True)
class Evidence:
    cases: Sequence[Case]
    samples: Sequence[Case] = ()
    """What the model was trained on."""
    listed: Collection[str] = ()
    """The literals and values of the project's dictionaries."""
    verdicts: Mapping[int, Verdict] = field(default_factory=dict)
    """By position, what NLU made of the text as written, wherever it has been asked."""
    unanswered_labels: Collection[str] = ()
    """The expected intents that the engine never gives."""

    def engine_can_judge(self, verdict: Verdict) -> bool:
        """An engine is sure of much that is out of scope, and cannot agree with a label that it lacks."""
        expected = verdict.intent_classes[0] if verdict.intent_classes else None
        return not (verdict.is_out_of_scope or verdict.is_rejected or expected in self.unanswered_labels)

    @cached_property
    def rows(self) -> list[Case]:
        """The cases, at their positions, and then the samples."""
        return [*self.cases, *self.samples]

    @cached_property
    def words(self) -> list[Words]:
        """The words of each of `rows`."""
        return [plain_words(row.text) for row in self.rows]

    @cached_property
    def error_rate(self) -> float | None:
        judged = (each for each in self.verdicts.values() if each.intent_right is not None)
        scored = [each.intent_right for each in judged if each.intent_right or self.engine_can_judge(each)]
        return 1 - sum(map(bool, scored)) / len(scored) if len(scored) >= FEWEST_RIGHT_ANSWERS else None

    @property
    def errs_often(self) -> bool:
        return (self.error_rate or 0) > _ERROR_RATES[0]

    @cached_property
    def weakness(self) -> float:
        """How little the engine's disagreement counts, from 0 to 1: it errs often, or had few samples."""
        if self.error_rate is None:
            return 0
        signs = [(self.error_rate, _ERROR_RATES)]
        if intents := {sample.intent for sample in self.samples}:
            signs.append((len(self.samples) / len(intents), _SAMPLES_PER_INTENT))
        return min(max(0, *((value - strong) / (weak - strong) for value, (strong, weak) in signs)), 1)

    def place(self, index: int, seen_from: int) -> str:
        """Where one of `rows` is, as a phrase."""
        row = self.rows[index]
        if index >= len(self.cases):
            return "in training"
        if row.source != self.rows[seen_from].source:
            return f"at {row.source}:{row.line}"
        return f"on line {row.line}" if row.line else "elsewhere"
