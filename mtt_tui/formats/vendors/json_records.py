"""JSON objects that know their line, and whose fields are checked as they are taken."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from mtt_tui.formats.decoding import TextFile
from mtt_tui.formats.syntax.strict_json import parse_json, with_lines
from mtt_tui.model.annotations import Json
from mtt_tui.model.errors import InputError

_STRING_OR_BRACE = re.compile(r'"(?:[^"\\\n]++|\\.)*+"|\{')
_NUMBER = re.compile(r"[0-9]{1,9}(?:\.[0-9]*)?(?:e-[0-9]+)?")


@dataclass(frozen=True, slots=True)
class Record:
    """Each method raises `InputError` with the line. It names the field, and never quotes a value."""

    value: Json
    line: int
    lines: Mapping[int, int]
    """The line of each object of the document, by its `id`."""

    @property
    def fields(self) -> dict[str, Json]:
        if not isinstance(self.value, dict):
            raise InputError("this entry is not a JSON object. Correct it, or remove it.", line=self.line)
        return self.value

    def has(self, key: str) -> bool:
        return self.fields.get(key) is not None

    def text(self, key: str) -> str:
        """As it is written; empty if it is absent. A whole number counts as text."""
        value = self.fields.get(key)
        if value is not None and type(value) not in (str, int):
            raise self._wrong(key, "text")
        return "" if value is None else str(value)

    def name(self, key: str) -> str:
        """Text that must be there."""
        if not (name := self.text(key).strip()):
            raise InputError(f'"{key}" is missing or empty. Fill it in.', line=self.line)
        return name

    def number(self, key: str) -> float:
        if not _NUMBER.fullmatch(written := str(self.fields.get(key)).strip()):
            raise self._wrong(key, "a number from 0 up")
        return float(written)

    def whole(self, key: str) -> int:
        if not (number := self.number(key)).is_integer():
            raise self._wrong(key, "a whole number")
        return int(number)

    def flag(self, key: str) -> bool:
        return str(self.fields.get(key)).lower() == "true"

    def record(self, key: str) -> "Record":
        """Empty if it is absent."""
        if not isinstance(value := self.fields.get(key) or {}, dict):
            raise self._wrong(key, "a JSON object")
        return self._inner(value)

    def records(self, key: str) -> list["Record"]:
        return [self._inner(item) for item in self._list(key)]

    def texts(self, key: str) -> list[str]:
        return [self._inner({key: item}).text(key) for item in self._list(key)]

    def entries(self) -> list["Record"]:
        """Of a document that is one list."""
        if not isinstance(self.value, list):
            raise InputError("this JSON is not a list. Put its entries in square brackets.", line=self.line)
        return [self._inner(item) for item in self.value]

    def _list(self, key: str) -> list[Json]:
        if not isinstance(value := self.fields.get(key) or [], list):
            raise self._wrong(key, "a list")
        return value

    def _inner(self, value: Json) -> "Record":
        return Record(value, self.lines.get(id(value), self.line), self.lines)

    def _wrong(self, key: str, kind: str) -> InputError:
        return InputError(f'"{key}" must be {kind}. Correct it.', line=self.line)


def document(file: TextFile) -> Record:
    value = parse_json(text := file.text, file.path)
    # Objects come in the order of their opening braces.
    braces = (line for line, token in with_lines(_STRING_OR_BRACE.finditer(text)) if token == "{")
    return Record(value, 1, dict(zip(map(id, _objects(value)), braces, strict=False)))


def _objects(value: Json) -> Iterator[Json]:
    if isinstance(value, dict):
        yield value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _objects(inner)
