from pathlib import Path

import pytest

from tests.ui.driver import using

DOMAIN = """
intents: [greet, order, bye, complain]
entities: [size]
slots:
  size: {type: text, mappings: [{type: from_entity, entity: size}]}
responses:
  utter_hello: [{text: Hello}]
  utter_confirm: [{text: Done}]
  utter_bye: [{text: Bye}]
  utter_sorry: [{text: Sorry}]
"""
RULES = "rules:\n" + "".join(
    f"- rule: {intent}\n  steps:\n  - intent: {intent}\n  - action: {action}\n"
    for intent, action in [("greet", "utter_hello"), ("order", "utter_confirm"), ("bye", "utter_bye")]
)
GREETING = "  - intent: greet\n  - action: utter_hello\n"
STORIES = (
    f"stories:\n- story: short\n  steps:\n{GREETING}- story: long [/noise]\n  steps:\n{GREETING * 15}"
    "  - intent: order\n    entities:\n    - size: large\n  - action: utter_bye\n"
)


@pytest.fixture
def stories():
    for name, text in {
        "domain.yml": DOMAIN,
        "data/rules.yml": RULES,
        "tests/test_stories.yml": STORIES,
    }.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    return Path("tests/test_stories.yml")


async def test_a_story_file_runs_and_opens_at_its_first_wrong_turn(stories):
    async with using(truth=stories) as user:
        await user.sees("2 stories", "long [/noise]", "built-in baseline")
        await user.press("r")
        await user.sees("2 stories · finished", "✓ 1  ✗ 1", "expected utter_bye", seconds=60)
        await user.press("enter")
        await user.sees(
            "/order size=large", "expected utter_bye", "utter_confirm 1.00 by rules", "slots size=large"
        )
        await user.press("home")
        await user.sees("long [/noise]")
        assert "expected utter_bye" not in user.screen


async def test_causes_coverage_and_known_marks_for_stories(stories, mtt):
    mtt("run", stories, "--out", "run")
    async with using(run_folder=Path("run")) as user:
        await user.sees("finished")
        assert "accept" not in user.screen
        await user.press("m", "enter")
        await user.sees("0 new, 1 known")
        await user.press("t")
        await user.sees("utter_bye is taken for utter_confirm")
        await user.press("left", "left")
        await user.sees("No test reaches", "complain intent ! none", "utter_sorry action ! none")


async def test_two_story_runs_compare(stories, mtt):
    mtt("run", stories)
    Path("data/rules.yml").write_text(RULES.replace("utter_confirm", "utter_bye"))
    newer = Path(mtt("run", stories, "--json").json["run"])
    async with using(run_folder=newer) as user:
        await user.sees("finished")
        await user.press("v")
        await user.sees("50.0% of 2")
        await user.press("enter")
        await user.sees("✓ 1 fixed", "utter_bye taken for")
