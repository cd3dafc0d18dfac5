"""`mtt test`, `mtt test core`, and story files in `mtt run` and `mtt resume`."""

import json
from pathlib import Path

import pytest

from tests.runs.stories.conftest import parsed

OK = {"action": "utter_ok"}
RIGHT = [{"intent": "greet"}, OK]
WRONG = [{"intent": "greet"}, {"action": "utter_faq"}]
NLU_DATA = "nlu:\n- intent: greet\n  examples: |\n    - hi\n- intent: inform\n  examples: |\n    - Oslo\n"


def write_data(name, text):
    Path("data").mkdir(exist_ok=True)
    Path("data", name).write_text(text)


def test_stories_only_in_data_are_no_test_of_the_whole_bot(mtt, bot, story):
    # https://github.com/RasaHQ/rasa/issues/7677
    write_data("stories.yml", story(RIGHT).read_text())
    Path("tests/test_stories.yml").unlink()
    Path("domain.yml").write_text("intents: [greet]\n")

    whole = mtt("test", "--url", bot.url, "--json")
    core = mtt("test", "core", "--url", bot.url, "--no-plot", "--json")

    assert (whole.status, whole.out) == (2, "")
    assert str(Path("tests").absolute()) in whole.err
    assert core.json["transactions"]["passed"] == 1
    assert "training stories" in core.err


def test_swapped_roles_fail(mtt, bot, story):
    # https://github.com/RasaHQ/rasa/issues/9931
    text = "from Oslo to Lima"
    marked = (
        'from [Oslo]{"entity": "city", "role": "origin"} to [Lima]{"entity": "city", "role": "destination"}'
    )
    story([{"user": marked, "intent": "inform"}, OK])
    swapped = ("Oslo", "city", {"role": "destination"}), ("Lima", "city", {"role": "origin"})
    bot.replies[text] = parsed(text, "inform", *swapped)

    done = mtt("test", "--url", bot.url, "--no-plot", "--json")

    assert done.json["transactions"]["failed"] == 1
    assert Path(done.json["run"], "out.json").read_text().count('"wrong_entity"') == 2


def test_a_retrieval_action_passes_alone_and_a_wrong_response_fails_end_to_end(mtt, bot, story):
    # https://github.com/RasaHQ/rasa/issues/9668
    story([{"user": "bags?", "intent": "faq/bags"}, {"action": "utter_faq/bags"}])
    selector = {"faq": {"response": {"intent_response_key": "faq/pets", "confidence": 0.8}}}
    bot.action, bot.replies["bags?"] = "utter_faq", parsed("bags?", "faq", response_selector=selector)

    core = mtt("test", "core", "--url", bot.url, "--no-plot", "--json")
    whole = mtt("test", "--url", bot.url, "--no-plot", "--json")

    assert (core.json["pass_rate"], whole.json["pass_rate"]) == (1, 0)
    assert "utter_faq/pets" in Path(whole.json["run"], "out.json").read_text()


def test_a_missed_entity_is_named_on_screen_and_in_the_failure_file(mtt, bot, story):
    # https://github.com/RasaHQ/rasa/issues/8152
    story([{"user": "to [Oslo](city) on [Monday](day)", "intent": "inform"}, OK])
    bot.replies["to Oslo on Monday"] = parsed("to Oslo on Monday", "inform", ("Oslo", "city", {}))

    done = mtt("test", "--url", bot.url, "--no-plot")

    assert "missing day=Monday" in done.out
    comment = Path("results/failed_test_stories.yml").read_text().partition("#")[2]
    assert "day" in comment and "Monday" in comment


@pytest.mark.parametrize("command", [["test"], ["test", "core"]])
@pytest.mark.parametrize(
    ("flags", "status"),
    [
        ([], 0),
        (["--fail-on-prediction-errors"], 1),
        (["--fail-under", "pass_rate=0.6"], 1),
        (["--fail-on-prediction-errors", "--max-stories", "1"], 0),
    ],
)
def test_wrong_predictions_fail_the_command_only_when_asked(mtt, bot, story, command, flags, status):
    story(RIGHT, WRONG)

    assert mtt(*command, "--url", bot.url, "--no-plot", *flags).status == status


