"""Draws expected beside got: of an utterance, or of a story with each wrong step opened up."""

from collections.abc import Iterator
from dataclasses import dataclass

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from mtt_tui.model.answers import Entity, StepAnswer
from mtt_tui.model.cases import Case
from mtt_tui.model.modes import Mode
from mtt_tui.model.stories import LISTEN, BotAction, Expectation, StoryEvent, UserTurn
from mtt_tui.model.verdicts import Kind, StepVerdict, Verdict
from mtt_tui.reports.shown import ABSENT, shown_entity, shown_value
from mtt_tui.reports.side_by_side import Line, utterance_lines
from mtt_tui.reports.styled import ACCENT, BAD, GOOD, QUIET, WARN, plain
from mtt_tui.reports.transcript import decision_facts, event_words, shown_steps, turn_facts, understood
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.scoring.chats import FAULTS, bot_words, expected_words
from mtt_tui.scoring.rules import Rules
from mtt_tui.ui.screens.dialogs import lines as as_lines
from mtt_tui.ui.widgets.marked_text import expected_in_place, sample_in_place
from mtt_tui.ui.wording import in_app

_Row = tuple[Text, Text, Text, Text]
_COLOURS = {"✓": GOOD, "✗": BAD, "": BAD}
_INDENT = 7


def comparison(
    case: Case, verdict: Verdict, rules: Rules, *, brief: bool, width: int = 200
) -> RenderableType:
    """Mistakes first. `brief` puts a matching structure on one line."""
    return Group(*compared_parts(case, verdict, rules, brief=brief, width=width, apart=False))


def compared_parts(
    case: Case, verdict: Verdict, rules: Rules, *, brief: bool, width: int, apart: bool = True
) -> tuple[RenderableType, RenderableType]:
    """What is wrong, and the rest; unless they are to be `apart`, all is in the first."""
    spelt_out = [kind for kind in Kind if kind.is_error or not brief]
    wrong: list[_Row] = []
    rest: list[_Row] = []
    rows = rest
    for number, line in enumerate(utterance_lines(case.expected_intents, verdict, rules, spelt_out)):
        # A field stays with its entity.
        rows = rows if not line.sign.strip() else wrong if line.sign == "✗" else rest
        sure = verdict.confidence if not number and not verdict.rejection else None
        rows.append(_row(line, sure))
    if not (apart and wrong):
        return _laid_out(wrong + rest, width, headed=True), Group()
    return _laid_out(wrong, width, headed=True), _laid_out(rest, width, headed=False)


def _row(line: Line, confidence: float | None) -> _Row:
    colour = _COLOURS.get(line.sign, QUIET)
    found = plain(line.got, f"bold {BAD}" if colour == BAD else "")
    if confidence is not None:
        found.append(f" {confidence:.2f}", QUIET)
    is_field = not line.sign.strip()
    mark = f"  {line.sign or '✗'}" if is_field else line.sign
    label = Text.assemble((mark, colour), " ", plain(line.name, colour if is_field else ""))
    return label, plain(line.expected), found, plain(line.note, colour)


def _laid_out(rows: list[_Row], width: int, *, headed: bool) -> RenderableType:
    """In columns where they fit. Narrower columns would break names, so otherwise one under another."""
    if not rows:
        return Group()
    headings = ("", "expected", "got", "")
    widths = [
        max(len(heading) if headed else 0, *(row[at].cell_len for row in rows))
        for at, heading in enumerate(headings)
    ]
    if sum(widths) + 2 * len(widths) > width:
        return Group(*(line for row in rows for line in _stacked(row, width)))
    table = Table(
        *headings, box=None, padding=(0, 2, 0, 0), pad_edge=False, header_style=QUIET, show_header=headed
    )
    for row in rows:
        table.add_row(*row)
    return table


def _stacked(row: _Row, width: int) -> list[Text]:
    label, expected, got, note = row
    sides = [
        Text.assemble((f"{name} ", QUIET), side)
        for name, side in (("expected", expected), ("got", got))
        if side.plain not in (ABSENT, "")
    ]
    if label.plain.lstrip()[:1] != "✗" and got.plain.startswith(expected.plain):
        sides = [got]
    lines = [Text.assemble(label, ("  " if note else ""), note)]
    for side in sides:
        if lines[-1].cell_len + 2 + side.cell_len <= width:
            lines[-1].append("  ").append_text(side)
        else:
            lines.append(Text.assemble("    ", side))
    return lines


