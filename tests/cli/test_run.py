import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.paths import SAMPLE


def test_a_run_writes_its_summary_and_cases(bench, mtt):
    truth = bench.truth(("to Oslo", "book", {"city": "Oslo"}), ("hello", "greet"), ("bye", "leave"))
    engine = bench.nlu(
        {"to Oslo": {"intent": "book", "entities": [["city", "Oslo"]]}, "bye": {"error": "503"}}
    )
    result = mtt("run", truth, "--nlu-engine", engine, "--json")
    summary = result.json
    assert result.status == 3
    assert summary == json.loads(Path(summary["run"], "overview.json").read_text())
    assert summary["transactions"] == {"count": 3, "passed": 1, "failed": 1, "server_failed": 1}
    assert (summary["intent"]["accuracy"], summary["word_error_rate"]) == (0.5, None)
    first, second, third = bench.cases(summary["run"])
    assert (
        first["entities"][0].items()
        >= {"name": "city", "kind": "match", "expected": "Oslo", "got": "Oslo"}.items()
    )
    assert (second["line"], second["intent"]) == (3, {"expected": "greet", "got": "other", "confidence": 0.9})
    assert (third["status"], third["error"]) == ("server_failed", "503")


@pytest.mark.parametrize(("answer", "status"), [({"intent": "greet"}, 0), ({}, 1), ({"crash": "x"}, 3)])
def test_exit_status(bench, mtt, answer, status):
    assert (
        mtt("run", bench.truth(("hi", "greet")), "--nlu-engine", bench.nlu({"hi": answer})).status == status
    )


def test_a_broken_row_is_reported_and_the_rest_still_run(bench, mtt):
    Path("t.tsv").write_text("transcription\tannotation\tintent\nhi\t{oops\tother\nbye\t{}\tother\n")
    result = mtt("run", "t.tsv", "--nlu-engine", bench.nlu({}), "--json")
    assert (result.status, result.json["transactions"]["passed"], result.json["skipped_rows"]) == (2, 1, 1)
    assert "t.tsv:2" in result.err


def test_asr_failures_fall_back_to_the_transcription_and_earn_nothing(bench, mtt):
    truth = bench.truth(*((text, "other") for text in ("clear", "muffled", "quiet", "broken", "absent")))
    heard = {"1.wav": {"text": "clear"}, "2.wav": {"text": "muffin"}, "3.wav": {}, "4.wav": {"error": "bad"}}
    engines = ["--asr-engine", bench.asr(heard), "--nlu-engine", bench.nlu({"muffin": {"intent": "food"}})]
    result = mtt("run", truth, "--mode", "asr+nlu", *engines, "--out", "run", "--json")
    assert (result.status, result.json["pass_rate"], result.json["asr_fallbacks"]) == (3, 0.2, 3)
    assert result.json["word_error_rate"] == pytest.approx(2 / 3)
    assert [(case["heard"], case["asr_fallback"], case["blame"]) for case in bench.cases("run")] == [
        ("clear", False, None),
        ("muffin", False, "asr"),
        ("", True, None),
        (None, True, None),
        (None, True, None),
    ]
    assert bench.asked() == ["clear", "muffin", "muffled", "quiet", "broken", "absent"]


def test_an_existing_run_is_never_overwritten(bench, mtt):
    command = ["run", bench.truth(("hi", "other")), "--nlu-engine", bench.nlu({}), "--out", "run"]
    mtt(*command)
    before = Path("run/run.db").read_bytes()
    result = mtt(*command)
    assert (result.status, Path("run/run.db").read_bytes()) == (2, before)
    assert "already holds a run" in result.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere.tsv"], "nowhere.tsv"),
        (["truth.tsv"], "--train FILE"),
        (["truth.tsv", "--nlu-engine", "siri"], "Choose one of:"),
        (["truth.tsv", "--mode", "asr"], "--audio DIR"),
        (["truth.tsv", "-eo"], "TRSX"),
        (["truth.tsv", "--adjmap", "bad.adjmap"], "bad.adjmap:1"),
        (["truth.tsv", "--limit", "0"], "from 1 up"),
        ([SAMPLE / "project.trsx", "--mode", "asr+nlu"], "mtt convert"),
    ],
)
def test_bad_input_names_its_remedy_and_leaves_no_run(bench, mtt, arguments, message):
    bench.truth(("hi", "greet"))
    Path("bad.adjmap").write_text("s/(/x/;\n")
    result = mtt("run", *arguments)
    assert (result.status, result.out) == (2, "")
    assert message in result.err
    assert not Path(".mtt").exists()


