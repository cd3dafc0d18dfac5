"""Every flag that Rasa 3.6 defines for its tests and its validation is taken."""

import argparse
from pathlib import Path

import pytest

from mtt_tui.cli import data, test
from tests.validation.planted import BOT, NLU, STORIES, write_files

# From the parsers of Rasa 3.6.21, each with a value of the kind that it takes.
LOGGING = "-v, --verbose, -vv, --debug, --quiet, --logging-config-file log.yml"
FILES = "-m models, --model models, --out here, --no-plot, --successes, --no-errors, --no-warnings"
CORE = (
    "-s tests, --stories tests, --max-stories 3, --endpoints endpoints.yml, --fail-on-prediction-errors,"
    " --url http://localhost:5005, --evaluate-model-directory"
)
OF_NLU = (
    "-u data, --nlu data, -c a.yml b.yml, --config a.yml, -d domain.yml, --domain domain.yml,"
    " --cross-validation, -f 2, --folds 2, -r 2, --runs 2, -p 0 50, --percentages 25"
)
VALIDATE = "--max-history 3, -c a.yml, --config a.yml, --fail-on-warnings, -d d.yml, --domain d, --data a b"
FLAGS = {
    "test": (LOGGING, FILES, CORE, OF_NLU),
    "test nlu": (LOGGING, FILES, OF_NLU),
    "test core": (LOGGING, FILES, CORE, "--e2e, --end-to-end, -m a.tar.gz b.tar.gz"),
    "data validate": (LOGGING, VALIDATE),
    "data validate stories": (LOGGING, VALIDATE),
}
BASELINE = ("--nlu-engine", "local", "--no-plot")


@pytest.mark.parametrize("command", FLAGS)
def test_each_flag_is_taken(command):
    name, *words = command.split()
    {"test": test, "data": data}[name].add_arguments(parser := argparse.ArgumentParser())
    without = parser.parse_args(words)
    for flag in ", ".join(FLAGS[command]).split(", "):
        given = parser.parse_args([*words, *flag.split()])
        assert given != without or flag in ("-u data", "--nlu data"), flag


@pytest.fixture
def bot():
    examples = {
        "greet": ("hello", "hello there", "good morning", "hello baker"),
        "order": ("a loaf", "one loaf please", "a rye loaf", "two loaves"),
        "thank": ("thanks", "thanks a lot", "thank you", "many thanks"),
    }
    blocks = (
        f"- intent: {intent}\n  examples: |\n" + "".join(f"    - {text}\n" for text in texts)
        for intent, texts in examples.items()
    )
    opening = "".join(BOT[STORIES].splitlines(keepends=True)[:6])
    files = {NLU: f"nlu:\n{''.join(blocks)}", "tests/test_a.yml": opening, "local.yml": "engine: local\n"}
    write_files(BOT | files, Path())


@pytest.mark.parametrize(
    ("command", "flag"),
    [
        ("test", "--endpoints"),
        ("test core", "--endpoints"),
        ("test", "--logging-config-file"),
        ("test nlu", "--logging-config-file"),
    ],
)
def test_a_flag_without_effect_says_so(mtt, bot, command, flag):
    outcome = mtt(*command.split(), flag, "absent.yml", *BASELINE)
    assert outcome.status == 0
    assert f"{flag} has no effect" in outcome.err


def test_plain_test_says_that_a_lone_config_is_not_used(mtt, bot):
    outcome = mtt("test", "--config", "config.yml", *BASELINE)
    assert outcome.status == 0
    assert "config.yml is not used" in outcome.err


def test_plain_test_tests_the_stories_and_cross_validates(mtt, bot):
    outcome = mtt("test", "--cross-validation", "-c", "local.yml", "-f", "2", "--json", *BASELINE)
    assert (outcome.status, outcome.json["pass_rate"]) == (0, 1)
    assert outcome.json["nlu"]["experiment"]
    assert {"story_report.json", "intent_report.json"} <= {path.name for path in Path("results").iterdir()}


@pytest.mark.parametrize(
    ("gate", "status"),
    [(["--fail-on-prediction-errors"], 0), (["--fail-over", "nlu.transactions.failed=0"], 1)],
)
def test_each_part_has_its_own_gates(mtt, bot, gate, status):
    Path("data/odd.yml").write_text("nlu:\n- intent: thank\n  examples: |\n    - hello loaf\n")
    assert mtt("test", "--cross-validation", "-c", "local.yml", "-f", "2", *gate, *BASELINE).status == status


def test_cross_validation_needs_no_stories_unless_they_are_gated(mtt, bot):
    Path("tests/test_a.yml").unlink()
    command = ("test", "--cross-validation", "-c", "local.yml", "-f", "2", *BASELINE)
    outcome = mtt(*command)
    assert outcome.status == 0
    assert "stories are not tested" in outcome.err
    assert mtt(*command, "--fail-on-prediction-errors").status == 2


def test_plain_test_compares_a_folder_of_models(mtt, bot):
    assert (
        mtt("train", "core", "-c", "local.yml", "--runs", "1", "--percentages", "0", "--out", "m").status == 0
    )
    outcome = mtt("test", "--evaluate-model-directory", "-m", "m", "--no-plot")
    assert outcome.status == 0
    assert "NLU is not evaluated" in outcome.err
    assert Path("results/results.json").exists()


def test_the_files_of_no_story_have_rasas_words(mtt, bot):
    mtt("test", "core", *BASELINE)
    assert (
        Path("results/failed_test_stories.yml").read_text() == "# None of the test stories failed - all good!"
    )
    assert Path("results/stories_with_warnings.yml").read_text() == "# No warnings for test stories"
    Path("tests/test_a.yml").write_text(Path("tests/test_a.yml").read_text().replace("hello", "bye"))
    mtt("test", "core", "--successes", "--no-warnings", *BASELINE)
    assert (
        Path("results/successful_test_stories.yml").read_text() == "# None of the test stories succeeded :("
    )
    assert not Path("results/stories_with_warnings.yml").exists()
