import threading
from pathlib import Path

import pytest

from tests.engines.rasa.fixtures import LIGHT_BOT
from tests.engines.rasa.stand_in import failure
from tests.engines.rasa.training_stand_in import FIRST, TrainingStandIn
from tests.experiments.project import nlu_file

TOKEN = "opensesame42"


@pytest.fixture
def server():
    with TrainingStandIn() as server:
        server.token = TOKEN
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()


def test_a_server_trains_only_with_leave_and_gets_its_model_back(mtt, server):
    engine = "--nlu-engine", f"rasa={server.url}?token={TOKEN}"
    data = "-u", nlu_file(greet=4, bye=4), "-c", LIGHT_BOT / "config.yml"
    command = "test", "nlu", *data, "--cross-validation", "-f", 2, "--jobs", 2, "--no-plot", *engine
    assert "--swap-server-model" in mtt(*command).err
    assert not server.trainings

    server.training_fault = failure(500, "TrainingError", "out of memory")
    failed = mtt(*command, "--swap-server-model")
    assert failed.status == 3 and "out of memory" in failed.out

    server.training_fault = None
    assert "held a secret" in mtt("resume", "--swap-server-model").err
    assert "--swap-server-model" in mtt("resume", *engine).err
    done = mtt("resume", *engine, "--swap-server-model")
    assert done.status == 0 and "keeps what it trained" in done.err
    assert server.loaded == FIRST
    assert not [path for path in Path().rglob("*") if path.is_file() and TOKEN.encode() in path.read_bytes()]


def test_training_reaches_a_server_as_testing_does(mtt, server, monkeypatch):
    server.token, server.jwt = None, "a.signed.token"
    monkeypatch.setenv("BOT_JWT", server.jwt)
    Path("mtt.toml").write_text(f'[nlu.bot]\nkind = "rasa"\nurl = "{server.url}"\njwt = "${{BOT_JWT}}"\n')
    data = "-u", nlu_file(greet=4, bye=4), "-c", LIGHT_BOT / "config.yml", "--cross-validation", "-f", 2
    command = "test", "nlu", *data, "--no-plot", "--nlu-engine", "bot", "--swap-server-model"
    assert mtt(*command).status == 0 and len(server.trainings) == 2
    assert not [path for path in Path().rglob("*") if path.is_file() and b"a.signed" in path.read_bytes()]
    refused = mtt(*command, "--ca-file", "absent.pem")
    assert "No certificate could be read" in refused.out + refused.err
