import asyncio
import json
import os
import signal
import tarfile
from pathlib import Path

import httpx
import pytest

from mtt_tui.engines import training
from mtt_tui.engines.pipelines import Pipeline, RasaAccess, load_pipeline
from mtt_tui.engines.rasa import warm
from mtt_tui.engines.rasa.training_server import TrainingServer
from mtt_tui.formats.load import load_dataset
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Dataset
from mtt_tui.model.errors import MttError
from tests.engines.rasa.fixtures import LIGHT_BOT, serving

pytestmark = pytest.mark.timeout(900)

LIGHT = load_pipeline(LIGHT_BOT / "config.yml")
DATA = load_dataset(LIGHT_BOT / "nlu.yml")
AWKWARD = {
    "set": "pay ${HOME} now",
    "unset": "pay ${NO_SUCH_VARIABLE} later",
    "path": r"open C:\u0041 please",
    "no": "yes: #1 'quoted' too",
}
KEYWORDS = Pipeline("keywords", "rasa", "language: en\npipeline:\n- name: KeywordIntentClassifier\n")


@pytest.fixture(autouse=True)
def released():
    yield
    warm.release()


def test_one_private_server_trains_in_turn_and_is_replaced_if_it_dies(rasa_executable):
    access = RasaAccess(str(rasa_executable))
    first = training.train_and_ask(LIGHT, DATA, ["good morning", "check ticket TK5555"], access)
    assert [answer.intent for answer in first.answers] == ["greet", "check_ticket"]
    server = warm._SERVER._server._server

    broken = Pipeline("broken", "rasa", "language: en\npipeline:\n- name: NoSuchComponent\n")
    with pytest.raises(MttError, match="NoSuchComponent"):
        training.train_and_ask(broken, DATA, ["hi"], access)

    cases = tuple(Case(text, name, ()) for name, text in AWKWARD.items())
    more = Case("cost\x1b of ${NO_SUCH_VARIABLE}", "unset", ())
    odd = training.train_and_ask(
        LIGHT, Dataset(Path("odd.tsv"), "tsv", (*cases, more)), ["pay later"], access
    )
    assert odd.answers[0].intent == "unset"
    assert warm._SERVER._server._server is server

    os.kill(server._supervisor.pid, signal.SIGTERM)
    server._supervisor.wait()
    assert training.train_and_ask(LIGHT, DATA, ["good morning", "check ticket TK5555"], access) == first
    folder = warm._SERVER._server._server.folder
    assert (warm.release(), folder.exists()) == ([], False)


def test_a_lent_server_gets_its_model_back_if_that_is_in_its_models_folder(rasa_executable, rasa_model):
    with serving(rasa_executable, rasa_model) as url:
        access = RasaAccess(url=url, allow_swap=True)
        assert training.train_and_ask(KEYWORDS, DATA, ["hi"], access).answers[0].intent == "greet"
        assert "Load light.tar.gz again" in warm.release()[0]

        status = url.replace("?", "/status?")
        before = httpx.get(status, trust_env=False).json()
        training.train_and_ask(LIGHT, DATA, ["hi"], access)
        [only_the_archives] = warm.release()
        assert "keeps what it trained" in only_the_archives
        assert httpx.get(status, trust_env=False).json() == before


def test_train_nlu_saves_an_archive_that_learned_the_texts_as_written(mtt, rasa_executable):
    examples = [{"text": text, "intent": name} for name, text in AWKWARD.items()]
    Path("odd.json").write_text(json.dumps({"rasa_nlu_data": {"common_examples": examples}}))
    Path("keywords.yml").write_text(KEYWORDS.text)
    outcome = mtt("train", "nlu", "-u", "odd.json", "-c", "keywords.yml", "--rasa", rasa_executable)
    assert outcome.status == 0, outcome.err
    with tarfile.open(outcome.out.strip()) as archive:
        [name] = (name for name in archive.getnames() if name.endswith("KeywordIntentClassifier.json"))
        assert json.load(archive.extractfile(name)) == {text: name for name, text in AWKWARD.items()}


def test_a_core_model_is_trained_and_predicts(rasa_executable):
    async def next_action():
        async with TrainingServer(RasaAccess(str(rasa_executable))) as trainer:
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
