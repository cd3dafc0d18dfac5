"""From a label that means out of scope to a threshold that is kept."""

import tomllib
from pathlib import Path

import pytest

from mtt_tui.formats.load import load_dataset
from tests.ui.driver import using


@pytest.fixture
def run(mtt):
    rows = [*(f"book {n},book,book,0.9" for n in range(20)), *(f"junk {n},JUNK,book,0.4" for n in range(20))]
    Path("log.csv").write_text("\n".join(["text,intent,predicted,confidence", *rows, "odd,book,pay,0.6"]))
    Path("mtt.toml").write_text("# ours\n[run]\nlanguage = 'en'\n")
    return Path(mtt("run", "log.csv", "--json").json["run"])


def settings():
    return tomllib.loads(Path("mtt.toml").read_text())["run"]


async def test_one_key_names_the_reject_intent_and_another_keeps_the_threshold(run, mtt):
    async with using(run_folder=run) as user:
        await user.sees("JUNK (20 cases) is never answered. Out of scope? Press O.")
        await user.press("O")
        await user.sees("reject under ◂ 0.41", "out of scope 20 0 0 0 20", "out of scope 0.0% of 20 rejected")
        await user.press("left")
        await user.sees("reject under ◂ 0.4 ▸", "out of scope 20 0 0 20 0")
        await user.press("shift+right", "down", "shift+right", "right")
        await user.sees("confirm under ◂ 0.61", "in scope 21 20 0 1 0")
        await user.press("s")
        await user.sees("Saved mtt.toml", "out of scope 100.0% of 20 rejected")
        assert "unsaved" not in user.screen
    assert Path("mtt.toml").read_text().startswith("# ours")
    assert settings() == {
        "language": "en",
        "reject_intent": "JUNK",
        "threshold": 0.5,
        "confirm_threshold": 0.61,
    }
    assert mtt("run", "log.csv", "--json").json["scope"]["out_of_scope_recall"] == 1


async def test_a_kept_threshold_can_be_undone(run):
    async with using(run_folder=run) as user:
        await user.sees("finished")
        await user.press("O", "s")
        await user.sees("Saved mtt.toml")
        await user.press("u", "u", "b", "s")
        await user.sees("Save 1 file")
        await user.press("enter")
        await user.sees("Press O")
    assert settings() == {"language": "en"}


async def test_the_arrows_pass_through_the_tab_and_an_aim_moves_the_thresholds(run):
    async with using(run_folder=run) as user:
        await user.sees("finished")
        await user.press("O", "up", "enter", "1")
        await user.sees("at most 1% wrongly accepted", "confirm under ◂ 0.61")
        await user.press("right")
        assert user.app.screen.tabs.current == "Cases"
        await user.press("left", "down", "down", "down")
        await user.press("enter")
        await user.sees("in scope: mistakes at 0.41", "1 of 1")


async def test_accepting_offers_that_both_are_right(run):
    async with using(run_folder=run) as user:
        await user.sees("finished")
        await user.press("end", "a")
        await user.sees("both are right: book or pay")
        await user.press("o", "s")
        await user.sees("book → book or pay")
        await user.press("enter")
        await user.sees("Saved log.csv")
    assert load_dataset(Path("log.csv")).cases[-1].also_right == ("pay",)


async def test_the_start_screen_runs_a_file_of_answers(run):
    async with using(truth=Path("log.csv")) as user:
        await user.sees("NLU the file's own answers (predicted)")
        await user.press("r")
        await user.sees("finished")
        await user.press("r")
        await user.sees("no engine to ask")
