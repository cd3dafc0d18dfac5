"""Which reading of an NLU answer is judged: the confidence threshold and n-best scoring."""

from dataclasses import dataclass, replace
from typing import Any

from mtt_tui.model.answers import Prediction
from mtt_tui.model.cases import Case, base_intent
from mtt_tui.model.outcomes import Status
from mtt_tui.model.rejecting import DEFAULT_REJECT_INTENT
from mtt_tui.model.verdicts import EntityVerdict, Rejection, Verdict
from mtt_tui.scoring.entities import pair_entities
from mtt_tui.scoring.rules import Rules


@dataclass(slots=True)
class JudgedReading:
    rank: int
    intent: str | None
    confidence: float | None
    rejection: Rejection | None
    classes: tuple[str, str | None] | None
    """The expected and the found intent, equal if the found one is right."""
    entities: tuple[EntityVerdict, ...]
    invented_intent: bool
    is_rejected: bool
    is_out_of_scope: bool

    @property
    def intent_right(self) -> bool | None:
        return None if self.classes is None else self.classes[0] == self.classes[1]

    @property
    def passed(self) -> bool:
        has_wrong_entity = bool(self.entities) and any(each.kind.is_error for each in self.entities)
        return self.intent_right is not False and not has_wrong_entity

    def verdict(self, **of_speech: Any) -> Verdict:
        return Verdict(
            Status.PASSED if self.passed else Status.FAILED,
            self.intent,
            self.confidence,
            self.intent_right,
            self.entities,
            intent_classes=self.classes,
            rejection=self.rejection,
            rank=self.rank,
            invented_intent=self.invented_intent,
            is_rejected=self.is_rejected,
            is_out_of_scope=self.is_out_of_scope,
            **of_speech,
        )


def chosen_reading(case: Case, prediction: Prediction, rules: Rules) -> JudgedReading:
    """Among the readings allowed: the first fully right one, else the first right intent, else the best."""
    chosen = _judged(case, prediction, 1, rules)
    if rules.options.n_best == 1 or chosen.passed:
        return chosen
    for rank, reading in enumerate(prediction.ranking[1 : rules.options.n_best or None], 2):
        # A weak runner-up is no rejection, or nearly every answer would hold a right one for a reject case.
        if _rejection(reading.intent, reading.confidence, rules):
            continue
        classes = _intent_classes(case, reading.intent, rules)
        if classes and classes[0] != classes[1]:
            continue
        entities = prediction.entities if reading.entities is None else reading.entities
        answer = replace(prediction, intent=reading.intent, confidence=reading.confidence, entities=entities)
        other = _judged(case, answer, rank, rules)
        if other.passed:
            return other
        if chosen.intent_right is False:
            chosen = other
    return chosen


def _judged(case: Case, prediction: Prediction, rank: int, rules: Rules) -> JudgedReading:
    rejection = _rejection(prediction.intent, prediction.confidence, rules)
    intent = rules.reject_label if rejection else prediction.intent
    classes = _intent_classes(case, intent, rules)
    is_invented = prediction.invented_intent and not rejection and classes and classes[1] not in rules.intents
    return JudgedReading(
        rank,
        rules.intent_name(intent) if intent else None,
        prediction.confidence,
        rejection,
        classes,
        pair_entities(case, prediction, rules),
        bool(is_invented),
        rules.is_rejection(intent),
        bool(classes and rules.is_out_of_scope(classes[0]) and not _is_fragment(case)),
    )


def _is_fragment(case: Case) -> bool:
    """Mix gives NO_INTENT to an answer such as "to Oslo" too, which the bot must still understand."""
    return bool(case.entities) and case.intent == DEFAULT_REJECT_INTENT


def _rejection(intent: str | None, confidence: float | None, rules: Rules) -> Rejection | None:
    threshold = rules.options.threshold
    if threshold is None or confidence is None or confidence >= threshold:
        return None
    return Rejection(intent, confidence, threshold)


def _intent_classes(case: Case, intent: str | None, rules: Rules) -> tuple[str, str | None] | None:
    if not case.intent:
        return None
    expected = rules.intent_name(case.intent)
    if accepts(case, intent, rules):
        return expected, expected
    if rules.has_out_of_scope and rules.is_rejection(intent) and "/" not in (intent or ""):
        return expected, rules.reject_intent
    return expected, rules.intent_class(rules.intent_name(intent)) if intent else None


def accepts(case: Case, got: str | None, rules: Rules) -> bool:
    """Whether the row takes that intent as right."""
    for expected in (case.intent, *case.also_right) if case.intent else ():
        if expected == got or is_intent(expected, got, rules):
            return True
        # `out_of_scope/other` for `out_of_scope/rude` is a rejection, but with the wrong response.
        is_plain = "/" not in (got or "") or "/" not in expected
        if is_plain and rules.is_rejection(got) and rules.is_out_of_scope(rules.intent_name(expected)):
            return True
    return False


def is_intent(expected: str, got: str | None, rules: Rules) -> bool:
    """The map sees the base alone too, since a rule may rewrite the slash or match only whole names."""
    if not got:
        return False
    name = rules.intent_name(got)
    return rules.intent_name(expected) in (name, base_intent(name), rules.intent_name(base_intent(got)))