def test_the_summary_tells_memory_from_accuracy(bench, mtt):
    train = bench.truth(("hello there", "greet"), ("good bye", "leave"), name="train.tsv")
    assert "measured memory only" in mtt("run", train, "--train", train).out
    test = bench.truth(("Hello there!", "greet"), ("hello you", "greet"), ("hello again", "leave"))
    assert (
        "1 case is also a training sample; of the rest, 1 of 2 passed"
        in mtt("run", test, "--train", train).out
    )


def test_excluded_samples_are_tested_and_never_trained_on(mtt):
    summary = mtt("run", SAMPLE / "project.trsx", "-eo", "--json").json
    assert summary["transactions"]["count"] == (SAMPLE / "project.trsx").read_text().count('excluded="true"')
    assert summary["training_overlap"]["count"] == 0
    assert "built-in baseline" in summary["engines"]["nlu"]


def test_the_mix_sample(shared, mtt, bench):
    project = shared / "mix/trsx/nuance-travel.en-US.trsx"
    result = mtt("run", shared / "mix/mtt-sample/truth.tsv", "--train", project, "--out", "run", "--json")
    cases = {case["audio"]: case for case in bench.cases("run")}
    assert result.json["transactions"]["passed"] >= 17
    assert {cases[f"1-{row}.wav"]["status"] for row in (16, 18, 20)} == {"failed"}
    assert [e["got"] for e in cases["1-20.wav"]["entities"] if e["kind"] == "extra"] == ["Montreal"]


def test_a_run_opens_from_its_one_file_alone(bench, mtt):
    mtt("run", bench.truth(("hi", "greet")), "--nlu-engine", bench.nlu({}), "--out", "run")
    Path("copy").mkdir()
    shutil.move("run/run.db", "copy")
    for path in ("truth.tsv", "nlu.json"):
        Path(path).unlink()
    assert "greet taken for other" in mtt("open", "copy").out
    assert [path.name for path in Path("copy").iterdir()] == ["run.db"]


def test_latest_and_previous(bench, mtt):
    assert "no latest run" in mtt("open").err
    for name in ("b.tsv", "a.tsv"):
        mtt("run", bench.truth(("hi", "other"), name=name), "--nlu-engine", bench.nlu({}))
    assert "a.tsv" in mtt("open", "latest").out
    assert "b.tsv" in mtt("open", "previous").out


def test_a_newer_or_damaged_run_is_refused(bench, mtt):
    mtt("run", bench.truth(("hi", "other")), "--nlu-engine", bench.nlu({}), "--out", "run")
    with closing(sqlite3.connect("run/run.db")) as connection:
        connection.execute("PRAGMA user_version = 99")
    assert "Upgrade mtt" in mtt("open", "run").err
    Path("run/run.db").write_text("not a database" * 20)
    result = mtt("open", "run")
    assert result.status == 2 and "damaged" in result.err


def test_without_a_terminal_mtt_does_the_plain_run_and_loads_no_textual(bench):
    code = "import sys; from mtt_tui.cli.main import main; main(); assert 'textual' not in sys.modules"
    arguments = [bench.truth(("hi \x1b[2J", "greet")), "--nlu-engine", bench.nlu({})]
    result = subprocess.run(
        [sys.executable, "-c", code, *arguments], capture_output=True, text=True, check=True
    )
    assert "1 failed" in result.stdout and "\x1b" not in result.stdout


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE answers SET data = '{'",
        "UPDATE cases SET data = '{}'",
        "DELETE FROM meta WHERE name = 'record'",
    ],
)
def test_a_damaged_record_is_named_and_hides_no_other_run(bench, mtt, damage):
    command = ["run", bench.truth(("hi", "other")), "--nlu-engine", bench.nlu({}), "--json"]
    damaged, sound = mtt(*command).json["run"], mtt(*command).json["run"]
    with closing(sqlite3.connect(f"{damaged}/run.db")) as connection, connection:
        connection.execute(damage)
    result = mtt("report", damaged)
    assert result.status == 2 and "damaged" in result.err
    assert mtt("report", "latest", "--json").json["run"] == sound
