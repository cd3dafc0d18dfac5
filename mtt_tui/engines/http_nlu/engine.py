"""An NLU engine that is described by its settings: a request template, and where the answer's parts are."""

import json
import re
from collections.abc import Callable, Mapping
from typing import Self
from urllib.parse import quote
from uuid import uuid4

from mtt_tui.engines.base import REMOTE_LIMITS, ChatEngine, Engine, EngineInfo, NluEngine
from mtt_tui.engines.conversation import reply_event
from mtt_tui.engines.http_client import HttpClient, checked_url, refuse_secrets, shown_url
from mtt_tui.engines.http_nlu.answer import ANSWER_SETTINGS, AnswerField, AnswerReader, excerpt
from mtt_tui.engines.settings import Setting
from mtt_tui.model.annotations import Json
from mtt_tui.model.answers import Prediction, StepAnswer, Transcript
from mtt_tui.model.errors import EngineError, InputError
from mtt_tui.model.stories import UserTurn
from mtt_tui.text.language import language_code
from mtt_tui.text.secrets import named_strings, redact, register_credentials, register_if_secret

REQUEST_SETTINGS = (
    Setting("url", "the address that takes an utterance", required=True),
    Setting("method", "POST, PUT or GET", default="POST", advanced=True),
    Setting("headers", "request headers", dict, advanced=True),
    Setting("query", "parameters to add to the address", dict, advanced=True),
    Setting("body", 'the JSON to send; default: {"text": "{{text}}"}', object),
)

_PLACEHOLDER = re.compile(r"\{\{\s*(\w+)\s*\}\}")
_IF_KNOWN = re.compile(r"\{\{\s*(language\w*)\?\s*\}\}")


class RequestTemplate:
    """Placeholders are filled in one pass and only inside strings, so no utterance can alter the request."""

    def __init__(self, settings: Mapping[str, Json], language: str | None) -> None:
        self.method: str = settings["method"].upper()
        if self.method not in ("POST", "PUT", "GET"):
            raise InputError("`method` must be POST, PUT or GET.")
        self._languages = _languages(language) if language else {}
        self._body = self._settled(_parsed_body(settings["body"], self.method))
        self._query = self._settled(_plain_table(settings, "query"))
        headers = self._settled(_plain_table(settings, "headers"))
        register_credentials(self._body)
        for name, value in (*self._query.items(), *headers.items()):
            _register_parts(name, value)
        self.address = checked_url(settings["url"]).partition("#")[0]
        self._check_placeholders(headers)
        self.headers = self._headers(headers)

    async def send(self, client: HttpClient, text: str, session: str) -> Json:
        values = {"text": text, "session": session}
        headers = self._filled(self.headers, values) if self.has_session else self.headers
        reply = await client.request(
            self.method, self.url(values), headers=headers, content=self.body(values)
        )
        return reply.checked().json()

    def url(self, values: Mapping[str, str]) -> str:
        url: str = self._filled(self.address, values, _quoted)
        query = "&".join(
            f"{_quoted(name)}={_quoted(value)}" for name, value in self._filled(self._query, values).items()
        )
        return f"{url}{'&' if '?' in url else '?'}{query}" if query else url

    def body(self, values: Mapping[str, str]) -> bytes | None:
        return None if self._body is None else json.dumps(self._filled(self._body, values)).encode()

    def _settled(self, template: Json) -> Json:
        """An entry that is just `{{language?}}` or its like is left out where the run has no language."""
        if isinstance(template, dict):
            wanted = (
                name for name in template if self._languages or not _IF_KNOWN.fullmatch(str(template[name]))
            )
            return {name: self._settled(template[name]) for name in wanted}
        if isinstance(template, list):
            return list(map(self._settled, template))
        return _IF_KNOWN.sub(r"{{\1}}", template) if isinstance(template, str) else template

    def _filled(self, template: Json, given: Mapping[str, str], escape: Callable[[str], str] = str) -> Json:
        if isinstance(template, str):
            values = {**given, **self._languages}
            return _PLACEHOLDER.sub(lambda match: escape(values[match[1]]), template)
        if isinstance(template, dict):
            return {name: self._filled(item, given) for name, item in template.items()}
        if isinstance(template, list):
            return [self._filled(item, given) for item in template]
        return template

    def _headers(self, given: dict[str, str]) -> dict[str, str]:
        headers = {"accept": "application/json"}
        if self._body is not None:
            headers["content-type"] = "application/json"
        for name, value in self._filled(given, {"session": "{{session}}"}).items():
            line = name + value.strip()
            if not (line.isascii() and line.isprintable()):
                raise InputError(f"The header {name} must be one line of ASCII text.")
            headers[name.lower()] = value.strip()
        return headers

    def _check_placeholders(self, headers: dict[str, str]) -> None:
        if _placeholders(self.address.partition("?")[0].split("/")[2]) or "text" in _placeholders(headers):
            raise InputError("A placeholder cannot stand in the host's name, nor {{text}} in a header.")
        used = _placeholders([self.address, self._query, self._body, headers])
        self.has_session = "session" in used
        for name in sorted(used - {"text", "session", *self._languages}):
            if name in _languages("en"):
                raise InputError("The request needs a language, and the run has none. Give --language.")
            known = "{{text}}, {{session}}, {{language}}, {{language_code}} or {{language_tag}}"
            raise InputError(f"{{{{{name}}}}} is not a placeholder. Use {known}.")
        if "text" not in used:
            raise InputError("The utterance would never be sent. Put {{text}} in `body`, `query` or `url`.")


