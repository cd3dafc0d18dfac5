import json
import socket
from pathlib import Path

import pytest

from mtt_tui.config.spec import EngineSpec
from mtt_tui.engines.base import EngineContext
from mtt_tui.engines.rasa import probe
from mtt_tui.engines.rasa.nlu import RasaNlu
from mtt_tui.model.errors import EngineUnusable, InputError
from tests.engines.rasa.stand_in import failure, greeting

TOKEN = "open-sesame-42"


def engine(url, **settings):
    return RasaNlu(EngineSpec("rasa", url, settings), EngineContext())


@pytest.fixture
def run(mtt, bench):
    def call(url, *texts):
        truth = bench.truth(*((text, "greet") for text in texts or ["hello"]))
        return mtt("run", truth, "--nlu-engine", f"rasa={url}", "--out", "out", "--json")

    return call


def test_held_out_ferry_set_scores_as_its_recorded_answers_do(mtt, shared, stand_in):
    parses = json.loads((shared / "rasa/ferry/expected/parses.json").read_text())
    stand_in.replies = {text: (200, parse) for text, parse in parses.items()}
    truth = shared / "rasa/ferry/tests/nlu_heldout.yml"
    summary = mtt("run", truth, "--nlu-engine", f"rasa={stand_in.url}", "--out", "out", "--json").json
    assert summary["engines"]["nlu"] == "Rasa 3.6.21, bot.tar.gz"
    assert (summary["transactions"]["count"], summary["transactions"]["server_failed"]) == (23, 0)
    got = [case["intent"]["got"] for case in json.loads(Path("out/out.json").read_text())["cases"]]
    assert got.count("nlu_fallback") == 6


def test_bad_answers_cost_one_row_each_and_leak_no_token(run, bench, stand_in):
    stand_in.token = TOKEN
    stand_in.replies = {
        "page": (200, f"<html>Sign in, {TOKEN}</html>".encode()),
        "cut": (200, b'{"text": "cut", "int'),
        "far": (200, greeting("far") | {"entities": [{"entity": "e", "value": 1, "start": 0, "end": 9}]}),
        "huge": (200, b" " * 9 * 2**20),
        "crash": failure(500, "ParsingError", "The tokenizer broke."),
    }
    outcome = run(f"{stand_in.url}/?token={TOKEN}", "hello", *stand_in.replies)
    assert outcome.status == 3
    assert [case["status"] for case in bench.cases("out")] == ["passed"] + ["server_failed"] * 5
    assert stand_in.asked.count("crash") == 1
    assert "The tokenizer broke." in Path("out/log.txt").read_text()
    assert TOKEN not in outcome.out + outcome.err
    assert [f for f in Path("out").rglob("*") if f.is_file() and TOKEN.encode() in f.read_bytes()] == []


@pytest.mark.parametrize(
    ("tail", "settings", "variable"),
    [
        ("", {}, TOKEN),
        ("", {"token": TOKEN}, "stale"),
        (f"/model/parse?token={TOKEN}", {}, "stale"),
        ("/?token=stale", {"token": TOKEN}, ""),
    ],
)
async def test_where_the_token_comes_from(stand_in, monkeypatch, tail, settings, variable):
    stand_in.token = TOKEN
    monkeypatch.setenv("RASA_TOKEN", variable)
    async with engine(stand_in.url + tail, **settings) as rasa:
        assert (await rasa.interpret("hi")).intent == "greet"


async def test_a_jwt_is_sent_as_a_bearer(stand_in):
    stand_in.jwt = "head.claims.signature"
    async with engine(stand_in.url, jwt=stand_in.jwt) as rasa:
        assert rasa.info.model == "abc123"


NO_MODEL = failure(409, "Conflict", "No agent loaded.")
NO_NLU = {"text": probe.PROBE_TEXT, "intent": {"name": None, "confidence": 0.0}, "entities": []}
ECHO = NO_NLU | {"intent": {"name": probe.PROBE_TEXT, "confidence": 1.0}}


@pytest.mark.parametrize(
    ("state", "words"),
    [
        ({"token": TOKEN}, "RASA_TOKEN"),
        ({"routes": {"/": (200, b"Hello from Rasa: 3.6.21")}}, "--enable-api"),
        ({"routes": {}}, "Check the address"),
        ({"routes": {"/model/parse": (200, b"<html>Welcome</html>")}}, "not JSON"),
        ({"routes": {"/status": NO_MODEL, "/model/parse": NO_MODEL}}, "no model loaded"),
        ({"routes": {"/model/parse": (200, NO_NLU)}}, "no NLU part"),
        ({"routes": {"/version": (200, {"version": "1.10.26"}), "/model/parse": (200, ECHO)}}, "no NLU part"),
    ],
)
def test_an_unusable_server_stops_the_run_before_it_starts(run, stand_in, state, words):
    vars(stand_in).update(state)
    outcome = run(stand_in.url)
    assert outcome.status == 3
    assert words in " ".join(outcome.err.split())
    assert not Path("out").exists()


async def test_a_closed_port_is_unusable():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(EngineUnusable, match="Cannot connect"):
            await engine(f"127.0.0.1:{closed.getsockname()[1]}").__aenter__()


async def test_a_silent_server_is_unusable(stand_in, monkeypatch):
    monkeypatch.setattr(probe, "SECONDS_PER_TRY", 0.05)
    monkeypatch.setattr(probe, "SECONDS_OF_RETRIES", 0.1)
    stand_in.faults = ["stall"] * 9
    with pytest.raises(EngineUnusable, match="No answer came"):
        await engine(stand_in.url).__aenter__()


async def test_passing_faults_do_not_stop_the_start(stand_in):
    stand_in.faults = [(429, b""), "reset", (503, b"busy")]
    async with engine(stand_in.url) as rasa:
        assert (rasa.info.version, rasa.info.model) == ("3.6.21", "abc123")


async def test_a_gateway_that_offers_only_parsing_is_enough(stand_in):
    stand_in.routes = {"/model/parse": None}
    async with engine(stand_in.url) as rasa:
        assert (rasa.info.label, rasa.info.model) == ("Rasa, unknown model", None)
        assert "/status" in rasa.info.notes[0]


async def test_an_old_model_is_known_by_its_fingerprint(stand_in):
    infos = []
    for folder, trained in (("models", 1), ("/srv", 1), ("models", 2)):
        status = {"model_file": f"{folder}/m.tar.gz", "fingerprint": {"trained_at": trained}}
        stand_in.routes["/status"] = (200, status)
        async with engine(stand_in.url) as rasa:
            infos.append(rasa.info)
    assert infos[0] == infos[1]
    assert infos[0].model != infos[2].model


@pytest.mark.parametrize("settings", [{}, {"url": "127.0.0.1:1", "model": "models"}])
async def test_it_takes_an_address_or_a_model(settings):
    with pytest.raises(InputError, match="either `url` or `model`"):
        await RasaNlu(EngineSpec("rasa", settings=settings), EngineContext()).__aenter__()
