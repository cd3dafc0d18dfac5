"""Help and the command palette. Both list the actions of the screen that they were opened from."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text
from textual.command import CommandList, CommandPalette, DiscoveryHit, Hit, Hits, Provider
from textual.screen import Screen

from mtt_tui.reports.styled import ACCENT, QUIET
from mtt_tui.ui.actions import FOUND_EVERYWHERE, Action, offered
from mtt_tui.ui.orderly import OrderlyScreen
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
    ("+", "In a draft: labelled with its topic, unseen, so it is for training only"),
    ("…  ·", "Being asked; waiting"),
    ("‹Oslo›eCity", "These words are the entity eCity"),
]
_KINDS = [
    ("wrong entity", "The right words or value, under another name or role"),
    ("wrong span", "The words overlap the expected ones, with other edges"),
    ("wrong value", "The right entity, with another value"),
    ("missing, extra", "Expected, but not got; got, but not expected"),
]
_FILTERS = [
    ('to oslo  "to oslo"', "Both words; that phrase. Searches what was said and heard, and clip names"),
    ("intent:book", 'Part of the intent, expected or got; intent:"iBook" for the whole name'),
    ("entity:city", "Part of an entity's name, expected or got"),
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
        usable = dict.fromkeys(action for action, _, _, why in offered(below) if not why)
        keys = [(action.key_name, action.help) for action in usable if action.key]
        rare = [("", action.help) for action in usable if not action.key]
        sections = {
            "Keys": keys + _EVERYWHERE,
            "By name, after :": rare,
            "Signs": _SIGNS,
            "Entities": _KINDS,
            "Filters": _FILTERS,
        }
        super().__init__("Help", Group(*(_section(title, rows) for title, rows in sections.items() if rows)))


def _section(title: str, rows: list[tuple[str, str]]) -> RenderableType:
    table = Table.grid(padding=(0, 1, 0, 0))
    table.add_column(width=18, style=ACCENT)
    table.add_column()
    for term, meaning in rows:
        table.add_row(Text(term), Text(meaning))
    return Group(Text(f"\n{title}", "bold"), table)


class Palette(CommandPalette, OrderlyScreen[None]):
    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        # Textual's own palette crashes on paging through a list that is empty or not laid out yet.
        lists = self.query(CommandList) if action == "command_list" else ()
        return all(commands.scrollable_content_region and commands._lines for commands in lists)


class ScreenActions(Provider):
    async def discover(self) -> Hits:
        for action, why, run in self._commands():
            if not why:
                yield DiscoveryHit(_title(action, why), run)

    async def search(self, query: str) -> Hits:
        """By the starts of words. A fuzzy match would find "report" in half of the names."""
        for action, why, run in self._commands():
            words = re.findall(r"\w+", f"{action.help} {action.label} {action.words}".casefold())
            sought = re.findall(r"\w+", query.casefold())
            places = [
                next((at for at, word in enumerate(words) if word.startswith(each)), None) for each in sought
            ]
            if sought and None not in places:
                yield Hit(
                    (not why) + 1 / (2 + sum(filter(None, places))),
                    _title(action, why),
                    run,
                    help=why or None,
                )

    def _commands(self) -> Iterator[tuple[Action, str, Callable[[], object]]]:
        """Each with why it is unavailable, if it is. Those that can be run come first."""
        here = sorted(offered(self.screen), key=lambda each: bool(each[3]))
        elsewhere = [(action, self.screen, "", action.why_not) for action in FOUND_EVERYWHERE]
        seen = set()
        for action, node, name, why in (*here, *elsewhere):
            if action.help not in seen:
                seen.add(action.help)
                tell = partial(self.app.notify, why, markup=False)
                yield action, why, tell if why else partial(self.app.run_action, name, node)


def _title(action: Action, why: str) -> Text:
    title = Text(action.help, QUIET if why else "")
    return title.append(f"  {action.key_name}", f"bold {ACCENT}") if action.key and not why else title
