"""A run's root causes as one table. The terminal, the app, the page and `summary.md` each draw it."""

from itertools import islice
from typing import NamedTuple

from mtt_tui.diagnosis.asked import Positions
from mtt_tui.diagnosis.root_causes.explanation import RootCause, explanation_of
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.text.display import counted

MOST_EXAMPLES = 6


class RootCauseExample(NamedTuple):
    position: int
    text: str
    reason: str
    passes_as: str
    """The changed text that proves the root cause, if there is one."""


class RootCauseRow(NamedTuple):
    key: tuple[str, str]
    """Its kind and its evidence, which stay the same whatever its words are."""
    sentence: str
    positions: Positions
    cause: RootCause | None = None
    """`None` in the rows of the failures that have no root cause."""
    evidence: str = ""
    remedy: str = ""
    details: tuple[str, ...] = ()
    examples: tuple[RootCauseExample, ...] = ()

    @property
    def cases(self) -> str:
        return counted(len(self.positions), "case")


class RootCauseTable(NamedTuple):
    rows: list[RootCauseRow]
    """Every failure is in exactly one."""
    caveats: list[str]
    totals: str


def root_cause_table(run: ScoredRun) -> RootCauseTable | None:
    """`None` until the run has been explained."""
    if not (explanation := explanation_of(run)):
        return None
    rest = (
        RootCauseRow(("unexplained", ""), "Not explained", explanation.unexplained),
        RootCauseRow(("not_probed", ""), "Not probed", explanation.not_probed),
    )
    rows = [*(_row(run, cause) for cause in explanation.root_causes), *(row for row in rest if row.positions)]
    proven, likely, other = (
        sum(len(row.positions) for row in rows if row.evidence == each) for each in ("proven", "likely", "")
    )
    totals = (
        f"{counted(explanation.failures, 'failure')}: {proven:,} with a proven root cause,"
        f" {likely:,} with a likely one, {other:,} not explained ({counted(explanation.probes, 'probe')})."
    )
    return RootCauseTable(rows, [explanation.sample_note] if explanation.sample_note else [], totals)


def _row(run: ScoredRun, cause: RootCause) -> RootCauseRow:
    examples = []
    for position, finding in islice(cause.findings.items(), MOST_EXAMPLES):
        text = run.cases[position].text
        is_proof = cause.evidence == "proven" and finding.passes_as != text
        examples.append(
            RootCauseExample(position, text, finding.reason, finding.passes_as if is_proof else "")
        )
    return RootCauseRow(
        (cause.kind.key, cause.evidence),
        cause.sentence,
        cause.positions,
        cause,
        cause.evidence,
        cause.kind.remedy,
        cause.details,
        tuple(examples),
    )
