from pathlib import Path

import pytest

from mtt_tui.formats.load import load_dataset
from tests.ui.driver import using

TRUTH = """transcription	annotation	intent	Accent	call id
hello	{}	greet	Scottish	1
hi	{}	greet	Scottish	2
hey	{}	greet	US [south]	3
yo	{}	greet	US [south]	4
hiya	{}	greet		5
"""


@pytest.fixture
def run(mtt, bench):
    Path("truth.tsv").write_text(TRUTH)
    nlu = bench.nlu({"$default": {"intent": "greet"}, "hi": {"intent": "bye"}})
    mtt("run", "truth.tsv", "--nlu-engine", nlu, "--out", "run")
    return Path("run")


def test_each_value_of_a_column_has_its_pass_rate_and_an_id_is_no_slice(mtt, run):
    table = " ".join(mtt("report", run, "--by", "slice").out.split())
    assert "Scottish 2 1 50.0%" in table
    assert "US [south] 2 0 100.0%" in table
    assert "call id" not in table


async def test_a_column_is_a_filter(run):
    async with using(run_folder=run) as user:
        await user.sees("finished")
        await user.type("/accent:scottish -call_id:1")
        await user.press("enter")
        await user.sees("1 of 1")
        assert "hi " in user.cursor_line


def test_the_columns_survive_a_conversion(mtt):
    Path("truth.tsv").write_text(TRUTH)
    mtt("convert", "-i", "truth.tsv", "-o", "copy.tsv")
    assert load_dataset(Path("copy.tsv")).cases[2].columns == (("Accent", "US [south]"), ("call id", "3"))