def test_a_gate_on_nlu_goes_to_the_nlu_evaluation_and_needs_one(mtt, bot, story):
    story(RIGHT)
    command = ("test", "--url", bot.url, "--no-plot", "--json", "--fail-under", "nlu.intent.accuracy=0.9")
    assert mtt(*command).status == 2

    write_data("nlu.yml", NLU_DATA)
    done = mtt(*command)

    assert (done.status, done.json["gates"], done.json["nlu"]["intent"]["accuracy"]) == (1, [], 0.5)


def test_quiet_leaves_stderr_empty(mtt, bot, story):
    story(RIGHT)

    assert mtt("test", "core", "--url", bot.url, "--no-plot", "--quiet").err == ""
    assert mtt("test", "--quiet", "core", "--url", bot.url, "--no-plot").err == ""


def test_resume_asks_only_for_lost_stories_and_writes_the_files_again(mtt, bot, story):
    story(RIGHT, [{"intent": "inform"}, OK])
    ordinary = bot.choose
    bot.choose = lambda events: (200, {"scores": "?"}) if "inform" in str(events) else ordinary(events)
    assert mtt("test", "core", "--url", bot.url, "--no-plot").status == 3

    bot.choose, bot.histories = ordinary, []
    done = mtt("resume", "latest", "--json")

    assert (done.status, done.json["transactions"]["passed"]) == (0, 2)
    assert "greet" not in str(bot.histories)
    assert json.loads(Path("results/story_report.json").read_text())["conversation_accuracy"]["correct"] == 2


def test_a_model_without_policies_is_refused_before_a_run_is_made(mtt, bot, story):
    story(RIGHT)
    bot.choose = lambda _: (200, None)

    done = mtt("test", "core", "--url", bot.url)

    assert (done.status, "no dialogue part" in done.err, Path(".mtt/runs").exists()) == (3, True, False)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["core", "--nlu-engine", "http"], "only interprets text"),
        (["core", "--nlu-engine", "local", "--url", "x"], "Give one of them"),
        (["core", "-s", "nowhere.yml"], "no such file"),
        (["core"], "needs the bot's domain.yml"),
        (["--no-plot", "core"], "options go after"),
    ],
)
def test_bad_usage(mtt, story, arguments, message):
    story(RIGHT)

    done = mtt("test", *arguments)

    assert (done.status, done.out) == (2, "")
    assert message in done.err


def test_the_sample_bot_needs_nothing_else(mtt, bikeshop):
    whole = mtt("test", "--no-plot", "--json")
    plain = mtt("run", "tests/test_stories.yml", "--json")

    assert whole.status == 0, whole.err
    assert "built-in baseline" in whole.json["engines"]["nlu"]
    assert whole.json["transactions"] == plain.json["transactions"]
    assert whole.json["transactions"]["passed"] and whole.json["nlu"]["transactions"]["passed"]
    assert mtt("resume", "latest", "--json").json["transactions"] == plain.json["transactions"]


@pytest.mark.usefixtures("bikeshop")
def test_the_model_just_trained_is_the_one_tested_unless_nlu_is_needed(mtt):
    trained = mtt("train", "--quiet", "core", "-c", "configs/memory.yml")

    core, whole = (mtt("test", *kind, "--no-plot", "--json").json for kind in (["core"], []))

    assert "..." not in trained.err
    assert Path(trained.out.strip()).name in core["engines"]["nlu"]
    assert whole["nlu"]["intent"]["accuracy"] is not None


@pytest.mark.usefixtures("bikeshop")
def test_only_the_stories_carry_the_note_about_policies(mtt):
    assert mtt("test", "--no-plot").out.count("not your Rasa policies") == 1


def test_stories_that_fail_on_one_sentence_are_one_cause_that_quotes_it(mtt, bot, story):
    def parse(body):
        text = json.loads(body)["text"]
        return parsed(text, "greet" if text.endswith("!") else "inform")

    bot.routes["/model/parse"] = parse
    turns = [
        [{"user": text, "intent": "inform"}, {"action": "utter_ok"}] for text in ("fine", "check earnings!")
    ]
    path = story(turns[1], [*turns[0], *turns[1]], turns[0])
    (cause,) = mtt("run", path, "--nlu-engine", f"rasa={bot.url}", "--json").json["causes"]
    assert (cause["sentence"], cause["count"]) == ('"check earnings!": inform taken for greet', 2)
    (root,) = mtt("explain", "--json").json["root_causes"]
    assert (root["kind"], root["count"]) == ("surface_form", 2)
    assert root["sentence"].startswith('"check earnings!" is misread. ')
