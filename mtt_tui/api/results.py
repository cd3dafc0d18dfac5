"""What the API's calls give back."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mtt_tui.model.annotations import Json
from mtt_tui.model.errors import InputError, Problem
from mtt_tui.model.summary import Overview
from mtt_tui.reports.out_json import case_json
from mtt_tui.reports.overview import Findings
from mtt_tui.reports.views import VIEWS
from mtt_tui.text.display import percent
from mtt_tui.workflows.gates import exit_status
from mtt_tui.workflows.report import edits_left_out

if TYPE_CHECKING:
    from pandas import DataFrame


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

    def cases(self) -> "DataFrame":
        """One row for each case, with the keys of `out.json` as columns."""
        judged = (position for position, verdict in enumerate(self._found.run.verdicts) if verdict)
        return _frame([case_json(self._found, position) for position in judged])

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


def as_written(value: object) -> Any:
    """A copy in plain values, without our enumerations."""
    return json.loads(json.dumps(value))


def _frame(rows: list[dict[str, Json]], columns: list[str] | None = None) -> "DataFrame":
    from pandas import DataFrame

    return DataFrame(as_written(rows), columns=columns)
