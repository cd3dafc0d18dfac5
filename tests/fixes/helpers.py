from pathlib import Path

from mtt_tui.fixes.run_workspace import RunWorkspace
from mtt_tui.runs.scored import ScoredRun


def start(mtt, bench, script=None, *options, truth="truth.tsv", out="run"):
    """An editor on a new run. Where the script is silent, the engine answers the intent `other`."""
    mtt("run", truth, "--nlu-engine", bench.nlu(script or {}), "--out", out, *options)
    return reopened(out)


def reopened(out="run", truth=None):
    return RunWorkspace(ScoredRun.load(Path(out).absolute()), truth)


def save(editor):
    return editor.save(editor.plan_save())
