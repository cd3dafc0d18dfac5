"""Mending JSON as people type it, where only one thing can be meant. Lines and columns stay in place."""

import re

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
