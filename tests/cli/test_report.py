import json
import os
from pathlib import Path

import pytest

from mtt_tui.cli.report import VIEW_NAMES
from mtt_tui.reports.views import VIEWS


@pytest.fixture
def run(bench, mtt):
    """Two cases of `book` taken for `other`, one of them through a misheard word, and a pass."""
    truth = bench.truth(("to [b]Oslo", "book"), ("to Rome", "book"), ("hi", "other", {}, "bob"))
    asr = bench.asr({"1.wav": {"text": "to [b]Oslo"}, "2.wav": {"text": "to roam"}, "3.wav": {"text": "hi"}})
    nlu = bench.nlu({"to Rome": {"intent": "book"}})
    return mtt("run", truth, "--mode", "asr+nlu", "--asr-engine", asr, "--nlu-engine", nlu, "--out", "run")


def test_the_reports_come_out_as_the_run_wrote_them(run, mtt):
    assert "33.3% pass end to end, 66.7% on perfect text" in run.out
    written = {name: Path("run", name).read_text() for name in ("overview.json", "out.json")}
    for name in written:
        Path("run", name).unlink()
    result = mtt("report", "run")
    assert (result.status, result.out) == (0, run.out)
    assert {name: Path("run", name).read_text() for name in written} == written
    assert mtt("report", "run", "--json").json == json.loads(written["overview.json"])


def test_the_summary_has_what_failures_share(bench, mtt):
    truth = bench.truth(*((f"trip {number}", "book") for number in range(12)))
    lines = mtt("run", truth, "--nlu-engine", bench.nlu({})).out.splitlines()
    assert lines[lines.index("Top causes") + 1] == "12 cases  book is taken for other  symptom"


def test_every_view_prints_as_text_and_as_json(run, mtt):
    assert set(VIEWS) == set(VIEW_NAMES)
    rows = {name: mtt("report", "run", "--by", name, "--json").json["rows"] for name in VIEWS}
    assert [(row["name"], row["failed"]) for row in rows["speaker"]] == [("ann", 2), ("bob", 0)]
    assert [(row["expected"], row["got"], row["lines"]) for row in rows["confusion"]] == [
        ("book", "other", [2, 3])
    ]
    assert [(row["said"], row["heard"], row["mattered"]) for row in rows["words"]] == [("rome", "roam", 1)]
    assert (rows["confidence"][9]["right"], rows["confidence"][9]["wrong"]) == (1, 2)
    shown = {name: mtt("report", "run", "--by", name).out for name in VIEWS}
    assert ["book", "2", "n/a", "0.0%", "0.0%", "2", "2", "2"] in map(str.split, shown["intent"].splitlines())
    assert "No entity was scored" in shown["entity"]
    assert all("NLU scripted" in text for text in shown.values())


def test_a_filter_lists_its_cases(run, mtt):
    assert [
        case["line"] for case in mtt("report", "run", "--filter", "blame:asr", "--json").json["cases"]
    ] == [3]
    shown = mtt("report", "run", "--filter", "status:failed oslo").out
    assert "to [b]Oslo" in shown and "1 of 3 cases" in shown


def test_a_read_only_run_is_still_shown(run, mtt, monkeypatch):
    # Permissions alone would not stop root.
    monkeypatch.setattr(os, "access", lambda path, mode, **_: mode != os.W_OK)
    Path("run/out.json").unlink()
    result = mtt("report", "run")
    assert (result.status, result.out, Path("run/out.json").exists()) == (0, run.out, False)
    assert "--out DIR" in result.err


def test_out_takes_the_reports_but_not_over_those_of_another_run(run, bench, mtt):
    assert mtt("report", "run", "--out", "copy").status == 0
    assert Path("copy/out.json").read_text() == Path("run/out.json").read_text()
    mtt("run", "truth.tsv", "--nlu-engine", bench.nlu({}), "--out", "second")
    assert mtt("report", "run", "--out", "second").status == 2
    assert json.loads(Path("second/overview.json").read_text())["mode"] == "nlu"
