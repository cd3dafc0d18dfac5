"""What the engines share that speak OpenAI's API: addresses, keys, and the errors of its own."""

import os
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from mtt_tui.engines.http_client import Reply
from mtt_tui.engines.settings import Setting
from mtt_tui.model.errors import EngineError, EngineUnusable, InputError, TransientEngineError
from mtt_tui.text.secrets import register_secret

SERVER_SETTINGS = (
    Setting("url", "the server's base address, or the whole address of its route", required=True),
    Setting("api_key", "the key, if the server needs one", secret=True),
    Setting("key_header", "the header for the key; default: Authorization, or Azure's", advanced=True),
)


def route_url(url: str, route: str, own_route: str | None = None) -> str:
    """`url` is a host, a base address, or the whole address of `own_route`, which by default is `route`."""
    parts = urlsplit(url)
    base = (parts.path.rstrip("/") or "/v1").removesuffix(own_route or route)
    return parts._replace(path=base + route).geturl()


def key_headers(url: str, key: str | None, header: str | None, source: Path | None = None) -> dict[str, str]:
    """The environment's OpenAI key goes unasked to OpenAI alone."""
    if not key and is_openai(url):
        key = os.environ.get("OPENAI_API_KEY")
    if not key:
        return {}
    key = register_secret(key.strip())
    header = header or ("api-key" if azure_deployment(url) else "Authorization")
    if not f"{header}{key}".isascii():
        raise InputError("The key and its header must be ASCII text. Copy them again.", source)
    return {header: f"Bearer {key}" if header.lower() == "authorization" else key}


def is_openai(url: str) -> bool:
    parts = urlsplit(url)
    return (parts.scheme, parts.hostname) == ("https", "api.openai.com")


def azure_deployment(url: str) -> str:
    return urlsplit(url).path.partition("/deployments/")[2].partition("/")[0]


def checked_reply(reply: Reply) -> Reply:
    if reply.status == 429 and has_error_code(reply, "insufficient_quota"):
        raise EngineUnusable(f"HTTP 429: {reply.reason().rstrip('.')}. Add credit, then resume the run.")
    if reply.status == 409:
        raise TransientEngineError(f"HTTP 409: {reply.reason()}", reply.retry_after())
    return reply.checked()


def has_error_code(reply: Reply, *codes: str) -> bool:
    with suppress(EngineError, AttributeError):
        error = reply.json().get("error")
        return error.get("code") in codes or error.get("type") in codes
    return False
