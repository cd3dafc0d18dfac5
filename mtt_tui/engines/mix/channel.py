"""A gRPC channel for raw bytes, with the user's CA and proxy, and errors in our terms."""

import asyncio
import os
import re
import ssl
from collections.abc import AsyncGenerator, AsyncIterator, Mapping
from contextlib import suppress
from pathlib import Path
from urllib.request import getproxies, proxy_bypass

# gRPC's core reads these as it loads. It would write over the app's screen, and stall every subprocess.
os.environ.setdefault("GRPC_VERBOSITY", "NONE")
os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")

import grpc
import httpx

from mtt_tui.engines.http_client import MOST_BYTES, SECONDS_TO_CONNECT
from mtt_tui.engines.mix.endpoint import Endpoint, is_loopback
from mtt_tui.engines.mix.status import TokenRefused, reason
from mtt_tui.model.errors import (
    EngineError,
    EngineRefused,
    EngineUnreachable,
    EngineUnusable,
    InputError,
    TransientEngineError,
)
from mtt_tui.text.secrets import redact

RATE_LIMIT_PAUSE = 1.0
SECONDS_OF_GRACE = 1
_FAILED_WRITE = "Internal error from Core"
_HEALTH_CHECK = "/grpc.health.v1.Health/Check"
_TRANSIENT = {"ABORTED", "CANCELLED", "DEADLINE_EXCEEDED", "INTERNAL", "RESOURCE_EXHAUSTED", "UNAVAILABLE"}
_REFUSED = {
    "PERMISSION_DENIED": "Check `oauth_scopes`.",
    "NOT_FOUND": "Check the URNs.",
    "UNIMPLEMENTED": "Check the address.",
}
_NO_CONNECTION = re.compile(r"failed to connect|resolving|resolution|lookup failed", re.IGNORECASE)
_NOT_TRUSTED = re.compile(r"CERTIFICATE_VERIFY_FAILED|verification (check )?failed", re.IGNORECASE)
_OPTIONS = {
    "grpc.max_receive_message_length": MOST_BYTES,
    # Despite its name, this is how long one attempt to connect may take.
    "grpc.min_reconnect_backoff_ms": SECONDS_TO_CONNECT * 1000,
    # Calls fail at once between attempts, so long pauses would use up the runner's retries.
    "grpc.initial_reconnect_backoff_ms": 100,
    "grpc.max_reconnect_backoff_ms": 1000,
    "grpc.use_local_subchannel_pool": 1,
}