def _languages(language: str) -> dict[str, str]:
    """Mix's `eng-USA` is no BCP 47 tag, so only its code stands for it."""
    code, tag = language_code(language), language.strip().replace("_", "-")
    is_tag = tag.lower().partition("-")[0] == code
    return {"language": language, "language_code": code, "language_tag": tag if is_tag else code}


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


def _placeholders(template: Json) -> set[str]:
    return {name for _, text in named_strings(template) for name in _PLACEHOLDER.findall(text)}


def _register_parts(name: str, value: str) -> None:
    """A server may echo the token without its scheme, or one cookie of several."""
    if not _PLACEHOLDER.search(value):
        for part in (value.strip(), *re.findall(r"(?:^\s*\w+\s+|\w=)([^\s;]+)", value)):
            register_if_secret(name, part)
    register_credentials({name: value})


def _quoted(text: str) -> str:
    quoted = quote(text, safe="", errors="replace")
    # In a path, dots alone would be read as "this folder" or "the one above".
    return quoted if quoted.strip(".") else quoted.replace(".", "%2E")


class _HttpEngine(Engine):
    SUMMARY = "Any service that answers HTTP requests with JSON"
    SETTINGS = (
        *REQUEST_SETTINGS,
        *ANSWER_SETTINGS,
        Setting("replies", "for a chat bot: JMESPath to the text of its reply, or to a list of such texts"),
        Setting("buttons", "JMESPath to its buttons, each with a title and a payload", advanced=True),
        Setting("model", "a name for the model, which results show; change it when the model changes"),
    )
    TARGET = "url"
    names_its_model = False

    async def __aenter__(self) -> Self:
        try:
            self._template = RequestTemplate(self.settings, self.context.language)
            self._reader = AnswerReader(self.settings)
            self._check_settings()
        except InputError as error:
            message = f'The engine "{self.spec.title}": {redact(error.problem.message)}'
            raise InputError(message, self.spec.source) from None
        self.info = self._describe()
        self._client = HttpClient(self.settings["ca_file"], self.settings["proxy"])
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._client.close()

    def _check_settings(self) -> None:
        """Of what the engine's job needs besides."""

    def _interpreted(self, text: str, answer: Json) -> Prediction:
        prediction = self._reader.read(text, answer)
        refuse_secrets(_own_words(prediction))
        return prediction

    def _describe(self) -> EngineInfo:
        model = redact(self.settings["model"] or "") or None
        name = " ".join(filter(None, (self.spec.title, model)))
        notes = ('The engine is set up to read no entities (entities = "").',)
        return EngineInfo(
            f"{name} at {shown_url(self._template.address)}",
            model,
            notes=notes if self.settings["entities"] == "" else (),
        )


class HttpNlu(_HttpEngine, NluEngine):
    limits = REMOTE_LIMITS

    async def interpret(self, text: str, heard: Transcript | None = None) -> Prediction:
        return self._interpreted(text, await self._template.send(self._client, text, uuid4().hex))


class HttpChat(_HttpEngine, ChatEngine):
    async def __aenter__(self) -> Self:
        await super().__aenter__()
        self._client.keep_no_cookies()
        return self

    def _check_settings(self) -> None:
        if not self._template.has_session:
            raise InputError("A conversation needs {{session}} in `body`, `query`, `headers` or `url`.")
        if not self.settings["replies"]:
            raise InputError("`replies` must say where the answer has the bot's words, as in [].text")
        self._replies = AnswerField("replies", self.settings["replies"], required=True)
        self._buttons = AnswerField("buttons", self.settings["buttons"] or "", required=False)
        self.shows_buttons = bool(self.settings["buttons"])

    async def say(self, sender: str, turn: UserTurn) -> StepAnswer:
        answer = await self._template.send(self._client, turn.text or "", sender)
        found = self._replies.value(answer) or []
        texts = found if isinstance(found, list) else [found]
        if not all(isinstance(text, str) for text in texts):
            raise EngineError(f"`replies` must give texts, and gives {excerpt(found)}")
        replies = [{"text": text} for text in texts]
        if buttons := self._buttons.items(answer):
            replies[-1:] = [{**(replies[-1] if replies else {}), "buttons": buttons}]
        nlu = self._interpreted(turn.text or "", answer) if self.settings["intent"] else None
        return StepAnswer(0, nlu, events=tuple(map(reply_event, replies)))


def _own_words(prediction: Prediction) -> list[Json]:
    """What the service said, apart from quoting the utterance."""
    parts: list[Json] = [prediction.intent, *(reading.intent for reading in prediction.ranking)]
    for entity in prediction.entities:
        parts += entity.label, entity.literal, entity.value
    return [part for part in parts if not (isinstance(part, str) and part in prediction.text)]
