"""What the API's calls give back."""

import json
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mtt_tui.model.annotations import Json
from mtt_tui.model.answers import Prediction
from mtt_tui.model.errors import InputError, Problem
from mtt_tui.model.outcomes import Outcome
from mtt_tui.model.summary import Overview
from mtt_tui.model.verdicts import Kind
from mtt_tui.reports.headline import caveats, count_cases, engine_names, scope_line, score_line
from mtt_tui.reports.out_json import case_json
from mtt_tui.reports.overview import Findings
from mtt_tui.reports.views import VIEWS
from mtt_tui.text.display import percent
from mtt_tui.workflows.gates import exit_status
from mtt_tui.workflows.report import edits_left_out

if TYPE_CHECKING:
    from pandas import DataFrame


_MOST_CAUSES, _MOST_RANKS = 3, 5


class Run:
    """A stored run, as it was run. It stands for its folder wherever a path or a run is asked for."""

    def __init__(self, found: Findings) -> None:
        self._found = found
        self.folder: Path = found.run.folder
        self.summary: Overview = as_written(found.overview)
        """The content of `overview.json`."""
        self.exit_status: int = exit_status(found.overview)
        """What `mtt run` would exit with."""
        self.problems: tuple[Problem, ...] = (*found.run.record.problems, *edits_left_out(found.run))
        """The warnings and skipped rows that the command line would print."""

    def cases(self, *, flat: bool = False) -> "DataFrame":
        """One row for each case, with the keys of `out.json` as columns. With `flat`, no cell is nested."""
        judged = (position for position, verdict in enumerate(self._found.run.verdicts) if verdict)
        return _frame([(_flat_case if flat else case_json)(self._found, position) for position in judged])

    def table(self, view: str) -> "DataFrame":
        """The rows of `mtt report --by VIEW --json`."""
        if view not in VIEWS:
            raise InputError(f'There is no view named "{view}". Choose one of: {", ".join(VIEWS)}.')
        table = VIEWS[view](self._found)
        return _frame(
            table.rows, None if table.rows else [*(column.key for column in table.columns), "lines"]
        )

    def __fspath__(self) -> str:
        return str(self.folder)

    def _repr_html_(self) -> str:
        overview, causes = self._found.overview, self._found.diagnosis.causes[:_MOST_CAUSES]
        lines = [
            score_line(overview, worded=True).plain,
            scope_line(overview).plain,
            *(f"! {note}" for note in caveats(overview)),
            *(f"{count_cases(overview['mode'], len(each.positions))}: {each.sentence}" for each in causes),
        ]
        title = escape(f"{self._found.run.record.spec.truth.name} · {engine_names(overview)}")
        return f"<b>{title}</b><pre>{escape(chr(10).join(filter(None, lines)))}</pre>"

    def __repr__(self) -> str:
        return f"<Run {self.folder}: pass rate {percent(self.summary['pass_rate'])}>"


@dataclass(frozen=True)
class Diff:
    summary: dict[str, Json]
    """What `mtt diff --json` prints."""


@dataclass(frozen=True)
class Improvements:
    summary: dict[str, Json]
    """What `mtt improve --json` prints."""


@dataclass(frozen=True)
class Check:
    summary: dict[str, Json]
    """What `mtt check --json` prints."""
    problems: tuple[Problem, ...]


def _flat_case(found: Findings, position: int) -> dict[str, Json]:
    entry, case, answer = (
        case_json(found, position),
        found.run.cases[position],
        found.run.answers[position].nlu,
    )
    row = {
        "line": case.line,
        "text": case.text,
        "outcome": entry["outcome"],
        "passed": None if entry["outcome"] == Outcome.UNSCORED else entry["outcome"] == Outcome.PASSED,
        "expected_intent": case.intent,
        "got_intent": entry["intent"]["got"],
        "confidence": entry["intent"]["confidence"],
        "entity_errors": sum(Kind(each["kind"]).is_error for each in entry["entities"]),
        "root_cause": entry["root_cause"] and entry["root_cause"]["kind"],
        **{key: entry[key] for key in ("mismatch", "heard", "blame", "speaker", "known", "file")},
    }
    for rank, reading in enumerate(answer.ranking[:_MOST_RANKS] if isinstance(answer, Prediction) else (), 1):
        row |= {f"intent_{rank}": reading.intent, f"confidence_{rank}": reading.confidence}
    return row | {name: cell for name, cell in case.columns if name not in row}


def as_written(value: object) -> Any:
    """A copy in plain values, without our enumerations."""
    return json.loads(json.dumps(value))


def _frame(rows: list[dict[str, Json]], columns: list[str] | None = None) -> "DataFrame":
    from pandas import DataFrame

    return DataFrame(as_written(rows), columns=columns)