def found_entity(entity: Entity, *, whole: bool = False) -> Text:
    return plain(shown_entity(entity, whole=whole))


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
        if isinstance(step, Expectation):
            part += _check(step, judged, verdict)
        elif isinstance(step, UserTurn) and verdict and verdict.mode is Mode.CHAT:
            is_first_wrong = bool(wrong and turn == wrong.turn)
            part += _chat_turn(step, answer, verdict, turn, is_first_wrong)
        elif isinstance(step, StoryEvent):
            part.append(_line(None, "", plain(" ".join(event_words(step)), QUIET)))
        elif isinstance(step, UserTurn):
            part += _user_turn(run, step, judged)
        elif judged and answer and not judged.right:
            part += _wrong_action(step, judged, answer)
        else:
            after = plain(f"  after {answer.after}", WARN) if answer and answer.after else Text()
            part.append(_line(judged, "bot", Text.assemble(plain(step.name), after)))
    return result


def chat_lines(
    text: str, answer: StepAnswer | None, verdict: StepVerdict | None = None
) -> list[RenderableType]:
    """A message, and what a running bot understood and did."""
    seconds = answer.usage.seconds if answer and answer.usage else None
    parts = (understood(answer) if answer else "", f"{1000 * seconds:,.0f} ms" if seconds else "")
    about = " · ".join(filter(None, parts))
    lines: list[RenderableType] = [
        _line(verdict, "user", Text.assemble(plain(text, "bold"), plain(f"  {about}", QUIET)))
    ]
    for event in answer.events if answer else ():
        if event.kind == "reply":
            lines.append(
                _line(
                    None,
                    "bot",
                    Text.assemble(
                        as_lines(bot_words(event).replace("\n\n", "\n")),
                        plain(f"  {event.name or ''}", QUIET),
                    ),
                )
            )
        elif event.fault:
            lines.append(_line(None, "", plain(f"! {in_app(FAULTS[event.fault].format(event.name))}", WARN)))
        elif event.name != LISTEN and not (event.name or "").startswith("utter_"):
            lines.append(_line(None, "", plain(f"{event.kind} {bot_words(event)}", QUIET)))
    return lines


def _chat_turn(
    turn: UserTurn, answer: StepAnswer | None, verdict: Verdict, number: int, is_first_wrong: bool
) -> list[RenderableType]:
    """What went wrong comes before the rest, since the pane is short."""
    own = [step for step in verdict.steps if step.turn == number]
    wrong = [step for step in own if not step.right]
    message, *done = chat_lines(turn.text or "", answer, next(iter(wrong or own), None))
    rows = [row for step in wrong if step.kind == "check" or len(wrong) == 1 for row in _sides(step)]
    if answer and is_first_wrong:
        facts = turn_facts(verdict, answer)
        rows += [(label, plain(in_app(fact))) for label, fact in facts.items() if label != "understood"]
    return [message, *([_facts(rows)] if rows else []), *done]


def _sides(step: StepVerdict) -> list[tuple[str, Text]]:
    return [("expected", plain(step.expected or "")), ("got", plain(step.got or "", f"bold {BAD}"))]


def _check(
    check: Expectation, judged: StepVerdict | None, verdict: Verdict | None
) -> Iterator[RenderableType]:
    """A wrong one stands with its message."""
    if judged and judged.right:
        yield _line(judged, "", plain(expected_words(check), QUIET))
    elif verdict and verdict.is_answered and not judged:
        yield _line(None, "", plain(f"– not checked: {expected_words(check)}", WARN))


def _facts(rows: list[tuple[str, Text]]) -> RenderableType:
    table = Table.grid(padding=(0, 1, 0, 0))
    table.add_column(style=QUIET, no_wrap=True)
    table.add_column(overflow="fold")
    for row in rows:
        table.add_row(*row)
    return Padding(table, (0, 0, 0, _INDENT))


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
    got, facts = plain(verdict.got or "nothing", f"bold {BAD}"), decision_facts(answer)
    if answer.choice and answer.choice.confidence is not None:
        got.append(f" {answer.choice.confidence:.2f}", QUIET)
    if answer.choice and facts.pop("policy", None):
        got.append_text(plain(f" by {answer.choice.policy}", QUIET))
    yield _facts([("predicted", got), *((label, plain(fact)) for label, fact in facts.items())])


def _line(verdict: StepVerdict | None, speaker: str, content: Text) -> Table:
    mark = (" ", "") if verdict is None else ("✓", GOOD) if verdict.right else ("✗", BAD)
    table = Table.grid()
    table.add_column(width=_INDENT, no_wrap=True)
    table.add_column(overflow="fold")
    table.add_row(
        Text.assemble(mark, " ", (speaker, f"bold {ACCENT}" if speaker == "user" else QUIET)), content
    )
    return table
