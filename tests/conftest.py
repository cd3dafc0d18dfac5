import json
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pytest
from hypothesis import settings

from mtt_tui.cli.main import main
from tests.paths import SHARED_DATA
from tests.reports.browser import CHROMIUM

pytest_plugins = ["tests.stand_ins.fixtures", "tests.ui.fixtures", "tests.engines.rasa.fixtures"]

REAL_FIXTURES = {"rasa_executable", "llama_url", "whisper_model", "minilm", "chromium"}

settings.register_profile("seeded", derandomize=True, max_examples=100, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Marks a test by what it uses, so that no mark is forgotten."""
    for item in items:
        if REAL_FIXTURES.intersection(item.fixturenames):
            item.add_marker("real")
        if item.path.parent.name == "ui" or "using" in item.function.__code__.co_names:
            item.add_marker("slow")


@pytest.fixture(scope="session")
def shared():
    """The folder of outside test data."""
    if not SHARED_DATA.is_dir():
        pytest.skip(f"needs the outside test data in {SHARED_DATA}")
    return SHARED_DATA


@pytest.fixture(scope="session")
def chromium():
    pytest.importorskip("playwright")
    if not CHROMIUM:
        pytest.skip("needs Chromium on PATH")


@pytest.fixture(scope="session")
def model_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(autouse=True)
def isolated(tmp_path, tmp_path_factory, model_cache, monkeypatch):
    """Each test works in an empty folder, and never sees the developer's own settings."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MTT_CACHE", str(model_cache))
    # Not `mktemp`, which lists every earlier test's folder to number a new one.
    for name in ("MTT_STATE", "MTT_CONFIG"):
        monkeypatch.setenv(name, tempfile.mkdtemp(dir=tmp_path_factory.getbasetemp()))
    monkeypatch.delenv("NO_COLOR", raising=False)


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def mtt(capsys):
    """Runs a command line in this process: `mtt("check", path, "--json")`."""

    def call(*arguments):
        try:
            # In a thread, so that async tests can run a command that starts an event loop of its own.
            with ThreadPoolExecutor(1) as pool:
                status = pool.submit(main, [str(argument) for argument in arguments]).result()
        except SystemExit as stop:
            status = stop.code
        return Outcome(status, *capsys.readouterr())

    return call
