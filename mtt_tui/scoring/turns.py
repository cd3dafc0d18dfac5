"""A user's turn in a story, judged as any utterance but never more kindly than Rasa does."""

from dataclasses import replace

from mtt_tui.model.answers import Prediction
from mtt_tui.model.cases import Case, Json
from mtt_tui.model.stories import UserTurn
from mtt_tui.model.verdicts import EntityVerdict, Kind, Status, Verdict
from mtt_tui.scoring.readings import chosen_reading
from mtt_tui.scoring.rules import Rules
from mtt_tui.scoring.values import found_value
from mtt_tui.text.spans import Locator


def turn_case(turn: UserTurn) -> Case:
    """Marked words with no stated value stand for themselves, since the value is what fills a slot."""
    entities = (
        replace(each, canonical=each.literal) if each.canonical is None else each for each in turn.entities
    )
    return Case(turn.text or "", turn.intent, tuple(entities), line=turn.line)


def judge_turn(turn: UserTurn, prediction: Prediction, rules: Rules) -> Verdict:
    case = turn_case(turn)
    # In the text's order, so that repeated words pair with their own place.
    found = tuple(sorted(prediction.entities, key=lambda entity: entity.start or 0))
    reading = chosen_reading(case, replace(prediction, entities=found), rules)
    locator = Locator(case.text, prediction.text, rules.language)
    reading.entities = tuple(_exactly(pair, prediction, locator, rules) for pair in reading.entities)
    return Verdict(
        Status.PASSED if reading.passed else Status.FAILED,
        intent=reading.intent,
        confidence=reading.confidence,
        intent_right=reading.intent_right,
        entities=reading.entities,
        intent_classes=reading.classes,
        rejection=reading.rejection,
        rank=reading.rank,
    )


def _exactly(pair: EntityVerdict, prediction: Prediction, locator: Locator, rules: Rules) -> EntityVerdict:
    """Every found entity reaches the dialogue, so each must have the very span and value of the story."""
    expected, got = pair.expected, pair.got
    if pair.kind is Kind.UNSCORED and got and not rules.is_ignored(got):
        return replace(pair, kind=Kind.EXTRA)
    if pair.kind is not Kind.MATCH or not expected or not got:
        return pair
    if got.start is not None and locator.marked(expected) not in (None, (got.start, got.end)):
        return replace(pair, kind=Kind.WRONG_SPAN)
    wanted = _as_text(expected.stated_value, rules)
    place = (got.start, got.end, got.name)
    twins = [e for e in prediction.entities if got.start is not None and (e.start, e.end, e.name) == place]
    other = next((each for each in (got, *twins) if _as_text(found_value(each), rules) != wanted), None)
    return replace(pair, kind=Kind.WRONG_VALUE, got=other) if other else pair


def _as_text(value: Json, rules: Rules) -> str:
    return rules.adjmap.apply(str(value))
