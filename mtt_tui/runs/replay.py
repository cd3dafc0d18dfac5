"""Puts one story to a bot, step by step. The story's own actions lead the way, and none is ever run."""

import asyncio
import json
import os
import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Protocol, TypeVar

from mtt_tui.config.spec import RunSpec
from mtt_tui.engines.base import DialogueEngine, InterpretedTurn
from mtt_tui.engines.conversation import REJECTED, Conversation, slot_value, slots_from_entities
from mtt_tui.engines.gate import Gate
from mtt_tui.model.annotations import Annotation
from mtt_tui.model.answers import (
    ActionChoice,
    Answer,
    Answers,
    Entity,
    NoAnswer,
    Prediction,
    Replay,
    Stage,
    StepAnswer,
)
from mtt_tui.model.cases import base_intent
from mtt_tui.model.stories import LISTEN, BotAction, Step, Story, StoryEvent, UserTurn
from mtt_tui.runs.runner import Runner, Task

EXTRACTOR = "RegexInterpreter"
_MESSAGE = re.compile(r"/(?P<intent>[^{@]+)(?:@(?P<confidence>\d*\.?\d+))?(?P<entities>\{.+)?", re.DOTALL)
A = TypeVar("A")

UNLIKELY_INTENT = "action_unlikely_intent"
CIRCUIT_BREAKER = "circuit breaker tripped"
MOST_ACTIONS_IN_A_ROW = 10
"""Rasa's default, which $MAX_NUMBER_OF_PREDICTIONS overrides."""
RANKING_LENGTH = 5
UNCHECKED = "A turn's text went unchecked, for want of an NLU model."
_PAUSES = (LISTEN, "action_session_start")


def as_told(turn: UserTurn) -> UserTurn:
    """Policies know a retrieval intent by its base name."""
    return replace(turn, intent=turn.intent and base_intent(turn.intent))


def as_misread(turn: UserTurn) -> UserTurn:
    """After an NLU mistake Rasa goes on with the intent's full name, and forgets roles and groups."""
    return replace(turn, entities=tuple(replace(entity, role=None, group=None) for entity in turn.entities))


def as_interpreted(turn: UserTurn, parse: Prediction) -> InterpretedTurn:
    entities = tuple(
        Annotation(
            found.name, found.value, start=found.start, end=found.end, role=found.role, group=found.group
        )
        for found in parse.entities
    )
    intent = parse.intent and base_intent(parse.intent)
    return InterpretedTurn(intent, turn.text, entities, turn.line, parse.confidence)


def as_misinterpreted(turn: UserTurn, parse: Prediction) -> InterpretedTurn:
    """Rasa 1 keeps NLU's confidence and ranking beside the story's labels, and most policies go by those."""
    ranking = tuple(replace(reading, intent=base_intent(reading.intent)) for reading in parse.ranking)
    return InterpretedTurn(turn.intent, turn.text, turn.entities, turn.line, parse.confidence, ranking)


def rasa_accepts(turn: UserTurn, parse: Prediction) -> bool:
    """This steers the rest of the replay. It is not the turn's verdict, which looks at roles too."""
    if turn.intent not in (parse.intent, parse.intent and base_intent(parse.intent)):
        return False
    expected = {(e.name, str(e.value_or_literal), e.start, e.end) for e in turn.entities}
    found = {(e.name, str(e.value), e.start, e.end) for e in parse.entities}
    if any(entity.start is None for entity in turn.entities):
        return {mention[:2] for mention in expected} == {mention[:2] for mention in found}
    return expected == found


def read_slash_message(text: str) -> Prediction | None:
    """`/inform{"vehicle": "car"}`, else `None`. As in Rasa, each entity spans the whole JSON object."""
    text = text.strip()
    if not (found := _MESSAGE.match(text)):
        return None
    start, end = found.span("entities")
    try:
        values = json.loads(found["entities"] or "{}")
    except (ValueError, RecursionError):
        values, warnings = {}, ["its entities are not valid JSON, so none were read"]
    else:
        warnings = []
    entities = tuple(
        Entity(name, text[start:end], value, start, end, extractor=EXTRACTOR)
        for name, given in values.items()
        for value in (given if isinstance(given, list) else [given])
    )
    confidence = min(float(found["confidence"] or 1), 1.0)
    return Prediction(text, found["intent"].strip(), confidence, entities, warnings=tuple(warnings))


class Ask(Protocol):
    """Makes one request of the bot: `Gate.ask`."""

    def __call__(self, request: Callable[[DialogueEngine], Awaitable[A]], /) -> Awaitable[A | NoAnswer]: ...


async def replay(story: Story, bot: DialogueEngine, e2e: bool, ask: Ask) -> Replay | NoAnswer:
    """With `e2e`, each turn that has a text is interpreted too. One lost request loses the story."""
    replayer = _Replayer(bot, e2e, ask)
    for index, step in enumerate(story.steps):
        try:
            await replayer.take(index, step)
        except _Unanswered as lost:
            return NoAnswer(f"{lost} (at line {step.line})" if step.line else str(lost))
    return Replay(tuple(replayer.answers), replayer.warnings)


class _Unanswered(Exception):
    pass


