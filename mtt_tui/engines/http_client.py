"""How engines speak HTTP: with the user's CA and proxy, a size limit, and errors in our terms."""

import html
import json
import math
import re
import ssl
import time
from base64 import b64encode
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from functools import partial
from http.cookiejar import CookieJar, DefaultCookiePolicy
from pathlib import Path
from typing import Any

import httpx

from mtt_tui.model.annotations import Json
from mtt_tui.model.errors import (
    EngineError,
    EngineRefused,
    EngineUnreachable,
    EngineUnusable,
    InputError,
    TransientEngineError,
)
from mtt_tui.text.secrets import redact, redact_json, register_secret, register_url_secrets
from mtt_tui.version import __version__

MOST_BYTES = 8 * 2**20
SECONDS_TO_CONNECT = 5
LONGEST_REASON = 300
DEEPEST_NESTING = 100
_LOGIN_HINT = "Write it like http://name:password@host:8080, with any / ? # in the password as %2F %3F %23."
_TRANSIENT = {408, 425, 429, 500, *range(502, 505), *range(520, 530)}
_REFUSED = {
    401: "Check the credentials.",
    403: "Check the credentials.",
    404: "Check the address.",
    405: "Check the address.",
    407: "Check the proxy's credentials.",
}


@dataclass(frozen=True, slots=True)
class Reply:
    status: int
    headers: httpx.Headers
    body: bytes

    def checked(self) -> "Reply":
        """Raises the `EngineError` that the status stands for, with the server's own reason."""
        if 200 <= self.status < 300:
            return self
        message = f"HTTP {self.status}: {self.reason()}"
        if self.status in _TRANSIENT:
            raise TransientEngineError(message, self.retry_after())
        if self.status in _REFUSED:
            raise EngineRefused(f"{message.rstrip('.')}. {_REFUSED[self.status]}")
        if 300 <= self.status < 400:
            target = redact(self.headers.get("location", "another address"))
            raise EngineRefused(f"HTTP {self.status}: the server redirects to {target}. Check the address.")
        raise EngineError(message)

    def json(self) -> Json:
        return parsed_json(self.body)

    def reason(self) -> str:
        stated: str = self.headers.get("grpc-message", "")
        with suppress(EngineError):
            # Parsed before it is redacted, since JSON's escapes would disguise an echoed secret.
            data = redact_json(self.json())
            message = _message_in(data) or stated or json.dumps(data, ensure_ascii=False)
            return _excerpt(message.encode(errors="replace"))
        return _excerpt(stated.encode() or self.body) or httpx.codes.get_reason_phrase(self.status)

    def retry_after(self) -> float | None:
        for name, scale in (("retry-after-ms", 0.001), ("x-ms-retry-after-ms", 0.001), ("retry-after", 1)):
            with suppress(KeyError, ValueError):
                return max(0.0, float(self.headers[name]) * scale)
        with suppress(KeyError, ValueError):
            return max(0.0, parsedate_to_datetime(self.headers["retry-after"]).timestamp() - time.time())
        return None


class HttpClient:
    """It sets no time-out for answers and never retries: the runner does both."""

    def __init__(
        self, ca_file: str | None = None, proxy: str | None = None, *, private: bool = False
    ) -> None:
        """`private` is for a server of our own on loopback, which no proxy setting may divert."""
        if proxy and not private:
            proxy = proxy if "://" in proxy else f"http://{proxy}"
            _register_login(proxy)
        self._cookies = CookieJar()
        try:
            self._new_client = partial(
                httpx.AsyncClient,
                verify=_trusting(Path(ca_file))
                if ca_file
                else httpx.create_ssl_context(trust_env=not private),
                cookies=self._cookies,
                proxy=None if private else proxy,
                trust_env=not private,
                timeout=httpx.Timeout(None, connect=SECONDS_TO_CONNECT),
                # No compression, so that the size limit cannot be outgrown by unpacking one chunk.
                headers={"User-Agent": f"mtt/{__version__}", "Accept-Encoding": "identity"},
            )
            self._clients = [self._new_client()]
        except ImportError as error:
            raise InputError(f"The proxy cannot be used: {error}") from None
        except (ValueError, httpx.InvalidURL):
            # The parser's own message would quote a piece of the password.
            raise InputError(f"The proxy cannot be used: its address is not valid. {_LOGIN_HINT}") from None
        self._idle = self._clients.copy()

    @asynccontextmanager
    async def _own_client(self) -> AsyncIterator[httpx.AsyncClient]:
        """One for each request under way, since a shared pool's work grows with the square of its size."""
        if not self._idle:
            self._clients.append(self._new_client())
            self._idle.append(self._clients[-1])
        client = self._idle.pop()
        try:
            yield client
        finally:
            self._idle.append(client)

    def keep_no_cookies(self) -> None:
        """A session cookie would join conversations that must stay apart."""
        self._cookies.set_policy(DefaultCookiePolicy(allowed_domains=[]))

    async def close(self) -> None:
        for client in self._clients:
            await client.aclose()

    async def request(self, method: str, url: str, *, most_bytes: int = MOST_BYTES, **options: Any) -> Reply:
        """`options` are httpx's. Any status is a `Reply`; call `checked` on it."""
        try:
            async with self._own_client() as client, client.stream(method, url, **options) as response:
                body = bytearray()
                async for chunk in response.aiter_bytes():
                    body += chunk
                    if len(body) > most_bytes:
                        raise EngineError(f"The answer is longer than {most_bytes // 2**20} MB.")
                return Reply(response.status_code, response.headers, bytes(body))
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                remedy = "Give its authority's certificate with --ca-file."
                raise EngineUnusable(f"{shown_url(url)} is not trusted: {error}. {remedy}") from None
            cause = str(error) or "timed out"
            raise EngineUnreachable(
                f"Cannot connect to {shown_url(url)}: {cause}. Check the address."
            ) from None
        except httpx.LocalProtocolError:
            # Its message would quote the header, which may be a secret.
            raise EngineUnusable(
                "A request header is not valid. Look for a line break in a secret."
            ) from None
        except httpx.TransportError as error:
            cause = redact(str(error)) or type(error).__name__
            raise TransientEngineError(f"The connection broke: {cause}") from None
        except httpx.InvalidURL as error:
            cause = _LOGIN_HINT if "@" in url else redact(str(error))
            raise EngineError(f"The request's address is not valid. {cause}") from None
        except httpx.DecodingError as error:
            raise EngineError(f"The answer cannot be decoded: {error}") from None


