"""A Rasa project around the truth file: its model, its data and its language."""

import io
import os
import tarfile
from pathlib import Path

import pytest

from tests.ui.driver import using

NLU = """nlu:
- intent: greet
  examples: |
    - hallo
    - guten tag
    - moin moin
    - servus du
- intent: bye
  examples: |
    - bis bald
    - auf wiedersehen
    - mach es gut
    - bis dann
"""
STORY = "stories:\n- story: s\n  steps:\n  - intent: greet\n  - action: utter_hi\n"
GATE = "--fail-under", "pass_rate=0.1"


@pytest.fixture(autouse=True)
def project(isolated):
    for name, text in {
        "config.yml": "language: de\npipeline: []\n",
        "domain.yml": "intents: [greet, bye]\nresponses:\n  utter_hi: [{text: hi}]\n",
        "data/nlu.yml": NLU,
        "data/stories.yml": STORY,
        "tests/test_stories.yml": STORY,
    }.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)


def add_archive():
    Path("models").mkdir()
    with tarfile.open("models/bot.tar.gz", "w:gz") as archive:
        archive.addfile(tarfile.TarInfo("fine"), io.BytesIO())


@pytest.mark.parametrize(
    "command",
    [("test",), ("test", "nlu"), ("test", "core"), ("run", "data"), ("run", "tests/test_stories.yml")],
)
def test_a_gate_needs_a_model_or_the_baseline_by_name(mtt, command):
    refused = mtt(*command, *GATE)
    assert refused.status == 2 and "no trained model" in refused.err and not Path(".mtt").exists()
    assert mtt(*command, *GATE, "--nlu-engine", "local").status == 0


def test_without_a_gate_the_baseline_says_that_it_stands_in(mtt, stand_in):
    done = mtt("test", "nlu", "--no-plot")
    assert done.status == 0 and "no trained model" in done.out
    assert "built-in baseline" in Path("results/BASELINE-nlu.txt").read_text()
    assert mtt("report", *GATE).status == mtt("resume", *GATE).status == 2
    mtt("test", "nlu", "--no-plot", "--nlu-engine", f"rasa={stand_in.url}")
    assert not list(Path("results").glob("BASELINE*"))


async def test_run_and_the_app_take_the_projects_model_and_language(mtt, monkeypatch):
    assert "(de)" in " ".join(mtt("run", "data/nlu.yml", "--json").json["rules"])
    add_archive()
    monkeypatch.setenv("PATH", "")
    assert "needs Rasa to load it" in mtt("run", "data/nlu.yml").err
    async with using(truth=Path("data/nlu.yml")) as user:
        await user.sees("models/bot.tar.gz", "measure memory only")


def test_any_engine_is_told_its_memory(mtt, stand_in):
    engine = "--nlu-engine", f"rasa={stand_in.url}"
    done = mtt("test", "nlu", "--no-plot", *engine)
    assert "measured memory only" in done.out and "95% CI" not in done.out
    Path("new.tsv").write_text("text\tintent\nhallo\tgreet\nganz neu\tgreet\n")
    assert mtt("run", "new.tsv", *engine, "--json").json["training_overlap"]["count"] == 1


@pytest.mark.parametrize("command", [("test", "nlu", "--no-plot", "-u"), ("run",)])
def test_after_a_split_the_baseline_learns_from_the_training_half(mtt, command):
    mtt("data", "split", "nlu")
    summary = mtt(*command, "train_test_split/test_data.yml", "--json").json
    assert summary["training_overlap"]["count"] == 0 and "training_data.yml" in summary["engines"]["nlu"]


async def test_a_model_from_before_the_split_has_seen_its_test_half(mtt):
    add_archive()
    os.utime("models/bot.tar.gz", (0, 0))
    mtt("data", "split", "nlu")
    async with using(truth=Path("train_test_split/test_data.yml")) as user:
        await user.sees("measure memory only")


def test_a_server_is_only_taken_to_have_learned_from_the_half(mtt, stand_in):
    mtt("data", "split", "nlu")
    command = "run", "train_test_split/test_data.yml", "--nlu-engine", f"rasa={stand_in.url}"
    assert "this half alone" in mtt(*command).err
    assert "memory only" in mtt(*command, "--train", "data").out


def test_a_model_that_changes_during_the_run_is_named_and_passes_no_gate(mtt, stand_in):
    def status(body):
        swapped = "bis dann" in stand_in.asked
        return 200, {"model_file": "new.tar.gz" if swapped else "old.tar.gz", "model_id": f"id-{swapped}"}

    stand_in.routes["/status"] = status
    done = mtt("run", "data/nlu.yml", "--nlu-engine", f"rasa={stand_in.url}", *GATE, "--json")
    (change,) = done.json["model_changes"]
    assert done.status == 1 and "old.tar.gz" in change and "new.tar.gz" in change
    assert "changed during the run" in mtt("report").out


def test_a_model_that_is_swapped_and_swapped_back_is_noticed(mtt, stand_in, monkeypatch):
    monkeypatch.setattr("mtt_tui.workflows.engines.SECONDS_BETWEEN_LOOKS", 0.01)
    models = iter(["old", "new"])
    stand_in.routes["/status"] = lambda body: (200, {"model_file": "a", "model_id": next(models, "old")})
    slowly = ("--rate-limit", 20, "--json")
    assert mtt("run", "data/nlu.yml", "--nlu-engine", f"rasa={stand_in.url}", *slowly).json["model_changes"]
    assert next(models, None) is None


def test_stories_that_are_tested_again_are_not_replaced(mtt):
    Path("results").mkdir()
    Path("results/failed_test_stories.yml").write_text(STORY)
    done = mtt("test", "core", "-s", "results/failed_test_stories.yml")
    assert done.status == 2 and Path("results/failed_test_stories.yml").read_text() == STORY


def test_rasas_own_results_are_backed_up(mtt):
    Path("results").mkdir()
    Path("results/intent_report.json").write_text("by Rasa")
    for _ in range(2):
        assert mtt("test", "nlu", "--no-plot").status == 0
    assert [path.read_text() for path in Path("results").rglob("*.bak")] == ["by Rasa"]