class _Replayer:
    def __init__(self, bot: DialogueEngine, e2e: bool, ask: Ask) -> None:
        self.answers: list[StepAnswer] = []
        self.warnings: tuple[str, ...] = ()
        self._bot, self._e2e, self._ask = bot, e2e, ask
        self._history: list[Step] = []
        self._state = Conversation(bot.domain)
        self._parse: Prediction | None = None
        """Of the last turn, if Rasa would accept it."""

    async def take(self, index: int, step: Step) -> None:
        if isinstance(step, UserTurn):
            await self._hear(index, step)
        elif isinstance(step, StoryEvent):
            self._apply(replace(step, value=slot_value(step, self._bot.domain)))
        elif isinstance(step, BotAction):
            # The opening listen has nothing before it to be predicted from.
            if self._history:
                await self._predict(index, step.name)
            self._history.append(step)

    async def _hear(self, index: int, turn: UserTurn) -> None:
        parse = await self._interpret(turn.text) if self._e2e and turn.text else None
        accepted = parse is None or rasa_accepts(turn, parse)
        self._parse = parse if accepted else None
        if parse:
            self._record(StepAnswer(index, nlu=parse))
        if parse and self._bot.follows_predicted_nlu:
            told, turn = turn, as_interpreted(turn, parse)
            self._history.append(turn if accepted else as_misinterpreted(told, parse))
        else:
            self._history.append(as_told(turn) if accepted else as_misread(turn))
        for event in slots_from_entities(turn.entities, self._bot.domain):
            self._apply(event)

    async def _interpret(self, text: str) -> Prediction | None:
        if self._bot.has_nlu:
            return await self._request(lambda bot: bot.interpret(text))
        if (parse := read_slash_message(text)) is None:
            self.warnings = (UNCHECKED,)
        return parse

    def _apply(self, event: StoryEvent) -> None:
        self._history.append(event)
        self._state.apply(event)

    def _record(self, answer: StepAnswer) -> None:
        self.answers.append(
            replace(answer, slots=dict(self._state.slots), active_loop=self._state.active_loop)
        )

    async def _predict(self, index: int, expected: str) -> None:
        choice, after = await self._choose_past_form(expected)
        if choice.action == UNLIKELY_INTENT != expected:
            self._history.append(BotAction(UNLIKELY_INTENT))
            choice, after = (await self._choose_past_form(expected))[0], UNLIKELY_INTENT
        self._record(StepAnswer(index, choice=choice, after=after))

    async def _choose_past_form(self, expected: str) -> tuple[ActionChoice, str | None]:
        """A form that is not run cannot reject a turn, so it is taken to where the story leaves it."""
        choice = await self._choose(expected)
        if choice.action == expected or not self._is_held_by_form(choice):
            return choice, None
        self._history.append(StoryEvent(REJECTED, self._state.active_loop))
        return await self._choose(expected), self._state.active_loop

    def _is_held_by_form(self, choice: ActionChoice) -> bool:
        loop = self._state.active_loop
        if not (loop and choice.policy):
            return False
        # Rasa 1 goes by the policy, and later ones by the action.
        is_form = choice.action == loop and loop in self._bot.domain.forms
        return is_form or "FormPolicy" in choice.policy

    async def _choose(self, expected: str) -> ActionChoice:
        if _actions_in_a_row(self._history) >= _action_limit():
            return ActionChoice(CIRCUIT_BREAKER)
        history = tuple(self._history)
        choice = await self._request(lambda bot: bot.predict(history))
        action = choice.action if choice.action == expected else self._with_response(choice.action)
        return replace(choice, action=action, ranking=choice.ranking[:RANKING_LENGTH])

    def _with_response(self, action: str) -> str:
        """`utter_faq/pets` for `utter_faq`, where the last turn selected that response."""
        if not (self._parse and action.startswith("utter_")):
            return action
        base, selectors = action.removeprefix("utter_"), dict(self._parse.responses)
        selected = selectors.get(base) or selectors.get("default")
        name = selected.intent if selected else self._parse.intent or ""
        # A selector answers every text, so its choice says nothing of an ordinary response.
        is_retrieval = selected and any(known.startswith(f"{action}/") for known in self._bot.domain.actions)
        return f"utter_{name}" if is_retrieval or base_intent(name) == base else action

    async def _request(self, request: Callable[[DialogueEngine], Awaitable[A]]) -> A:
        answer = await self._ask(request)
        if isinstance(answer, NoAnswer):
            raise _Unanswered(answer.reason)
        return answer


def _actions_in_a_row(history: Sequence[Step]) -> int:
    actions = (step.name for step in reversed(history) if isinstance(step, BotAction))
    return sum(1 for _ in takewhile(lambda name: name not in _PAUSES, actions))


def _action_limit() -> int:
    given = os.environ.get("MAX_NUMBER_OF_PREDICTIONS", "")
    return int(given) if given.isdecimal() else MOST_ACTIONS_IN_A_ROW


async def replay_all(stories: Sequence[Story], bot: DialogueEngine, e2e: bool) -> list[Replay | NoAnswer]:
    """Outside a run, through a gate of its own. Raises `EngineUnusable` if the bot cannot go on."""
    gate, answers = Gate(bot), list[Replay | NoAnswer]()
    for story in stories:
        # A bot that answers without awaiting would otherwise keep a stop from being heard.
        await asyncio.sleep(0)
        answers.append(await replay(story, bot, e2e, gate.ask))
    return answers


class StoryRunner(Runner):
    def __init__(self, spec: RunSpec, bot: DialogueEngine) -> None:
        super().__init__(spec, None, None)
        self._bot, self._gate = bot, Gate(bot)

    @property
    def concurrency(self) -> int:
        return self._gate.concurrency

    @property
    def nlu_gate(self) -> Gate[DialogueEngine]:
        return self._gate

    async def ask(self, stage: Stage, task: Task, answers: Answers) -> Answer:
        assert task.case.story
        return await replay(task.case.story, self._bot, self._spec.e2e, self._gate.ask)
