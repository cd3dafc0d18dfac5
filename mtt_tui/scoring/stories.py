"""A story's verdict: one for each step that was put to the bot. One wrong step fails it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from mtt_tui.model.annotations import Json
from mtt_tui.model.answers import ActionChoice, Prediction, Replay
from mtt_tui.model.cases import Case, base_intent
from mtt_tui.model.modes import Mode
from mtt_tui.model.outcomes import Status
from mtt_tui.model.stories import BotAction, Story, UserTurn
from mtt_tui.model.verdicts import EntityVerdict, Kind, StepVerdict, Verdict
from mtt_tui.scoring.readings import chosen_reading
from mtt_tui.scoring.rules import Rules
from mtt_tui.scoring.values import found_value
from mtt_tui.text.spans import Locator

UNLIKELY_INTENT = "action_unlikely_intent"
_RESPONSE = "utter_"


def judge_story(story: Story, replay: Replay, rules: Rules) -> Verdict:
    steps = tuple(_step_verdicts(story, replay, rules))
    status = Status.PASSED if all(step.right for step in steps) else Status.FAILED
    return Verdict(status, mode=Mode.STORIES, steps=steps, unscored=not steps)


def _step_verdicts(story: Story, replay: Replay, rules: Rules) -> Iterator[StepVerdict]:
    answers = {answer.index: answer for answer in replay.steps}
    turn, parse = 0, None
    for index, step in enumerate(story.steps):
        answer = answers.get(index)
        if isinstance(step, UserTurn):
            turn, parse = turn + 1, answer.nlu if answer else None
            if parse:
                nlu = judge_turn(step, parse, rules)
                yield StepVerdict(index, turn, "nlu", nlu.is_pass, step.intent, nlu.intent, nlu)
        elif isinstance(step, BotAction) and answer and answer.choice:
            got, warned = _action_taken(step, answer.choice, parse), answer.after == UNLIKELY_INTENT
            if step.is_text or not got.startswith(_RESPONSE) or base_intent(got) != base_intent(step.name):
                yield StepVerdict(index, turn, "action", got == step.name, step.name, got, warned=warned)
            else:
                # Where either side names no response, only the retrieval action can be compared.
                right = got == step.name or base_intent(got) in (got, step.name)
                kind: Literal["action", "response"] = "action" if right else "response"
                yield StepVerdict(index, turn, kind, right, step.name, got, warned=warned)


def _action_taken(step: BotAction, choice: ActionChoice, parse: Prediction | None) -> str:
    """`utter_faq/pets` for `utter_faq`, where the story names a response and NLU selected one."""
    action = choice.action
    if parse is None or action == step.name or action != base_intent(step.name):
        return action
    intents = (parse.intent, *(reading.intent for _, reading in parse.responses))
    responses = (f"{_RESPONSE}{intent}" for intent in intents)
    return next((name for name in responses if name.startswith(f"{action}/")), action)


def turn_case(turn: UserTurn) -> Case:
    """Marked words with no stated value stand for themselves, since the value is what fills a slot."""
    entities = (
        replace(each, canonical=each.literal) if each.canonical is None else each for each in turn.entities
    )
    return Case(turn.text or "", turn.intent, tuple(entities), line=turn.line)


def judge_turn(turn: UserTurn, prediction: Prediction, rules: Rules) -> Verdict:
    """As any utterance, but never more kindly than Rasa does."""
    case = turn_case(turn)
    # In the text's order, so that repeated words pair with their own place.
    found = tuple(sorted(prediction.entities, key=lambda entity: entity.start or 0))
    reading = chosen_reading(case, replace(prediction, entities=found), rules)
    locator = Locator(case.text, prediction.text, rules.language)
    reading.entities = tuple(_exactly(pair, prediction, locator, rules) for pair in reading.entities)
    return reading.verdict()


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
