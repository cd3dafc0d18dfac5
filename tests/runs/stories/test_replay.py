"""What is put to the bot, and what is kept of its answers."""

from pathlib import Path

import pytest

from mtt_tui.runs.replay import read_slash_message
from mtt_tui.runs.scored import ScoredRun
from tests.runs.stories.conftest import parsed, scores

OK = {"action": "utter_ok"}
GREET = [{"intent": "greet"}, OK]


@pytest.fixture
def replayed(mtt, bot, story):
    """The one story's replay and verdict."""

    def run(steps, *flags):
        done = mtt("run", story(steps), "--nlu-engine", f"rasa={bot.url}", "--json", *flags)
        assert done.status in (0, 1), done.err
        scored = ScoredRun.load(Path(done.json["run"]))
        return scored.answers[0].action, scored.verdicts[0]

    return run


def test_each_answer_has_the_slots_and_form_of_its_moment(replayed):
    steps = [
        {"intent": "inform", "entities": [{"city": "Oslo"}]},
        OK,
        {"active_loop": "trip_form"},
        {"slot_was_set": ["city"]},
    ]
    replay, _ = replayed(steps)

    moments = [(step.slots, step.active_loop) for step in replay.steps]
    assert moments == [({"city": "Oslo"}, None), ({"city": "filled"}, "trip_form")]


def test_the_first_of_equal_scores_wins_and_five_are_kept(replayed, bot):
    tied = [{"action": f"action_{n}", "score": 0.2 if n in (3, 6) else 0.1} for n in range(8)]
    bot.choose = lambda _: (200, {"scores": tied, "policy": "TEDPolicy"})

    choice = replayed(GREET)[0].steps[0].choice

    assert (choice.action, choice.policy) == ("action_3", "TEDPolicy")
    assert [reading.intent[-1] for reading in choice.ranking] == list("36012")


def test_a_form_that_the_story_leaves_is_rejected_once(replayed, bot):
    ordinary = bot.choose

    def form_first(events):
        return scores("trip_form") if events[-1]["event"] == "user" and len(events) > 2 else ordinary(events)

    bot.choose = form_first

    replay, verdict = replayed([*GREET, {"active_loop": "trip_form"}, *GREET])

    assert [step.after for step in replay.steps] == [None, None, "trip_form", None]
    assert verdict.status == "passed"


@pytest.mark.parametrize(("limit", "tripped"), [("", 2), ("20", 0)])
def test_the_circuit_breaker_trips_after_ten_actions(replayed, monkeypatch, limit, tripped):
    monkeypatch.setenv("MAX_NUMBER_OF_PREDICTIONS", limit)
    replay, _ = replayed([{"intent": "greet"}, *[OK] * 11])

    assert [step.choice.action for step in replay.steps].count("circuit breaker tripped") == tripped


def test_rasa_1_fills_slots_from_what_nlu_found_and_calls_a_loop_a_form(replayed, bot):
    bot.routes["/version"] = (200, {"version": "1.10.26"})
    bot.replies["to Oslo"] = parsed("to Oslo", "inform", ("Oslo", "city", {}))
    bot.replies["hi"] = parsed("hi", "greet")

    replayed(
        [
            {"user": "hi", "intent": "greet"},
            OK,
            {"user": "to Oslo", "intent": "inform"},
            OK,
            {"active_loop": None},
        ]
    )

    history = bot.histories[-1]
    assert history[1]["parse_data"]["intent"] == {"name": "greet", "confidence": 0.9}
    assert {"event": "slot", "name": "city", "value": "Oslo"} in history
    misread = history[4]["parse_data"]
    assert misread["intent"]["confidence"] == misread["intent_ranking"][0]["confidence"] == 0.9
    assert history[-1] == {"event": "form", "name": None}


def test_without_nlu_slash_messages_are_read_and_the_user_is_told(mtt, bot, story):
    bot.otherwise = lambda text: (
        200,
        {"text": text, "intent": {"name": None, "confidence": 0}, "entities": []},
    )
    story(
        [{"user": '/inform{"city": "Oslo"}', "intent": "inform"}, OK],
        [{"user": "/greet", "intent": "inform"}, OK],
        [{"user": "hello", "intent": "greet"}, OK],
    )

    done = mtt("test", "--url", bot.url, "--no-plot")

    assert "2 passed" in done.out and "1 failed" in done.out
    assert "RegexInterpreter" in done.out
    assert "NLU is not evaluated" in done.err
    assert bot.asked == ["mtt connection test"]


def test_a_name_that_the_bots_domain_lacks_is_pointed_out(mtt, bot, story):
    done = mtt("run", story([{"intent": "gret"}, OK]), "--nlu-engine", f"rasa={bot.url}")

    assert "test_stories.yml:4: the intent 'gret' is not in the domain" in done.err


def test_slash_messages():
    parse = read_slash_message('/inform@0.7{"city": ["Oslo", "Lima"], "n": 2}')

    assert (parse.intent, parse.confidence) == ("inform", 0.7)
    assert [(e.name, e.value) for e in parse.entities] == [("city", "Oslo"), ("city", "Lima"), ("n", 2)]
    assert read_slash_message("/inform{broken").warnings
    assert read_slash_message("hello /inform") is None
