"""A secret stays out of everything, whatever it is called and however a server echoes it."""

import sys
from pathlib import Path

import pytest


def everything(outcome):
    files = (path for path in Path("out").rglob("*") if path.is_file())
    return outcome.out + outcome.err + "".join(path.read_text(errors="replace") for path in files)


@pytest.mark.parametrize("status", [200, 400])
@pytest.mark.parametrize(
    ("query", "headers", "secret"),
    [
        ("?jwt=aaa.bbb.ccc", {}, "aaa.bbb.ccc"),
        ("?ticket=T%2Fq9z1x8c7v6b5", {}, "q9z1x8c7v6b5"),
        ("?sesame=letmeinplease", {}, "letmeinplease"),
        ("", {"X-JWT": "ddd.eee.fff"}, "ddd.eee.fff"),
        ("", {"X-Tenant-Pin": "Hmac 77aa88bb99cc00"}, "77aa88bb99cc00"),
        ("", {"Cookie": "theme=dark; sid=c00k1e-value"}, "c00k1e-value"),
    ],
)
def test_an_echoed_parameter_or_header_is_masked(serve, run, bench, query, headers, secret, status):
    def echo(exchange):
        said = f"{exchange.path} {dict(exchange.headers)} and again {secret if headers else ''}"
        exchange.send({"intent": {"name": "hi"}, "entities": [], "message": said}, status)

    bench.truth(("hello", "hi"))
    outcome = run(serve(echo).url + query, headers=headers)
    assert outcome.status == (0 if status == 200 else 3) and secret not in everything(outcome)


def test_an_ordinary_header_value_may_also_be_an_answer(serve, run, bench):
    bench.truth(("hello", "switchboard"))
    server = serve({"intent": {"name": "switchboard"}, "entities": []})
    assert run(server.url + "?api-version=2023-04-01", headers={"X-Desk": "switchboard"}).status == 0


@pytest.mark.parametrize("flag", ["--nlu-engine=http=", "--nlu-engine=rasa=", "--proxy="])
@pytest.mark.parametrize("password", ["hun/ter2x", "hun#ter2x", "hun?ter2x", "hun ter2x/"])
def test_a_password_in_an_address_that_does_not_parse(mtt, bench, serve, monkeypatch, flag, password):
    server = serve({"intent": {"name": "hi"}, "entities": []})
    address = server.url.replace("//", f"//ann:{password}@")
    engine = [f"--nlu-engine=http={server.url}"] if "proxy" in flag else []
    arguments = ["run", str(bench.truth(("hello", "hi"))), "--out", "out", *engine, flag + address]
    monkeypatch.setattr(sys, "argv", ["mtt", *arguments])
    outcome = mtt(*arguments)
    assert outcome.status == 2 and "hun" not in everything(outcome) and "ter2x" not in everything(outcome)
