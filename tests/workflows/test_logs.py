"""A log without labels: its topics, labelling in bulk, the random sample, and two engines' differences."""

import json
from itertools import product
from pathlib import Path
from random import Random

import pytest

from mtt_tui.diagnosis.traffic import Comparison, Share
from mtt_tui.formats.load import load_dataset
from mtt_tui.model.drafts import state_of
from tests.ui.driver import using

OPENINGS = ("please", "i want to", "can you", "i need to", "help me", "could you", "hello", "now", "kindly")
ENDINGS = ("", "today", "right away", "for me", "this week", "thanks", "if possible", "quickly")
WISHES = {"balance": "show the account balance", "block": "block a stolen card", "send": "send money abroad"}
LACKING = "reset the forgotten passcode"


def sentences(wish, count, seed):
    every = [f"{start} {wish} {end}".strip() for start, end in product(OPENINGS, ENDINGS)]
    return Random(seed).sample(every, count)


def rows(path="draft.tsv"):
    return load_dataset(Path(path)).rows


@pytest.fixture
def log(mtt):
    blocks = (
        f"- intent: {intent}\n  examples: |\n" + "".join(f"    - {text}\n" for text in sentences(wish, 40, 1))
        for intent, wish in WISHES.items()
    )
    Path("train.yml").write_text("nlu:\n" + "".join(blocks))
    lines = [text for wish in WISHES.values() for text in sentences(wish, 30, 2)] + sentences(LACKING, 40, 3)
    Path("log.txt").write_text("\n".join(lines + lines[-1:] * 5))
    return mtt("draft", "log.txt", "-o", "draft.tsv", "--train", "train.yml", "--json").json


async def opened(user):
    await user.sees("draft")
    await user.press("d")
    await user.sees("to go")


def test_what_training_lacks_comes_first_with_its_repeats_counted(log):
    first, *others = log["topics"]
    own = [row for row in rows() if row.line in first["lines"]]
    assert (first["new"], first["count"], len(own)) == (True, 45, 40)
    assert all(LACKING in row.text and row.cell("topic") == first["name"] for row in own)
    assert "passcode" in first["name"]
    assert not any(topic["new"] for topic in others)
    assert sum(topic["count"] for topic in log["topics"]) == 135


@pytest.mark.parametrize(
    "lines",
    [
        [f"{n}" for n in range(40)],
        ["?" * n for n in range(1, 40)],
        [f"予約{chr(0x4E00 + n)}" for n in range(40)],
    ],
)
def test_lines_that_share_no_word_still_get_a_topic(mtt, log, lines):
    Path("odd.txt").write_text("\n".join(lines))
    found = mtt("draft", "odd.txt", "-o", "odd.tsv", "--train", "train.yml", "--json").json
    assert sum(topic["count"] for topic in found["topics"]) == (40 - ("?" in lines)) * (found["rows"] >= 20)


@pytest.mark.parametrize("train", ["train.yml", "train.trsx"])
async def test_a_topic_becomes_an_intent_and_only_what_was_seen_is_scored(mtt, log, train):
    mtt("convert", "-i", "train.yml", "-o", "train.trsx")
    async with using(truth=Path("draft.tsv"), train=Path(train).absolute()) as user:
        await opened(user)
        await user.sees("Training has nothing like 1")
        await user.press("enter")
        await user.sees("40 ticked")
        shown = user.screen.count("●")
        await user.press("space", "l", *"passcode", "enter", "enter")
        await user.sees(f"{shown - 1} corrected · {40 - shown} unseen")
        await user.press("u")
        await user.sees("Undone: 39 lines labelled passcode", "130 to go")
        await user.press("asterisk", "space", "l", *"passcode", "enter", "plus")
        await user.sees("Save 2 files", "New to the training data: passcode")
        await user.press("enter")
        await user.sees("Saved")
    labelled = [row for row in rows() if row.intent == "passcode"]
    learned = {case.text for case in load_dataset(Path(train)).cases if case.intent == "passcode"}
    assert len(labelled) == 39 and len(learned) >= 36 and learned <= {row.text for row in labelled}
    summary = mtt("run", "draft.tsv", "--train", train, "--json").json
    assert (summary["outcomes"]["passed"], summary["drafted"]["unseen"]) == (shown - 1, 40 - shown)


async def test_a_filter_leaves_only_its_lines_ticked(log):
    async with using(truth=Path("draft.tsv")) as user:
        await opened(user)
        await user.press("enter", "slash", *"kindly", "enter", "o", "s", "enter")
        await user.sees("Saved")
    assert {row.text for row in rows() if row.intent == "out_of_scope"} == {
        row.text for row in rows() if LACKING in row.text and "kindly" in row.text
    }


