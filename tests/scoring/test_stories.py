import pytest

from mtt_tui.model.answers import Entity, NoAnswer
from mtt_tui.reports.case_text import outcome
from mtt_tui.reports.headline import engine_names, rates
from tests.scoring.replayed import bot, given, listen, run_of, story, user

ROLES = 'from [Oslo]{"entity": "city", "role": "%s"} to [Lima]{"entity": "city", "role": "%s"}'


def test_one_wrong_action_fails_the_story_and_is_named_by_its_turn():
    run = run_of(
        story("bad", given("a"), bot("x"), listen(), given("b"), bot("utter_a", "utter_b"), listen()),
        story("warned", given("a"), bot("x", after="action_unlikely_intent"), listen()),
        (story("lost", given("a"), bot("x"))[0], NoAnswer("HTTP 500")),
    )
    summary = run.summary()
    assert outcome(run, 0) == "turn 2: utter_a taken for utter_b"
    assert summary["transactions"] == {"count": 3, "passed": 1, "failed": 1, "server_failed": 1}
    assert summary["actions"] == {"count": 6, "accuracy": 5 / 6}
    assert summary["stories"] == {"with_warnings": 1}
    assert summary["intent"]["accuracy"] is summary["entities"]["f1"] is None
    assert rates(summary) == [("pass", "33.3%"), ("actions", "83.3%")]
    assert engine_names(summary) == "Bot ferry"


def test_swapped_roles_fail():
    run = run_of(story("s", user("book", ROLES % ("from", "to"), found=ROLES % ("to", "from")), listen()))
    assert outcome(run, 0) == "turn 1: city.from and city.to swapped"
    assert rates(run.summary())[2:] == [("intent", "100.0%"), ("entity F1", "0.0%")]


@pytest.mark.parametrize(
    ("turn", "kinds"),
    [
        (given("faq/bags"), []),
        (user("faq/bags"), []),
        (user("faq", got="faq/pets"), ["response"]),
        (user("faq/bags", got="faq/pets"), ["nlu", "response"]),
    ],
)
def test_a_response_is_wrong_only_where_another_was_selected(turn, kinds):
    run = run_of(story("s", turn, bot("utter_faq/bags", "utter_faq"), listen()))
    assert [step.kind for step in run.verdicts[0].steps if not step.right] == kinds
    assert ("wrong response" in outcome(run, 0)) == bool(kinds)


@pytest.mark.parametrize(
    ("marked", "found", "expected"),
    [
        ("a [bike](v)", [Entity("v", "bike", "bicycle", 2, 6)], "turn 1: wrong value for v"),
        ("a [bike](v)", [Entity("v", "bike", "Bike", 2, 6)], "turn 1: wrong value for v"),
        ("a [bike](v)!", [Entity("v", "bike!", "bike", 2, 7)], "turn 1: wrong span for v"),
        ("[x](v) x", [Entity("v", "x", "x", 2, 3)], "turn 1: wrong span for v"),
        ("[x](v)", [Entity("v", "x", "x", 0, 1), Entity("v", "x", "y", 0, 1)], "turn 1: wrong value for v"),
        ("at 5", [Entity("time", "5", 5, 3, 4, extractor="DucklingEntityExtractor")], "turn 1: extra time"),
        ("[x](v)", [Entity("v", "x", "x", 0, 1)] * 2, "passed"),
        ("[x](v) [x](v)", [Entity("v", "x", "x", 2, 3), Entity("v", "x", "x", 0, 1)], "passed"),
        ("[5](n)", [Entity("n", "5", 5, 0, 1)], "passed"),
    ],
)
def test_a_turn_fails_wherever_rasa_fails_it(marked, found, expected):
    assert outcome(run_of(story("s", user("i", marked, found=tuple(found)), listen())), 0) == expected
