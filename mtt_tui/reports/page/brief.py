"""The top of the page, for a reader who will not open a case."""

from datetime import datetime
from typing import NamedTuple

from mtt_tui.model.outcomes import Outcome
from mtt_tui.reports.headline import count_cases, outcome_counts, scored_count
from mtt_tui.reports.overview import Findings
from mtt_tui.text.display import percent

LAST_RUN, BEST_CHANGE = "last_run", "best_change"
"""What a run stores for this."""


class Brief(NamedTuple):
    quality: str
    since: str
    best: str


def brief(findings: Findings) -> Brief:
    overview, store = findings.overview, findings.run.store
    passed, scored = outcome_counts(overview)[Outcome.PASSED], scored_count(overview)
    quality = f"{passed:,} of {count_cases(overview['mode'], scored)} came out fully right."
    since = "There is no earlier run of this test to compare with."
    if last := store.load(LAST_RUN):
        when, verdict = f"{datetime.fromisoformat(last['started']):%Y-%m-%d %H:%M}", last["verdict"]
        rates = f"{percent(last['pass_rate'])} passed on {when}, and {percent(overview['pass_rate'])} now."
        since = (
            f"{rates} {verdict[:1].upper() + verdict[1:] or 'Whether that is chance is for mtt diff to say.'}"
        )
    is_open = passed < scored and not findings.run.rules.mode.uses_bot
    return Brief(
        quality, since, store.load(BEST_CHANGE) or "None has been tried yet. mtt improve does that." * is_open
    )
