"""Draws expected beside got."""

from rich.table import Table
from rich.text import Text

from mtt_tui.model.answers import Entity
from mtt_tui.model.cases import Case
from mtt_tui.model.verdicts import Kind, Verdict
from mtt_tui.reports.shown import shown_entity
from mtt_tui.reports.side_by_side import utterance_lines
from mtt_tui.reports.styled import BAD, GOOD, QUIET, plain
from mtt_tui.scoring.rules import Rules

_COLOURS = {"✓": GOOD, "✗": BAD, "": BAD}


def comparison(case: Case, verdict: Verdict, rules: Rules, *, brief: bool) -> Table:
    """`brief` puts a matching structure on one line, so that the mistakes stay in view."""
    table = Table(box=None, padding=(0, 2, 0, 0), pad_edge=False, header_style=QUIET)
    for heading in ("", "expected", "got", ""):
        table.add_column(heading, overflow="fold")
    spelt_out = [kind for kind in Kind if kind.is_error or not brief]
    for sign, name, expected, got, note in utterance_lines(case.intent, verdict, rules, spelt_out):
        colour = _COLOURS.get(sign, QUIET)
        found = plain(got, f"bold {BAD}" if colour == BAD else "")
        if not table.row_count and verdict.confidence is not None and not verdict.rejection:
            found.append(f" {verdict.confidence:.2f}", QUIET)
        is_field = not sign.strip()
        mark = f"  {sign or '✗'}" if is_field else sign
        label = Text.assemble((mark, colour), " ", plain(name, colour if is_field else ""))
        table.add_row(label, plain(expected), found, plain(note, colour))
    return table


def found_entity(entity: Entity, *, whole: bool = False) -> Text:
    return plain(shown_entity(entity, whole=whole))
