"""A story as a conversation, with each wrong step opened up."""

from collections.abc import Iterator
from dataclasses import dataclass

from rich.console import RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from mtt_tui.model.answers import StepAnswer
from mtt_tui.model.cases import Case
from mtt_tui.model.stories import LISTEN, BotAction, StoryEvent, UserTurn
from mtt_tui.model.verdicts import StepVerdict
from mtt_tui.reports.shown import shown_value
from mtt_tui.reports.styled import ACCENT, BAD, GOOD, QUIET, WARN, plain
from mtt_tui.reports.transcript import decision_facts, event_words, shown_steps
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.ui.widgets.comparison import comparison
from mtt_tui.ui.widgets.marked_text import expected_in_place, sample_in_place

_INDENT = 7


@dataclass(frozen=True, slots=True)
class DrawnStory:
    """Cut where the first wrong turn begins. A story that passed is all `rest`."""

    lead_up: list[RenderableType]
    rest: list[RenderableType]


def transcript(run: ScoredRun, position: int) -> DrawnStory:
    story, verdict = run.cases[position].story, run.verdicts[position]
    assert story
    wrong, result = verdict.first_wrong_step if verdict else None, DrawnStory([], [])
    for turn, step, judged, answer in shown_steps(story, verdict, run.answers[position].action):
        part = result.lead_up if wrong and turn < wrong.turn else result.rest
        if isinstance(step, StoryEvent):
            part.append(_line(None, "", plain(" ".join(event_words(step)), QUIET)))
        elif isinstance(step, UserTurn):
            part += _user_turn(run, step, judged)
        elif judged and answer and not judged.right:
            part += _wrong_action(step, judged, answer)
        else:
            after = plain(f"  after {answer.after}", WARN) if answer and answer.after else Text()
            part.append(_line(judged, "bot", Text.assemble(plain(step.name), after)))
    return result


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


def _wrong_action(step: BotAction, verdict: StepVerdict, answer: StepAnswer) -> Iterator[RenderableType]:
    expected = "should have waited for the user" if step.name == LISTEN else f"expected {step.name}"
    yield _line(verdict, "bot", plain(expected, "bold"))
    table = Table.grid(padding=(0, 1, 0, 0))
    table.add_column(style=QUIET, no_wrap=True)
    table.add_column(overflow="fold")
    got, facts = plain(verdict.got or "nothing", f"bold {BAD}"), decision_facts(answer)
    if answer.choice and answer.choice.confidence is not None:
        got.append(f" {answer.choice.confidence:.2f}", QUIET)
    if answer.choice and facts.pop("policy", None):
        got.append_text(plain(f" by {answer.choice.policy}", QUIET))
    table.add_row("predicted", got)
    for label, fact in facts.items():
        table.add_row(label, plain(fact))
    yield Padding(table, (0, 0, 0, _INDENT))


def _line(verdict: StepVerdict | None, speaker: str, content: Text) -> Table:
    mark = (" ", "") if verdict is None else ("✓", GOOD) if verdict.right else ("✗", BAD)
    table = Table.grid()
    table.add_column(width=_INDENT, no_wrap=True)
    table.add_column(overflow="fold")
    table.add_row(
        Text.assemble(mark, " ", (speaker, f"bold {ACCENT}" if speaker == "user" else QUIET)), content
    )
    return table
