import gzip
import json
from pathlib import Path

import pytest

from mtt_tui.config.spec import EngineSpec
from mtt_tui.engines.base import EngineContext
from mtt_tui.engines.local_dialogue.engine import LocalBot
from mtt_tui.engines.local_dialogue.model import train_dialogue
from mtt_tui.engines.local_dialogue.model_file import load_dialogue_model, save_dialogue_model
from mtt_tui.engines.local_nlu.config import DialogueSettings, read_dialogue_config, read_local_config
from mtt_tui.formats.stories.load import load_stories
from mtt_tui.model.errors import InputError
from mtt_tui.runs.replay import replay_all
from tests.benchmarks.local_dialogue import BOTS, bot_in, reproduction
from tests.paths import REPO

BIKESHOP = REPO / "sample_data" / "bikeshop"
SAVED = Path("bot.mtt-dialogue")


@pytest.fixture(scope="module")
def bikeshop():
    return bot_in(BIKESHOP)


@pytest.fixture(scope="module")
def model(bikeshop):
    return train_dialogue(bikeshop, DialogueSettings())


@pytest.mark.parametrize("name", BOTS)
def test_every_training_story_of_the_public_bots_is_reproduced(shared, name):
    result = reproduction(bot_in(shared / "rasa" / name), DialogueSettings())
    assert result.stories > 5
    assert (result.conflicting, result.overruled, result.missed) == (0, 0, [])


@pytest.mark.parametrize("classifier", [True, False])
def test_the_sample_bots_stories_are_reproduced(bikeshop, classifier):
    assert reproduction(bikeshop, DialogueSettings(classifier=classifier)) == (24, 0, 0, [])


def test_the_same_data_gives_the_same_file(bikeshop, model):
    assert save_dialogue_model(train_dialogue(bikeshop, DialogueSettings())) == save_dialogue_model(model)


async def test_a_saved_model_answers_alike(model):
    SAVED.write_bytes(save_dialogue_model(model))
    stories = load_stories(BIKESHOP / "tests").stories
    async with LocalBot(EngineSpec("local", "."), EngineContext()) as loaded:
        assert (loaded.domain, loaded.has_nlu) == (model.domain, False)
        assert loaded.info.model == LocalBot.of(model).info.model
        expected = await replay_all(stories, LocalBot.of(model), False)
        assert await replay_all(stories, loaded, False) == expected


@pytest.mark.parametrize("damage", [lambda b: b[:-20], lambda b: b[:99] + b"x" + b[100:], lambda b: b""])
def test_a_damaged_model_is_refused(model, damage):
    SAVED.write_bytes(damage(save_dialogue_model(model)))
    with pytest.raises(InputError, match="damaged"):
        load_dialogue_model(SAVED)


def test_a_newer_model_is_refused(model):
    document = json.loads(gzip.decompress(save_dialogue_model(model))) | {"format": 2}
    SAVED.write_bytes(gzip.compress(json.dumps(document).encode()))
    with pytest.raises(InputError, match="newer mtt"):
        load_dialogue_model(SAVED)


async def test_the_engine_says_what_it_is_and_selects_responses(bikeshop):
    async with LocalBot(EngineSpec("local"), EngineContext(bot=bikeshop)) as bot:
        answer = await bot.interpret("where is your shop")
    assert bot.info.label == "built-in baseline, from data"
    assert "not your Rasa policies" in bot.info.notes[0]
    assert answer.intent == dict(answer.responses)["faq"].intent == "faq/address"


async def test_an_engine_with_nothing_to_learn_from_is_refused():
    with pytest.raises(InputError, match="no stories"):
        await LocalBot(EngineSpec("local"), EngineContext()).__aenter__()


@pytest.mark.parametrize("read", [read_dialogue_config, read_local_config])
@pytest.mark.parametrize("line", ["max_history: 0", "max_history: true", "classifier: maybe", "history: 3"])
def test_a_bad_dialogue_setting_is_refused_by_line(read, line):
    with pytest.raises(InputError, match=r"c\.yml:3"):
        read(f"engine: local\ndialogue:\n  {line}\n", Path("c.yml"))
