import base64
import html
import json
import socket
import ssl
import time
from pathlib import Path

import pytest
import trustme

from tests.engines.http_nlu.server import parse

PAGE = b"<html><style>p {}</style><h1>Down for maintenance</h1></html>"
SECRET = "s3cr3t/Zq<9>&x"
FAULTS = {
    "error page": (lambda e: e.send(PAGE, 502), "HTTP 502: Down for maintenance"),
    "page with 200": (lambda e: e.send(PAGE), "not JSON: Down for maintenance"),
    "broken JSON": (lambda e: e.send(b'{"intent": {"na'), "not JSON"),
    "null": (lambda e: e.send(None), "`intent` (intent.name) is missing"),
    "deep JSON": (lambda e: e.send(b"[" * 600 + b"]" * 600), "levels deep"),
    "no entities": (lambda e: e.send({"intent": {"name": "greet"}}), "`entities` (entities) is missing"),
    "number as intent": (lambda e: e.send(parse(7)), "must be text, and is 7"),
    "text as confidence": (lambda e: e.send(parse(confidence="high")), "must be a number"),
    "nameless entity": (lambda e: e.send(parse("greet", {"value": "x"})), "`entity_name`"),
    "far offsets": (
        lambda e: e.send(parse("greet", {"entity": "x", "start": 1, "end": 99})),
        "outside the text",
    ),
    "negative offset": (lambda e: e.send(parse("greet", {"entity": "x", "start": -2, "end": 3})), "outside"),
    "refusal": (lambda e: e.send({"error": {"message": "Too long"}}, 400), "HTTP 400: Too long"),
    "huge": (lambda e: e.send({**parse(), "padding": "x" * 9_000_000}), "longer than 8 MB"),
    "endless": (lambda e: e.send_endlessly(b" " * 65536), "longer than 8 MB"),
    "slow drip": (lambda e: e.send_endlessly(b" ", pause=0.05), "No answer within 1.5 s"),
    "reset": (lambda e: e.reset(), "connection broke"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_bad_answer_costs_one_row_and_gives_the_reason(bench, serve, run, fault):
    misbehave, reason = FAULTS[fault]
    server = serve(lambda exchange: misbehave(exchange) if exchange.text == "bad" else exchange.send(parse()))
    bench.truth(("hi", "greet"), ("bad", "greet"), ("hello", "greet"))
    outcome = run(server.url, "--retries", "0", "--timeout", "1.5" if fault == "slow drip" else "60")
    cases = bench.cases("out")
    assert [case["status"] for case in cases] == ["passed", "server_failed", "passed"]
    assert (outcome.status, outcome.json["intent"]["accuracy"]) == (3, 1)
    assert reason in cases[1]["error"]


def test_passing_faults_are_retried_and_retry_after_is_obeyed(bench, serve, run):
    times = []
    steps = [
        lambda e: e.send(b"", 429, {"Retry-After": "0.3"}),
        lambda e: e.reset(),
        lambda e: e.send(parse()),
    ]

    def respond(exchange):
        times.append(time.monotonic())
        steps.pop(0)(exchange)

    bench.truth(("hi", "greet"))
    assert run(serve(respond).url).status == 0
    assert len(times) == 3 and times[1] - times[0] >= 0.3


def test_a_wrong_address_stops_a_long_run(bench, run):
    bench.truth(*((f"hi {number}", "greet") for number in range(2000)))
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        outcome = run(f"http://127.0.0.1:{deaf.getsockname()[1]}")
    assert outcome.status == 3 and "Check the address" in " ".join(outcome.err.split())
    assert sum("Cannot connect" in case["error"] for case in bench.cases("out")) < 20


@pytest.mark.parametrize(("status", "remedy"), [(401, "Check the credentials"), (404, "Check the address")])
def test_a_refusal_stops_a_long_run(bench, serve, run, status, remedy):
    server = serve(lambda exchange: exchange.send({"message": "No"}, status))
    bench.truth(*((f"hi {number}", "greet") for number in range(2000)))
    outcome = run(server.url)
    assert outcome.status == 3 and remedy in " ".join(outcome.err.split())
    assert len(server.requests) < 20


@pytest.mark.parametrize("trusted", [True, False])
def test_a_private_authority_is_trusted_only_when_named(bench, serve, run, trusted):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path("ca.pem")
    bench.truth(("hi", "greet"))
    outcome = run(serve(parse(), tls).url, *(["--ca-file", "ca.pem"] if trusted else []))
    assert (outcome.status, "--ca-file" in outcome.err) == ((0, False) if trusted else (3, True))


def test_requests_go_through_the_proxy(bench, serve, run):
    proxy, origin = serve(parse()), serve(parse("other"))
    bench.truth(("hi", "greet"))
    outcome = run(f"{origin.url}/parse", "--proxy", proxy.url.replace("://", "://ann:proxy-pass@"))
    ((path, headers, _),) = proxy.requests
    assert (outcome.status, path, origin.requests) == (0, f"{origin.url}/parse", [])
    assert base64.b64decode(headers["proxy-authorization"].split()[1]) == b"ann:proxy-pass"
    assert b"proxy-pass" not in everything_written(outcome)


def everything_written(outcome):
    files = b"".join(path.read_bytes() for path in Path("out").rglob("*") if path.is_file())
    return files + (outcome.out + outcome.err).encode()


def echo(exchange):
    said = f"{exchange.path} {exchange.headers['authorization']} {exchange.headers['x-api-key']}"
    answers = {
        "page": (f"<p>{html.escape(said)}</p>".encode(), 500),
        "escaped": (json.dumps({"you sent": said}).replace("/", "\\/").encode(), 400),
        "missing": ({"you sent": said}, 200),
        "good": ({**parse(), "debug": said}, 200),
        "entity": (parse("greet", {"entity": "x", "value": said}), 200),
    }
    exchange.send(*answers[exchange.text])


@pytest.mark.parametrize("place", ["bearer", "header", "variable", "query", "url query", "url password"])
def test_no_secret_is_shown_or_stored_even_if_the_server_echoes_it(
    mtt, bench, serve, run, monkeypatch, place
):
    # Secrets stay registered for the life of the process, so each place needs its own.
    mark = place.replace(" ", "") + "Xy7"
    server, secret = serve(echo), f"{mark}{SECRET}"
    monkeypatch.setenv("OURS", secret)
    bench.truth(*((text, "greet") for text in ("good", "page", "escaped", "missing", "entity")))
    settings = {
        "bearer": {"headers": {"Authorization": f"Bearer {secret}"}},
        "header": {"headers": {"X-Api-Key": secret}},
        "variable": {"query": {"v": "${OURS}"}},
        "query": {"query": {"subscription-key": secret}},
    }
    urls = {
        "url query": f"{server.url}/?token={mark}",
        "url password": server.url.replace("://", f"://a:{mark}@"),
    }
    if place in urls:
        outcome = mtt(
            "run", "truth.tsv", "--nlu-engine", f"http={urls[place]}", "--out", "out", "--retries", "0"
        )
    else:
        outcome = run(server.url, "--retries", "0", **settings[place])
    sent = base64.b64encode(f"a:{mark}".encode()).decode() if place == "url password" else mark
    assert len(server.requests) == 5 and all(
        sent in f"{path}{headers}" for path, headers, _ in server.requests
    )
    assert [case["status"] for case in bench.cases("out")] == ["passed", *["server_failed"] * 4]
    written = everything_written(outcome)
    assert b"***" in written and mark.encode() not in written and sent.encode() not in written
