import threading

import pytest

from tests.engines.rasa.stand_in import StandIn


@pytest.fixture(autouse=True)
def no_token(monkeypatch):
    monkeypatch.delenv("RASA_TOKEN", raising=False)


@pytest.fixture
def stand_in():
    with StandIn() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()
