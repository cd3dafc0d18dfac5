"""A story's steps with the bot's answers, in the words that the screens and the reports share."""

from collections.abc import Iterator
from typing import NamedTuple

from mtt_tui.model.answers import ActionChoice, Prediction, Replay, StepAnswer
from mtt_tui.model.modes import Mode
from mtt_tui.model.stories import BotAction, Step, Story, StoryEvent, UserTurn
from mtt_tui.model.verdicts import StepVerdict, Verdict
from mtt_tui.reports.shown import shown_value
from mtt_tui.runs.scored import ScoredRun

MOST_RUNNERS_UP = 3
_AT_FAULT = {"nlu": "NLU", "dialogue": "the dialogue", "action": "an action"}


class ShownStep(NamedTuple):
    turn: int
    step: Step
    verdict: StepVerdict | None
    answer: StepAnswer | None


def shown_steps(story: Story, verdict: Verdict | None, replay: object = None) -> Iterator[ShownStep]:
    """A listen that the story does not write out is shown only where something happened there."""
    judged = {step.index: step for step in verdict.steps} if verdict else {}
    answers, turn = {step.index: step for step in replay.steps} if isinstance(replay, Replay) else {}, 0
    for index, step in enumerate(story.steps):
        turn, result, answer = turn + isinstance(step, UserTurn), judged.get(index), answers.get(index)
        eventful = (result and (result.warned or not result.right)) or (answer and answer.after)
        if eventful or not (isinstance(step, BotAction) and step.implied):
            yield ShownStep(turn, step, result, answer)


def event_words(event: StoryEvent) -> tuple[str, str]:
    """What it is about, and what happens."""
    if event.kind == "slot":
        return "slot", f"{event.name} is set" if event.bare else f"{event.name}={shown_value(event.value)}"
    if event.kind == "active_loop":
        return "form", f"{event.name} starts" if event.name else "ends"
    return event.kind, event.name or ""


def scored_steps(run: ScoredRun, position: int) -> Iterator[tuple[Step, StepAnswer, StepVerdict]]:
    """Nothing for an utterance, or for a story with no answer."""
    story, replay, verdict = run.cases[position].story, run.answers[position].action, run.verdicts[position]
    if story and verdict and isinstance(replay, Replay):
        answers = {answer.index: answer for answer in replay.steps}
        for step in verdict.steps:
            # A check has the answer to its turn's message.
            yield story.steps[step.index], answers.get(step.index) or replay.steps[step.turn - 1], step


def understood(answer: StepAnswer) -> str:
    """What a running bot's NLU made of a message."""
    if not (parse := answer.nlu):
        return ""
    entities = (f"{entity.label}={shown_value(entity.value)}" for entity in parse.entities)
    return ", ".join((with_confidence(parse.intent or "no intent", parse.confidence), *entities))


def turn_facts(verdict: Verdict, answer: StepAnswer) -> dict[str, str]:
    """Of a running bot's first wrong turn."""
    parse = answer.nlu or Prediction("", None)
    runner_up = next((each for each in parse.ranking if each.intent != parse.intent), None)
    facts = {
        "at fault": verdict.blame and f"{_AT_FAULT[verdict.blame]}: {verdict.why}",
        "understood": understood(answer),
        "runner-up": runner_up and with_confidence(runner_up.intent, runner_up.confidence),
    }
    return {label: fact for label, fact in facts.items() if fact}


def first_wrong_facts(run: ScoredRun, position: int) -> Iterator[tuple[str, str]]:
    if (verdict := run.verdicts[position]) and verdict.mode is Mode.CHAT:
        first = next((answer for _, answer, step in scored_steps(run, position) if not step.right), None)
        yield from turn_facts(verdict, first).items() if first else ()
        yield from (("unchecked", reason) for reason in verdict.unchecked_reasons)
        return
    wrong = (answer for _, answer, step in scored_steps(run, position) if answer.choice and not step.right)
    yield from decision_facts(answer).items() if (answer := next(wrong, None)) else ()


def decision_facts(answer: StepAnswer) -> dict[str, str]:
    """What the bot went on when it chose an action."""
    choice = answer.choice or ActionChoice("")
    others = [each for each in choice.ranking if each.intent != choice.action and each.confidence != 0]
    slots = (f"{name}={shown_value(value)}" for name, value in answer.slots.items() if value is not None)
    facts = {
        "policy": choice.policy and with_confidence(choice.policy, choice.confidence),
        "runners-up": ", ".join(with_confidence(r.intent, r.confidence) for r in others[:MOST_RUNNERS_UP]),
        "form": answer.active_loop,
        "slots": ", ".join(slots),
        "tried": answer.after,
    }
    return {label: fact for label, fact in facts.items() if fact}


def with_confidence(name: str, confidence: float | None) -> str:
    return name if confidence is None else f"{name} {confidence:.2f}"
