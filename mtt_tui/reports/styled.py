"""Rich text that the plain summary and the app share. Only the 16 basic colours, and each with a sign."""

from rich.text import Text

from mtt_tui.model.verdicts import Status, Verdict
from mtt_tui.reports.headline import Summary, rates
from mtt_tui.text.display import visible

GOOD, BAD, WARN, ACCENT, QUIET = "green", "red", "yellow", "cyan", "dim"

_SIGNS = {Status.PASSED: ("✓", GOOD), Status.FAILED: ("✗", BAD), Status.SERVER_FAILED: ("!", WARN)}
_WORDS = {Status.PASSED: "passed", Status.FAILED: "failed", Status.SERVER_FAILED: "unanswered"}


def plain(text: object, style: str = "") -> Text:
    """Users' text as it was typed: never markup, never an escape sequence."""
    # A span, not the base style, which Textual would read as a web colour instead of a terminal one.
    return Text.assemble((visible(str(text)), style))


def sign(verdict: Verdict | None) -> Text:
    if verdict is None:
        return Text("·", QUIET)
    # A pass on the transcription earns nothing, so it must not look like one.
    fell_back = verdict.asr_fallback and verdict.status is Status.PASSED
    return Text(*_SIGNS[Status.SERVER_FAILED if fell_back else verdict.status])


def score_line(summary: Summary, *, worded: bool = False) -> Text:
    line = Text()
    for status, (mark, colour) in _SIGNS.items():
        count = summary["transactions"][status]
        label = f"{mark} {count:,} {_WORDS[status]}" if worded else f"{mark} {count:,}"
        line.append(f"{label}  ", f"bold {colour}" if count else QUIET)
    for name, rate in rates(summary):
        line.append(f"  {name} ", QUIET).append(rate, "bold")
    return line
