"""Rich text that the plain summary and the app share. Only the 16 basic colours, and each with a sign."""

from rich.text import Text

from mtt_tui.model.verdicts import Status, Verdict
from mtt_tui.text.display import visible

GOOD, BAD, WARN, ACCENT, QUIET = "green", "red", "yellow", "cyan", "dim"

SIGNS = {Status.PASSED: ("✓", GOOD), Status.FAILED: ("✗", BAD), Status.SERVER_FAILED: ("!", WARN)}


def plain(text: object, style: str = "") -> Text:
    """Users' text as it was typed: never markup, never an escape sequence."""
    # A span, not the base style, which Textual would read as a web colour instead of a terminal one.
    return Text.assemble((visible(str(text)), style))


def sign(verdict: Verdict | None) -> Text:
    if verdict is None:
        return Text("·", QUIET)
    # A pass on the transcription earns nothing, so it must not look like one.
    return Text(*SIGNS[Status.SERVER_FAILED if verdict.passed_on_fallback else verdict.status])
