"""What the page's bars and columns stand for. Each has the positions of the cases that it opens."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from mtt_tui.reports.headline import count_cases
from mtt_tui.reports.overview import Findings
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.text.display import counted, percent
from mtt_tui.triage.breakdown import (
    Confusion,
    Row,
    action_confusions,
    by_action,
    by_entity,
    by_intent,
    confusions,
)
from mtt_tui.triage.confidence import confidence_bins
from mtt_tui.triage.speech import WordError, word_errors_by_frequency

MOST_CAUSES = 100
MOST_BARS = 8


@dataclass(frozen=True, slots=True)
class Bar:
    label: str
    share: float
    """How much of the track it fills."""
    figure: str
    positions: Sequence[int]
    title: str
    """What the case list calls these cases."""
    hints: Sequence[str] = ()
    under: str = ""


@dataclass(frozen=True, slots=True)
class Chart:
    name: str
    title: str
    hint: str
    bars: list[Bar]


@dataclass(frozen=True, slots=True)
class Column:
    low: float
    high: float
    right: int
    wrong: int
    positions: Sequence[int]

    @property
    def title(self) -> str:
        return f"Confidence from {self.low:g} to {self.high:g}"


def cause_bars(findings: Findings) -> list[Bar]:
    causes = findings.causes[:MOST_CAUSES]
    most = max((cause.fixes for cause in causes), default=0) or 1
    return [
        Bar(
            cause.sentence,
            cause.fixes / most,
            f"fixes {cause.fixes:,}",
            cause.positions,
            title=cause.sentence,
            hints=(*cause.details, cause.advice),
            under=f"of {count_cases(findings.run.rules.mode, len(cause.positions))}",
        )
        for cause in causes
    ]


def confidence_columns(run: ScoredRun) -> list[Column]:
    bins = confidence_bins(run)
    columns = [Column(b.low, b.high, len(b.right), len(b.wrong), b.right + b.wrong) for b in bins]
    return columns if any(column.positions for column in columns) else []


def bar_charts(run: ScoredRun) -> list[Chart]:
    lowest = "F1, lowest first, with how often the truth expects each."
    frequent = "Expected → got, most frequent first."
    noun = "time" if run.rules.mode.uses_bot else "case"
    return [
        Chart("actions", "Weakest actions", lowest, _weakest("Action", by_action(run))),
        Chart("action-confusions", "Action confusions", frequent, _confusions(action_confusions(run), noun)),
        Chart("intents", "Weakest intents", lowest, _weakest("Intent", by_intent(run))),
        Chart("entities", "Weakest entities", lowest, _weakest("Entity", by_entity(run))),
        Chart("confusions", "Intent confusions", frequent, _confusions(confusions(run), noun)),
        Chart("words", "Word errors", "Said → heard, most frequent first.", _word_errors(run)),
    ]


def _weakest(kind: str, rows: Iterable[Row]) -> list[Bar]:
    """A label that nobody expects always scores 0, so it would crowd out those that can be improved."""
    scored = [(row.f1, row) for row in rows if row.support and row.f1 is not None and row.f1 < 1]
    scored.sort(key=lambda pair: (pair[0], -pair[1].support))
    return [
        Bar(f"{row.name} ({row.support:,})", f1, percent(f1), row.positions, f"{kind} {row.name}")
        for f1, row in scored[:MOST_BARS]
    ]


def _confusions(cells: Sequence[Confusion], noun: str) -> list[Bar]:
    return [
        Bar(
            f"{cell.expected} → {cell.got}",
            cell.count / cells[0].count,
            counted(cell.count, noun),
            cell.positions,
            f"{cell.expected} taken for {cell.got}",
        )
        for cell in cells[:MOST_BARS]
    ]


def _word_errors(run: ScoredRun) -> list[Bar]:
    errors = word_errors_by_frequency(run)[:MOST_BARS]
    return [
        Bar(
            _slip(error),
            error.count / errors[0].count,
            counted(error.count, "time"),
            error.positions,
            f"Word error {_slip(error)}",
            hints=[f"may have failed {counted(error.mattered, 'case')}"] if error.mattered else [],
        )
        for error in errors
    ]


def _slip(error: WordError) -> str:
    return " → ".join(f"“{words}”" if words else "nothing" for words in (error.said, error.heard))
