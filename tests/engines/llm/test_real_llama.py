"""A real llama.cpp server. Its model is tiny, so these tests look at the shape of answers, not at labels."""

import os
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import httpx
import pytest

from mtt_tui.runs.scored import ScoredRun
from tests.engines.llm.chat import set_up

KEY, CONTEXT = "the-right-key", 512


@pytest.fixture(scope="module")
def llama_url(tmp_path_factory):
    if not os.environ.get("MTT_TEST_LLAMA"):
        pytest.skip("needs llama.cpp and a model: set MTT_TEST_LLAMA to what .ci/install-llama prints")
    home, log = Path(os.environ["MTT_TEST_LLAMA"]), tmp_path_factory.mktemp("llama") / "log"
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    flags = f"--host 127.0.0.1 --port {port} -t 1 -np 1 -c {CONTEXT} --offline --api-key {KEY}"
    command, url = [home / "env/bin/llama-server", "-m", home / "model.gguf"], f"http://127.0.0.1:{port}"
    with (
        log.open("w") as output,
        subprocess.Popen([*command, *flags.split()], stdout=output, stderr=output) as server,
    ):
        try:
            while not is_ready(url):
                assert server.poll() is None, log.read_text()
                time.sleep(0.1)
            yield url
        finally:
            server.kill()


def is_ready(url):
    with suppress(httpx.TransportError):
        return httpx.get(f"{url}/health", trust_env=False).is_success
    return False


@pytest.fixture
def run(mtt, llama_url):
    def call(**settings):
        set_up(**{"api_key": KEY, **settings})
        return mtt("run", "truth.tsv", "--train", "train.yml", "--nlu-engine", f"llm={llama_url}", "--json")

    return call


def test_answers_have_an_intent_a_confidence_and_tokens(run):
    done = run(fixed_examples=2)
    assert done.status in (0, 1) and "llm model.gguf at" in done.json["engines"]["nlu"]
    predictions = [answers.nlu for answers in ScoredRun.load(Path(done.json["run"])).answers]
    assert len(predictions) == 2
    for each in predictions:
        assert each.intent in ("book", "greet", "NO_INTENT") and 0 < each.confidence <= 1
        assert 100 < each.usage.input_tokens < CONTEXT and each.usage.output_tokens > 5
        for entity in each.entities:
            assert entity.label in ("city", "city.origin")
            assert (
                each.warnings
                if entity.start is None
                else each.text[entity.start :].startswith(entity.literal)
            )


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"api_key": "a-wrong-key"}, "refuses the key"),
        ({"prompt": "Think hard. " * CONTEXT}, "The prompt is too long"),
        ({"body": {"max_tokens": 2}, "prompt": "Label it."}, "answers were cut off"),
    ],
)
def test_a_set_up_that_cannot_work_stops_the_run(run, bench, settings, words):
    bench.truth(*((f"hello {number}", "greet") for number in range(20)))
    done = run(**settings)
    assert done.status == 3 and words in done.err
    assert ScoredRun.load(Path(done.json["run"])).unasked >= 15
