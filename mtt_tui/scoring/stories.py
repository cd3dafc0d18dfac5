"""A story's verdict: one for each step that was put to the bot. One wrong step fails it."""

from collections.abc import Iterator
from typing import Literal

from mtt_tui.model.answers import ActionChoice, Mode, Prediction, Replay
from mtt_tui.model.cases import base_intent
from mtt_tui.model.stories import BotAction, Story, UserTurn
from mtt_tui.model.verdicts import Status, StepVerdict, Verdict
from mtt_tui.scoring.rules import Rules
from mtt_tui.scoring.turns import judge_turn

UNLIKELY_INTENT = "action_unlikely_intent"
_RESPONSE = "utter_"


def judge_story(story: Story, replay: Replay, rules: Rules) -> Verdict:
    steps = tuple(_step_verdicts(story, replay, rules))
    passed = all(step.right for step in steps)
    return Verdict(Status.PASSED if passed else Status.FAILED, mode=Mode.STORIES, steps=steps)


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
