import asyncio
import socket
import time
from contextlib import suppress
from types import SimpleNamespace

import pytest
import trustme

from mtt_tui.engines.mix.endpoint import read_endpoint
from mtt_tui.model.errors import EngineRefused, EngineUnusable, InputError, TransientEngineError
from tests.engines.mix.stand_in import CLIENT_ID, StandIn


async def greeted(engine):
    async with engine:
        return (await engine.interpret("hi")).intent == "iGreet"


async def test_an_id_that_is_already_escaped_is_not_escaped_again(nlu):
    assert await greeted(nlu(client_id=CLIENT_ID.replace(":", "%3A")))


@pytest.mark.parametrize("wrong", [{"client_secret": "wrong-secret"}, {"oauth_scopes": "tts"}])
async def test_bad_credentials_stop_the_start_and_are_not_echoed(nlu, wrong):
    with pytest.raises(EngineUnusable, match="refused the credentials") as raised:
        await nlu(**wrong).__aenter__()
    assert "wrong-secret" not in str(raised.value)
    assert "YXBwSU" not in str(raised.value)


async def test_a_token_is_renewed_once_and_ahead_of_its_expiry(mix, nlu, transport, monkeypatch):
    async with nlu(transport=transport) as engine:
        for seconds, tokens in ((800, 1), (850, 2)):
            clock = SimpleNamespace(time=lambda seconds=seconds: time.time() + seconds)
            monkeypatch.setattr("mtt_tui.engines.mix.oauth.time", clock)
            await asyncio.gather(*(engine.interpret("hi") for _ in range(5)))
            assert (len(mix.tokens), mix.refusals) == (tokens, [])


async def test_requests_that_are_refused_together_share_one_renewal(mix, nlu, transport):
    async with nlu(transport=transport) as engine:
        mix.tokens.clear()
        await asyncio.gather(*(engine.interpret("hi") for _ in range(5)))
    assert (len(mix.tokens), len(mix.nlu_requests)) == (1, 5)


async def test_a_new_token_is_tried_only_once_and_never_shown(mix, nlu, transport):
    mix.uses_per_token = 0
    with pytest.raises(EngineRefused, match=r"expired: Bearer \*\*\*"):
        await greeted(nlu(transport=transport))
    assert len(mix.tokens) == 2


@pytest.mark.parametrize("wrong", [{"oauth_scopes": "asr"}, {"model_uri": "urn:x"}, {"oauth_enabled": False}])
async def test_a_wrong_set_up_is_a_refusal(nlu, transport, wrong):
    with pytest.raises(EngineRefused):
        await greeted(nlu(transport=transport, **wrong))


async def test_the_rate_limit_passes(mix, nlu, transport):
    mix.rate_limit = 0
    with pytest.raises(TransientEngineError, match="too many requests") as raised:
        await greeted(nlu(transport=transport))
    assert raised.value.retry_after == (1 if transport == "grpc" else None)


async def test_a_self_hosted_server_gets_no_token(mix, nlu, transport):
    mix.oauth = False
    assert await greeted(nlu(transport=transport, oauth_enabled=False))
    assert not mix.tokens


async def test_a_closed_port_stops_the_start(nlu):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(EngineUnusable, match="Cannot connect"):
            await nlu(url=f"127.0.0.1:{reserved.getsockname()[1]}").__aenter__()


async def test_tls_never_falls_back_to_clear(mix, nlu):
    with pytest.raises(EngineUnusable, match="over TLS"):
        await greeted(nlu(tls=True))
    assert not mix.nlu_requests


async def test_a_private_authority_is_trusted_only_when_named(nlu, transport):
    authority = trustme.CA()
    authority.cert_pem.write_to_path("ca.pem")
    server = StandIn(authority.issue_cert("127.0.0.1"))
    try:
        assert await greeted(nlu(server, transport=transport, ca_file="ca.pem"))
        with pytest.raises(EngineUnusable, match="--ca-file"):
            await greeted(nlu(server, transport=transport, oauth_enabled=False, tls=True))
    finally:
        server.stop()


async def test_grpc_goes_through_the_proxy(mix, nlu, monkeypatch):
    monkeypatch.delenv("no_proxy", raising=False)
    mix.oauth, asked = False, []

    async def pipe(reader, writer):
        with suppress(ConnectionError):
            while data := await reader.read(65536):
                writer.write(data)
        writer.close()

    async def tunnel(reader, writer):
        asked.append((await reader.readuntil(b"\r\n\r\n")).decode().split()[:2])
        far_reader, far_writer = await asyncio.open_connection(*mix.grpc_address.split(":"))
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        await asyncio.gather(pipe(reader, far_writer), pipe(far_reader, writer))

    async with await asyncio.start_server(tunnel, "127.0.0.1", 0) as proxy:
        url = f"http://127.0.0.1:{proxy.sockets[0].getsockname()[1]}"
        assert await greeted(nlu(oauth_enabled=False, proxy=url))
    assert asked == [["CONNECT", mix.grpc_address]]


def endpoint(url, **settings):
    usual = {
        "tls": None,
        "ca_file": None,
        "proxy": None,
        "oauth_enabled": True,
        "oauth_url": "https://a.test",
    }
    return read_endpoint({**usual, "url": url, **settings}, None).url


@pytest.mark.parametrize(
    ("url", "settings", "expected"),
    [
        ("n.test", {}, "https://n.test:443"),
        ("n.test:80", {}, "https://n.test:80"),
        ("localhost:80", {}, "https://localhost:80"),
        ("n.test:80", {"oauth_url": "http://a.test"}, "https://n.test:80"),
        ("[::1]:80", {"oauth_url": "http://a.test"}, "http://[::1]:80"),
        ("[::1]:80", {"oauth_url": "http://a.test", "proxy": "p.test"}, "https://[::1]:80"),
        ("n.test:80", {"tls": False}, "http://n.test:80"),
        ("http://n.test:81/", {}, "http://n.test:81"),
        ("n.test:80", {"oauth_enabled": False}, "http://n.test:80"),
        ("n.test:443", {"oauth_enabled": False}, "https://n.test:443"),
        ("n.test:80", {"oauth_enabled": False, "ca_file": "ca.pem"}, "https://n.test:80"),
    ],
)
def test_when_tls_is_used(url, settings, expected):
    assert endpoint(url, **settings) == expected


@pytest.mark.parametrize(
    "url", ["n.test:port", "n.test:99999", "ftp://n.test", "n.test/path", "http://n.test"]
)
def test_a_bad_or_contradictory_address_is_refused(url):
    with pytest.raises(InputError):
        endpoint(url, tls=True)
