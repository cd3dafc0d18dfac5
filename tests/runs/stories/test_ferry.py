"""The ferry bot: against what Rasa 3.6.21 once answered, and against a real Rasa."""

import json
import re
import shutil
from pathlib import Path

import pytest

from mtt_tui.runs.scored import ScoredRun
from tests.benchmarks import story_bots
from tests.benchmarks.story_parity import predictions_by_story, rasa_predictions
from tests.engines.rasa.fixtures import serving
from tests.runs.stories.conftest import scores

# Rasa compares utter_faq with utter_faq/food here, although without NLU no response can be selected.
FAILED_BY_RASA_ALONE = "retrieval intent by its full name"


@pytest.fixture
def ferry(shared):
    return shared / "rasa/ferry"


@pytest.fixture
def recorded(bot, ferry):
    """It knows only the histories that Rasa was asked about, event for event."""
    calls = json.loads((ferry / "expected/replay_calls.json").read_text())
    known = {json.dumps(call["events"], sort_keys=True): call for call in calls}

    def choose(events):
        if len(events) == 1:
            return scores("action_listen")
        if call := known.get(json.dumps(events, sort_keys=True)):
            return scores(call["predicted"], call["policy"], call["confidence"])
        return 400, {"message": f"never asked: {events}"}

    parses = json.loads((ferry / "expected/parses.json").read_text())
    domain = json.loads((ferry.parent / "recorded/domain_json.json").read_text())["response"]["json"]
    bot.choose, bot.replies = choose, {text: (200, answer) for text, answer in parses.items()}
    bot.routes["/domain"] = (200, domain)
    return bot


def failed_by_rasa(results):
    return set(
        re.findall(r"^- story: (.*) \(\S+\)$", (results / "failed_test_stories.yml").read_text(), re.M)
    )


def failed_by_mtt(summary):
    run = ScoredRun.load(Path(summary["run"]))
    return {
        case.text for case, verdict in zip(run.cases, run.verdicts, strict=True) if verdict.status != "passed"
    }


def conversations(results):
    return json.loads((results / "story_report.json").read_text())["conversation_accuracy"]


def test_end_to_end_gives_rasas_predictions_and_failures(mtt, recorded, ferry):
    stories, data = ferry / "tests/test_stories.yml", ferry / "data"
    done = mtt("test", "-s", stories, "-u", data, "--url", recorded.url, "--no-plot", "--json")

    assert done.status == 0, done.err
    ours = sorted(predictions_by_story(ScoredRun.load(Path(done.json["run"]))))
    theirs = [
        [(a["action"], a["predicted"], a["policy"], round(a["confidence"], 5)) for a in story["actions"]]
        for story in json.loads((ferry / "expected/replay_stories.json").read_text())
    ]
    assert sorted(actions for _, actions in ours) == sorted(theirs)
    assert sum(map(len, theirs)) == 64
    assert failed_by_mtt(done.json) == failed_by_rasa(ferry / "expected/test")
    assert done.json["transactions"]["failed"] == 7
    assert done.json["nlu"]["transactions"]["count"] == 90
    assert Path("results/intent_report.json").exists()


def test_dialogue_only_asks_no_nlu_and_keeps_rasas_count_in_rasas_report(mtt, recorded, ferry):
    done = mtt("test", "core", "-s", ferry / "tests", "--url", recorded.url, "--no-plot", "--json")

    assert recorded.asked == ["mtt connection test"]
    assert failed_by_mtt(done.json) == failed_by_rasa(ferry / "expected/test_core") - {FAILED_BY_RASA_ALONE}
    assert conversations(Path("results")) == conversations(ferry / "expected/test_core")


@pytest.mark.timeout(900)
def test_real_rasa_predicts_the_same_as_its_own_evaluator(mtt, rasa_executable, ferry, tmp_path):
    shutil.copytree(ferry / "data", "data", copy_function=shutil.copyfile)
    Path("config.yml").write_text((ferry / "config_light.yml").read_text() + story_bots.LIGHT_POLICIES)
    story_bots.rasa(rasa_executable, tmp_path, "train", "-d", ferry / "domain.yml", "--augmentation", "0")
    [archive], stories = Path("models").glob("*.tar.gz"), ferry / story_bots.FERRY_STORIES

    with serving(rasa_executable, archive) as url:
        for flags in ([], ["--e2e"]):
            done = mtt("test", "core", "-s", stories, "--url", url, "--no-plot", "--json", *flags)
            by_story = predictions_by_story(ScoredRun.load(Path(done.json["run"])))
            ours = [prediction for _, predictions in by_story for prediction in predictions]
            assert sorted(ours, key=str) == sorted(rasa_predictions(url, stories, bool(flags)), key=str)
            assert len(ours) == 64
    command = ["test", "core", "-s", stories, "--e2e", "--no-plot", "--out", "theirs"]
    story_bots.rasa(rasa_executable, tmp_path, *command)
    assert conversations(Path("results")) == conversations(Path("theirs"))
    assert failed_by_mtt(done.json) == failed_by_rasa(Path("theirs"))
