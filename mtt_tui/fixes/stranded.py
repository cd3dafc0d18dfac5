"""Edits that were made in a run and never saved to the truth."""

from contextlib import suppress
from pathlib import Path

from mtt_tui.fixes.run_workspace import RunWorkspace
from mtt_tui.fixes.truth_file import local_truth
from mtt_tui.fixes.workspace import FILE_NAME
from mtt_tui.model.errors import InputError
from mtt_tui.runs.history import POOLED_NAME, RUNS_FOLDER
from mtt_tui.runs.marks import load_marks
from mtt_tui.runs.scored import ScoredRun

MOST_RUNS = 5


def unsaved_edits(folder: Path, truth: Path | None = None) -> int:
    """In a run or in an experiment's pooled run; with `truth`, only if they are edits of that file."""
    if any((each / FILE_NAME).exists() for each in (folder, folder / POOLED_NAME)):
        with suppress(InputError, OSError):
            # Its answers are not read: they decide nothing here.
            run = ScoredRun(folder)
            if truth is None or local_truth(run) == truth.absolute():
                run.take_marks(load_marks(run.store))
                return RunWorkspace(run).savable
    return 0


def stranded_edits(truth: Path) -> tuple[Path, int] | None:
    """The last of the lately edited runs here that has unsaved edits of this file, and how many."""
    journals = [*RUNS_FOLDER.glob(f"*/{FILE_NAME}"), *RUNS_FOLDER.glob(f"*/{POOLED_NAME}/{FILE_NAME}")]
    for journal in sorted(journals, key=lambda path: -path.stat().st_mtime)[:MOST_RUNS]:
        if count := unsaved_edits(journal.parent.absolute(), truth):
            return journal.parent.absolute(), count
    return None
