"""Root causes of the baseline's real failures, and their remedies: python -m tests.benchmarks.root_causes

Rules and thresholds are settled with `--held-out`, which reads only the training files.
Exits 1 on a missed target.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import mtt_tui as mtt
from mtt_tui.config.options import RunOptions
from mtt_tui.diagnosis.root_causes.explanation import explanation_of
from mtt_tui.diagnosis.root_causes.kinds import UnseenValue
from mtt_tui.diagnosis.root_causes.knowledge import Knowledge
from mtt_tui.fixes.remedies import remedy_for
from mtt_tui.improving.retrain import Retrain
from mtt_tui.reports.diff import diff_runs
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.workflows.job import Listener
from tests.benchmarks.suspects import answered_run
from tests.benchmarks.targets import Figure, report

# In percent, the least that teaching the values fixes. How much is explained has no target.
TARGETS = {"hwu64": 55, "snips": 75, "banking77": None}


def retrained(run, lesson):
    job = Retrain(run.folder, RunOptions(), lesson)
    job.run_to_end(Listener())
    return diff_runs(run, job.result.run)


def coverage(name, explanation):
    for row in explanation.root_causes[:5]:
        print(f"  {len(row.positions):>4}  {row.evidence:<6}  {row.sentence}")
    for kinds in (["proven"], ["proven", "likely"]):
        count = sum(len(each.positions) for each in explanation.root_causes if each.evidence in kinds)
        yield Figure(f"{name}: {' or '.join(kinds)}", 100 * count / explanation.failures, unit="%")
    yield Figure(f"{name}: probes a failure", explanation.probes / explanation.failures, unit="", most=15)


def teaching(name, run, explanation):
    for cause in explanation.root_causes:
        if (cause.kind, cause.evidence) == (UnseenValue, "proven"):
            diff = retrained(run, lesson := remedy_for(Knowledge(run), cause))
            aimed = {at for origins in lesson.origins.values() for at in origins}
            fixed = len({old for old, _ in diff.fixed} & aimed)
            print(f"  {fixed} of {len(aimed)} taught, of {len(cause.positions)}. {diff.verdict_sentence}")
            yield Figure(
                f"{name}: taught and fixed",
                100 * fixed / len(aimed),
                unit="%",
                least=TARGETS[name],
            )


def figures(names, held_out):
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            run = ScoredRun.load(mtt.explain(answered_run(name, Path(folder), held_out).folder).folder)
            explanation = explanation_of(run)
            yield from coverage(name, explanation)
            yield from teaching(name, run, explanation)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=list(TARGETS))
    parser.add_argument("--held-out", action="store_true", help="test on a part of each training file")
    args = parser.parse_args()
    sys.exit(report(figures(args.sets, args.held_out)))
