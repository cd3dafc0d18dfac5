"""A test that is not run is named, with the command that runs it."""

import shlex
import shutil
from pathlib import Path

import pytest

from tests.paths import SAMPLE

LOCAL = ("--train", "data")
NLU = "nlu:\n- intent: greet\n  examples: |\n    - hello to you\n"
TEST_CASES = "test_cases:\n- test_case: hi\n  steps:\n  - user: hi\n"


@pytest.fixture(autouse=True)
def bot(isolated):
    shutil.copytree(SAMPLE.parent / "bikeshop", ".", dirs_exist_ok=True)


def not_run(summary):
    return {(each["file"], each["holds"]) for each in summary["not_run"]}


def test_a_folder_of_several_kinds_names_the_rest_in_every_report(mtt, bench):
    Path("tests/nlu.yml").write_text(NLU)
    Path("tests/rules.yml").write_text(
        "rules:\n- rule: hi\n  steps:\n  - intent: greet\n  - action: utter_greet\n"
    )
    bench.truth(("hi", "greet"), name="tests/more.tsv")
    done = mtt("run", "tests", *LOCAL, "--out", "run")
    summary = mtt("report", "run", "--json").json
    assert not_run(summary) == {("tests/test_stories.yml", "stories"), ("tests/more.tsv", "cases")}
    for text in (
        done.out,
        *(Path("run", name).read_text() for name in ("report.html", "summary.md", "junit.xml")),
    ):
        assert "Not run: the stories in tests/test_stories.yml" in text.replace("\\", "")
    for each in summary["not_run"]:
        assert mtt(*shlex.split(each["command"])[1:], *LOCAL, "--json").json["transactions"]["count"]


def test_training_files_are_not_called_tests(mtt):
    for command in (("run", "data"), ("test",), ("test", "core"), ("test", "nlu")):
        assert mtt(*command, *LOCAL, "--json").json["not_run"] == []


def test_the_whole_bot_names_the_test_cases_and_the_nlu_tests(mtt):
    Path("tests/e2e.yml").write_text(TEST_CASES)
    Path("tests/nlu.yml").write_text(NLU)
    summary = mtt("test", *LOCAL, "--json").json
    assert not_run(summary) == {("tests/e2e.yml", "test_cases")}
    assert not_run(summary["nlu"]) == {("tests/nlu.yml", "NLU data")}


@pytest.mark.parametrize("holds", ["test_cases", "stories"])
def test_no_gate_passes_on_training_stories_in_place_of_a_test_file(mtt, holds):
    tests = Path("tests/test_stories.yml").rename("tests/checks.yml")
    if holds == "test_cases":
        tests.write_text(TEST_CASES)
    gated = ("test", "core", *LOCAL, "--fail-on-prediction-errors", "--json")
    done = mtt(*gated)
    assert (done.status, done.json["pass_rate"], not_run(done.json)) == (1, 1, {(str(tests), holds)})
    assert mtt("report", "--fail-under", "pass_rate=0.5").status == 1
    assert mtt(*gated, "--stories", "data").status == 0
    tests.unlink()
    assert mtt(*gated).status == 0
