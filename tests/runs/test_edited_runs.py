"""Commands that show a run as it was run, although it has been edited in the app."""

from pathlib import Path

import pytest

from mtt_tui.fixes.run_workspace import RunWorkspace
from mtt_tui.runs.scored import ScoredRun

COMMANDS = [("report", "run"), ("open", "run"), ("diff", "run", "run")]


@pytest.fixture
def editor(bench, mtt):
    truth = bench.truth(("a", "yes"), ("b", "no"))
    mtt("run", truth, "--nlu-engine", bench.nlu({"$default": {"intent": "yes"}}), "--out", "run")
    return RunWorkspace(ScoredRun.load(Path("run").absolute()))


@pytest.mark.parametrize("command", COMMANDS)
def test_edits_that_are_left_out_are_mentioned_until_undone(editor, mtt, command):
    editor.accept_intent(1)
    assert "as run, without 1 edit made in the app" in mtt(*command).err
    editor.undo()
    assert mtt(*command).err == ""


def test_damaged_edits_do_not_stop_a_report(editor, mtt):
    Path("run/edits.jsonl").write_text("{\n")
    result = mtt("report", "run", "--json")
    assert (result.status, result.json["pass_rate"]) == (0, 0.5)
    assert "this edit is damaged" in result.err
