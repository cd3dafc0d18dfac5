"""Adding and removing one line of an adjudication map, and leaving the rest as it is."""

import re

from mtt_tui.formats.adjmap import Adjmap, Rule, parse_adjmap

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


def has_rule(text: str, rule: str) -> bool:
    return any(line.strip() == rule for line in _LINE.findall(text))


def with_rule(text: str, rule: str, newline: str = "\n") -> str:
    """The rule goes last, but above closing trim rules: they remove the padding that `s/ a / b /` needs."""
    lines = _LINE.findall(text)
    at = len(lines)
    for existing in reversed(parse_adjmap(text).rules):
        if not _only_trims(existing):
            break
        at = existing.line - 1
    while 0 < at < len(lines) and lines[at - 1].lstrip().startswith("#"):
        at -= 1
    if at and not lines[at - 1].endswith(("\r", "\n")):
        lines[at - 1] += newline
    return "".join([*lines[:at], rule + newline, *lines[at:]])


def without_rule(text: str, rule: str) -> str:
    return "".join(line for line in _LINE.findall(text) if line.strip() != rule)


def _only_trims(rule: Rule) -> bool:
    padded = "  a  b  "
    result = Adjmap((rule,)).apply(padded)
    return len(result) < len(padded) and result.split() == padded.split()
