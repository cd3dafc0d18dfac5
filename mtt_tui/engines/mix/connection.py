"""What Mix's NLU and ASR share: the address, the credentials, and asking with a valid token."""

from collections.abc import Awaitable, Callable, Mapping
from contextlib import AsyncExitStack
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import urlsplit

from mtt_tui.engines.base import Limits
from mtt_tui.engines.http_client import HttpClient, checked_url
from mtt_tui.engines.mix.endpoint import is_loopback, read_endpoint
from mtt_tui.engines.mix.oauth import Credentials, Tokens
from mtt_tui.engines.mix.status import TokenRefused
from mtt_tui.engines.settings import Setting
from mtt_tui.model.annotations import Json
from mtt_tui.model.errors import EngineRefused, InputError

if TYPE_CHECKING:
    from mtt_tui.engines.mix.channel import Channel

A = TypeVar("A")
Headers = Mapping[str, str]

# Looking for a submodule fails if its package is missing, so the package comes first.
GRPC_MODULES = ("grpc", "google", "google.protobuf")

MIX_LIMITS = Limits(concurrency=2, rate_limit=2, timeout=15, retries=4, retry_sleep=1)
"""Hosted Mix allows two requests a second, and recommends pauses that double from one second."""

CONNECTION_SETTINGS = (
    Setting("url", "the service's host:port", required=True),
    Setting("oauth_url", "the OAuth token URL"),
    Setting("client_id", "the client id, starting with appID:"),
    Setting("client_secret", "the client secret", secret=True),
    Setting("oauth_enabled", "false for a self-hosted server without OAuth", bool, default=True),
    Setting("oauth_scopes", "separated by spaces; default: the service's own", advanced=True),
    Setting("tls", "whether the service is reached over TLS", bool, advanced=True),
)


class Connection:
    def __init__(self, settings: Mapping[str, Json], source: Path | None, scope: str) -> None:
        self.endpoint = read_endpoint(settings, source)
        self._credentials = _credentials(settings, source, scope) if settings["oauth_enabled"] else None
        self._ca_file: str | None = settings["ca_file"]
        self._proxy: str | None = settings["proxy"]
        self._tokens: Tokens | None = None
        self._channel: Channel | None = None
        self._opened = AsyncExitStack()

    @property
    def notes(self) -> tuple[str, ...]:
        if self.endpoint.tls or is_loopback(self.endpoint.host):
            return ()
        return (f"The connection to {self.endpoint.address} is not encrypted.",)

    def http(self, host: str) -> HttpClient:
        client = HttpClient(self._ca_file, self._proxy, private=is_loopback(host) and not self._proxy)
        self._opened.push_async_callback(client.close)
        return client

    def grpc(self) -> "Channel":
        from mtt_tui.engines.mix.channel import Channel

        self._channel = Channel(self.endpoint, self._ca_file, self._proxy)
        self._opened.push_async_callback(self._channel.close)
        return self._channel

    async def open(self) -> None:
        """Closes everything if it fails, since an engine that was not entered is never left."""
        try:
            if self._credentials:
                host = urlsplit(self._credentials.url).hostname or ""
                self._tokens = Tokens(self._credentials, self.http(host))
                self._opened.push_async_callback(self._tokens.close)
                await self._tokens.start()
            if self._channel:
                await self._channel.connect()
        except BaseException:
            await self.close()
            raise

    async def close(self) -> None:
        await self._opened.aclose()

    async def ask(self, request: Callable[[Headers], Awaitable[A]]) -> A:
        """Makes the request with a token, and once more with a new one if that is refused."""
        try:
            if self._tokens is None:
                return await request({})
            token = await self._tokens.current()
            try:
                return await request(_bearing(token))
            except TokenRefused:
                return await request(_bearing(await self._tokens.current(refused=token)))
        except TokenRefused as error:
            remedy = "Check that the credentials are for this server" if self._tokens else "Turn OAuth on"
            raise EngineRefused(f"{str(error).rstrip('.')}. {remedy}.") from None


def _bearing(token: str) -> Headers:
    return {"authorization": f"Bearer {token}"}


def _credentials(settings: Mapping[str, Json], source: Path | None, scope: str) -> Credentials:
    if missing := [name for name in ("oauth_url", "client_id", "client_secret") if not settings[name]]:
        raise InputError(
            f"Mix needs `{'`, `'.join(missing)}`. Give a Mix Testing Tool config.json with -c, or set "
            "the engine up in mtt.toml, with `oauth_enabled = false` for a server without OAuth.",
            source,
        )
    url = settings["oauth_url"].strip()
    return Credentials(
        checked_url(url if "://" in url else f"https://{url}", source),
        settings["client_id"].strip(),
        settings["client_secret"].strip(),
        settings["oauth_scopes"] or scope,
    )
