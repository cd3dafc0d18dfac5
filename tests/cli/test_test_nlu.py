import json
import os
from pathlib import Path

import pytest

from mtt_tui.config.options import RunOptions
from mtt_tui.config.rasa_project import with_rasa_defaults
from tests.benchmarks.rasa_parity import contents, differences

NLU = """nlu:
- intent: greet
  examples: |
    - hello there
    - good morning
- intent: travel
  examples: |
    - go to [Oslo](city)
    - fly to [Lima](city)
"""
RESULTS = Path("results")


@pytest.fixture
def project():
    Path("data").mkdir()
    Path("data/nlu.yml").write_text(NLU)


@pytest.fixture
def greeter(mtt, project, stand_in):
    """`mtt test nlu` on a server that takes everything for a greeting."""
    return lambda *more: mtt("test", "nlu", "--no-plot", "--nlu-engine", f"rasa={stand_in.url}", *more)


def names():
    return {path.name for path in RESULTS.glob("[!.]*")}


def test_rasas_files_are_reproduced_from_its_answers(mtt, shared, stand_in):
    ferry = shared / "rasa/ferry"
    parses = json.loads((ferry / "expected/parses.json").read_bytes())
    stand_in.replies = {text: (200, answer) for text, answer in parses.items()}
    engine = f"rasa={stand_in.url}"
    done = mtt(
        "test", "nlu", "-u", ferry / "tests/nlu_heldout.yml", "--successes", "--nlu-engine", engine, "--json"
    )
    assert done.status == 0
    assert list(differences(contents(ferry / "expected/test_nlu_heldout"), contents(RESULTS), "")) == []
    assert done.json["rasa"]["fallbacks"] == 6
    assert done.json["rasa"]["intent"]["accuracy"] == 19 / 23 > done.json["intent"]["accuracy"]


def test_with_no_model_the_baseline_learns_the_data_and_says_so(mtt, project):
    done = mtt("test", "nlu", "--no-plot", "--quiet")
    assert (done.status, done.err) == (0, "")
    for words in ("built-in baseline, from data", "measured memory only", "Rasa's view", "LocalCRF: F1"):
        assert words in done.out
    assert mtt("report", "latest", "--json").json["rasa"]["intent"]["accuracy"] == 1


def test_the_newest_rasa_archive_comes_before_a_local_model(project):
    Path("models").mkdir()
    for age, name in enumerate(("z.tar.gz", "a.tar.gz", "b.mtt-model")):
        Path("models", name).touch()
        os.utime(Path("models", name), (age, age))
    assert with_rasa_defaults(RunOptions()).model == Path("models/a.tar.gz")
    local = with_rasa_defaults(RunOptions(nlu_engine="local"))
    assert (local.model, local.train) == (None, Path("data"))


def test_a_saved_local_model_is_found(mtt, project):
    mtt("train", "nlu", "--fixed-model-name", "mine")
    assert "mine.mtt-model" in mtt("test", "nlu", "--no-plot", "--json").json["engines"]["nlu"]


def test_a_config_file_chooses_the_engine(mtt, project, stand_in):
    Path("staging.toml").write_text(f'[run]\nnlu_engine = "rasa={stand_in.url}"\n')
    assert mtt("test", "nlu", "--no-plot", "-c", "staging.toml").status == 0
    assert "go to Oslo" in stand_in.asked


@pytest.mark.parametrize(
    ("flags", "status"),
    [
        ("", 0),
        ("--fail-on-prediction-errors", 1),
        ("--fail-under rasa.intent.accuracy=0.5", 0),
        ("--fail-under rasa.intent.accuracy=0.5 --fail-on-prediction-errors", 1),
        ("--fail-under rasa.intent.f1=0.5", 1),
        ("--fail-over rasa.fallbacks=0", 0),
        ("--fail-under rasa.entities.Absent.f1=0.1", 1),
        ("--fail-under rasa.intent.recall=0.1", 2),
    ],
)
def test_wrong_predictions_fail_only_when_asked_to(greeter, flags, status):
    assert greeter(*flags.split()).status == status


def test_a_gate_on_rasas_view_works_in_a_plain_run(mtt, project, stand_in):
    gate = ("--fail-under", "rasa.intent.accuracy=0.5")
    assert mtt("run", "data", "--nlu-engine", f"rasa={stand_in.url}", *gate).status == 0


def test_earlier_files_are_replaced_and_no_others_touched(mtt, greeter):
    mtt("test", "nlu", "--successes", "--confmat", "matrix.pdf")
    assert (RESULTS / "matrix.pdf").read_bytes().startswith(b"%PDF")
    others = {"old_intent_report.json", "story_report.json"}
    for name in others:
        (RESULTS / name).write_text("{}")
    greeter()
    assert names() == {"intent_report.json", "intent_errors.json", *others}
    greeter("--no-errors")
    assert names() == {"intent_report.json", *others}


def test_resuming_rewrites_the_files(mtt, greeter, stand_in):
    def support():
        return json.loads((RESULTS / "intent_report.json").read_bytes())["travel"]["support"]

    stand_in.replies["go to Oslo"] = (400, {"message": "no"})
    done = greeter("--retries", "0")
    assert (done.status, support()) == (3, 1)
    assert "leaves out 1 case with no answer" in done.out
    stand_in.replies.clear()
    mtt("resume", "latest")
    assert support() == 2


def test_one_intent_gets_a_message_and_no_intent_report(greeter):
    Path("data/nlu.yml").write_text(NLU.partition("- intent: travel")[0])
    assert "needs two intents" in greeter().out
    assert names() == set()


def test_one_pipeline_config_is_not_passed_off_as_tested(greeter):
    Path("config.yml").write_text("pipeline: []\n")
    assert "config.yml is not used" in greeter("-c", "config.yml").err


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("-u absent.yml", "Name the test data with --nlu"),
        ("-c absent.yml", "no such file"),
        ("--out data/nlu.yml/results", "This is a file"),
        ("--confmat matrix.doc", "expected a file name"),
    ],
)
def test_bad_input_is_refused_before_anything_is_asked(greeter, stand_in, flags, words):
    done = greeter(*flags.split())
    assert (done.status, stand_in.asked) == (2, [])
    assert words in done.err
