"""Holds each case's conversation with a running bot. A retry starts it again, as a new sender."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from operator import methodcaller
from uuid import uuid4

from mtt_tui.config.spec import RunSpec
from mtt_tui.engines.base import ChatEngine
from mtt_tui.engines.gate import Gate
from mtt_tui.model.answers import Answer, Answers, Reading, Replay, Stage, StepAnswer
from mtt_tui.model.rejecting import is_fallback_name
from mtt_tui.model.stories import Expectation, Story, StoryEvent, UserTurn
from mtt_tui.runs.runner import Runner, Task
from mtt_tui.scoring.chats import FAULTS, NO_BUTTONS, judge_chat, meets

MOST_RUNNERS_UP = 2
_LEAST_CONFIDENCE = 0.05


class Chat:
    """One conversation. Its methods raise what the engine raises."""

    def __init__(self, gate: Gate[ChatEngine]) -> None:
        self._gate, self.sender = gate, f"mtt-{uuid4().hex}"
        self._turns: list[tuple[str, StepAnswer]] = []

    async def say(self, turn: UserTurn, index: int) -> None:
        answer = await self._gate.step(lambda bot: bot.say(self.sender, turn))
        self._turns.append((turn.text or "", replace(answer, index=index)))

    async def answers(self) -> list[StepAnswer]:
        return await self._gate.step(lambda bot: bot.look_inside(self.sender, self._turns))


class ChatRunner(Runner):
    def __init__(self, spec: RunSpec, bot: ChatEngine) -> None:
        super().__init__(spec, None, None)
        self._bot, self._gate = bot, Gate(bot)

    @property
    def concurrency(self) -> int:
        return self._gate.concurrency

    async def ask(self, stage: Stage, task: Task, answers: Answers) -> Answer:
        assert task.case.story
        return await self._gate.ask_in_steps(partial(self._hold, task.case.story))

    async def _hold(self, story: Story) -> Replay:
        chat = Chat(self._gate)
        slots = {step.name: step.value for step in story.steps if isinstance(step, StoryEvent) and step.name}
        has_fixtures = not slots or await self._gate.step(lambda bot: bot.set_slots(chat.sender, slots))
        for index, step in enumerate(story.steps):
            if isinstance(step, UserTurn):
                await chat.say(step, index)
        answers = await chat.answers()
        doubtful = (
            event for answer in answers for event in answer.events if str(event.fault).startswith("empty")
        )
        warnings = dict.fromkeys(
            FAULTS[event.fault].format(event.name) + "." for event in doubtful if event.fault
        )
        replay = Replay(
            tuple(answers), tuple(warnings), not_applied=tuple(self._not_applied(story, has_fixtures))
        )
        wrong = next(
            (step for step in judge_chat(story, replay).steps if not step.right and step.kind == "check"),
            None,
        )
        if wrong and isinstance(check := story.steps[wrong.index], Expectation) and not check.negated:
            answers[wrong.turn - 1] = await self._examined(
                chat, wrong.turn - 1, answers[wrong.turn - 1], check
            )
        return replace(replay, steps=tuple(answers))

    def _not_applied(self, story: Story, has_fixtures: bool) -> Iterator[str]:
        if not has_fixtures:
            yield "fixtures need the bot's tracker"
        if not self._bot.takes_metadata and any(isinstance(s, UserTurn) and s.metadata for s in story.steps):
            yield "this engine sends no metadata"
        if not self._bot.shows_buttons:
            yield NO_BUTTONS

    async def _examined(self, chat: Chat, turn: int, answer: StepAnswer, check: Expectation) -> StepAnswer:
        """With what tells NLU's fault from the dialogue's."""
        if not (answer.is_tracked and answer.nlu) or check.kind == "slot":
            return answer
        given = {event.name for event in answer.events}
        meant = next((each.name for each in self._bot.responses() if meets(each, check)), None)
        answer = replace(answer, meant=None if meant in given else meant)
        assert answer.nlu
        others = (r.intent for r in answer.nlu.ranking if r.intent != answer.nlu.intent and _is_rival(r))
        for intent in list(others)[:MOST_RUNNERS_UP]:
            events = await self._gate.step(methodcaller("would_do", chat.sender, turn, intent))
            if any(meets(event, check) and event.name not in given for event in events):
                return replace(answer, passes_as=intent)
        return answer


def _is_rival(reading: Reading) -> bool:
    """Among a few intents, some runner-up always leads elsewhere. Only one that NLU weighed says anything."""
    return not is_fallback_name(reading.intent) and (reading.confidence or 0) >= _LEAST_CONFIDENCE