async def test_one_key_runs_the_labels_and_tries_training_on_them(log):
    async with using(truth=Path("draft.tsv"), train=Path("train.yml").absolute()) as user:
        await opened(user)
        await user.press("enter", "pagedown", "pagedown", "pagedown", "l", *"passcode", "enter", "enter")
        await user.press("I", "enter")
        await user.sees("Judged on", "better", seconds=120)


async def test_the_estimate_rests_on_the_random_sample_alone(mtt, log):
    async with using(truth=Path("draft.tsv")) as user:
        await opened(user)
        await user.press("left")
        await user.sees("random sample")
        outside = 0
        for _ in range(12):
            outside += (is_lacking := "passcode" in user.cursor_line)
            await user.press("o" if is_lacking else "enter")
        await user.sees("Of all traffic, the engine gets", "From 12 random lines")
        await user.press("end", "o", "s", "enter")
        await user.sees("Saved", "From 12 random lines")
    found = mtt("draft", "draft.tsv", "--json").json["estimate"]
    assert 0 < outside < 12 == found["labels"]
    assert found["right"]["rate"] == pytest.approx(1 - found["out_of_scope"]["rate"])
    assert found["out_of_scope"]["low"] < 45 / 135 < found["out_of_scope"]["high"]


def test_a_fallback_gives_way_to_its_runner_up(mtt, bench):
    engine = bench.nlu({"$default": {"intent": "nlu_fallback", "others": [["greet", 0.3]]}})
    Path("log.txt").write_text("hello there\n")
    mtt("draft", "log.txt", "-o", "draft.tsv", "--nlu-engine", engine)
    assert [(row.intent, row.review) for row in rows()] == [("greet", "proposed 0.30")]


@pytest.fixture
def two_engines(bench):
    """They agree on the even lines. On the others the old one says `alpha` or `zeta`, and the new `mid`."""
    texts = [f"line {number}" for number in range(40)]
    old = {text: {"intent": ("mid", "alpha", "mid", "zeta")[n % 4]} for n, text in enumerate(texts)}
    Path("log.txt").write_text("\n".join(texts))
    Path("log.csv").write_text(
        "text,predicted_intent\n" + "".join(f"{t},{old[t]['intent']}\n" for t in texts)
    )
    Path("old.json").write_text(json.dumps(old))
    return bench.nlu({"$default": {"intent": "mid"}}), f"scripted={Path('old.json').absolute()}"


def test_the_other_side_is_an_engine_or_the_answers_in_the_log(mtt, two_engines):
    new, old = two_engines
    for source, *flags in (("log.txt", "--nlu-engine", new, "--against", old), ("log.csv", "--against", new)):
        assert mtt("draft", source, "-o", "draft.tsv", "--force", "--json", *flags).json["differ"] == 20
        assert {row.intent for row in rows()} == {"mid"}
    assert mtt("draft", "log.txt", "-o", "one.tsv", "--json", "--nlu-engine", new).json["differ"] is None


async def test_differences_are_judged_blind_until_one_engine_is_better(mtt, two_engines):
    mtt("draft", "log.csv", "-o", "draft.tsv", "--against", two_engines[0])
    async with using(truth=Path("draft.tsv")) as user:
        await opened(user)
        await user.sees("No verdict yet", "differ on 50%", "1 of 20")
        await user.press("equals_sign", "0")
        keys = []
        while "is better" not in user.screen:
            assert "0.90" not in user.screen and "mid" not in user.cursor_line
            keys.append("1" if "1 mid" in user.words else "2")
            await user.press(keys[-1])
        assert set(keys) == {"1", "2"} and 6 < len(keys) < 18
        await user.sees("scripted is better than the log's answers")
        await user.press("s", "enter")
        await user.sees("Saved")
    checked = [row for row in rows() if state_of(row) != "proposed"]
    assert sorted(len([*filter(None, (row.intent, *row.also_right))]) for row in checked) == [
        0,
        *[1] * len(keys),
        2,
    ]
    found = mtt("draft", "draft.tsv", "--json").json["comparison"]
    assert found["better"] == "scripted"
    assert found["lead"]["rate"] == pytest.approx(0.5 * len(keys) / (len(keys) + 2))


def test_equal_engines_seldom_get_a_verdict_however_often_it_is_read():
    chance, verdicts = Random(1), 0
    for _ in range(200):
        wins = 0
        for count in range(1, 150):
            wins += chance.random() < 0.5
            if Comparison(wins, count - wins, 0, 1).winner:
                verdicts += 1
                break
    assert verdicts <= 10


def test_an_interval_is_clopper_and_pearsons():
    assert Share.of(3, 10) == pytest.approx((0.3, 0.0667, 0.6525), abs=1e-4)
