"""Fixing by keys: marking on the words, in bulk, and leaving no edit behind."""

import shutil
from pathlib import Path

import pytest

from mtt_tui.formats.load import load_dataset
from tests.ui.driver import using

TRAINED = """\
version: "3.1"
nlu:
# Travel
- intent: I_BOOK_A_FLIGHT_FOR_ONE_PASSENGER
  examples: |
    - fly to [New](city) York on monday
    - to [Oslo](city) on [friday](day)
{cancelling}- intent: I_CANCEL_A_FLIGHT_FOR_ONE_PASSENGER
  examples: |
    - call it off
"""
BOOK, CANCEL = "I_BOOK_A_FLIGHT_FOR_ONE_PASSENGER", "I_CANCEL_A_FLIGHT_FOR_ONE_PASSENGER"
CANCELLING = "".join(f"    - cancel trip {n}\n" for n in range(10))
TRUTH = TRAINED.format(cancelling=CANCELLING)
ANSWERS = {
    "$default": {"intent": CANCEL},
    "fly to New York on monday": {"intent": BOOK, "entities": [["city", "New York"], ["day", "monday"]]},
    "to Oslo on friday": {"intent": BOOK, "entities": [["city", "Oslo"], ["day", "friday"]]},
}


@pytest.fixture
def run(bench, mtt):
    Path("nlu.yml").write_text(TRUTH)
    return Path(mtt("run", "nlu.yml", "--nlu-engine", bench.nlu(ANSWERS), "--json").json["run"])


async def saved(user):
    await user.press("s")
    await user.sees("Save 1 file")
    await user.press("enter")
    await user.sees("Saved")
    return Path("nlu.yml").read_text()


@pytest.mark.parametrize(
    ("keys", "line"),
    [
        ([">"], "fly to [New York](city) on monday"),
        (["["], "fly [to New](city) York on monday"),
        (["D"], "fly to New York on monday"),
        (["n", *"da", "enter"], "fly to [New](day) York on monday"),
        (
            ["right", "right", "space", "right", "n", *"day", "enter"],
            "fly to [New](city) York [on monday](day)",
        ),
        (["v", "ctrl+u", *"NYC", "enter"], 'fly to [New]{"entity": "city", "value": "NYC"} York on monday'),
        (["n", *"place", "enter", "enter"], "fly to [New](place) York on monday"),
    ],
)
async def test_an_entity_is_changed_on_its_words(run, keys, line):
    async with using(run_folder=run) as user:
        await user.sees("finished")
        await user.press("e", *keys, "enter")
        assert await saved(user) == TRUTH.replace("fly to [New](city) York on monday", line)


async def test_the_marking_dialog_shows_the_verdict_before_the_edit_is_made(run):
    async with using(run_folder=run) as user:
        await user.sees("finished")
        await user.press("e", ">", "right", "right", "right", "n", "enter")
        await user.sees("‹New York› on ‹monday›", "✓")
        await user.press("escape")
        await user.sees("✓ 2  ✗ 11")


async def test_a_name_is_completed_and_a_new_one_must_be_confirmed(run):
    async with using(run_folder=run) as user:
        await user.sees("finished")
        await user.press("n", "l", *"I_NEW", "enter")
        await user.sees("Nothing has this name yet")
        await user.press("escape", "e", "j", "ctrl+u", *"I_CAN", "enter")
        await user.sees("✓ 3  ✗ 10")


async def test_a_whole_cause_is_relabelled_with_a_preview_and_one_undo(run):
    async with using(run_folder=run) as user:
        await user.sees("finished")
        await user.press("t")
        await user.sees("taken for")
        await user.press("*")
        await user.sees("10 selected")
        await user.press("l", "enter")
        await user.sees("10 rows", "cancel trip 0")
        await user.press("enter")
        await user.sees("✓ 12  ✗ 1")
        await user.press("u")
        await user.sees("✓ 2  ✗ 11")
        await user.press("*", "a", "enter")
        assert await saved(user) == TRAINED.format(cancelling="") + CANCELLING


