import os
from contextlib import ExitStack
from pathlib import Path

import pytest
import tomlkit

from tests.engines.http_nlu.server import StandIn


@pytest.fixture(autouse=True)
def no_outside_proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
def serve():
    """Starts a stand-in. Give it a function of the exchange, or the one answer to send."""
    with ExitStack() as servers:

        def start(respond, tls=None):
            function = respond if callable(respond) else lambda exchange: exchange.send(respond)
            return servers.enter_context(StandIn(function, tls))

        yield start


@pytest.fixture
def run(mtt):
    """Runs truth.tsv into `out`, against an HTTP engine with these settings in mtt.toml."""

    def call(url, *flags, **settings):
        engine = {"kind": "http", "url": url, "retry_sleep": 0.001, **settings}
        Path("mtt.toml").write_text(tomlkit.dumps({"nlu": {"ours": engine}}))
        return mtt("run", "truth.tsv", "--nlu-engine", "ours", "--out", "out", "--json", *flags)

    return call
