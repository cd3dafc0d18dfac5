import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from mtt_tui.diagnosis.nearest import Nearest, store_nearest
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.text import text_index
from mtt_tui.text.text_index import TextIndex

TRAINING = [("cancel my flight", "cancel"), ("book a flight to Oslo", "book"), ("what is the time", "time")]


@pytest.fixture
def run(mtt, bench):
    truth = bench.truth(("Cancel my flight!", "cancel"), ("what time is it", "time"), ("zzz", "time"))
    bench.truth(*TRAINING, name="train.tsv")
    mtt(
        "run",
        truth,
        "--nlu-engine",
        bench.nlu({"$default": {"intent": "time"}}),
        "--train",
        "train.tsv",
        "--out",
        "r",
    )
    return ScoredRun.load(Path("r"))


def texts(neighbours):
    return [neighbour.sample.text for neighbour in neighbours]


def test_samples_that_share_words_come_nearest_first(run):
    nearest = Nearest(run)
    assert texts(nearest.of(0)) == ["cancel my flight", "book a flight to Oslo"]
    assert 1 == nearest.of(0)[0].similarity > nearest.of(0)[1].similarity > 0
    assert texts(nearest.of(1)) == ["what is the time"]
    assert nearest.of(2) == []


def test_failed_cases_are_read_back_without_a_search(run, monkeypatch):
    expected = Nearest(run).of(0)
    store_nearest(run)
    monkeypatch.delattr(TextIndex, "search")
    assert Nearest(ScoredRun.load(run.folder)).of(0) == expected


def test_another_format_is_worked_out_again(run):
    run.store.save("nearest", {"format": 2, "texts": {"Cancel my flight!": "?"}})
    assert texts(Nearest(run).of(0))[0] == "cancel my flight"


def test_an_edited_text_gets_its_own_neighbours(run):
    store_nearest(run)
    run.cases[0] = replace(run.cases[0], text="book to Oslo")
    assert texts(Nearest(run).of(0)) == ["book a flight to Oslo"]


def test_there_are_none_without_training_data(mtt, bench):
    mtt("run", bench.truth(("hello", "greet")), "--nlu-engine", bench.nlu({}), "--out", "r")
    run = ScoredRun.load(Path("r"))
    store_nearest(run)
    assert Nearest(run).of(0) == []


def test_texts_without_words_match_nothing():
    assert list(TextIndex(["", "?"]).search(["", "hello"], 5)) == [[], []]


def test_batches_and_the_dense_part_do_not_change_the_result(monkeypatch):
    samples = [f"w{i} x{i % 7} y{i % 3} play" for i in range(60)]
    whole = list(TextIndex(samples).search(samples, 1))
    monkeypatch.setattr(text_index, "_SCORES_AT_ONCE", 200)
    monkeypatch.setattr(text_index, "_DENSE_TERMS", 2)
    assert list(TextIndex(samples).search(samples, 1)) == whole == [[(i, 1)] for i in range(60)]


def test_checking_a_file_loads_no_numerical_library():
    code = "import sys, mtt_tui.workflows.check; sys.exit(bool({'scipy', 'sklearn'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
