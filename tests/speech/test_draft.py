"""From recordings, a list or a table to a confirmed truth file."""

import shutil
from pathlib import Path

import pytest
import soundfile

from mtt_tui.formats.load import load_dataset
from tests.stand_ins.fixtures import RATE, voice
from tests.ui.driver import using

ANSWERS = {
    "fly to oslo": {"intent": "book", "confidence": 0.9, "entities": [("city", "oslo")]},
    "fly to also": {"intent": "book", "confidence": 0.4, "entities": [("city", "also")]},
    "hello": {"intent": "greet", "confidence": 0.6},
}


def rows(path="truth.tsv"):
    return {row.text: row for row in load_dataset(Path(path)).rows}


@pytest.fixture
def nlu(bench):
    return bench.nlu(ANSWERS)


@pytest.fixture
def drafted(mtt, nlu):
    Path("log.txt").write_text("fly to oslo\nhello\n\nFly to Oslo!\nfly to also\n")
    assert mtt("draft", "log.txt", "-o", "truth.tsv", "--nlu-engine", nlu).status == 0
    return Path("truth.tsv")


def test_a_list_is_merged_and_proposed(drafted):
    first = rows()["fly to oslo"]
    assert list(rows()) == ["fly to oslo", "hello", "fly to also"]
    assert (first.intent, first.entities[0].label, first.review) == ("book", "city", "proposed 0.90")
    assert dict(first.columns)["repeats"] == "2"


def test_a_table_keeps_its_other_columns(mtt, nlu):
    Path("log.csv").write_text('Calls in May\nsite,utterance\nLeeds,hello\n"York, north",fly to oslo\n')
    mtt("draft", "log.csv", "-o", "truth.tsv", "--nlu-engine", nlu)
    assert [dict(row.columns)["site"] for row in rows().values()] == ["Leeds", "York, north"]


def test_a_folder_goes_on_past_a_bad_clip_and_merges_copies(mtt, bench, nlu):
    asr = bench.asr({"1.wav": {"text": "hello"}, "2.wav": {"text": "fly to oslo"}})
    soundfile.write("audio/2.wav", voice(0.4), RATE)
    shutil.copy("audio/1.wav", "audio/3.wav")
    Path("audio/4.wav").write_text("no sound")
    outcome = mtt("draft", "audio", "-o", "truth.tsv", "--nlu-engine", nlu, "--asr-engine", asr)
    assert outcome.status == 2
    assert "4.wav: Left out." in outcome.err
    assert [(row.audio, row.intent) for row in rows().values()] == [
        ("audio/1.wav", "greet"),
        ("audio/2.wav", "book"),
    ]


def test_two_stretches_of_one_recording_are_two_rows(mtt, bench, nlu):
    asr = bench.asr({"call.wav": {}})
    Path("asr.json").write_text('{"$default": {"text": "hello"}}')
    Path("log.tsv").write_text("audio\ncall.wav#t=0,1\ncall.wav#t=1,2\n")
    assert (
        mtt("draft", "log.tsv", "-o", "truth.tsv", "--nlu-engine", nlu, "--asr-engine", asr, "--json").json[
            "rows"
        ]
        == 2
    )


def test_a_folder_without_audio_and_an_existing_file_are_refused(mtt, drafted, nlu):
    Path("empty").mkdir()
    assert "holds no audio" in mtt("draft", "empty", "-o", "new.tsv").err
    before = drafted.read_bytes()
    assert "--force" in mtt("draft", "log.txt", "-o", drafted, "--nlu-engine", nlu).err
    assert drafted.read_bytes() == before


def test_a_proposal_is_not_scored(mtt, drafted, nlu, bench):
    assert "no row is confirmed yet" in mtt("run", drafted, "--nlu-engine", nlu).err
    drafted.write_text(drafted.read_text().replace("proposed 0.60", "confirmed"))
    bench.asked()
    summary = mtt("run", drafted, "--nlu-engine", nlu, "--json").json
    assert (summary["outcomes"]["passed"], summary["outcomes"]["unscored"]) == (1, 2)
    assert bench.asked() == ["hello"]


