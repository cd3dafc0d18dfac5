"""What is wrong with each failed story."""

from collections.abc import Callable, Iterator

from mtt_tui.model.answers import Replay, StepAnswer
from mtt_tui.model.stories import LISTEN, BotAction, Story, UserTurn
from mtt_tui.model.verdicts import StepVerdict, Verdict
from mtt_tui.triage.causes.model import Fault, Pattern
from mtt_tui.triage.causes.wording import LATER

TurnFaults = Callable[[UserTurn, Verdict], Iterator[Fault]]


def story_faults(
    position: int, story: Story, verdict: Verdict, replay: Replay, turn_faults: TurnFaults
) -> Iterator[Fault]:
    """A wrong action is put down to the turn's first one: from there, the bot was led off its own path."""
    answers = {answer.index: answer for answer in replay.steps}
    first_of_turn: dict[int, Fault] = {}
    wrong_responses: set[tuple[int, str | None]] = set()
    for step in verdict.steps:
        written = story.steps[step.index]
        if step.right:
            continue
        if step.nlu and isinstance(written, UserTurn):
            if step.nlu.intent_right is False:
                wrong_responses.add((step.turn, f"utter_{step.got}"))
            yield from turn_faults(written, step.nlu)
        elif step.kind == "response":
            if (step.turn, step.got) not in wrong_responses:
                symptom = Pattern("wrong_response", (step.expected or "", step.got or ""))
                yield Fault(position, symptom, _before(story, step.index))
        elif first := first_of_turn.get(step.turn):
            yield first._replace(example=f"{step.expected} taken for {step.got}", note=LATER)
        else:
            faults = list(_action_faults(position, story, step, answers[step.index]))
            first_of_turn[step.turn] = faults[0]
            yield from faults


def _action_faults(position: int, story: Story, step: StepVerdict, answer: StepAnswer) -> Iterator[Fault]:
    """One fault, once for each heading of the cause's details."""
    expected, got = step.expected or "", step.got or ""
    if expected == LISTEN:
        symptom = Pattern("missing_listen", (got,))
    elif got == LISTEN:
        symptom = Pattern("extra_listen", (expected,))
    else:
        symptom = Pattern("action_confused", (expected, got))
    yield Fault(position, symptom, _before(story, step.index))
    if answer.choice and answer.choice.policy:
        yield Fault(position, symptom, answer.choice.policy, note="Decided by")
    if answer.active_loop:
        yield Fault(position, symptom, answer.active_loop, note="In the form")


def _before(story: Story, index: int) -> str:
    for step in reversed(story.steps[:index]):
        if isinstance(step, UserTurn):
            return step.intent or step.text or ""
        if isinstance(step, BotAction):
            return step.name
    return "the start"
