"""Keys in bursts, as a slow link sends them, and resizes. `MTT_BURST_SECONDS=1200` goes on for that long."""

import asyncio
import os
import random
import time
from pathlib import Path

import pytest
from textual.events import Key, Resize
from textual.geometry import Size
from textual.keys import key_to_character

from mtt_tui.formats.load import load_dataset
from mtt_tui.ui.screens.engines import engine_choices
from mtt_tui.ui.screens.start import StartScreen
from tests.ui.driver import using
from tests.ui.test_triage import ANSWERS, ROWS

SECONDS = float(os.environ.get("MTT_BURST_SECONDS", 0))
# None types a dot or a slash, so all that is written stays in the test's folder.
KEYS = [
    *("enter", "escape", "up", "down", "left", "right") * 3,
    *("tab", "shift+tab", "pageup", "pagedown", "home", "end", "space", "delete", "shift+right", "ctrl+u"),
    *("ctrl+s", "equals_sign"),
    *("plus", "colon", "question_mark", "asterisk", "greater_than_sign", "left_square_bracket"),
    *"aAbcDeEfghiIjklmMnNoOprstuvwxyzRTX012+",
]
SIZES = [(80, 23), (160, 48), (40, 10), (129, 30), (20, 5)]
WAYS_IN = {
    "start": "b",
    "settings": "b colon l a n g enter",
    "engines": "b E",
    "evaluate": "b colon s p l i t enter",
    "a live run": "b r",
    "cases": "",
    "filter": "slash",
    "causes": "t",
    "suspects": "right right",
    "detail": "enter",
    "marking": "e",
    "picker": "l",
    "json": "e j",
    "rule": "colon r u l e enter",
    "ask": "A",
    "warnings": "b i",
    "bulk": "asterisk a",
    "save": "a s",
    "teach": "plus",
    "samples": "T",
    "probe": "X",
    "fix": "plus a R",
    "history": "h",
    "compare": "v enter",
    "help": "question_mark",
    "palette": "colon",
}


def send(user, keys):
    """All at once, with no pause for the app to catch up."""
    for key in keys:
        event = Key(key, key_to_character(key))
        event.set_sender(user.app)
        user.app.post_message(event)


async def taken(user):
    await asyncio.sleep(0.02)
    await user.until(lambda: user.app.keys_are_done or not user.app.is_running, "the keys taken")


@pytest.fixture
def using_a_run(bench, mtt, monkeypatch):
    """Random keys cannot leave the test's folder, start an editor, or reach any engine but a scripted one."""
    monkeypatch.setattr(StartScreen, "_go_up", lambda self: None)
    monkeypatch.setattr("mtt_tui.ui.fixing.open_in_editor", lambda *place: None)
    monkeypatch.setattr(
        "mtt_tui.ui.screens.engines.engine_choices",
        lambda options: [choice for choice in engine_choices(options) if choice.chosen],
    )
    truth, engines = bench.truth(*ROWS), {"nlu_engine": bench.nlu(ANSWERS), "asr_engine": bench.asr({})}
    train = bench.truth(*ROWS[::2], name="train.tsv")
    runs = [
        mtt("run", truth, "--nlu-engine", engines["nlu_engine"], "--train", train, "--json").json["run"]
        for _ in range(2)
    ]
    return lambda: using(run_folder=Path(runs[-1]), truth=truth, **engines)


@pytest.mark.parametrize(
    ("keys", "still_shown"),
    [
        ("colon enter escape", "6 cases"),
        ("enter right", "2 of 5"),
        ("l escape l x escape", "6 cases"),
        ("colon pagedown escape colon escape", "6 cases"),
        ("b E down b", "Truth"),
        ("n n n n l c a n enter", "after 1 edit"),
    ],
)
async def test_keys_sent_together_do_what_they_do_one_by_one(using_a_run, keys, still_shown):
    async with using_a_run() as user:
        await user.sees("finished")
        send(user, keys.split())
        await taken(user)
        await user.sees(still_shown, seconds=10)


@pytest.mark.timeout(SECONDS + 120)
@pytest.mark.parametrize("screen", WAYS_IN)
async def test_no_burst_crashes_a_screen(using_a_run, screen):
    deadline, seed = time.monotonic() + SECONDS / len(WAYS_IN), 0
    while not seed or time.monotonic() < deadline:
        seed += 1
        chance = random.Random(f"{screen} {seed}")
        async with using_a_run() as user:
            await user.sees("mtt")
            await user.until(lambda: "Cases" in user.screen)
            keys = WAYS_IN[screen].split()
            for _ in range(3):
                keys += chance.choices(KEYS, k=chance.randint(2, 8))
                print(seed, keys)
                send(user, keys)
                size = Size(*chance.choice(SIZES))
                user.app.post_message(Resize(size, size))
                await taken(user)
                keys = []
            # The palette can quit. Anything else that ends the app is a crash.
            assert user.app.return_code in (None, 0)


async def test_no_burst_crashes_a_review_or_breaks_its_file(using_a_run, mtt, bench):
    Path("log.txt").write_text("\n".join(row[0] for row in ROWS))
    engines = {"nlu_engine": bench.nlu(ANSWERS), "asr_engine": bench.asr({})}
    for seed in range(4):
        mtt("draft", "log.txt", "-o", "draft.tsv", "--force", "--nlu-engine", engines["nlu_engine"])
        chance = random.Random(seed)
        async with using(truth=Path("draft.tsv"), **engines) as user:
            await user.sees("draft")
            await user.press("d")
            await user.sees("to go")
            send(user, chance.choices([key for key in KEYS if key not in ("b", "r")], k=25))
            user.app.post_message(Resize(size := Size(*chance.choice(SIZES)), size))
            await taken(user)
            assert user.app.return_code in (None, 0)
        assert not load_dataset(Path("draft.tsv")).errors
