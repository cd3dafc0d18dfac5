"""What the page's bars and columns stand for. Each has the positions of the cases that it opens."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from mtt_tui.diagnosis.breakdown import confusions
from mtt_tui.reports.overview import Findings
from mtt_tui.reports.tables import Suspects, Table, Values, ViewRow, cell_text
from mtt_tui.reports.views import VIEWS
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.text.display import counted, percent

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
class ConfidenceBand:
    low: float
    high: float
    right: int
    wrong: int
    positions: Sequence[int]
    rates: Values
    """With a threshold at `low`."""

    @property
    def title(self) -> str:
        return f"Confidence from {self.low:g} to {self.high:g}"


def cause_bars(findings: Findings) -> list[Bar]:
    causes, nouns = findings.diagnosis.causes[:MOST_CAUSES], findings.run.rules.mode.nouns
    most = max((len(cause.positions) for cause in causes), default=1)
    return [
        Bar(
            cause.sentence,
            len(cause.positions) / most,
            counted(len(cause.positions), *nouns),
            cause.positions,
            cause.sentence,
            (*cause.details, cause.advice),
            cause.evidence,
        )
        for cause in causes
    ]


def confidence_columns(run: ScoredRun) -> list[ConfidenceBand]:
    return [
        ConfidenceBand(values["threshold"], values["high"], values["right"], values["wrong"], cases, values)
        for _, values, cases, _, _ in VIEWS["confidence"].of(run).entries
    ]


def bar_charts(run: ScoredRun, suspects: Suspects | None = None) -> list[Chart]:
    """One or more for each view that has no section of its own."""
    views = {name: view for name, view in VIEWS.items() if name not in _OWN_SECTIONS and view.applies(run)}
    return [
        chart
        for name, view in views.items()
        for chart in _CHARTS.get(name, _any_view)(view.title, view.of(run, suspects), run)
    ]


def _any_view(title: str, table: Table, run: ScoredRun) -> Iterator[Chart]:
    shown = table.entries[:MOST_BARS]
    most, bars = max((len(entry.positions) for entry in shown), default=0) or 1, []
    for name, values, cases, _, _ in shown:
        cells = {heading: cell_text(values, key) for key, heading in table.columns}
        facts = " · ".join(f"{heading} {cell}" for heading, cell in cells.items() if cell not in name)
        bars.append(
            Bar(name, len(cases) / most, counted(len(cases), *run.rules.mode.nouns), cases, name, [facts])
        )
    first = f"The first {MOST_BARS} of {len(table.entries):,}." if table.entries[MOST_BARS:] else ""
    yield Chart(title.lower(), title, f"{table.headline} {first}".strip(), bars)


def _weakest(title: str, table: Table, run: ScoredRun) -> Iterator[Chart]:
    """A label that nobody expects always scores 0, so it would crowd out those that can be improved."""
    scored = [entry for entry in table.entries if entry.values["support"] and entry.values["f1"] < 1]
    scored.sort(key=lambda entry: (entry.values["f1"], -entry.values["support"], entry.title))
    taken = defaultdict[str, list[int]](list)
    for confusion in confusions(run) if title == VIEWS["intent"].title else ():
        taken[confusion.got] += confusion.positions
    bars = [
        Bar(
            f"{name} ({values['support']:,})",
            values["f1"],
            percent(values["f1"]),
            [*cases, *taken[name]],
            f"{name}, and the cases wrongly taken for it" if taken[name] else name,
        )
        for name, values, cases, _, _ in scored[:MOST_BARS]
    ]
    hint = "F1, lowest first, with how often the truth expects each."
    yield Chart(title.lower(), f"Weakest {title.lower()}", hint, bars)


def _confusions(title: str, table: Table, run: ScoredRun) -> Iterator[Chart]:
    for kind, name in (
        ("action", "action-confusions"),
        ("intent", "confusions"),
        ("entity", "entity-confusions"),
    ):
        cells = [entry for entry in table.entries if entry.values["kind"] == kind]
        noun = "case" if kind == "intent" and run.rules.mode.uses_nlu else "time"
        bars = [
            _counted(cell, "{expected} → {got}".format(**cell.values), cells[0], noun)
            for cell in cells[:MOST_BARS]
        ]
        yield Chart(name, f"{kind.capitalize()} confusions", "Expected → got, most frequent first.", bars)


def _word_errors(title: str, table: Table, run: ScoredRun) -> Iterator[Chart]:
    bars = []
    for error in table.entries[:MOST_BARS]:
        hints = [f"may have failed {counted(failed, 'case')}"] if (failed := error.values["mattered"]) else []
        bars.append(replace(_counted(error, error.title, table.entries[0], "time"), hints=hints))
    yield Chart("words", "Word errors", "Said → heard, most frequent first.", bars)


def _counted(entry: ViewRow, label: str, largest: ViewRow, noun: str) -> Bar:
    count = entry.values["count"]
    return Bar(label, count / largest.values["count"], counted(count, noun), entry.positions, entry.title)


_OWN_SECTIONS = ("root", "cause", "confidence", "coverage")
_CHARTS = dict.fromkeys(("action", "intent", "entity"), _weakest) | {
    "confusion": _confusions,
    "words": _word_errors,
}
