"""From a root cause to a fix that is tried and saved."""

from pathlib import Path

import pytest

from tests.diagnosis.root_causes import planted
from tests.ui.driver import using

PROJECT = """<project xmlns:nuance="https://nuance.com"><samples>
  <sample intentref="book">book a <annotation conceptref="seat">window</annotation> seat</sample>
  <sample intentref="book">get me a <annotation conceptref="seat">window</annotation> place</sample>
  <sample intentref="book">i like the <annotation conceptref="seat">window</annotation> best</sample>
  <sample intentref="book">reserve the window one</sample>
  <sample intentref="greet">hello there</sample>
  <sample intentref="book" excluded="true">get me a window seat</sample>
</samples></project>
"""


@pytest.fixture
def local_run(mtt, unknown_cities):
    return Path(mtt("run", "truth.tsv", "--train", "train.tsv", "--json").json["run"])


@pytest.fixture
def project_run(mtt):
    Path("project.trsx").write_text(PROJECT)
    return Path(mtt("run", "project.trsx", "-eo", "--explain", "--json").json["run"])


async def test_from_the_top_root_cause_to_a_saved_fix(local_run, mtt):
    before = Path("train.tsv").read_text()
    async with using(run_folder=local_run) as user:
        await user.sees("finished")
        await user.press("t")
        await user.sees("Values that no sample marks as such: city ×2", "proven")
        await user.press("enter")
        await user.sees('known values in place of "bergen"')
        await user.press("b", "plus")
        await user.sees("2 values taught in 4 samples")
        await user.press("enter", "R")
        await user.sees(
            "expect 50.0% to pass", "Nothing is fixed or broken.", "2 taught cases can only show memory"
        )
        assert Path("train.tsv").read_text() == before
        await user.press("s")
        await user.sees("train.tsv: 4 rows added")
        await user.press("enter")
        await user.sees("Saved train.tsv")
        assert "to try" not in user.screen
    assert Path("train.tsv").read_text().startswith(before)
    after = mtt("run", "truth.tsv", "--train", "train.tsv", "--json").json
    assert (after["pass_rate"], after["after_fix"]["taught"]) == (1, 2)


async def test_a_fix_outlives_the_app_until_it_is_dropped(local_run):
    before = Path("train.tsv").read_text()
    async with using(run_folder=local_run) as user:
        await user.sees("finished")
        await user.press("R")
        await user.sees("The training data has no change yet")
        await user.press("plus", "w", *"off to bergen", "enter")
        await user.sees("off to ‹bergen›")
        await user.press("enter", "q")
        await user.sees("1 edit not saved")
    async with using(run_folder=local_run) as user:
        await user.sees("1 sample to try")
        await user.press("R")
        await user.sees("1 taught case")
        await user.press("u")
        await user.sees("The fix is dropped")
        assert "to try" not in user.screen
    assert Path("train.tsv").read_text() == before


async def test_edits_and_lessons_are_one_list_with_one_undo_and_one_save(local_run):
    async with using(run_folder=local_run) as user:
        await user.sees("finished")
        await user.press("a", "n", "plus", "a", "m", "enter")
        await user.sees("1 sample to try", "2 unsaved")
        for undone in ("1 failure marked as known", "1 case added to training"):
            await user.press("u")
            await user.sees(f"Undone: {undone}")
        await user.press("plus", "a", "q")
        await user.sees("2 edits not saved")
        await user.press("s")
        await user.sees("Save 2 files", "truth.tsv: 1 row changed", "train.tsv: 1 row added")
        await user.press("enter")
    assert "now i go to nantes" in Path("train.tsv").read_text()
    assert '"bergen"' not in Path("truth.tsv").read_text()


