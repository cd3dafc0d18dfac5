"""Real Rasa for the tests that need it. They skip unless $MTT_TEST_RASA names its executable."""

import asyncio
import fcntl
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from mtt_tui.engines.rasa.server import PrivateServer

LIGHT_BOT = Path(__file__).parent / "light_bot"


def train(executable, config, data, archive):
    command = ["train", "nlu", "-c", config, "-u", data, "--out", ".", "--fixed-model-name", archive.name]
    done = subprocess.run(
        [executable, *command],
        cwd=archive.parent,
        env={**os.environ, "RASA_TELEMETRY_ENABLED": "false"},
        capture_output=True,
        text=True,
    )
    assert archive.exists(), done.stdout + done.stderr
    return archive


@contextmanager
def serving(executable, archive):
    """Gives the server's address, token included, to code that runs event loops of its own."""
    server = PrivateServer(executable, archive)
    loop = asyncio.new_event_loop()
    try:
        loop.run_until_complete(server.__aenter__())
        yield f"{server.url}?token={server.token}"
    finally:
        loop.run_until_complete(server.__aexit__())
        loop.close()


@pytest.fixture(scope="session")
def rasa_executable():
    if not os.environ.get("MTT_TEST_RASA"):
        pytest.skip("needs Rasa 3: set MTT_TEST_RASA to its `rasa` (.ci/install-rasa prints one)")
    return Path(os.environ["MTT_TEST_RASA"])


@pytest.fixture(scope="session")
def rasa_model(rasa_executable, tmp_path_factory):
    """A light NLU model, trained once for all of xdist's workers."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "light_bot"
    folder.mkdir(exist_ok=True)
    archive = folder / "light.tar.gz"
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not archive.exists():
            train(rasa_executable, LIGHT_BOT / "config.yml", LIGHT_BOT / "nlu.yml", archive)
    return archive


@pytest.fixture(scope="session")
def rasa_url(rasa_executable, rasa_model):
    """A running server with `rasa_model` loaded."""
    with serving(rasa_executable, rasa_model) as url:
        yield url
