"""Help: the keys of the screen it was opened from, then the signs and the filter language."""

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text
from textual.screen import Screen

from mtt_tui.reports.styled import ACCENT
from mtt_tui.ui.actions import available
from mtt_tui.ui.screens.page import PageScreen

_EVERYWHERE = [
    ("↑ ↓  j k", "Move; also PgUp, PgDn, Home and End, or the mouse"),
    (":  ctrl+p", "Find an action by name"),
]
_SIGNS = [
    ("✓", "Passed: the intent and every entity are right"),
    ("✗", "Failed"),
    ("!", "Unanswered: an engine gave no answer"),
    ("~", "ASR fallback: it failed or heard nothing, so NLU got the transcription"),
    ("–", "Unscored: the row checks nothing, and is not in the pass rate"),
    ("?", "The truth file may be wrong here; this changes no score"),
    ("●", "Selected: a, l, m and D then act on all of these"),
    ("…  ·", "Being asked; waiting"),
    ("‹Oslo›eCity", "These words are the entity eCity"),
]
_KINDS = [
    ("wrong entity", "The right words or value, under another name or role"),
    ("wrong span", "The words overlap the expected ones, with other edges"),
    ("wrong value", "The right entity, with another value"),
    ("missing, extra", "Expected and not found; found and not expected"),
]
_FILTERS = [
    ('to oslo  "to oslo"', "Both words; that phrase. Searches what was said and heard, and clip names"),
    ("intent:book", 'Part of the expected or found intent; intent:"iBook" for the whole name'),
    ("entity:city", "Part of an expected or found entity's name"),
    ("action:greet", "Part of a story's expected or predicted action"),
    ("speaker:ann", "That speaker"),
    ("accent:irish", "That value in one of the truth file's other columns"),
    ("outcome:failed", "As counted above the list: passed, failed, unanswered, fallback or unscored"),
    ("status:new", "new or known failures, error, or waiting"),
    ("kind:missing", "A kind of mismatch, or wrong_intent"),
    ("blame:asr", "Failures that ASR caused; or blame:nlu"),
    ("line:42", "That line of the truth file; file:nlu for part of its name"),
    ("-speaker:ann", "A minus leaves out what the term would find"),
]


class HelpScreen(PageScreen):
    def __init__(self, below: Screen[object]) -> None:
        keys = [(action.key_name, action.help) for action, _, _ in available(below) if action.help]
        sections = {"Keys": keys + _EVERYWHERE, "Signs": _SIGNS, "Entities": _KINDS, "Filters": _FILTERS}
        super().__init__("Help", Group(*(_section(title, rows) for title, rows in sections.items())))


def _section(title: str, rows: list[tuple[str, str]]) -> RenderableType:
    table = Table.grid(padding=(0, 1, 0, 0))
    table.add_column(width=18, style=ACCENT)
    table.add_column()
    for term, meaning in rows:
        table.add_row(Text(term), Text(meaning))
    return Group(Text(f"\n{title}", "bold"), table)