async def test_an_edit_and_a_lesson_for_one_file_are_both_saved(project_run):
    async with using(run_folder=project_run) as user:
        await user.sees("finished")
        await user.press("a", "plus", "a", "s")
        await user.sees("shown next")
        await user.press("enter")
        await user.sees("no longer excluded")
        await user.press("enter", "s")
        await user.sees("There is nothing to save")
    taught = '<sample intentref="book">get me a <annotation conceptref="seat">window</annotation> seat'
    assert taught in Path("project.trsx").read_text()


async def test_samples_in_conflict_are_shown_side_by_side_and_settled(project_run):
    async with using(run_folder=project_run) as user:
        await user.sees("finished")
        await user.press("T")
        await user.sees(
            'How training marks "window"', "none 1 sample", "seat 3 samples", "reserve the window one"
        )
        await user.press("end", "a")
        await user.sees("3 samples labelled as none")
        await user.press("enter", "b", "R")
        await user.sees("1 fixed")
        await user.press("s", "enter")
        await user.sees("Saved project.trsx")
    bare = PROJECT.replace('<annotation conceptref="seat">window</annotation>', "window")
    assert Path("project.trsx").read_text() == bare


async def test_an_excluded_sample_is_taken_into_training(project_run):
    async with using(run_folder=project_run) as user:
        await user.sees("finished")
        await user.press("T", "D", "u", "b", "plus")
        await user.sees("take 1 case out of the excluded set")
        await user.press("a", "R")
        await user.sees("1 taught case", "Nothing is fixed or broken.")
        await user.press("s")
        await user.sees("no longer excluded")
        await user.press("enter")
        await user.sees("Saved project.trsx")
    assert Path("project.trsx").read_text() == PROJECT.replace(' excluded="true"', "")


async def test_another_engine_is_probed_only_when_asked_and_its_fix_is_saved_to_import(mtt, bench):
    planted.write_truth(60)
    folder = mtt(
        "run", "truth.tsv", "--nlu-engine", "tests.diagnosis.root_causes.planted:flawed", "--json"
    ).json["run"]
    async with using(run_folder=Path(folder)) as user:
        await user.sees("finished")
        await user.press("t")
        await user.sees("X probes the engine")
        await user.press("X")
        await user.sees("This makes up to", "requests")
        await user.press(*"100", "enter")
        await user.sees("rest on a sample")
        await user.press("X", "enter")
        await user.until(
            lambda: "proven" in user.screen and "probed" not in user.screen and "Looking" not in user.screen
        )
        await user.press("slash", *"values", "enter", "plus", "enter", "R")
        await user.sees("mtt cannot train this engine", "truth.new-samples.yml")
        await user.press("enter")
        await user.sees("Saved")
    assert "](city)" in Path("truth.new-samples.yml").read_text()


async def test_what_a_change_broke_opens_from_its_tab(mtt, bench):
    planted.write_truth(30)
    folder = mtt(
        "run",
        "truth.tsv",
        "--nlu-engine",
        "tests.diagnosis.root_causes.planted:flawed",
        "--perturb",
        "--json",
    ).json["run"]
    async with using(run_folder=Path(folder)) as user:
        await user.sees("finished")
        await user.press("left")
        await user.sees("A typo", "no score counts them")
        await user.press("enter")
        await user.sees("What broke with a typo", "fails", "taken for other")


async def test_a_doubt_that_is_also_the_root_cause_is_said_once(bench, mtt):
    rows = [(f"cancel trip {number}", "cancel_flight") for number in range(9)]
    truth = bench.truth(*rows, ("cancel it all", "cancel_fligth"))
    nlu = bench.nlu({"$default": {"intent": "cancel_flight"}})
    mtt("run", truth, "--nlu-engine", nlu, "--explain", "--out", "run")
    doubt = bench.cases("run")[-1]["suspect"][0]["reason"]
    async with using(run_folder=Path("run")) as user:
        await user.sees("finished")
        await user.press("right")
        await user.sees("The truth may be wrong: cancel_fligth → cancel_flight")
        await user.press("enter", "enter")
        await user.sees("suspect ?")
        assert user.screen.count(doubt[:30]) == 1
