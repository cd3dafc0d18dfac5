"""Writes every report of a run."""

import json
from pathlib import Path

from mtt_tui.formats.files import write_atomically
from mtt_tui.reports.out_json import out_json
from mtt_tui.runs.scored import ScoredRun


def write_reports(run: ScoredRun, folder: Path) -> None:
    write_atomically(folder / "overview.json", json.dumps(run.summary(), indent=2, allow_nan=False) + "\n")
    write_atomically(folder / "out.json", out_json(run))
