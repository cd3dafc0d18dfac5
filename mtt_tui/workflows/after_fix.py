"""Comparing a new run with earlier ones: the last of its test, and the one from which a fix was saved."""

from contextlib import suppress

from mtt_tui.fixes.change_list import LESSONS_NAME, ChangeList, holds_lesson
from mtt_tui.fixes.stranded import MOST_RUNS
from mtt_tui.fixes.workspace import FILE_NAME
from mtt_tui.model.errors import InputError
from mtt_tui.reports.diff import diff_runs
from mtt_tui.reports.page.brief import LAST_RUN
from mtt_tui.runs.history import RUNS_FOLDER, run_before
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.runs.store import RunStore

MOST_CASES_COMPARED = 5000
"""Reading a larger run again would hold the summary up."""


def store_last_run(run: ScoredRun) -> None:
    """For the top of the page."""
    with suppress(InputError):
        if (last := run_before(run.folder, run.record)) and last.summary and not run.record.spec.limit:
            is_small = len(run.cases) <= MOST_CASES_COMPARED
            verdict = diff_runs(ScoredRun.load(last.folder), run).verdict_sentence if is_small else ""
            facts = {
                "started": last.record.started,
                "pass_rate": last.summary["pass_rate"],
                "verdict": verdict,
            }
            run.store.save(LAST_RUN, facts)


def store_after_fix(run: ScoredRun) -> None:
    """Every run is compared until one differs, since the engine may not have been retrained yet."""
    journals = [*RUNS_FOLDER.glob(f"*/{FILE_NAME}"), *RUNS_FOLDER.glob(f"*/{LESSONS_NAME}")]
    taught = sorted(filter(holds_lesson, journals), key=lambda path: -path.stat().st_mtime)
    for folder in [*dict.fromkeys(journal.parent.absolute() for journal in taught)][:MOST_RUNS]:
        with suppress(InputError):
            if folder == run.folder or RunStore(folder).record().spec.truth != run.record.spec.truth:
                continue
            if (changes := ChangeList(ScoredRun(folder))).awaits_run:
                diff = diff_runs(ScoredRun.load(folder), run)
                run.store.save("after_fix", diff.as_json())
                if (diff.fixed or diff.regressed) and not run.record.spec.limit:
                    with changes.journal.writing() as append:
                        append({"kind": "compared"})
                return
