"""What a view is: a table whose every row stands for some cases, for any surface to draw."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from mtt_tui.diagnosis.causes import Diagnosis, diagnose
from mtt_tui.diagnosis.suspects.find import find_suspects
from mtt_tui.diagnosis.suspects.suspicion import Suspicion
from mtt_tui.model.annotations import Json
from mtt_tui.reports.case_text import outcome
from mtt_tui.reports.overview import Findings, lines_of
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.text.display import percent

Values = dict[str, Json]
"""A float is a rate. There may be more keys than columns."""
Suspects = Callable[[], Mapping[int, Sequence[Suspicion]]]
_OF_ASR = ("word_error_rate",)
_OF_SCOPE = ("in_scope_accuracy", "out_of_scope_recall")
_OF_NLU = ("intent_accuracy", "precision", "recall", "f1", "support", "mattered")


class Column(NamedTuple):
    key: str
    heading: str


class ViewRow(NamedTuple):
    """One row of a view."""

    title: str
    """What its cases are called, once they are opened."""
    values: Values
    positions: Sequence[int]
    """In the order in which they are opened."""
    notes: Sequence[str] = ()
    in_tab: Mapping[str, str] = {}
    """By key, the cells that the app words otherwise."""


@dataclass(frozen=True, slots=True)
class Table:
    rows: list[Values]
    """As JSON has them: each entry's values, with its `lines`."""
    columns: Sequence[Column]
    if_empty: str
    entries: Sequence[ViewRow] = ()
    headline: str = ""


class Source(NamedTuple):
    """The slow searches are made only for the views that need them."""

    run: ScoredRun
    diagnosis: Callable[[], Diagnosis]
    suspects: Suspects


@dataclass(frozen=True, slots=True)
class ViewSpec:
    title: str
    applies: Callable[[ScoredRun], object]
    """Whether it gets a tab and a place in the page. Asked for by name, any view answers."""
    columns: str
    """Keys of the entries' values, as `key` or `key=heading`, with commas between."""
    entries: Callable[[Source], Iterable[ViewRow]]
    if_empty: str
    headline: Callable[[Source], str] = lambda source: ""
    in_tab: str = ""
    """The columns of the app's tab, where its room calls for others."""

    def __call__(self, found: Findings) -> Table:
        return self.table(Source(found.run, lambda: found.diagnosis, lambda: found.suspects))

    def of(self, run: ScoredRun, suspects: Suspects | None = None) -> Table:
        find = cache(suspects or (lambda: find_suspects(run)))
        return self.table(Source(run, cache(lambda: diagnose(run, find())), find))

    def table(self, source: Source) -> Table:
        run, entries = source.run, list(self.entries(source))
        rows = [{**entry.values, "lines": lines_of(run, entry.positions)} for entry in entries]
        empty = self.if_empty if self.applies(run) else f"The view {self.title} does not apply to this run."
        return Table(rows, columns_of(self.columns, run), empty, entries, self.headline(source))


def columns_of(written: str, run: ScoredRun) -> list[Column]:
    """Less those that say nothing of this run, such as the file where there is only one."""
    mode, rate = run.rules.mode, "CER" if run.rules.options.cer else "WER"
    unused = (*(() if mode.uses_asr else _OF_ASR), *(() if mode.uses_nlu or mode.uses_bot else _OF_NLU))
    unused += () if run.rules.has_out_of_scope else _OF_SCOPE
    unused += () if any(case.source for case in run.cases) else ("file",)
    named = (each.strip().partition("=") for each in written.split(","))
    return [
        Column(key, heading.replace("WER", rate) or key) for key, _, heading in named if key not in unused
    ]


def cell_text(values: Values, key: str) -> str:
    value = values[key]
    if value is None or isinstance(value, float):
        return percent(value)
    return f"{value:,}" if isinstance(value, int) and key != "line" else str(value or "—")


def case_rows(found: Findings, positions: Iterable[int]) -> list[Values]:
    run = found.run
    return [
        {
            "file": run.file_of(position),
            "line": run.cases[position].line,
            "transcription": run.cases[position].text,
            "status": verdict.status.value if (verdict := run.verdicts[position]) else None,
            "outcome": outcome(run, position),
            "known": position in run.known,
        }
        for position in positions
    ]
