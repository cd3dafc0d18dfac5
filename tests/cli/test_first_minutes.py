"""What a new user meets on the command line."""

import shutil
from pathlib import Path

import pytest

from mtt_tui.cli.main import COMMANDS
from tests.paths import SAMPLE


def test_a_summary_fits_a_screen_and_verbose_has_the_rest(mtt, monkeypatch):
    monkeypatch.setattr("mtt_tui.cli.console.PIPED_WIDTH", 80)
    shutil.copytree(SAMPLE, "flights")
    short = mtt("run", "flights/traffic.tsv").out
    assert sum(len(line) // 81 + 1 for line in short.splitlines()) < 24
    assert "Top causes" in short and "`mtt open`" in short
    assert "\nRules" not in short and "Latency" not in short
    whole = mtt("report", "--verbose").out
    assert "\nRules" in whole and "Latency" in whole


def test_a_warning_that_repeats_is_one_line_after_the_errors(mtt):
    Path("domain.yml").write_text("intents: [a]\nresponses:\n  utter_a: [{text: a}]\n")
    Path("data").mkdir()
    Path("data/s.yml").write_text("stories:\n- story: s\n  steps:\n  - intent: a\n  - action: utter_a\n")
    story = "- story: s{0}\n  steps:\n  - intent: a\n  - action: utter_{0}\n"
    Path("test_s.yml").write_text("stories:\n" + "".join(map(story.format, range(4))) + "- story: broken\n")
    lines = [
        line for line in mtt("run", "test_s.yml").err.splitlines() if line.startswith(("error", "warning"))
    ]
    assert [line.split(":")[0] for line in lines] == ["error", "warning"]
    assert lines[1].endswith("(3 more like it, on lines 9, 13, 17)")


def test_a_response_that_an_action_sends_is_not_unused(mtt):
    Path("domain.yml").write_text("responses:\n  utter_a: [{text: a}]\n  utter_b: [{text: b}]\n")
    Path("config.yml").write_text("language: en\n")
    for folder in ("data", "actions"):
        Path(folder).mkdir()
    Path("actions/pay.py").write_text('dispatcher.utter_message(response="utter_a")\n')
    said = mtt("data", "validate").err
    assert "'utter_b'" in said and "'utter_a'" not in said


def test_help_groups_the_commands_and_starts_a_run_with_examples_and_ten_flags(mtt):
    listed = mtt("--help").out
    assert "see why it fails:" in listed and all(f"\n  {name} " in listed for name in COMMANDS)
    examples, most_used = mtt("run", "--help").out.split("\n\n")[2:4]
    assert examples.startswith("examples:") and most_used.count("\n  -") == 10


def test_one_sentence_is_asked_of_the_projects_own_baseline(mtt):
    shutil.copy(SAMPLE / "project.trsx", ".")
    found = mtt("ask", "I want to fly to Paris", "--json").json
    assert (found["intent"], found["entities"][0]["literal"]) == ("iBookFlight", "Paris")
    assert 0.5 < found["confidence"] <= 1 and found["nearest"]
    assert "trained" in mtt("ask", "I want to fly to Paris").out


@pytest.mark.parametrize(("text", "status"), [(" ", 2), ("down", 3)])
def test_a_sentence_without_an_answer_is_an_error(mtt, bench, text, status):
    assert mtt("ask", text, "--nlu-engine", bench.nlu({"down": {"error": "it is down"}})).status == status
