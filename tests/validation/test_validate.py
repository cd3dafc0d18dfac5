"""`mtt data validate`, and the same findings in `mtt check`."""

import shutil
from dataclasses import astuple
from pathlib import Path

import pytest

from tests.validation.planted import BOT, COMMANDS, DOMAIN, FAULTS, write_files


def plant(name):
    write_files(FAULTS[name].files(), Path())


@pytest.mark.parametrize("name", FAULTS)
def test_exits_as_rasa_does(mtt, name):
    fault = FAULTS[name]
    plant(name)
    outcomes = [mtt("data", "validate", *words, *fault.flags) for words in COMMANDS]
    assert tuple(outcome.status for outcome in outcomes) == fault.statuses
    assert fault.said in outcomes[0].err
    assert outcomes[0].err or not any(fault.statuses)


@pytest.mark.parametrize("name", ["none", "a form's question", "a cycle", "responses among the data"])
def test_a_sound_bot_gets_no_finding(mtt, name):
    plant(name)
    assert astuple(mtt("data", "validate")) == (0, "Passed: 0 errors, 0 warnings, 0 notes.\n", "")


@pytest.mark.parametrize(
    ("bot", "statuses"),
    [
        ("ferry", (0, 0, 0, 0)),
        ("public/helpdesk-3x", (0, 1, 0, 0)),
        ("public/financial-3x", (0, 1, 0, 0)),
        ("public/helpdesk-1x", (1, 1, 1, 1)),
    ],
)
def test_the_public_bots(mtt, shared, monkeypatch, bot, statuses):
    monkeypatch.chdir(shutil.copytree(shared / "rasa" / bot, Path("bot").absolute()))
    outcomes = [mtt("data", "validate", *words) for words in COMMANDS]
    assert tuple(outcome.status for outcome in outcomes) == statuses
    # Rasa trains these.
    assert "rasa train" not in outcomes[0].err


def test_a_flag_holds_on_either_side_of_stories(mtt):
    plant("two answers")
    assert mtt("data", "validate", "--fail-on-warnings", "stories").status == 1


def test_quiet_lists_only_what_fails(mtt):
    plant("two answers")
    assert mtt("data", "validate", "--quiet").err == ""
    assert "utter_welcome" in mtt("data", "validate", "--quiet", "--fail-on-warnings").err


def test_a_contradiction_is_placed_in_the_file_that_a_checkpoint_leads_to(mtt):
    opening = (
        "stories:\n- story: a\n  steps:\n  - intent: order\n  - action: action_bake\n  - checkpoint: c\n"
    )
    ending = "stories:\n- story: {0}\n  steps:\n  - checkpoint: c\n  - action: utter_{0}\n"
    endings = {f"data/{name}.yml": ending.format(name) for name in ("hello", "welcome")}
    write_files(BOT | {"data/a.yml": opening} | endings, Path())
    said = mtt("data", "validate").err
    assert "data/welcome.yml:5: 'welcome' goes on with utter_welcome after action_bake" in said
    assert "'hello' (data/hello.yml:5)" in said


@pytest.mark.parametrize(
    "name",
    [
        "two answers",
        "two rules",
        "a rule and a story",
        "examples of an unlisted intent",
        "an intent without examples",
        "an unused response",
        "a mistyped intent",
        "an unlisted action",
        "in a rule",
        "a form needs an unlisted slot",
        "a condition on another's form",
        "a slot without mappings",
    ],
)
def test_check_tells_the_same_once_and_fails_only_on_request(mtt, name):
    plant(name)
    validated, checked = mtt("data", "validate"), mtt("check", ".")
    findings = [sorted(line.partition(": ")[2] for line in o.err.splitlines()) for o in (validated, checked)]
    assert findings[0] == findings[1] != []
    assert (checked.status, mtt("check", ".", "--fail-on-warnings").status) == (0, 1)


def test_check_keeps_its_statuses_with_fail_on_warnings(mtt):
    plant("none")
    assert mtt("check", ".", "--fail-on-warnings").status == 0
    plant("broken stories")
    assert mtt("check", ".", "--fail-on-warnings").status == 2


def test_check_compares_no_test_story_with_the_training_stories(mtt):
    write_files(BOT | {"tests/test_a.yml": FAULTS["two answers"].files()["data/stories.yml"]}, Path())
    assert mtt("check", ".").err == ""


def test_check_reads_an_older_bot_by_its_own_rules(mtt):
    domain = "intents: [greet]\nslots:\n  name:\n    type: unfeaturized\nactions: [utter_a, utter_b]\n"
    told = "## one\n* greet\n  - utter_a\n## two\n* greet\n  - utter_b\n"
    write_files({DOMAIN: domain, "data/s.md": told, "data/n.md": "## intent:greet\n- hi\n"}, Path())
    (finding,) = mtt("check", ".").err.splitlines()
    assert finding.startswith("warning: data/s.md:6: 'two' goes on with utter_b")
    assert "for Rasa 1 or 2" in mtt("data", "validate").err
