"""What release 0.2.0 added to the stored formats. Later ones must pass with the fixtures as they are."""

import shutil
from pathlib import Path

import pytest

from mtt_tui.fixes.change_list import ChangeList
from mtt_tui.fixes.draft_workspace import DraftWorkspace
from mtt_tui.fixes.run_workspace import RunWorkspace
from mtt_tui.runs.scored import ScoredRun


@pytest.fixture(autouse=True)
def copy(isolated):
    shutil.copytree(Path(__file__).with_name("0.2.0"), ".", dirs_exist_ok=True)


def test_one_journal_holds_edits_and_lessons(mtt):
    outcomes = mtt("report", "probed-run", "--json").json["outcomes"]
    assert (outcomes["passed"], outcomes["failed"]) == (27, 17)
    workspace = RunWorkspace(ScoredRun.load(Path("probed-run")))
    assert (workspace.edited, [case.text for case in workspace.lesson.added]) == ({11}, ["go ahead"])
    assert [each.added[0].text for each in ChangeList(workspace.run).saved_lessons] == ["I have to go"]


def test_a_draft_with_a_random_order_opens():
    assert DraftWorkspace(Path("draft.tsv")).counts == {"proposed": 2}
