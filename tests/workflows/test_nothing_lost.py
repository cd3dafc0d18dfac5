"""No output replaces a user's file, and no input goes unused or unmentioned."""

import errno
import fcntl
import time
from pathlib import Path

import pytest

import mtt_tui
from mtt_tui.fixes.run_workspace import RunWorkspace
from mtt_tui.runs.lock import is_live, writing_lock
from mtt_tui.runs.scored import ScoredRun

ROWS = [(f"{word} {number}", word) for word in ("pay", "help") for number in range(5)]


@pytest.mark.parametrize("name", ["results.tsv", "results.nuanscored.tsv"])
def test_a_run_never_replaces_its_truth_file(mtt, bench, name):
    before = bench.truth(*ROWS, name=name).read_bytes()
    done = mtt("run", name, "--nlu-engine", bench.nlu({}), "--out", ".")
    assert done.status == 2 and name in done.err and not bench.asked()
    assert Path(name).read_bytes() == before


@pytest.mark.parametrize("name", ["report.html", "junit.xml", "out.json", "overview.json", "log.txt"])
def test_a_users_file_of_a_reports_name_stays(mtt, bench, name):
    flags = "run", bench.truth(*ROWS), "--nlu-engine", bench.nlu({})
    Path(name).write_text("mine")
    assert mtt(*flags, "--out", ".").status == 2
    mtt(*flags)
    assert mtt("report", "--out", ".").status == (0 if name == "log.txt" else 2)
    assert Path(name).read_text() == "mine"
    assert [mtt("report", "--out", "again").status for _ in range(2)] == [0, 0]


def test_a_split_replaces_only_an_unchanged_one(mtt, bench):
    split = "data", "split", "nlu", "-u", bench.truth(*ROWS), "--random-seed"
    assert mtt(*split, 1).status == mtt(*split, 2).status == 0
    test = Path("train_test_split/test_data.tsv")
    test.write_text(test.read_text().replace("pay\n", "transfer\n"))
    before = {path: path.read_bytes() for path in test.parent.iterdir()}
    done = mtt(*split, 3)
    assert done.status == 2 and "test_data.tsv" in done.err
    assert before == {path: path.read_bytes() for path in test.parent.iterdir()}


def test_a_repeated_train_uses_every_file(mtt, bench):
    files = [bench.truth(*half, name=f"{half[0][1]}.tsv") for half in (ROWS[:5], ROWS[5:])]
    truth = bench.truth(("pay now", "pay"), ("help me", "help"))
    summary = mtt("run", truth, "--train", files[0], "--train", files[1], "--json").json
    assert summary["pass_rate"] == 1 and "pay.tsv, help.tsv" in summary["engines"]["nlu"]
    assert mtt("resume", "--line", 2, "--json").json["pass_rate"] == 1
    assert mtt_tui.run(truth, train=files).summary["pass_rate"] == 1
    Path("mtt.toml").write_text('[run]\ntrain = ["pay.tsv", "help.tsv"]\n')
    assert mtt("run", truth, "--json").json["pass_rate"] == 1
    assert mtt("run", truth, "--train", files[0], "--json").json["pass_rate"] == 0.5


def test_a_detached_run_shows_and_logs_its_input_problems(mtt, bench):
    truth = bench.truth(*ROWS)
    truth.write_text(truth.read_text() + "ann\t\tbroken\t{oops\tpay\n")
    done = mtt("run", truth, "--nlu-engine", bench.nlu({}), "--out", "run", "--detach")
    while is_live(Path("run")):
        time.sleep(0.05)
    assert "truth.tsv:12" in done.err and "truth.tsv:12" in Path("run/log.txt").read_text()


def test_a_mount_without_locks_still_runs_and_edits(mtt, bench, monkeypatch):
    def no_locks(*arguments):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(fcntl, "flock", no_locks)
    assert mtt("run", bench.truth(*ROWS), "--nlu-engine", bench.nlu({}), "--out", "run").status == 1
    folder = Path("run")
    RunWorkspace(ScoredRun.load(folder)).mark_known([0], "later")
    assert RunWorkspace(ScoredRun.load(folder)).run.known == {0: "later"}
    with writing_lock(folder):
        assert is_live(folder) and "Another mtt process" in mtt("resume", "run").err
    assert not is_live(folder)
