import json
import pickle
import threading
from dataclasses import asdict
from pathlib import Path

import pytest
import yaml

from mtt_tui.engines.pipelines import Pipeline, RasaAccess, load_pipeline
from mtt_tui.engines.rasa.nlu_training import training_data
from mtt_tui.engines.rasa.training_server import yaml_request
from mtt_tui.engines.rasa.warm import release
from mtt_tui.engines.training import train_and_ask, trainer_of
from mtt_tui.formats.load import load_dataset
from mtt_tui.model.answers import NoAnswer
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Dataset
from mtt_tui.model.errors import InputError, MttError
from tests.engines.rasa.fixtures import LIGHT_BOT
from tests.engines.rasa.stand_in import failure
from tests.engines.rasa.training_stand_in import FIRST, TrainingStandIn

LIGHT = load_pipeline(LIGHT_BOT / "config.yml")
DATA = load_dataset(LIGHT_BOT / "nlu.yml")


@pytest.fixture
def server():
    with TrainingStandIn() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.closing.set()
        release()
        server.shutdown()


def ask(server, *texts, pipeline=LIGHT, **options):
    return train_and_ask(pipeline, DATA, texts, RasaAccess(url=server.url, allow_swap=True), **options)


def test_without_rasa_the_choices_are_named(mtt, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InputError, match=r"--rasa PATH.*rasa=URL.*--swap-server-model.*--nlu-engine local"):
        trainer_of(LIGHT, RasaAccess()).require_ready()
    outcome = mtt("train", "nlu", "-u", DATA.path, "-c", LIGHT_BOT / "config.yml")
    assert (outcome.status, Path("models").exists()) == (2, False)


def test_a_server_is_not_touched_without_leave(server):
    with pytest.raises(InputError, match=r"for everyone.*--swap-server-model"):
        train_and_ask(LIGHT, DATA, ["hi"], RasaAccess(url=server.url))
    assert not server.trainings


def test_a_token_is_sent_but_neither_shown_nor_among_the_fields(server):
    server.token = "opensesame42"
    access = pickle.loads(pickle.dumps(RasaAccess(url=f"{server.url}?token=opensesame42", allow_swap=True)))
    assert "opensesame42" not in f"{access} {asdict(access)}"
    assert train_and_ask(LIGHT, DATA, ["hi"], access).answers[0].intent == "greet"


def test_answers_keep_their_order_and_the_first_model_comes_back(server):
    server.replies["odd"] = failure(500, "ParsingError", "cannot parse")
    ask(server, "hi")
    trained = ask(server, "hi", "odd", " ")
    hi, odd, blank = trained.answers
    assert (hi.intent, type(odd), blank.intent) == ("greet", NoAnswer, None)
    assert trained.info.label == "Rasa 3.6.21, config config"
    assert server.loaded == "models/nlu-2.tar.gz"
    [warning] = release()
    assert "keeps what it trained" in warning
    assert server.loaded == FIRST


def test_a_server_that_had_no_model_is_left_with_none(server):
    server.loaded = None
    ask(server, "hi")
    release()
    assert server.loaded is None


@pytest.mark.parametrize("in_models", [{}, {FIRST: "a namesake"}])
def test_a_first_model_that_cannot_be_found_again_is_reported(server, in_models):
    server.loaded = "elsewhere/bot.tar.gz"
    server.archives = {server.loaded: "first", **in_models}
    ask(server, "hi")
    assert "could not be put back" in release()[0]


def test_answers_of_a_model_that_someone_else_loaded_are_not_used(server):
    answer = server.otherwise

    def swap_then_answer(text):
        server.loaded = FIRST
        return answer(text)

    server.otherwise = swap_then_answer
    with pytest.raises(MttError, match="serves another model"):
        ask(server, "hi")


def test_a_failed_training_gives_rasas_reason_and_spoils_no_other(server):
    server.training_fault = failure(500, "TrainingError", "Can't load class for name 'Nope'")
    with pytest.raises(MttError, match="Can't load class for name 'Nope'"):
        ask(server, "hi")
    server.training_fault = None
    assert ask(server, "hi").answers[0].intent == "greet"


def test_progress_can_stop_a_training_that_is_silent(server):
    def stop(activity, done):
        if server.trainings:
            raise InterruptedError

    server.training_fault = "stall"
    with pytest.raises(InterruptedError):
        ask(server, "hi", progress=stop)
    assert (release(), server.loaded) == ([], FIRST)


def test_rasa_1_gets_json_with_markdown(server):
    server.routes["/version"] = (200, {"version": "1.10.26"})
    ask(server, "hi")
    body = json.loads(server.trainings[0])
    assert "## intent:greet" in body["nlu"]
    assert yaml.safe_load(body["config"]) == yaml.safe_load(LIGHT.text)


def test_text_that_markdown_cannot_hold_is_left_out_and_named():
    cases = (
        Case("two\nlines", "faq/pets"),
        Case("see ## note: this", "faq/pets"),
        Case("hidden", "a", excluded=True),
    )
    nlu, responses, left_out = training_data(Dataset(Path("t.tsv"), "tsv", cases), markdown=True)
    assert (nlu, left_out) == ("## intent:faq/pets\n- two lines\n", ["see ## note: this"])
    assert "* faq/pets" in responses


@pytest.mark.parametrize(
    ("steps", "varies"),
    [("null", True), ("[{name: DIETClassifier}]", True), ("[{name: DIETClassifier, random_seed: 1}]", False)],
)
def test_a_pipeline_without_a_seed_is_noted(server, steps, varies):
    notes = ask(server, "hi", pipeline=Pipeline("diet", "rasa", f"pipeline: {steps}")).info.notes
    assert any("random_seed" in note for note in notes) == varies


def test_files_merge_into_one_document_and_a_config_brings_no_data():
    config = (
        "---\npipeline:\n- name: A\n  url: ${URL}\n  rate: 1e-3\nimports: [other]\nnlu: [{intent: leak}]\n"
    )
    data = {
        "domain": 'version: "3.1"\nresponses: {utter_a: [{text: "${NAME}"}]}',
        "nlu": 'version: "3.0"\nnlu: [{intent: no}]\nresponses: {utter_b: [{text: b}]}',
    }
    document = yaml_request(config, data)["content"].decode()
    assert yaml.safe_load(document) == {
        "pipeline": [{"name": "A", "url": "${URL}", "rate": 0.001}],
        "responses": {"utter_a": [{"text": "${NAME}"}], "utter_b": [{"text": "b"}]},
        "nlu": [{"intent": "no"}],
    }
    assert "url: ${URL}" in document
    assert '"${NAME}"' in document