async def test_selected_rows_are_deleted(run):
    async with using(run_folder=run) as user:
        await user.sees("finished")
        await user.press("n", "space", "space", "D")
        await user.sees("2 rows")
        await user.press("enter")
        assert await saved(user) == TRUTH.replace("    - cancel trip 0\n    - cancel trip 1\n", "")


async def test_quitting_with_unsaved_edits_asks_and_the_start_screen_points_to_them(run):
    async with using(run_folder=run) as user:
        await user.sees("finished")
        await user.press("n", "a", "a", "q")
        await user.sees("1 edit not saved")
        await user.press("q")
        assert user.app.return_code == 0
    async with using(truth=Path("nlu.yml")) as user:
        await user.sees("1 edit of an earlier run not saved")
        await user.press("h")
        await user.sees("unsaved")
    async with using(run_folder=run) as user:
        await user.sees("1 unsaved")
        await user.press("q", "s", "enter")
        await user.until(lambda: user.app.return_code == 0)
    assert load_dataset(Path("nlu.yml")).cases[-1].text == "cancel trip 0"


async def test_accepting_what_asr_is_blamed_for_offers_to_correct_the_transcription(bench, mtt):
    asr = bench.asr({"1.wav": {"text": "cancel it"}})
    nlu = bench.nlu({"cancel it": {"intent": "cancel"}, "$default": {"intent": "book"}})
    truth = bench.truth(("book it", "book"))
    mtt("run", truth, "--mode", "asr+nlu", "--asr-engine", asr, "--nlu-engine", nlu, "--out", "run")
    async with using(run_folder=Path("run")) as user:
        await user.sees("finished")
        await user.press("a")
        await user.sees("NLU answered what ASR misheard")
        await user.press("t", "enter", "s", "enter")
        await user.sees("Saved")
    assert [(case.text, case.intent) for case in load_dataset(truth).cases] == [("cancel it", "book")]


async def test_a_suspect_is_settled_from_the_list(bench, mtt):
    truth = bench.truth(*[("pay my bill", "pay")] * 2, ("pay my bill", "balance"), ("my balance", "balance"))
    nlu = bench.nlu({"pay my bill": {"intent": "pay"}, "$default": {"intent": "balance"}})
    mtt("run", truth, "--nlu-engine", nlu, "--out", "run")
    async with using(run_folder=Path("run")) as user:
        await user.sees("finished")
        await user.press(":suspects view")
        await user.sees("a take the proposal", "pay my bill")
        assert user.cursor_line.split()[-2:] == ["balance", "pay"]
        await user.press("a")
        await user.sees("✓ 4  ✗ 0")


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        (["s"], "nothing to save"),
        (["t", "a"], "This key is for a case"),
        (["e", "left", "D"], "Move onto an entity"),
    ],
)
async def test_a_key_that_does_not_apply_says_why(run, keys, reason):
    async with using(run_folder=run) as user:
        await user.sees("finished")
        await user.press(*keys)
        await user.sees(reason)


async def test_a_run_whose_folder_is_gone_says_so_and_still_saves(run):
    async with using(run_folder=run) as user:
        await user.sees("finished")
        await user.press("n", "a", "a")
        shutil.rmtree(run)
        await user.press("s")
        await user.sees("folder is gone")
        await user.press("enter")
        await user.until(lambda: Path("nlu.yml").read_text() != TRUTH)


def test_the_users_editor_opens_at_the_row(tmux, run):
    Path("editor").write_text('#!/bin/sh\necho "$@" > opened\n')
    Path("editor").chmod(0o755)
    tmux.start("open", before="VISUAL= EDITOR=./editor")
    tmux.sees("finished")
    tmux.press("n", ":", "editor")
    tmux.sees("in your editor")
    tmux.press("Enter")
    tmux.sees("counts from the next run")
    assert Path("opened").read_text().split() == ["+8", str(Path("nlu.yml").absolute())]
