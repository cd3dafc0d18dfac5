import asyncio
import os
import signal
import tarfile
from pathlib import Path

import pytest

from mtt_tui.engines import training
from mtt_tui.engines.pipelines import Pipeline, RasaAccess, load_pipeline
from mtt_tui.engines.rasa.trainer import RasaTrainer
from mtt_tui.formats.load import load_dataset
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Dataset
from mtt_tui.model.errors import MttError
from tests.rasa.fixtures import LIGHT_BOT, serving

pytestmark = pytest.mark.timeout(900)

LIGHT = load_pipeline(LIGHT_BOT / "config.yml")
DATA = load_dataset(LIGHT_BOT / "nlu.yml")
AWKWARD = {
    "set": "pay ${HOME} now",
    "unset": "pay ${NO_SUCH_VARIABLE} later",
    "path": r"open C:\users\u0041 please",
    "no": "yes: #1 'quoted' too",
}
KEYWORDS = Pipeline("keywords", "rasa", "language: en\npipeline:\n- name: KeywordIntentClassifier\n")


@pytest.fixture(autouse=True)
def released():
    yield
    training.release()


def test_one_private_server_trains_in_turn_and_is_replaced_if_it_dies(rasa_executable):
    access = RasaAccess(str(rasa_executable))
    first = training.train_and_ask(LIGHT, DATA, ["good morning", "check ticket TK5555"], access)
    assert [answer.intent for answer in first.answers] == ["greet", "check_ticket"]
    server = training._RASA._trainer._server

    broken = Pipeline("broken", "rasa", "language: en\npipeline:\n- name: NoSuchComponent\n")
    with pytest.raises(MttError, match="NoSuchComponent"):
        training.train_and_ask(broken, DATA, ["hi"], access)

    # This classifier knows a text only if it was trained on exactly that text.
    cases = tuple(Case(text, name, ()) for name, text in AWKWARD.items())
    odd = training.train_and_ask(
        KEYWORDS, Dataset(Path("odd.tsv"), "tsv", cases), list(AWKWARD.values()), access
    )
    assert [answer.intent for answer in odd.answers] == list(AWKWARD)
    assert training._RASA._trainer._server is server

    os.kill(server._supervisor.pid, signal.SIGTERM)
    server._supervisor.wait()
    assert training.train_and_ask(LIGHT, DATA, ["good morning", "check ticket TK5555"], access) == first
    folder = training._RASA._trainer._server.folder
    assert (training.release(), folder.exists()) == ([], False)


def test_a_lent_server_says_that_its_model_was_not_in_models(rasa_executable, rasa_model):
    with serving(rasa_executable, rasa_model) as url:
        trained = training.train_and_ask(KEYWORDS, DATA, ["hi"], RasaAccess(url=url, allow_swap=True))
        assert trained.answers[0].intent == "greet"
        assert "Load light.tar.gz again" in training.release()[0]


def test_train_nlu_saves_rasas_archive(mtt, rasa_executable):
    outcome = mtt("train", "nlu", "-u", DATA.path, "-c", LIGHT_BOT / "config.yml", "--rasa", rasa_executable)
    assert outcome.status == 0, outcome.err
    with tarfile.open(outcome.out.strip()) as archive:
        assert "metadata.json" in archive.getnames()


def test_a_core_model_is_trained_and_predicts(rasa_executable):
    async def next_action():
        async with RasaTrainer(RasaAccess(str(rasa_executable))) as trainer:
            archive = await trainer.train(
                "policies:\n- name: MemoizationPolicy\n",
                domain='intents: [greet]\nresponses: {utter_hi: [{text: "Hi"}]}',
                stories="stories:\n- story: hello\n  steps:\n  - intent: greet\n  - action: utter_hi\n",
            )
            await trainer.load(archive)
            turn = {"event": "user", "parse_data": {"intent": {"name": "greet"}, "entities": []}}
            events = [{"event": "action", "name": "action_listen"}, turn]
            scores = (await trainer.client.call("POST", "/model/predict", json=events)).json()["scores"]
            return max(scores, key=lambda entry: entry["score"])["action"]

    assert asyncio.run(next_action()) == "utter_hi"
