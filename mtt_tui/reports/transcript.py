"""A story's steps with the bot's answers, in the words that the screens and the reports share."""

from collections.abc import Iterator

from mtt_tui.model.answers import Replay, StepAnswer
from mtt_tui.model.stories import Step
from mtt_tui.model.verdicts import StepVerdict
from mtt_tui.reports.side_by_side import shown_value
from mtt_tui.runs.scored import ScoredRun


def scored_steps(run: ScoredRun, position: int) -> Iterator[tuple[Step, StepAnswer, StepVerdict]]:
    """Nothing for an utterance, or for a story with no answer."""
    story, replay, verdict = run.cases[position].story, run.answers[position].action, run.verdicts[position]
    if story and verdict and isinstance(replay, Replay):
        answers = {answer.index: answer for answer in replay.steps}
        for step in verdict.steps:
            yield story.steps[step.index], answers[step.index], step


def first_wrong_facts(run: ScoredRun, position: int) -> Iterator[tuple[str, str]]:
    """What the bot went on, where it first chose a wrong action."""
    wrong = (answer for _, answer, step in scored_steps(run, position) if answer.choice and not step.right)
    answer = next(wrong, None)
    if answer is None or answer.choice is None:
        return
    choice = answer.choice
    others = (each for each in choice.ranking if each.intent != choice.action)
    slots = (f"{name}={shown_value(value)}" for name, value in answer.slots.items() if value is not None)
    facts = {
        "policy": choice.policy and _with_confidence(choice.policy, choice.confidence),
        "runners-up": ", ".join(_with_confidence(each.intent, each.confidence) for each in others),
        "form": answer.active_loop,
        "slots": ", ".join(slots),
    }
    yield from ((label, fact) for label, fact in facts.items() if fact)


def _with_confidence(name: str, confidence: float | None) -> str:
    return name if confidence is None else f"{name} {confidence:.2f}"
