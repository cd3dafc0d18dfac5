"""JSON that hides nothing: repeated keys are kept, and what cannot be compared or stored is refused.

What people type is mended where only one thing can be meant. Lines and columns stay in place.
"""

import json
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from mtt_tui.model.annotations import Json
from mtt_tui.model.errors import InputError

MAX_DEPTH = 32
_TOO_DEEP = f"the JSON is nested more than {MAX_DEPTH} levels deep. Flatten it."
_OPENING_QUOTE = re.compile(r"(?<=[{\[,:])(\s*)[“”„]")
_CLOSING_QUOTE = re.compile(r"[“”](?=\s*[:,}\]])")
_TOKEN = re.compile(
    r"""
      (?P<text> "(?:[^"\\\n]|\\.)*+"? )
    | ['‘] (?P<single> (?:[^'’\\\n]|\\.|['’](?![ \xa0]*+(?:[:,}\]\n]|\Z)))*+ ) (?P<closed>['’])?
    | (?P<word> \b(?:True|False|None)\b )
    | (?P<blank> //.* | /\*(?s:.*?)(?:\*/|\Z) | ^```.* | \xa0 )
    """,
    re.VERBOSE | re.MULTILINE,
)
_TRAILING_COMMA = re.compile(r'("(?:[^"\\\n]|\\.)*+"?)|,(?=\s*+[}\]])')
_WORDS = {"True": "true", "False": "false", "None": "null"}
_REQUOTED = {"\\'": "'", '"': '\\"'}


class Members(list[tuple[str, Json]]):
    """An object's keys and values in the order written, repeats included."""


_DECODER = json.JSONDecoder(object_pairs_hook=Members)


def parse_json(text: str, path: Path | None = None) -> Json:
    """Raises `InputError`, with the line and column within `text` where they are known."""
    try:
        return plain(parse_members(text))
    except InputError as error:
        raise InputError(error.problem.message, path, error.problem.line, error.problem.column) from None


def parse_members(text: str) -> Json:
    """Like `parse_json`, but each object is still `Members`, and is unchecked until passed to `plain`."""
    try:
        return _decode(text)
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        remedy = "Write each \\ twice." if "escape" in cause else "Check the quotes, commas and brackets."
        message = f"broken JSON: {cause[0].lower()}{cause[1:]}. {remedy}"
        raise InputError(message, line=error.lineno, column=error.colno) from None
    except RecursionError:
        raise InputError(_TOO_DEEP) from None
    except ValueError:
        raise InputError("the JSON holds a number with too many digits. Put it in quotes.") from None


def plain(value: Json, depth: int = 0) -> Json:
    """The value with dicts for its `Members`."""
    if isinstance(value, str):
        if not value.isascii() and re.search("[\ud800-\udfff]", value):
            raise InputError("the JSON holds half of a \\u surrogate pair. Write the character itself.")
        return value
    if depth > MAX_DEPTH:
        raise InputError(_TOO_DEEP)
    if isinstance(value, Members):
        return _as_dict(value, depth)
    if isinstance(value, list):
        return [plain(item, depth + 1) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        raise InputError("NaN and Infinity are not JSON numbers. Write a finite number, or text in quotes.")
    return value


def _as_dict(members: Members, depth: int) -> dict[str, Json]:
    result: dict[str, Json] = {}
    for key, value in members:
        if key in result:
            raise InputError(f"the JSON gives the field {key!r} twice. Keep one.")
        result[plain(key)] = plain(value, depth + 1)
    return result


def _decode(text: str) -> Json:
    """The least mending that works, since curly quotes may be part of a value."""
    for mend in (str, without_other_syntax):
        with suppress(json.JSONDecodeError):
            return _DECODER.decode(mend(text))
    return _DECODER.decode(without_other_syntax(with_straight_quotes(text)))


def with_straight_quotes(text: str) -> str:
    """Word processors curl them."""
    return _CLOSING_QUOTE.sub('"', _OPENING_QUOTE.sub(r'\1"', text))


def without_other_syntax(text: str) -> str:
    """Python's quotes and words become JSON's; comments, code fences and trailing commas become spaces."""
    return _TRAILING_COMMA.sub(lambda found: found[1] or " ", _TOKEN.sub(_as_json, text))


def _as_json(token: re.Match[str]) -> str:
    if token["closed"]:
        return '"' + re.sub(r'\\.|"', lambda found: _REQUOTED.get(found[0], found[0]), token["single"]) + '"'
    if token["blank"]:
        return re.sub(".", " ", token[0])
    return _WORDS.get(token[0], token[0])


def with_lines(matches: Iterator[re.Match[str]], group: int = 0) -> Iterator[tuple[int, str]]:
    """Each match's text behind its line, since `json` reports no positions."""
    line, done = 1, 0
    for found in matches:
        line, done = line + found.string.count("\n", done, found.start()), found.start()
        yield line, found[group]
