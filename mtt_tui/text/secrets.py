"""Keeping secrets out of everything that is shown or stored.

Whoever reads a secret registers it. Whatever leaves the process passes through `redact`, so a server that
echoes a token in its error page gives nothing away either.
"""

import re
from urllib.parse import parse_qsl, quote, quote_plus, unquote

from mtt_tui.model.cases import Json

MASK = "***"
# Masking a one-letter "secret" everywhere would garble every message and give it away too.
SHORTEST_SECRET = 4

_URL_LOGIN = re.compile(r"(?<=://)([^/\s]*)(?=@)")
_SECRET_NAME = re.compile(r"token|key|secret|passw|pwd|sig|auth|code|credential", re.IGNORECASE)
_URL_PARAMETER = re.compile(r"([?&]([\w.-]+)=)([^&#\s'\"]+)")

_known: tuple[str, ...] = ()


def register_secret(secret: str) -> str:
    global _known
    if len(secret) >= SHORTEST_SECRET and secret not in _known:
        forms = {secret, quote(secret, safe=""), quote_plus(secret), *_known}
        _known = tuple(sorted(forms, key=len, reverse=True))
    return secret


def register_url_secrets(url: str) -> None:
    """The password of a URL, and its query values that are named like a credential."""
    if login := _URL_LOGIN.search(url):
        register_secret(unquote(login[1].rpartition(":")[2]))
    for name, value in parse_qsl(url.partition("?")[2]):
        if _SECRET_NAME.search(name):
            register_secret(value)


def redact(text: str) -> str:
    text = _without_known(text)
    if "://" in text:
        text = _URL_LOGIN.sub(MASK, text)
    return _URL_PARAMETER.sub(lambda m: m[1] + MASK if _SECRET_NAME.search(m[2]) else m[0], text)


def redact_json(value: Json) -> Json:
    """A copy without the registered secrets, in keys as well as values."""
    if not _known:
        return value
    if isinstance(value, str):
        return _without_known(value)
    if isinstance(value, dict):
        return {redact_json(key): redact_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [redact_json(item) for item in value]
    return value


def _without_known(text: str) -> str:
    for secret in _known:
        text = text.replace(secret, MASK)
    return text
