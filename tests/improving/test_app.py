"""The Improve tab, and the verdict behind `R`."""

from pathlib import Path

import pytest

from mtt_tui.formats.load import load_dataset
from tests.improving.conftest import WORDS, samples, write
from tests.ui.driver import using

pytestmark = pytest.mark.slow


@pytest.fixture
def run(mtt, traffic):
    write("train.csv", [*samples(WORDS), ("reserve a nice seat", "pay"), ("drop my nice order", "book")])
    return Path(mtt("run", traffic, "--train", "train.csv", "--json").json["run"])


def trained():
    return {case.text: case.intent for case in load_dataset(Path("train.csv")).cases}


async def test_from_a_finished_run_to_a_saved_gain(run, mtt):
    async with using(run_folder=run) as user:
        await user.sees("finished")
        await user.press("t", "right")
        await user.sees("I tries changes")
        await user.press("I")
        await user.sees("Judged on 60 cases that each change never saw. Now 50.0% pass.", seconds=120)
        assert "better 30 0" in " ".join(user.cursor_line.split())
        await user.press("slash", *"Train", "enter", "s")
        await user.sees("train.csv: 48 rows added", "New to the training data: oos.")
        await user.press("enter")
        await user.sees("Saved train.csv", "from before your changes")
    assert len(trained()) == 32 + 48


async def test_each_doubted_sample_can_be_kept_before_anything_is_saved(run, mtt):
    mtt("improve")
    async with using(run_folder=run) as user:
        await user.sees("finished")
        await user.press("I", "slash", *"Drop", "enter", "s")
        await user.sees("- reserve a nice seat (pay)", "- drop my nice order (book)")
        await user.press("space", "enter")
        await user.sees("train.csv: 1 row deleted")
        await user.press("escape")
        await user.sees("Not saved")
        await user.press("u")
        await user.sees("Undone: 2 samples dropped, less 1")
        await user.press("s", "space", "enter", "enter")
        await user.sees("Saved train.csv")
    assert "reserve a nice seat" in trained() and "drop my nice order" not in trained()


async def test_cases_that_are_added_are_judged_on_the_others_folds(run):
    async with using(run_folder=run) as user:
        await user.sees("finished")
        await user.press("t")
        await user.sees("Out-of-scope messages")
        await user.press("plus", "a", "enter", "R")
        await user.sees("On new cases, expect 100.0% to pass", "30 fixed, 0 broken: better", seconds=120)


async def test_a_written_sample_is_judged_beside_retraining_alone(run):
    async with using(run_folder=run) as user:
        await user.sees("finished")
        await user.press(
            "slash", *"rain on red days", "enter", "plus", "w", *"will it rain", "enter", "enter", "R"
        )
        await user.sees("Of the 1 case that it was made for", "where retraining alone gives", seconds=120)
