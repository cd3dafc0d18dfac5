"""Running totals over verdicts."""

from collections import Counter
from collections.abc import Iterable

from mtt_tui.model.annotations import Json
from mtt_tui.model.cases import Case, base_intent
from mtt_tui.model.outcomes import Outcome, Status
from mtt_tui.model.summary import Totals
from mtt_tui.model.verdicts import Kind, Verdict
from mtt_tui.scoring.values import accepts_any
from mtt_tui.text.labels import difference, likeness

_WRONG_KINDS = (Kind.WRONG_ENTITY, Kind.WRONG_SPAN, Kind.WRONG_VALUE)


class Tally:
    """Adding or removing a case takes the same time however many there are."""

    def __init__(self) -> None:
        self._statuses: Counter[Status] = Counter()
        self._outcomes: Counter[Outcome] = Counter()
        self.unchecked: Counter[str] = Counter()
        """How many conversations have a check that was not made, by the reason."""
        self._kinds: Counter[Kind] = Counter()
        self._confusion: Counter[tuple[str, str | None]] = Counter()
        self._counts: Counter[str] = Counter()

    def add(self, case: Case, verdict: Verdict) -> None:
        self._count(case, verdict, 1)

    def remove(self, case: Case, verdict: Verdict) -> None:
        """Take back an earlier `add` of the same case and verdict."""
        self._count(case, verdict, -1)

    def summary(self) -> Totals:
        counts, count = self._counts, self._statuses.total()
        passes, scored = self._outcomes[Outcome.PASSED], count - self._outcomes[Outcome.UNSCORED]
        return {
            "pass_rate": rate(passes, scored),
            "top_1_pass_rate": rate(passes - counts["runner_up_passes"], scored),
            "outcomes": {outcome.value: self._outcomes[outcome] for outcome in Outcome},
            "transactions": {"count": count, **{status.value: self._statuses[status] for status in Status}},
            "intent": self._intent_rates(),
            "entities": self._entity_rates(),
            "actions": {
                "count": counts["actions"],
                "accuracy": rate(counts["right_actions"], counts["actions"]),
            },
            "stories": {"with_warnings": counts["with_warnings"]},
            "unchecked_responses": counts["unchecked_responses"],
            "word_error_rate": rate(counts["word_errors"], counts["words"]),
            "asr_fallbacks": counts["asr_fallbacks"],
            "asr_errors": counts["asr_errors"],
            "blame": {"asr": counts["asr"], "nlu": counts["nlu"]},
            "under_threshold": counts["under_threshold"],
            "scope": {
                "in_scope": counts["in_scope"],
                "out_of_scope": counts["out_of_scope"],
                "wrongly_rejected": counts["wrongly_rejected"],
                "in_scope_accuracy": rate(counts["in_scope_right"], counts["in_scope"]),
                "out_of_scope_recall": rate(counts["out_of_scope_rejected"], counts["out_of_scope"]),
            },
            "any_value_entities": counts["any_value"],
            "unscored": {
                "cases": count - scored,
                "intents": counts["no_intent"],
                "annotations": counts["no_annotation"],
                "found_entities": self._kinds[Kind.UNSCORED],
            },
            "scored_pass_rate": rate(passes, scored),
        }

    def lookalikes(self) -> Counter[str]:
        """Warnings of the wrong intents that look like the right one, each with its count."""
        return Counter(
            {
                f"Scored as wrong, though {difference(wanted, got)}.": count
                for (wanted, got), count in self._confusion.items()
                if got and got != wanted and likeness(got) == likeness(wanted)
            }
        )

    def never_answered(self) -> Counter[str]:
        """How often each intent was expected, of those that the engine never gave."""
        expected, given = Counter[str](), set()
        for (wanted, got), count in self._confusion.items():
            if count:
                expected[wanted] += count
                given.add(got and base_intent(got))
        return Counter({name: count for name, count in expected.items() if base_intent(name) not in given})

    def _count(self, case: Case, verdict: Verdict, step: int) -> None:
        counts = self._counts
        self._statuses[verdict.status] += step
        outcome = verdict.outcome
        self._outcomes[outcome] += step
        utterances = verdict.utterances
        if verdict.is_pass and (verdict.rank > 1 or (verdict.steps and any(u.rank > 1 for u in utterances))):
            counts["runner_up_passes"] += step
        if verdict.words:
            counts["words"] += step * verdict.words.length
            counts["word_errors"] += step * verdict.words.total
        if verdict.asr_error:
            counts["asr_errors"] += step
        if verdict.blame:
            counts[verdict.blame] += step
        if verdict.mode.uses_nlu:
            self._count_labels(case, verdict, step)
        elif verdict.mode.uses_bot:
            self._count_story(verdict, step)
        if verdict.asr_fallback:
            counts["asr_fallbacks"] += step
        for utterance in utterances:
            self._count_utterance(utterance, step)

    def _count_story(self, verdict: Verdict, step: int) -> None:
        counts, actions = self._counts, verdict.actions
        for reason in verdict.unchecked_reasons:
            self.unchecked[reason] += step
        counts["actions"] += step * len(actions)
        counts["right_actions"] += step * sum(action.right for action in actions)
        counts["with_warnings"] += step * verdict.passed_with_warnings
        counts["unchecked_responses"] += step * verdict.passed_without_response

    def _count_utterance(self, verdict: Verdict, step: int) -> None:
        if verdict.rejection:
            self._counts["under_threshold"] += step
        if verdict.asr_fallback:
            return
        if classes := verdict.counted_classes:
            self._confusion[classes] += step
            if verdict.is_out_of_scope:
                self._counts["out_of_scope"] += step
                self._counts["out_of_scope_rejected"] += step * verdict.is_rejected
            else:
                self._counts["in_scope"] += step
                self._counts["in_scope_right"] += step * (classes[0] == classes[1])
                self._counts["wrongly_rejected"] += step * (verdict.is_rejected and classes[0] != classes[1])
        for entity in verdict.entities:
            self._kinds[entity.kind] += step

    def _count_labels(self, case: Case, verdict: Verdict, step: int) -> None:
        """What the truth leaves unchecked."""
        counts = self._counts
        # An answered case's verdict leaves out the ignored entities.
        answered = verdict.status is not Status.SERVER_FAILED
        for annotation in [each.expected for each in verdict.entities] if answered else case.entities or ():
            if annotation and accepts_any(annotation):
                counts["any_value"] += step
        if case.entities is None:
            counts["no_annotation"] += step
        if not case.intent:
            counts["no_intent"] += step

    def _intent_rates(self) -> dict[str, Json]:
        expected: Counter[str] = Counter()
        found: Counter[str] = Counter()
        for (wanted, got), count in self._confusion.items():
            expected[wanted] += count
            if got is not None:
                found[got] += count
        # Sorted, so that the sums come out the same whatever order the cases arrived in.
        classes = sorted(expected + found)
        right = {name: self._confusion[name, name] for name in classes}
        f1 = {name: 2 * right[name] / (expected[name] + found[name]) for name in classes}
        total = expected.total()
        return {
            "accuracy": rate(sum(right.values()), total),
            "macro_f1": rate(sum(f1.values()), len(classes)),
            "weighted_f1": rate(sum(f1[name] * expected[name] for name in classes), total),
            "count": total,
        }

    def _entity_rates(self) -> dict[str, Json]:
        kinds = self._kinds
        right, wrong = kinds[Kind.MATCH], sum(kinds[kind] for kind in _WRONG_KINDS)
        found, expected = right + wrong + kinds[Kind.EXTRA], right + wrong + kinds[Kind.MISSING]
        return {
            "precision": rate(right, found),
            "recall": rate(right, expected),
            "f1": rate(2 * right, found + expected),
            "kinds": {kind.value: kinds[kind] for kind in Kind if kind is not Kind.UNSCORED},
        }


def rate(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def pass_counts(verdicts: Iterable[Verdict]) -> tuple[int, int]:
    """The two sides of the pass rate."""
    scored = [verdict.is_pass for verdict in verdicts if not verdict.unscored]
    return sum(scored), len(scored)


def word_error_rate(verdicts: Iterable[Verdict]) -> float | None:
    words = [verdict.words for verdict in verdicts if verdict.words]
    return rate(sum(each.total for each in words), sum(each.length for each in words))
