"""Comparing a run with the one from which changes to the training data were last saved."""

from contextlib import suppress

from mtt_tui.model.errors import InputError
from mtt_tui.runs.history import RUNS_FOLDER
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.runs.store import RunStore
from mtt_tui.triage.diff import diff_runs
from mtt_tui.triage.editing.stranded import MOST_RUNS
from mtt_tui.triage.teaching.lessons import FILE_NAME, Lessons


def store_after_fix(run: ScoredRun) -> None:
    """Every run is compared until one differs, since the engine may not have been retrained yet."""
    journals = sorted(RUNS_FOLDER.glob(f"*/{FILE_NAME}"), key=lambda path: -path.stat().st_mtime)
    for folder in (journal.parent.absolute() for journal in journals[:MOST_RUNS]):
        with suppress(InputError):
            record = RunStore(folder).record()
            lessons = Lessons(folder, record.started)
            if lessons.awaits_run and record.spec.truth == run.record.spec.truth and folder != run.folder:
                diff = diff_runs(ScoredRun.load(folder), run)
                run.store.save("after_fix", diff.as_json())
                if (diff.fixed or diff.regressed) and not run.record.spec.limit:
                    lessons.note({"kind": "compared"})
                return
