"""A run's counts and headline rates on one line."""

from rich.text import Text

from mtt_tui.model.verdicts import Status
from mtt_tui.reports.headline import Summary, rates
from mtt_tui.reports.styled import QUIET, SIGNS

_WORDS = {Status.PASSED: "passed", Status.FAILED: "failed", Status.SERVER_FAILED: "unanswered"}


def score_line(summary: Summary, *, worded: bool = False) -> Text:
    line = Text()
    for status, (mark, colour) in SIGNS.items():
        count = summary["transactions"][status]
        label = f"{mark} {count:,} {_WORDS[status]}" if worded else f"{mark} {count:,}"
        line.append(f"{label}  ", f"bold {colour}" if count else QUIET)
    for name, rate in rates(summary):
        line.append(f"  {name} ", QUIET).append(rate, "bold")
    return line
