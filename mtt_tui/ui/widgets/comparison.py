"""Draws expected beside got."""

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from mtt_tui.model.answers import Entity
from mtt_tui.model.cases import Case
from mtt_tui.model.verdicts import Kind, Verdict
from mtt_tui.reports.shown import ABSENT, shown_entity
from mtt_tui.reports.side_by_side import Line, utterance_lines
from mtt_tui.reports.styled import BAD, GOOD, QUIET, plain
from mtt_tui.scoring.rules import Rules

_Row = tuple[Text, Text, Text, Text]
_COLOURS = {"✓": GOOD, "✗": BAD, "": BAD}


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
    for number, line in enumerate(utterance_lines(case.intent, verdict, rules, spelt_out)):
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
        max(len(heading) * headed, *(row[at].cell_len for row in rows)) for at, heading in enumerate(headings)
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
    lines = [Text.assemble(label, "  " * bool(note), note)]
    for side in sides:
        if lines[-1].cell_len + 2 + side.cell_len <= width:
            lines[-1].append("  ").append_text(side)
        else:
            lines.append(Text.assemble("    ", side))
    return lines


def found_entity(entity: Entity, *, whole: bool = False) -> Text:
    return plain(shown_entity(entity, whole=whole))
