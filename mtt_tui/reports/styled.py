"""Rich text that the plain summary and the app share. Only the 16 basic colours, and each with a sign."""

from typing import TYPE_CHECKING

from rich.text import Text

from mtt_tui.model.outcomes import Outcome, Status
from mtt_tui.text.display import visible

if TYPE_CHECKING:
    from mtt_tui.model.verdicts import Verdict

GOOD, BAD, WARN, ACCENT, QUIET = "green", "red", "yellow", "cyan", "dim"

SIGNS = {Status.PASSED: ("✓", GOOD), Status.FAILED: ("✗", BAD), Status.SERVER_FAILED: ("!", WARN)}
OUTCOME_SIGNS = {
    Outcome.PASSED: SIGNS[Status.PASSED],
    Outcome.FAILED: SIGNS[Status.FAILED],
    Outcome.UNANSWERED: SIGNS[Status.SERVER_FAILED],
    Outcome.ASR_FALLBACK: ("~", WARN),
    Outcome.UNSCORED: ("–", QUIET),
}


def plain(text: object, style: str = "") -> Text:
    """Users' text as it was typed: never markup, never an escape sequence."""
    # A span, not the base style, which Textual would read as a web colour instead of a terminal one.
    return Text.assemble((visible(str(text)), style))


def sign(verdict: "Verdict | None") -> Text:
    return Text(*OUTCOME_SIGNS[verdict.outcome]) if verdict else Text("·", QUIET)
