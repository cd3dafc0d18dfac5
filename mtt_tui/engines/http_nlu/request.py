"""The request for one utterance, from a template."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from urllib.parse import quote

from mtt_tui.engines.http_client import checked_url
from mtt_tui.engines.settings import Setting
from mtt_tui.model.cases import Json
from mtt_tui.model.errors import InputError
from mtt_tui.text.language import language_code
from mtt_tui.text.secrets import register_secret

REQUEST_SETTINGS = (
    Setting("url", "the address that takes an utterance", required=True),
    Setting("method", "POST, PUT or GET", default="POST", advanced=True),
    Setting("headers", "request headers", dict, advanced=True),
    Setting("query", "parameters to add to the address", dict, advanced=True),
    Setting("body", 'the JSON to send; default: {"text": "{{text}}"}', object),
)

_PLACEHOLDER = re.compile(r"\{\{\s*(\w+)\s*\}\}")
_CREDENTIAL_NAME = re.compile(r"(?i)token|key$|secret|passw|pwd|sig(nature)?$|auth(?!or$)|credential|cookie")
_SCHEME = re.compile(r"(?i)(bearer|basic|token|api-?key)\s+(\S+)")


class RequestTemplate:
    """Placeholders are filled in one pass and only inside strings, so no utterance can alter the request."""

    def __init__(self, settings: Mapping[str, Json], language: str | None) -> None:
        self.method: str = settings["method"].upper()
        if self.method not in ("POST", "PUT", "GET"):
            raise InputError("`method` must be POST, PUT or GET.")
        self._languages = {"language": language, "language_code": language_code(language)} if language else {}
        self._body = _parsed_body(settings["body"], self.method)
        self._query = _plain_table(settings, "query")
        headers = _plain_table(settings, "headers")
        for table in (self._body, self._query, headers):
            _register_credentials(table)
        self.address = checked_url(settings["url"]).partition("#")[0]
        self._check_placeholders(headers)
        self.headers = self._headers(headers)

    def url(self, text: str) -> str:
        url: str = self._filled(self.address, text, _quoted)
        query = "&".join(
            f"{_quoted(name)}={_quoted(value)}" for name, value in self._filled(self._query, text).items()
        )
        return f"{url}{'&' if '?' in url else '?'}{query}" if query else url

    def body(self, text: str) -> bytes | None:
        return None if self._body is None else json.dumps(self._filled(self._body, text)).encode()

    def _filled(self, template: Json, text: str, escape: Callable[[str], str] = str) -> Json:
        if isinstance(template, str):
            values = {"text": text, **self._languages}
            return _PLACEHOLDER.sub(lambda match: escape(values[match[1]]), template)
        if isinstance(template, dict):
            return {name: self._filled(item, text) for name, item in template.items()}
        if isinstance(template, list):
            return [self._filled(item, text) for item in template]
        return template

    def _headers(self, given: dict[str, str]) -> dict[str, str]:
        headers = {"accept": "application/json"}
        if self._body is not None:
            headers["content-type"] = "application/json"
        for name, value in self._filled(given, "").items():
            line = name + value.strip()
            if not (line.isascii() and line.isprintable()):
                raise InputError(f"The header {name} must be one line of ASCII text.")
            headers[name.lower()] = value.strip()
        return headers

    def _check_placeholders(self, headers: dict[str, str]) -> None:
        if _placeholders(self.address.partition("?")[0].split("/")[2]) or "text" in _placeholders(headers):
            raise InputError("A placeholder cannot stand in the host's name, nor {{text}} in a header.")
        used = _placeholders([self.address, self._query, self._body, headers])
        for name in sorted(used - {"text", *self._languages}):
            if name in ("language", "language_code"):
                raise InputError("The request needs a language, and the run has none. Give --language.")
            known = "{{text}}, {{language}} or {{language_code}}"
            raise InputError(f"{{{{{name}}}}} is not a placeholder. Use {known}.")
        if "text" not in used:
            raise InputError("The utterance would never be sent. Put {{text}} in `body`, `query` or `url`.")


def _parsed_body(body: Json, method: str) -> Json:
    if body in (None, ""):
        return {"text": "{{text}}"} if body is None and method != "GET" else None
    try:
        parsed = json.loads(body) if isinstance(body, str) else body
        json.dumps(parsed, allow_nan=False)
    except (ValueError, TypeError) as error:
        remedy = 'Put dates and placeholders in quotes, as in {"text": "{{text}}"}.'
        raise InputError(f"`body` is not JSON: {error}. {remedy}") from None
    return parsed


def _plain_table(settings: Mapping[str, Json], name: str) -> dict[str, str]:
    table = settings[name] or {}
    for key, value in table.items():
        if isinstance(value, dict | list):
            raise InputError(f"`{name}.{key}` must be text or a number.")
    return {
        key: str(value).lower() if isinstance(value, bool) else str(value) for key, value in table.items()
    }


def _strings(template: Json, name: str = "") -> Iterator[tuple[str, str]]:
    """Each string with the name that it stands under."""
    if isinstance(template, str):
        yield name, template
    elif isinstance(template, dict):
        for key, item in template.items():
            yield from _strings(item, key)
    elif isinstance(template, list):
        for item in template:
            yield from _strings(item, name)


def _placeholders(template: Json) -> set[str]:
    return {name for _, text in _strings(template) for name in _PLACEHOLDER.findall(text)}


def _register_credentials(template: Json) -> None:
    for name, value in _strings(template):
        if _PLACEHOLDER.search(value):
            continue
        if scheme := _SCHEME.fullmatch(value.strip()):
            register_secret(scheme[2])
        elif _CREDENTIAL_NAME.search(name):
            register_secret(value.strip())


def _quoted(text: str) -> str:
    quoted = quote(text, safe="", errors="replace")
    # In a path, dots alone would be read as "this folder" or "the one above".
    return quoted if quoted.strip(".") else quoted.replace(".", "%2E")
