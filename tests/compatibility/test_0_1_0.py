"""What release 0.1.0 added to the stored formats. Later ones must pass with the fixtures as they are."""

import shutil
from pathlib import Path

import pytest

from mtt_tui.engines.local_nlu.model_file import load_model
from mtt_tui.fixes.change_list import ChangeList
from mtt_tui.fixes.draft_workspace import DraftWorkspace
from mtt_tui.fixes.run_workspace import RunWorkspace
from mtt_tui.runs.scored import ScoredRun

RUN = Path("probed-run")


@pytest.fixture(autouse=True)
def copy(isolated):
    shutil.copytree(Path(__file__).with_name("0.1.0"), ".", dirs_exist_ok=True)


def test_probes_and_repeats_have_the_same_figures(mtt):
    summary = mtt("report", RUN, "--json").json
    explanation, robustness = summary["explanation"], summary["robustness"]
    assert (summary["transactions"]["count"], summary["transactions"]["passed"]) == (44, 29)
    assert summary["repeats"] == {"times": 2, "count": 44, "changed": 0, "flipped": 0, "changed_rate": 0}
    assert (robustness["count"], robustness["broke"], explanation["probes"]) == (148, 9, 141)
    causes = [(each["kind"], each["evidence"], each["count"]) for each in explanation["root_causes"]]
    assert causes == [("trigger_word", "proven", 5), ("fragile", "proven", 1)]


def test_edits_and_lessons_become_one_list():
    workspace = RunWorkspace(ScoredRun.load(RUN))
    assert (workspace.edited, [case.text for case in workspace.lesson.added]) == ({5}, ["see you around"])
    assert [each.added[0].text for each in ChangeList(workspace.run).saved_lessons] == ["I have to go"]
    assert "intent set to complain" in workspace.undo().message
    assert "1 sample written" in workspace.undo().message
    assert RunWorkspace(ScoredRun.load(RUN)).unsaved == 0


def test_a_lesson_of_that_release_is_saved_with_an_edit():
    workspace = RunWorkspace(ScoredRun.load(RUN))
    assert workspace.save(workspace.plan_save()).message.startswith("Saved test.yml, train.yml.")
    assert "see you around" in Path("train.yml").read_text()
    assert RunWorkspace(ScoredRun.load(RUN)).unsaved == 0


@pytest.mark.parametrize(
    ("text", "intent", "confidence", "literals"),
    [
        ("could I hire a city bike for the weekend", "rent_bike", 1.0, ["city"]),
        ("I have a flat tyre", "goodbye", 0.889, []),
    ],
)
def test_the_nlu_model_gives_the_same_answers(text, intent, confidence, literals):
    answer = load_model(Path("nlu.mtt-model")).model.predict(text)
    assert (answer.intent, [entity.literal for entity in answer.entities]) == (intent, literals)
    assert answer.confidence == pytest.approx(confidence, abs=0.001)


def test_a_draft_goes_on_where_its_review_stopped():
    assert DraftWorkspace(Path("draft.tsv")).counts == {"proposed": 2, "confirmed": 1}
