"""Keeping secrets out of everything that is shown or stored.

Whoever reads a secret registers it. Whatever leaves the process passes through `redact`, so a server that
echoes a token in its error page gives nothing away either.
"""

import re
from collections.abc import Iterator
from urllib.parse import quote, quote_plus, unquote, unquote_plus

from mtt_tui.model.annotations import Json

MASK = "***"
# Masking a one-letter "secret" everywhere would garble every message and give it away too.
SHORTEST_SECRET = 4
SHORTEST_UNNAMED_SECRET = 8

_URL_LOGIN = re.compile(r"(?<=://)([^/\s]*)(?=@)")
# Up to the last @, whatever it holds; but a port with an @ in the path or the query is no password.
_PASSWORD = re.compile(r"(?:[\w+.-]+:/+)?[^:/@\s]*:(?!/|\d+(?:/(?:\S*/)?@|[/?]\S*=))(.+)@", re.DOTALL)
_URL_PARAMETER = re.compile(r"([?&]([\w.%\[\]-]+)=)([^&#\s'\"]+)")
_NAMED_ARGUMENT = re.compile(
    r"(?=(?:^|[\s'\"])(-[\w-]+[= ]|[\w-]+(?:=|: ))\s*['\"]?(?:Bearer |Basic )?([^\s'\"{-][^\s'\"]*))"
)
_SECRET_NAME = re.compile(
    r"token|key(?!word)|secret|pass(?!enger|age)|pwd|sig(?:nature)?$|auth(?!or$)|^code$|credential|cookie|jwt|session",
    re.IGNORECASE,
)
_PUBLIC_NAME = re.compile(
    r"(?:^|[^a-z])(?:version|v|lang|language|locale|model|format|mode|env|environment|stage|slot|region|timezone"
    r"|channel|project|deployment|accept|type|encoding|agent|host|q|query|text)(?:[-_]?(?:name|code))?$",
    re.IGNORECASE,
)
_CREDENTIAL_NAME = re.compile(
    r"(?i)token|key$|secret|passw|pwd|sig(nature)?$|auth(?!or$)|credential|cookie|jwt"
)
_SCHEME = re.compile(r"(?i)(bearer|basic|token|api-?key)\s+(\S+)")
_GENERATED = re.compile(r"(?=.*\d)(?=.*[a-zA-Z]).{12,}")

_known: tuple[str, ...] = ()
_doubtful: set[str] = set()


def register_secret(secret: str) -> str:
    _doubtful.difference_update(_register(secret))
    return secret


def register_if_secret(name: str, value: str) -> None:
    """Any header or query parameter may hold one, unless its name or its length says otherwise."""
    if _SECRET_NAME.search(name) or (_may_be_secret(name, value) and _GENERATED.fullmatch(value)):
        register_secret(value)
    elif _may_be_secret(name, value) and value not in _known:
        _doubtful.update(_register(value))


def register_url_secrets(url: str) -> None:
    """Its password and its query values, also where it is no valid URL, or is a command."""
    for name, value in _NAMED_ARGUMENT.findall(url) if " " in url else ():
        if _SECRET_NAME.search(name.strip("-=: ")):
            register_secret(value)
    if login := _URL_LOGIN.search(url):
        register_secret(unquote(login[1].rpartition(":")[2]))
    for start in (0, url.find("=") + 1):
        if password := _PASSWORD.match(url, start):
            register_secret(password[1])
    for _, name, value in _URL_PARAMETER.findall(url):
        if "{{" not in value:
            for form in (value, unquote(value), unquote_plus(value)):
                register_if_secret(name, form)


def register_credentials(body: Json) -> None:
    """Those in a request's body, at any depth. A value with a placeholder is none."""
    for name, value in named_strings(body):
        if "{{" in value:
            continue
        if scheme := _SCHEME.fullmatch(value.strip()):
            register_secret(scheme[2])
        elif _CREDENTIAL_NAME.search(name):
            register_secret(value.strip())


def named_strings(data: Json, name: str = "") -> Iterator[tuple[str, str]]:
    """Each string with the name that it stands under."""
    if isinstance(data, str):
        yield name, data
    elif isinstance(data, dict):
        for key, item in data.items():
            yield from named_strings(item, key)
    elif isinstance(data, list):
        for item in data:
            yield from named_strings(item, name)


def redact(text: str) -> str:
    text = _without_known(text)
    if "://" in text:
        text = _URL_LOGIN.sub(MASK, text)
    return _URL_PARAMETER.sub(lambda m: m[1] + MASK if _may_be_secret(m[2], m[3]) else m[0], text)


def redact_json(value: Json, *, certain_only: bool = False) -> Json:
    """A copy without the registered secrets, in keys as well as values."""
    if not _known:
        return value
    if isinstance(value, str):
        return _without_known(value, certain_only)
    if isinstance(value, dict):
        return {
            redact_json(key, certain_only=certain_only): redact_json(item, certain_only=certain_only)
            for key, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [redact_json(item, certain_only=certain_only) for item in value]
    return value


def _may_be_secret(name: str, value: str) -> bool:
    if _SECRET_NAME.search(name):
        return True
    return len(value) >= SHORTEST_UNNAMED_SECRET and "{{" not in value and not _PUBLIC_NAME.search(name)


def _register(secret: str) -> set[str]:
    """Returns the forms in which it may come back."""
    global _known
    if len(secret) < SHORTEST_SECRET:
        return set()
    forms = {secret, quote(secret, safe="", errors="replace"), quote_plus(secret, errors="replace")}
    _known = tuple(sorted({*forms, *_known}, key=len, reverse=True))
    return forms


def _without_known(text: str, certain_only: bool = False) -> str:
    for secret in _known:
        if not (certain_only and secret in _doubtful):
            text = text.replace(secret, MASK)
    return text
