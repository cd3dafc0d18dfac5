import email
import io
import wave
from pathlib import Path

import pytest
import tomlkit

from mtt_tui.engines.openai_api import key_headers


@pytest.fixture
def recognise(mtt, bench, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-from-the-environment")

    def call(url, *flags, rows=1, **settings):
        bench.truth(*[("leave on March ninth", "book")] * rows)
        bench.asr({f"{number}.wav": {} for number in range(1, rows + 1)})
        Path("mtt.toml").write_text(
            tomlkit.dumps({"asr": {"ours": {"kind": "openai", "url": url, **settings}}})
        )
        return mtt(
            "run", "truth.tsv", "--mode", "asr", "--asr-engine", "ours", "--out", "out", "--json", *flags
        )

    return call


def form_of(request):
    _, headers, body = request
    message = email.message_from_bytes(f"Content-Type: {headers['content-type']}\r\n\r\n".encode() + body)
    parts = message.get_payload()
    return {
        part.get_param("name", header="content-disposition"): part.get_payload(decode=True) for part in parts
    }


def test_a_clip_is_sent_as_a_wav_with_the_model_prompt_and_language(serve, recognise):
    server = serve({"text": " Leave on March 9th."})
    outcome = recognise(
        server.url, "--language", "eng-USA", model="big", prompt="Oslo", api_key="${OPENAI_API_KEY}"
    )
    assert (outcome.status, outcome.json["word_error_rate"]) == (0, 0)
    form = form_of(server.requests[0])
    with wave.open(io.BytesIO(form.pop("file"))) as sent, wave.open("audio/1.wav") as clip:
        assert (sent.getframerate(), sent.readframes(9999)) == (8000, clip.readframes(9999))
    assert form == {"model": b"big", "prompt": b"Oslo", "language": b"en", "response_format": b"json"}
    assert server.requests[0][1]["authorization"] == "Bearer sk-from-the-environment"


def test_a_vocabulary_follows_the_prompt(serve, recognise):
    server = serve({"text": "Leave on March 9th."})
    Path("words.txt").write_text("Tromsø\nLa Jolla\n")
    recognise(server.url, "--vocabulary", "words.txt", prompt="A booking.")
    assert form_of(server.requests[0])["prompt"].decode() == "A booking. Tromsø, La Jolla"


@pytest.mark.parametrize("path", ["", "/v1/", "/v1/audio/transcriptions"])
def test_another_server_gets_neither_the_environments_key_nor_a_guessed_language(serve, recognise, path):
    server = serve({"text": ""})
    assert recognise(server.url + path).json["word_error_rate"] == 1
    address, headers, _ = server.requests[0]
    assert (address, headers["authorization"]) == ("/v1/audio/transcriptions", None)
    assert "language" not in form_of(server.requests[0])


@pytest.mark.parametrize(
    ("url", "sent"),
    [
        ("https://api.openai.com/v1", True),
        ("http://api.openai.com/v1", False),
        ("https://api.openai.com.test", False),
    ],
)
def test_only_openai_gets_the_environments_key_unasked(monkeypatch, url, sent):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-from-the-environment")
    assert bool(key_headers(url, None, None)) is sent


def test_azure_takes_the_key_in_its_own_header(serve, recognise):
    server = serve({"text": "leave"})
    recognise(f"{server.url}/openai/deployments/w?api-version=1", api_key="azure-key-1")
    address, headers, _ = server.requests[0]
    assert address == "/openai/deployments/w/audio/transcriptions?api-version=1"
    assert (headers["api-key"], headers["authorization"]) == ("azure-key-1", None)


@pytest.mark.parametrize(
    "answer", [{"detail": "Busy"}, {"text": None, "error": "Busy"}, b"<p>Busy</p>", ["Busy"]]
)
def test_an_answer_without_text_is_an_error_and_not_silence(bench, serve, recognise, answer):
    outcome = recognise(serve(answer).url)
    assert (outcome.status, outcome.json["word_error_rate"]) == (3, None)
    assert "Busy" in bench.cases("out")[0]["error"]


def test_an_empty_account_stops_the_run_at_once(serve, recognise):
    error = {"message": "You exceeded your quota.", "code": "insufficient_quota"}
    server = serve(lambda exchange: exchange.send({"error": error}, 429))
    outcome = recognise(server.url, "--concurrency", "1", rows=10)
    assert (outcome.status, len(server.requests)) == (3, 1)
    assert "Add credit" in " ".join(outcome.err.split())


@pytest.mark.parametrize(
    ("settings", "model", "field"),
    [({}, b"whisper-1", "language"), ({"model": "gpt-transcribe"}, b"gpt-transcribe", "languages[]")],
)
def test_each_model_gets_the_language_in_its_own_field(serve, recognise, settings, model, field):
    server = serve({"text": "hallo"})
    recognise(server.url, "--language", "de", **settings)
    form = form_of(server.requests[0])
    assert {name: form[name] for name in form if name.startswith("language")} == {field: b"de"}
    assert form["model"] == model
