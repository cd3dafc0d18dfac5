"""A story as a conversation, with each wrong step opened up."""

from collections.abc import Iterator
from dataclasses import dataclass

from rich.console import RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from mtt_tui.model.answers import Replay, StepAnswer
from mtt_tui.model.cases import Case
from mtt_tui.model.stories import LISTEN, BotAction, Step, StoryEvent, UserTurn
from mtt_tui.model.verdicts import StepVerdict
from mtt_tui.reports.side_by_side import shown_value
from mtt_tui.reports.styled import ACCENT, BAD, GOOD, QUIET, WARN, plain
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.ui.widgets.comparison import comparison
from mtt_tui.ui.widgets.marked_text import expected_in_place, sample_in_place

MOST_RUNNERS_UP = 3
_INDENT = 7


@dataclass(frozen=True, slots=True)
class Conversation:
    """Cut where the first wrong turn begins. A story that passed is all `rest`."""

    lead_up: list[RenderableType]
    rest: list[RenderableType]


def transcript(run: ScoredRun, position: int) -> Conversation:
    story, verdict, replay = run.cases[position].story, run.verdicts[position], run.answers[position].action
    assert story
    judged = {step.index: step for step in verdict.steps} if verdict else {}
    answers = {step.index: step for step in replay.steps} if isinstance(replay, Replay) else {}
    wrong = verdict.first_wrong_step if verdict else None
    turns = (
        i for i, step in enumerate(story.steps) if wrong and i <= wrong.index and isinstance(step, UserTurn)
    )
    cut = max(turns, default=0)
    result = Conversation([], [])
    for index, step in enumerate(story.steps):
        part = result.lead_up if index < cut else result.rest
        part += _step(run, step, judged.get(index), answers.get(index))
    return result


def _step(
    run: ScoredRun, step: Step, verdict: StepVerdict | None, answer: StepAnswer | None
) -> Iterator[RenderableType]:
    if isinstance(step, StoryEvent):
        yield _line(None, "", plain(_event(step), QUIET))
    elif isinstance(step, UserTurn):
        yield from _user_turn(run, step, verdict)
    elif verdict and not verdict.right:
        yield from _wrong_action(step, verdict, answer)
    elif not step.implied or (answer and answer.after):
        after = plain(f"  after {answer.after}", WARN) if answer and answer.after else Text()
        yield _line(verdict, "bot", Text.assemble(plain(step.name), after))


def _user_turn(run: ScoredRun, turn: UserTurn, verdict: StepVerdict | None) -> Iterator[RenderableType]:
    case = Case(turn.text or "", turn.intent, turn.entities)
    if turn.text is None:
        values = ", ".join(f"{entity.label}={shown_value(entity.value)}" for entity in turn.entities)
        said = Text.assemble(plain(f"/{turn.intent}", ACCENT), plain(f"  {values}", QUIET))
    else:
        words = (
            expected_in_place(case, verdict.nlu, run.rules.language)
            if verdict and verdict.nlu
            else sample_in_place(case)
        )
        said = Text.assemble(words, plain(f"  {turn.intent or ''}", QUIET))
    yield _line(verdict, "user", said)
    if verdict and verdict.nlu and not verdict.right:
        yield Padding(comparison(case, verdict.nlu, run.rules, brief=True), (0, 0, 0, _INDENT))


def _wrong_action(
    step: BotAction, verdict: StepVerdict, answer: StepAnswer | None
) -> Iterator[RenderableType]:
    choice = answer.choice if answer else None
    expected = "should have waited for the user" if step.name == LISTEN else f"expected {step.name}"
    yield _line(verdict, "bot", plain(expected, "bold"))
    got = Text.assemble(plain(verdict.got or "nothing", f"bold {BAD}"))
    if choice and choice.confidence is not None:
        got.append(f" {choice.confidence:.2f}", QUIET)
    facts = {
        "predicted": got.append_text(plain(f" by {choice.policy}" if choice and choice.policy else "", QUIET))
    }
    if choice and (others := [r for r in choice.ranking[1:] if r.confidence][:MOST_RUNNERS_UP]):
        facts["runners-up"] = plain(" · ".join(f"{other.intent} {other.confidence:.2f}" for other in others))
    if answer:
        slots = [f"{name}={shown_value(value)}" for name, value in answer.slots.items()]
        form = f"; in {answer.active_loop}" if answer.active_loop else ""
        facts["slots"] = plain((", ".join(slots) or "none set") + form)
        if answer.after:
            facts["asked after"] = plain(answer.after, WARN)
    table = Table.grid(padding=(0, 1, 0, 0))
    table.add_column(style=QUIET, no_wrap=True)
    table.add_column(overflow="fold")
    for label, fact in facts.items():
        table.add_row(label, fact)
    yield Padding(table, (0, 0, 0, _INDENT))


def _event(event: StoryEvent) -> str:
    if event.kind == "slot":
        return f"slot {event.name} is set" if event.bare else f"slot {event.name}={shown_value(event.value)}"
    if event.kind == "active_loop":
        return f"form {event.name} starts" if event.name else "the form ends"
    return " ".join(filter(None, (event.kind, event.name)))


def _line(verdict: StepVerdict | None, speaker: str, content: Text) -> Table:
    mark = (" ", "") if verdict is None else ("✓", GOOD) if verdict.right else ("✗", BAD)
    table = Table.grid()
    table.add_column(width=_INDENT, no_wrap=True)
    table.add_column(overflow="fold")
    table.add_row(
        Text.assemble(mark, " ", (speaker, f"bold {ACCENT}" if speaker == "user" else QUIET)), content
    )
    return table
