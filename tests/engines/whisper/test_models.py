"""Getting a model, from a stand-in hub and from folders."""

import asyncio
import hashlib
import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from mtt_tui.config.spec import EngineSpec
from mtt_tui.engines.base import EngineContext
from mtt_tui.engines.whisper.engine import LocalWhisper
from mtt_tui.engines.whisper.models import prepare_model
from mtt_tui.model.errors import EngineUnusable, InputError

pytest.importorskip("faster_whisper")

READY = {"config.json": b"{}", "tokenizer.json": b"{}", "model.bin": bytes(25_000_000)}
ORIGINAL = "config.json generation_config.json preprocessor_config.json tokenizer.json model.safetensors"


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests += 1
        body = self.server.files.get(self.path.rpartition("/")[2])
        self.send_response(self.server.status if body is not None else 404)
        if body is None:
            self.send_header("X-Error-Code", "EntryNotFound")
        self.send_header("X-Repo-Commit", "0" * 40)
        self.send_header("ETag", hashlib.sha256(self.path.encode()).hexdigest())
        self.send_header("Content-Length", str(len(body or b"")))
        self.end_headers()
        return body or b""

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MTT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "whisper"


@pytest.fixture
def hub(cache, tmp_path, monkeypatch):
    from huggingface_hub import constants

    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.files, server.status, server.requests = dict(READY), 200, 0
    address = f"http://127.0.0.1:{server.server_port}"
    monkeypatch.setattr(constants, "ENDPOINT", address)
    template = address + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def folders(cache):
    return [path.name for path in cache.iterdir() if path.is_dir()]


def test_a_download_reports_progress_and_is_not_repeated(hub, cache):
    shares = []
    model = prepare_model("team/model", lambda activity, done: shares.append(done))
    known = [share for share in shares if share is not None]
    assert len(known) > 1 and known == sorted(known) and known[-1] == 1
    assert (model.folder / "model.bin").read_bytes() == READY["model.bin"]
    asked = hub.requests
    assert prepare_model("team/model") == model
    assert hub.requests == asked
    assert folders(cache) == ["team--model"]


def test_two_first_uses_at_once_share_one_model(hub, cache):
    async def both():
        return await asyncio.gather(*(asyncio.to_thread(prepare_model, "team/model") for _ in range(2)))

    first, second = asyncio.run(both())
    assert first == second
    assert folders(cache) == ["team--model"]


def test_with_no_network_the_message_offers_a_folder_and_a_retry_works(hub, cache, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
        with pytest.raises(EngineUnusable, match=r"Could not download team/model.*local=FOLDER"):
            prepare_model("team/model")
    assert folders(cache) == []
    assert prepare_model("team/model").folder.is_dir()


def test_a_model_that_the_hub_refuses_is_bad_input(hub):
    hub.status = 401
    with pytest.raises(InputError, match=r"no team/model open to you.*local=FOLDER"):
        prepare_model("team/model")


def test_another_kind_of_model_is_refused_before_its_weights_are_fetched(hub):
    hub.files["config.json"] = json.dumps({"model_type": "wav2vec2"}).encode()
    with pytest.raises(InputError, match="is a wav2vec2 model"):
        prepare_model("team/model")


def test_cancelling_stops_the_download_and_keeps_no_part_of_it(hub, cache):
    started, cancelled = threading.Event(), threading.Event()

    def progress(activity, done):
        if done:
            started.set()
            cancelled.wait(30)

    async def start_and_cancel():
        engine = LocalWhisper(EngineSpec("local", "team/model"), EngineContext(progress=progress))
        task = asyncio.create_task(engine.__aenter__())
        await asyncio.to_thread(started.wait, 30)
        task.cancel()
        await asyncio.wait([task])
        cancelled.set()

    asyncio.run(start_and_cancel())
    assert started.is_set()
    assert folders(cache) == []


@pytest.mark.parametrize("target", ["huge", "./gone", "/no/such/folder", "models/gone", "~nobody/x"])
def test_a_mistyped_size_or_folder_is_not_sent_to_the_hub(hub, target):
    Path("models").mkdir()
    with pytest.raises(InputError, match=r"not a Whisper model.*tiny, base"):
        prepare_model(target)
    assert hub.requests == 0


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ("", "lacks config.json"),
        ("config.json model.bin", "lacks tokenizer.json"),
        ("config.json model.bin tokenizer.json", "cannot be loaded"),
        (ORIGINAL, "damaged, or not a Whisper model"),
    ],
)
async def test_a_bad_folder_is_explained(cache, names, message):
    Path("model").mkdir()
    for name in names.split():
        Path("model", name).write_text("{}")
    with pytest.raises(InputError, match=f"^model: .*{message}"):
        await LocalWhisper(EngineSpec("local", "model"), EngineContext()).__aenter__()


def test_a_cache_that_cannot_be_written_is_explained(hub, cache):
    cache.parent.touch()
    with pytest.raises(InputError, match="MTT_CACHE"):
        prepare_model("team/model")


def test_bfloat16_weights_are_read():
    """In a process of its own, where nothing else has taught NumPy that type."""
    header = json.dumps({"model.w": {"dtype": "BF16", "shape": [2], "data_offsets": [0, 4]}}).encode()
    Path("w.safetensors").write_bytes(len(header).to_bytes(8, "little") + header + b"\xc0\x3f\x00\xc0")
    program = (
        "from mtt_tui.engines.whisper.convert import _Weights, safe_open;"
        "print(_Weights(safe_open('w.safetensors', 'np'))['w'].tolist())"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[1.5, -2.0]\n"
