"""One JMESPath expression, which tells a field that is missing from one that says "none"."""

import json
from contextlib import suppress
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError
from jmespath.functions import Functions

from mtt_tui.model.cases import Json
from mtt_tui.model.errors import EngineError, InputError
from mtt_tui.text.secrets import redact_json

_LONGEST_EXCERPT = 160


class AnswerField:
    """Each reader gives `None` for a stated null or `""`, and for an expression that is turned off."""

    def __init__(self, setting: str, expression: str, *, required: bool) -> None:
        self._name = f"`{setting}` ({expression})"
        self._required = required
        self._parsed = None
        if not expression:
            return
        try:
            self._parsed = jmespath.compile(expression)
        except JMESPathError as error:
            cause = str(error).splitlines()[0].removesuffix(", for expression:").rstrip(":")
            raise InputError(f"{self._name} is not a JMESPath expression: {cause}.") from None
        if unknown := _functions(self._parsed.parsed) - Functions.FUNCTION_TABLE.keys():
            raise InputError(f"{self._name} calls {min(unknown)}(), which JMESPath does not have.")

    def value(self, data: Json) -> Json:
        if self._parsed is None:
            return None
        try:
            found = self._parsed.search(data)
        except (JMESPathError, TypeError, ValueError) as error:
            raise EngineError(f"{self._name} does not fit the answer: {excerpt(str(error))}") from None
        if found is None and self._required and not self._states_none(data):
            raise EngineError(f"{self._name} is missing from the answer: {excerpt(data)}")
        return None if found == "" else found

    def text(self, data: Json) -> str | None:
        found: str | None = self._typed(data, (str,), "text")
        return found

    def name(self, data: Json) -> str:
        if (found := self.text(data)) is None:
            raise EngineError(f"{self._name} is empty in the answer: {excerpt(data)}")
        return found

    def number(self, data: Json) -> float | None:
        found: float | None = self._typed(data, (int, float), "a number")
        return found

    def offset(self, data: Json) -> int | None:
        found = self.number(data)
        if found is not None and found != int(found):
            raise EngineError(f"{self._name} must be a whole number, and is {found}.")
        return None if found is None else int(found)

    def items(self, data: Json) -> list[Json]:
        return self._typed(data, (list,), "a list") or []

    def _typed(self, data: Json, types: tuple[type, ...], wanted: str) -> Json:
        found = self.value(data)
        if found is not None and type(found) not in types:
            raise EngineError(f"{self._name} must be {wanted}, and is {excerpt(found)}")
        return found

    def _states_none(self, data: Json) -> bool:
        """JMESPath gives null for both cases, so search again in a copy whose own nulls are marked."""
        assert self._parsed
        with suppress(JMESPathError, TypeError, ValueError):
            return data is not None and isinstance(self._parsed.search(_marked(data)), _StatedNone)
        return False


class _StatedNone(dict[str, Json]):
    """A null that the server sent. Every field of it is one too."""

    def get(self, *key: Any) -> "_StatedNone":
        return self


class _StatedEmpty(list[Json]):
    """An empty list that the server sent, so that `intents[0].name` says "none"."""

    def __getitem__(self, index: Any) -> Any:
        return [] if isinstance(index, slice) else _StatedNone()


def excerpt(data: Json) -> str:
    text = json.dumps(redact_json(data), ensure_ascii=False)
    return text if len(text) <= _LONGEST_EXCERPT else f"{text[:_LONGEST_EXCERPT]}…"


def _marked(data: Json) -> Json:
    if isinstance(data, dict):
        return {name: _marked(item) for name, item in data.items()}
    if isinstance(data, list):
        return [_marked(item) for item in data] or _StatedEmpty()
    return _StatedNone() if data is None else data


def _functions(node: Json) -> set[str]:
    if not isinstance(node, dict):
        return set()
    called = {node["value"]} if node["type"] == "function_expression" else set()
    return called.union(*map(_functions, node["children"]))