def test_a_proposal_is_never_trained_on_nor_loses_its_mark(mtt, drafted, bench):
    with drafted.open("a") as file:
        for text, intent in (
            ("goodbye", "bye"),
            ("bye now", "bye"),
            ("thanks", "thank"),
            ("thank you", "thank"),
        ):
            file.write(f"\t\t{text}\t{{}}\t{intent}\t1\tconfirmed\n")
    bench.truth(("fly to oslo", "book"), name="test.tsv")
    mtt("run", "test.tsv", "--train", drafted, "--out", "run")
    assert "book taken for" in mtt("report", "run").out
    mtt("convert", "-i", drafted, "-o", "copy.tsv")
    mtt("data", "split", "nlu", "-u", drafted, "--out", "halves")
    written = [Path("copy.tsv"), *Path("halves").glob("*.tsv")]
    assert len(written) == 3
    assert {case.intent for path in written for case in load_dataset(path).cases} == {"bye", "thank"}


async def test_a_review_takes_one_key_a_row_and_can_be_left_and_resumed(drafted, nlu):
    async with using(truth=drafted, nlu_engine=nlu) as user:
        await user.sees("draft")
        await user.press("d")
        await user.sees("3 to go")
        assert "fly to ‹also›city" in user.cursor_line
        await user.press("w", "ctrl+u", *"fly to rome", "enter", "enter")
        assert "hello" in user.cursor_line
        await user.press("s")
        await user.sees("Save 1 file", "1 row changed", "+ fly to rome")
        await user.press("enter")
        await user.sees("Saved")
    corrected = rows()["fly to rome"]
    assert (corrected.review, corrected.entities[0].value_or_literal) == ("corrected", "rome")
    async with using(truth=drafted, nlu_engine=nlu) as user:
        await user.sees("draft")
        await user.press("d")
        await user.sees("2 to go")
        await user.press("D", "u", "enter", "enter")
        await user.sees("2 confirmed · 1 corrected · all done")
        await user.press("r")
        await user.sees("confirmed as book")
        await user.press("enter")
        await user.sees("finished", "✓ 2  ✗ 1")


async def test_a_decision_outlives_the_app_and_reaches_the_file_when_it_is_saved(drafted):
    before = drafted.read_text()
    async with using(truth=drafted) as user:
        await user.sees("draft")
        await user.press("d", "down", "D", "q")
        await user.sees("1 edit not saved", "kept for your next review")
    assert drafted.read_text() == before
    async with using(truth=drafted) as user:
        await user.sees("draft")
        await user.press("d")
        await user.sees("1 unsaved", "2 to go")
        await user.press("b", "s", "enter")
        await user.sees("New run")
    assert len(rows()) == 2


async def test_a_review_does_not_overwrite_what_someone_else_changed(drafted):
    async with using(truth=drafted) as user:
        await user.sees("draft")
        await user.press("d")
        await user.sees("3 to go")
        drafted.write_text(theirs := drafted.read_text().replace("hello", "hullo"))
        await user.press("enter", "s")
        await user.sees("Nothing was saved")
        assert drafted.read_text() == theirs
        await user.press("enter", "b", "b", "d")
        await user.sees("1 unsaved", "hullo")
        await user.press("s", "enter")
        await user.sees("Saved")
    assert (rows()["fly to also"].review, rows()["hullo"].is_proposed) == ("confirmed", True)


async def test_the_start_screen_drafts(nlu):
    Path("log.txt").write_text("hello\n")
    async with using(nlu_engine=nlu) as user:
        await user.press("d")
        await user.sees("Draft a truth file from")
        await user.press("ctrl+u", *"log.txt", "enter")
        await user.sees("Write the draft to")
        await user.press("enter")
        await user.sees("1 to go", "greet")
