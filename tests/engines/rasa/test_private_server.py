import asyncio
import json
import os
import signal
import subprocess
import sys
import tarfile
from pathlib import Path

import psutil
import pytest

from mtt_tui.config.spec import EngineSpec
from mtt_tui.engines.base import EngineContext, no_progress
from mtt_tui.engines.rasa.installation import python_of
from mtt_tui.engines.rasa.nlu import RasaNlu
from mtt_tui.model.errors import EngineUnusable, InputError
from tests.engines.rasa import stand_in

HOLDS_A_SERVER = """
import asyncio, pathlib
from mtt_tui.engines.rasa.server import PrivateServer
asyncio.run(PrivateServer(pathlib.Path("env/bin/rasa"), pathlib.Path("slow.tar.gz")).__aenter__())
"""


@pytest.fixture(autouse=True)
def stand_in_rasa(isolated, monkeypatch):
    executable = Path("env/bin/rasa")
    executable.parent.mkdir(parents=True)
    # No `exec`, so that the server is a grandchild, as it is behind many wrappers.
    executable.write_text(f'#!/bin/sh\n"{sys.executable}" "{stand_in.__file__}" "$@"\n')
    executable.chmod(0o755)
    monkeypatch.setenv("STAND_IN_NOTES", str(Path("notes.json").absolute()))


def archive(behaviour="fine", path=None):
    path = Path(path or f"{behaviour}.tar.gz")
    path.parent.mkdir(exist_ok=True)
    with tarfile.open(path, "w:gz") as file:
        file.addfile(tarfile.TarInfo(behaviour))
    return path


def engine(model, rasa="env", progress=no_progress):
    spec = EngineSpec("rasa", settings={"model": str(model), "rasa": rasa})
    return RasaNlu(spec, EngineContext(progress=progress))


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.02)


async def started():
    await until(Path("notes.json").exists)
    return json.loads(Path("notes.json").read_text())


def is_gone(notes):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(notes["pid"])], capture_output=True).stdout.strip()
    return state[:1] in (b"", b"Z") and not Path(notes["folder"]).exists()


async def test_the_newest_archive_is_served_privately_and_then_stopped():
    os.utime(archive("crash", "models/z-old.tar.gz"), (1, 1))
    archive("fine", "models/new.tar.gz")
    shown = []
    async with engine("models", progress=lambda activity, done: shown.append(activity)) as rasa:
        assert (await rasa.interpret("hi")).intent == "greet"
        assert rasa.info.label == "Rasa 3.6.21, new.tar.gz"
        notes = await started()
        assert not is_gone(notes)
    assert is_gone(notes)
    assert shown == ["Loading new.tar.gz into Rasa"]
    assert notes["interface"] == "127.0.0.1"
    assert len(notes["auth_token"]) == 32
    assert notes["environment"]["RASA_TELEMETRY_ENABLED"] == "false"
    assert str(Path.cwd()) in notes["environment"]["PYTHONPATH"].split(os.pathsep)


@pytest.mark.parametrize(("behaviour", "words"), [("crash", "named spacy"), ("unloadable", "trained by 2.8")])
async def test_a_failed_start_shows_the_log(behaviour, words):
    with pytest.raises(EngineUnusable, match=words) as raised:
        await engine(archive(behaviour)).__aenter__()
    notes = await started()
    assert is_gone(notes)
    assert notes["auth_token"] not in str(raised.value)


async def test_cancelling_the_load_stops_the_server():
    loading = asyncio.create_task(engine(archive("slow")).__aenter__())
    notes = await started()
    loading.cancel()
    await asyncio.wait([loading])
    assert is_gone(notes)


async def test_the_server_does_not_outlive_a_killed_mtt():
    archive("slow")
    with subprocess.Popen([sys.executable, "-c", HOLDS_A_SERVER]) as owner:
        try:
            notes = await started()
            assert not is_gone(notes)
        finally:
            owner.kill()
    await until(lambda: is_gone(notes))


async def test_a_server_that_dies_stops_the_run():
    async with engine(archive()) as rasa:
        notes = await started()
        os.kill(notes["pid"], signal.SIGKILL)
        await until(lambda: rasa._server._supervisor.poll() is not None)
        with pytest.raises(EngineUnusable, match="Rasa stopped"):
            await rasa.interpret("hi")


@pytest.mark.parametrize(
    ("model", "rasa", "words"),
    [
        ("fine.tar.gz", None, "no `rasa` on PATH.*--rasa PATH.*rasa=URL"),
        ("fine.tar.gz", "elsewhere", "elsewhere is not a Rasa"),
        ("absent.tar.gz", "env", "cannot be read"),
        ("env", "env", "holds no Rasa model"),
        ("env/bin/rasa", "env", "not a Rasa model"),
    ],
)
async def test_a_bad_set_up_is_an_input_error(monkeypatch, model, rasa, words):
    archive()
    monkeypatch.setenv("PATH", str(Path.cwd()))
    with pytest.raises(InputError, match=words):
        await engine(model, rasa).__aenter__()


@pytest.mark.parametrize(
    "head",
    [
        "#!{}\n",
        """#!/bin/sh\n'''exec' "{}" "$0" "$@"\n' '''\n""",
        """#!/bin/sh\n'''exec' {} "$0" "$@"\n' '''\n""",
    ],
)
def test_the_interpreter_is_read_from_the_script(head):
    Path("rasa").write_text(head.format(sys.executable) + "from rasa.__main__ import main\n")
    assert python_of(Path("rasa")) == Path(sys.executable)
    assert python_of(Path("env/bin/rasa")) is None


@pytest.mark.parametrize(("flag", "is_hidden"), [("", True), ("-I", False)])
async def test_a_wrapper_shows_no_working_token_unless_it_drops_the_environment(flag, is_hidden):
    wrapper = Path("env/bin/rasa")
    wrapper.write_text(wrapper.read_text().replace(f'"{sys.executable}"', f'"{sys.executable}" {flag}'))
    async with engine(archive()) as rasa:
        assert (await rasa.interpret("hi")).intent == "greet"
        notes = await started()
        assert (notes["auth_token"] not in psutil.Process(notes["pid"]).cmdline()) == is_hidden