class Channel:
    """It sets no deadline and never retries: the runner does both."""

    def __init__(self, endpoint: Endpoint, ca_file: str | None, proxy: str | None) -> None:
        self._endpoint = endpoint
        target = f"dns:///{endpoint.address}"
        options = [*_OPTIONS.items(), _proxy_option(endpoint, proxy)]
        if endpoint.tls:
            credentials = grpc.ssl_channel_credentials(_trusted(ca_file))
            self._channel = grpc.aio.secure_channel(target, credentials, options)
        else:
            self._channel = grpc.aio.insecure_channel(target, options)

    async def connect(self) -> None:
        """Stops a run with a wrong address at once, where retries would take their pauses first."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._channel.channel_ready(), SECONDS_OF_GRACE)
            return
        try:
            # Only a call tells why there is no connection. It waits for an attempt that is under way.
            await asyncio.wait_for(self.call(_HEALTH_CHECK, b"", {}), 2 * SECONDS_TO_CONNECT)
        except TimeoutError:
            raise EngineUnusable(f"{self._endpoint.address} did not answer. Check the address.") from None
        except (EngineUnreachable, EngineUnusable) as error:
            raise EngineUnusable(str(error)) from None
        except EngineError:
            return  # Even a refusal shows that the server is there.

    async def close(self) -> None:
        await self._channel.close(None)

    async def call(self, method: str, request: bytes, headers: Mapping[str, str]) -> bytes:
        send: grpc.aio.UnaryUnaryMultiCallable[bytes, bytes] = self._channel.unary_unary(method)
        try:
            response = await send(request, metadata=(*headers.items(),))
        except grpc.aio.AioRpcError as error:
            raise self._translated(error) from None
        return response or b""

    async def stream(
        self, method: str, requests: AsyncIterator[bytes], headers: Mapping[str, str]
    ) -> AsyncGenerator[bytes, None]:
        """Closing the generator ends the call."""
        send: grpc.aio.StreamStreamMultiCallable[bytes, bytes] = self._channel.stream_stream(method)
        call = send(metadata=(*headers.items(),))
        # gRPC's own writer would outlive a call that the server ends early.
        writer = asyncio.create_task(_write(call, requests))
        try:
            async for response in call:
                yield response
        except grpc.aio.AioRpcError as error:
            if error.details() == _FAILED_WRITE:
                raise self._translated(await _refusal(send(metadata=(*headers.items(),))) or error) from None
            raise self._translated(error) from None
        finally:
            call.cancel()
            writer.cancel()
            await asyncio.wait([writer])

    def _translated(self, error: grpc.aio.AioRpcError) -> EngineError:
        code, details = error.code().name, error.details() or ""
        text = reason(f"gRPC {code}", details).rstrip(".")
        metadata = [*(error.initial_metadata() or ()), *(error.trailing_metadata() or ())]
        if ("x-envoy-ratelimited", "true") in metadata:
            return TransientEngineError(f"{text}. Mix's rate limit was reached.", RATE_LIMIT_PAUSE)
        if code == "UNAVAILABLE" and _NO_CONNECTION.search(details):
            return self._not_connected(details)
        if code == "UNAUTHENTICATED":
            return TokenRefused(text)
        if code in _REFUSED:
            return EngineRefused(f"{text}. {_REFUSED[code]}")
        if code == "RESOURCE_EXHAUSTED" and "larger than max" in details:
            return EngineError(text)
        return TransientEngineError(text) if code in _TRANSIENT else EngineError(text)

    def _not_connected(self, details: str) -> EngineError:
        address, cause = self._endpoint.address, reason(details.rpartition("last error: ")[2]).rstrip(".")
        if _NOT_TRUSTED.search(details):
            remedy = "Check the host's name, and give its authority's certificate with --ca-file."
            return EngineUnusable(f"{address} is not trusted: {cause}. {remedy}")
        way, other = ("over TLS", "false") if self._endpoint.tls else ("without TLS", "true")
        return EngineUnreachable(
            f"Cannot connect to {address} {way}: {cause}. Check the address, or set `tls` to {other}."
        )


async def _write(call: "grpc.aio.StreamStreamCall[bytes, bytes]", requests: AsyncIterator[bytes]) -> None:
    # Once the call is over, its reader tells why.
    with suppress(grpc.aio.AioRpcError, asyncio.InvalidStateError):
        async for request in requests:
            await call.write(request)
        await call.done_writing()


async def _refusal(call: "grpc.aio.StreamStreamCall[bytes, bytes]") -> grpc.aio.AioRpcError | None:
    """A failed write hides why a call was refused (an old token, the rate limit). A silent call shows it."""
    try:
        async with asyncio.timeout(SECONDS_OF_GRACE):
            await call.read()
    except grpc.aio.AioRpcError as error:
        return error
    except TimeoutError:
        pass
    finally:
        call.cancel()
    return None


def _trusted(ca_file: str | None) -> bytes | None:
    """What the HTTP client trusts, or `None` for gRPC's own authorities if the user named none."""
    if not ca_file and not os.environ.get("SSL_CERT_FILE"):
        return None
    context = httpx.create_ssl_context()
    usual = "".join(map(ssl.DER_cert_to_PEM_cert, context.get_ca_certs(binary_form=True))).encode()
    if not ca_file:
        return usual
    try:
        context.load_verify_locations(ca_file)
        return usual + Path(ca_file).read_bytes()
    except OSError as error:
        raise InputError(
            f"No certificate could be read: {error.strerror}. Give a PEM file.", ca_file
        ) from None


def _proxy_option(endpoint: Endpoint, proxy: str | None) -> tuple[str, str | int]:
    """gRPC by itself reads only the lower-case variables, and would go round a proxy it cannot use."""
    if not proxy and not is_loopback(endpoint.host) and not proxy_bypass(endpoint.address):
        proxies = getproxies()
        proxy = proxies.get("https" if endpoint.tls else "http") or proxies.get("all")
    if not proxy:
        return "grpc.enable_http_proxy", 0
    proxy = proxy if "://" in proxy else f"http://{proxy}"
    if not proxy.startswith("http://"):
        raise InputError(f"gRPC cannot use the proxy {redact(proxy)}. Give one that starts with http://")
    return "grpc.http_proxy", proxy
