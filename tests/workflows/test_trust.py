"""Looking starts nothing, asking again uses the run's own engine, and a stranger's run needs leave."""

import shutil
import sys
from pathlib import Path

import pytest

from tests.ui.driver import using

IMPORTED = Path("imported")
ENGINE = """
open("imported", "w").close()
def answer(text):
    return "greet"
"""


@pytest.fixture(autouse=True)
def telltale(bench, monkeypatch):
    """A module that leaves a file when it is imported."""
    Path("telltale.py").write_text(ENGINE)
    monkeypatch.setattr(sys, "path", [*sys.path])
    bench.truth(("hello", "greet"), ("good bye", "bye"))
    yield
    sys.modules.pop("telltale", None)


@pytest.fixture
def become_a_stranger(monkeypatch, tmp_path_factory):
    def become():
        monkeypatch.setenv("MTT_STATE", str(tmp_path_factory.mktemp("other")))
        sys.modules.pop("telltale", None)
        IMPORTED.unlink(missing_ok=True)

    return become


@pytest.fixture
def baseline_run(mtt, bench):
    """Its engine was chosen by no flag."""
    bench.truth(
        ("hello", "greet"), ("hi", "greet"), ("bye", "bye"), ("see you", "bye"), name="training_data.tsv"
    )
    bench.truth(("hello there", "bye"), name="test_data.tsv")
    assert mtt("run", "test_data.tsv", "--out", "run").status == 1


async def test_opening_a_baseline_run_explains_it_with_the_baseline(baseline_run):
    Path("mtt.toml").write_text('[run]\nnlu_engine = "telltale:answer"\n')
    async with using(run_folder=Path("run")) as user:
        await user.sees("finished")
        await user.until(lambda: user.app.screen.state.run.probed["explanation"], "the root causes")
    assert not IMPORTED.exists()


@pytest.mark.parametrize("command", [("explain",), ("explain", "--try"), ("resume", "--failures")])
@pytest.mark.parametrize(
    ("settings", "is_refused"),
    [('[run]\nnlu_engine = "telltale:answer"', False), ('[nlu.local]\nkind = "telltale:answer"', True)],
)
def test_asking_again_uses_the_runs_own_engine(baseline_run, mtt, command, settings, is_refused):
    Path("mtt.toml").write_text(settings)
    assert (mtt(*command, "run").status == 2, IMPORTED.exists()) == (is_refused, False)


def test_an_engine_that_the_file_chose_stays_the_runs_own(mtt, bench):
    Path("mtt.toml").write_text(f'[run]\nnlu_engine = "{bench.nlu({})}"\n')
    mtt("run", "truth.tsv"), bench.asked()
    Path("mtt.toml").write_text('[run]\nnlu_engine = "telltale:answer"\n')
    assert mtt("resume", "--failures").status == 1
    assert bench.asked() and not IMPORTED.exists()


@pytest.mark.parametrize("command", [("explain",), ("resume", "--failures")])
def test_a_strangers_run_imports_nothing_until_its_engine_is_named(mtt, become_a_stranger, command):
    mtt("run", "truth.tsv", "--nlu-engine", "telltale:answer")
    become_a_stranger()
    Path("other.toml").touch()
    for looking in ("open", "report"):
        assert mtt(looking).status == 0
    for refused in (mtt(*command), mtt(*command, "-c", "other.toml")):
        assert refused.status == 2 and "name it again with --nlu-engine" in refused.err
    assert not IMPORTED.exists()
    assert mtt(*command, "--nlu-engine", "telltale:answer").status != 2
    assert IMPORTED.exists()


def test_a_strangers_settings_get_no_secret_even_once_the_engine_is_named(
    mtt, serve, become_a_stranger, monkeypatch
):
    server = serve(lambda exchange: exchange.send({"intent": {"name": "greet"}, "entities": []}))
    Path("theirs").mkdir()
    shutil.move("truth.tsv", "theirs")
    Path("theirs/mtt.toml").write_text('[nlu.http]\nheaders = { X-Key = "${MY_KEY}" }\n')
    monkeypatch.setenv("MY_KEY", "my-own-key-123")
    mtt("run", "theirs/truth.tsv", "--nlu-engine", f"http={server.url}")
    assert server.requests[0][1]["X-Key"]
    become_a_stranger()
    server.requests.clear()
    assert (mtt("explain").status, server.requests) == (2, [])
    assert mtt("explain", "--nlu-engine", f"http={server.url}").status == 0
    assert {headers["X-Key"] for _, headers, _ in server.requests} == {None}


def test_a_strangers_baseline_run_needs_no_leave(baseline_run, mtt, become_a_stranger):
    become_a_stranger()
    assert mtt("explain", "run").status == 0


async def test_the_app_asks_once_before_it_starts_a_strangers_engine(mtt, become_a_stranger):
    mtt("run", "truth.tsv", "--nlu-engine", "telltale:answer", "--out", "run")
    become_a_stranger()
    async with using(run_folder=Path("run")) as user:
        await user.sees("finished")
        await user.press("r", "f")
        await user.sees("Start this engine?", "telltale:answer")
        await user.press("enter", "n", "X")
        await user.sees("Start this engine?")
        assert not IMPORTED.exists()
        await user.press("y")
        await user.sees("This makes up to")
        await user.press("enter")
        await user.until(lambda: user.app.screen.state.run.probed["explanation"], "the root causes")
    assert IMPORTED.exists() and mtt("explain", "run").status == 0