def parsed_json(body: bytes) -> Json:
    try:
        data = json.loads(body, parse_constant=lambda name: None, parse_float=_finite)
    except (ValueError, RecursionError):
        raise EngineError(f"The answer is not JSON: {_excerpt(body) or 'it is empty'}") from None
    # The parser copes with depths that would overflow the stack of whoever walks the result.
    if body.count(b"[") + body.count(b"{") > DEEPEST_NESTING and _is_too_deep(data):
        raise EngineError(f"The answer is nested more than {DEEPEST_NESTING} levels deep.")
    return data


def checked_url(url: str, source: Path | None = None) -> str:
    """`url` with `http://` in front if it had no scheme, and its secrets registered."""
    url = url.strip() if "://" in url else f"http://{url.strip()}"
    _register_login(url)
    with suppress(httpx.InvalidURL, ValueError):
        parsed = httpx.URL(url)
        if parsed.scheme in ("http", "https") and parsed.host and (parsed.port or 0) < 65536:
            return url
    raise InputError(f"{redact(url)} is not a web address. Write it like http://localhost:5005", source)


def shown_url(url: str) -> str:
    """Without the login and the query, where secrets hide."""
    return redact(re.sub(r"(?<=://)[^/]*@", "", url.partition("?")[0]))


def refuse_secrets(scored: list[Json]) -> None:
    """For the parts of an answer that are scored. Masking a secret there would make the answer wrong."""
    if redact_json(scored, certain_only=True) != scored:
        raise EngineError(
            "The answer repeats a secret, so it is not kept. "
            "If a ${NAME} stands for an ordinary word, write the word itself in the settings."
        )


def _register_login(url: str) -> None:
    """Also in the form in which it is sent, which is the one that a server would echo."""
    register_url_secrets(url)
    with suppress(httpx.InvalidURL, ValueError):
        parsed = httpx.URL(url)
        if parsed.userinfo:
            register_secret(b64encode(f"{parsed.username}:{parsed.password}".encode()).decode())


def _trusting(ca_file: Path) -> ssl.SSLContext:
    context = httpx.create_ssl_context()
    try:
        context.load_verify_locations(ca_file)
    except OSError as error:
        raise InputError(
            f"No certificate could be read: {error.strerror}. Give a PEM file.", ca_file
        ) from None
    return context


def _finite(text: str) -> float | None:
    return number if math.isfinite(number := float(text)) else None


def _is_too_deep(data: Json) -> bool:
    level = [data]
    for _ in range(DEEPEST_NESTING):
        parents = (each for each in level if isinstance(each, dict | list))
        level = [child for each in parents for child in (each.values() if isinstance(each, dict) else each)]
    return bool(level)


def _message_in(body: Json) -> str | None:
    if not isinstance(body, dict):
        return body if isinstance(body, str) else None
    names = ("error_description", "message", "error", "detail", "status")
    return next((found for name in names if (found := _message_in(body.get(name)))), None)


def _excerpt(body: bytes) -> str:
    """The start of a page's words. Secrets go before the cut, which could otherwise leave half of one."""
    text = redact(body[:20_000].decode(errors="replace"))
    text = re.sub(r"(?is)<(script|style)\b.*?(</\1>|\Z)|<[^<>]*>", " ", text)
    text = " ".join(redact(html.unescape(text)).split())
    return text if len(text) <= LONGEST_REASON else f"{text[:LONGEST_REASON]}…"
