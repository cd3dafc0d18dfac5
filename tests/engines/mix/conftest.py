from pathlib import Path

import pytest

# First, because it sets up gRPC's core so that other tests can still start subprocesses.
import mtt_tui.engines.mix.channel  # noqa: F401
from mtt_tui.config.spec import EngineSpec
from mtt_tui.engines.base import EngineContext
from mtt_tui.engines.mix.asr import MixAsr
from mtt_tui.engines.mix.nlu import MixNlu
from tests.engines.mix.stand_in import CLIENT_ID, MODEL, SECRET, StandIn


@pytest.fixture
def mix():
    server = StandIn()
    yield server
    server.stop()


def _spec(server, settings):
    login = {"oauth_url": server.oauth_url, "client_id": CLIENT_ID, "client_secret": SECRET}
    url = server.http_address if settings.get("transport") == "json" else server.grpc_address
    return EngineSpec("mix", settings={"url": url, **login, **settings}, source=Path("mtt.toml").absolute())


@pytest.fixture
def nlu(mix):
    return lambda server=mix, **given: MixNlu(_spec(server, {"model_uri": MODEL, **given}), EngineContext())


@pytest.fixture
def asr(mix):
    return lambda **given: MixAsr(_spec(mix, {"real_time": False, **given}), EngineContext("eng-USA"))


@pytest.fixture(params=["grpc", "json"])
def transport(request):
    return request.param
