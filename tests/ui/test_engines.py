import json
import stat
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from mtt_tui.config.variables import secrets_file
from mtt_tui.runs.lock import is_live
from tests.paths import SAMPLE
from tests.ui.driver import using


class Transcriber(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        key = self.headers.get("Authorization")
        good = key == "Bearer right-key"
        body = json.dumps({"text": "hello"} if good else {"error": {"message": f"{key} is wrong"}}).encode()
        self.send_response(200 if good else 401)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def transcriber():
    with ThreadingHTTPServer(("127.0.0.1", 0), Transcriber) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        yield f"http://127.0.0.1:{server.server_port}/v1"
        server.shutdown()


async def fill(user, name, value):
    while user.app.focused.name != name:
        await user.press("tab")
    user.app.focused.value = value


async def test_trying_a_sentence_on_the_baseline():
    async with using(truth=SAMPLE / "truth.tsv") as user:
        await user.press("E")
        await user.sees("(•) local", "( ) rasa")
        await user.press("A")
        await user.sees("✓ built-in baseline")
        await user.type("fly to LA")
        await user.press("enter")
        await user.sees("‹LA›eArrivalCity", "Los Angeles", "ranking")


async def test_setting_up_testing_and_using_an_engine(bench, transcriber):
    bench.asr({"1.wav": {}})
    async with using(truth=bench.truth(("hello", "greet"))) as user:
        await user.press("E")
        await user.sees("( ) openai")
        await user.press("end")
        while "openai" not in user.cursor_line:
            await user.press("up")
        await user.press("enter")
        await user.press("enter")
        await user.sees("url is needed")
        await fill(user, "url", transcriber)
        await fill(user, "api_key", "wrong-key")
        await user.press("enter")
        await user.sees("(•) my-openai")
        await user.press("A")
        await user.sees("✗", "HTTP 401", "*** is wrong")
        await user.press("escape", "e")
        await fill(user, "api_key", "right-key")
        await user.press("enter")
        await user.until(lambda: "Set up" not in user.screen)
        await user.press("b", "M", "M", "r")
        await user.sees("finished", "✓ 1", "WER 0.0%")
    assert "right-key" in secrets_file().read_text()
    assert stat.S_IMODE(secrets_file().stat().st_mode) == 0o600
    assert not [path for path in Path().rglob("*") if path.is_file() and b"right-key" in path.read_bytes()]


async def test_rerunning_from_the_app(bench, mtt):
    truth = bench.truth(("one", "wrong"), ("two", "other"))
    mtt("run", truth, "--nlu-engine", bench.nlu({"$model": "v1", "two": {"error": "busy"}}), "--out", "run")
    bench.nlu({"$model": "v1"})
    async with using(run_folder=Path("run")) as user:
        await user.sees("✓ 0  ✗ 1  ! 1")
        await user.press("r", "e")
        await user.sees("✓ 1  ✗ 1  ! 0", "finished")
        bench.nlu({"$model": "v2", "one": {"intent": "wrong"}})
        await user.press("r", "f")
        await user.sees("has changed", "go on anyway")
        await user.press("f")
        await user.sees("✓ 2  ✗ 0", "mixes the answers")


async def test_a_detached_run_outlives_the_app_and_is_watched_from_another(bench):
    truth = bench.truth(("one", "other"), ("two", "other"), ("three", "other"))
    engine = bench.nlu({"two": {"wait_for": "go"}, "three": {"wait_for": "never"}})
    async with using(truth=truth, nlu_engine=engine, out=Path("run")) as user:
        await user.press("r")
        await user.sees("two interpreting")
        await user.press(":detach", "q")
    assert is_live(Path("run"))
    async with using(run_folder=Path("run")) as user:
        await user.sees("two interpreting")
        Path("go").touch()
        await user.sees("three interpreting")
        await user.press("c")
        await user.sees("stopped at 2/3")
        Path("never").touch()
        await user.press("r", "r")
        await user.sees("finished", "✓ 3")
