"""`mappings.adjmap`: Perl-style substitutions that rewrite harmless differences away."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import regex

from mtt_tui.model.errors import InputError, Problem

TIMEOUT_SECONDS = 1.0

Replacement = str | Callable[[regex.Match[str]], str]

_RULE = regex.compile(
    r"""
    s (?: (?P<mark>[^\w\s\\{]) (?P<pattern>(?:\\.|(?!(?P=mark))[^\\])*+) (?P=mark)
                               (?P<replacement>(?:\\.|(?!(?P=mark))[^\\])*+) (?P=mark)
        | \{ (?P<pattern>(?&braced)) \} \s* \{ (?P<replacement>(?&braced)) \} )
    (?P<flags>[a-z]*) \s* ;? \s* (?:\#.*)?
    (?(DEFINE) (?P<braced> (?: \\. | [^\\{}] | \{ (?&braced) \} )*+ ))
    """,
    regex.VERBOSE,
)
_FLAGS = {"g": 0, "o": 0, "u": 0, "a": regex.ASCII, "i": regex.I, "m": regex.M, "s": regex.S, "x": regex.X}
_PATTERN_ESCAPE = regex.compile(
    r"\\(?:x\{(?P<code>[0-9a-fA-F]+)\}|Q(?P<quoted>.*?)(?:\\E|$)|[kg][<{](?P<group>\w+)[>}]|.)"
)
_PERL_ANCHORS = {r"\z": r"\Z", r"\Z": r"(?=\n?\Z)"}
_REPLACEMENT_PART = regex.compile(
    r"""
    \$ (?: (?P<group>[0-9]+|&) | \+? \{ (?P<group>\w+) \} ) | \\ (?P<group>[1-9])
    | \\x (?: \{ (?P<code>[0-9a-fA-F]+) \} | (?P<code>[0-9a-fA-F]{2}) )
    | \\ (?P<case>[ULEul]) | \\ (?P<escaped>.) | .
    """,
    regex.VERBOSE,
)
_CONTROL_ESCAPES = {"t": "\t", "n": "\n", "r": "\r"}
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


@dataclass(frozen=True, slots=True)
class Substitution:
    line: int
    source: str
    pattern: regex.Pattern[str]
    replacement: Replacement
    count: int
    """How many matches to replace; 0 is all."""


@dataclass(frozen=True, slots=True)
class Adjmap:
    """The rules that could be read. Each line that could not is an error in `problems`."""

    rules: tuple[Substitution, ...] = ()
    problems: tuple[Problem, ...] = ()
    path: str | None = None

    def apply(self, text: str) -> str:
        """Run every rule, each on the output of the one above it."""
        for rule in self.rules:
            try:
                text = rule.pattern.sub(rule.replacement, text, rule.count, timeout=TIMEOUT_SECONDS)
            except (TimeoutError, MemoryError):
                raise InputError(
                    f"the rule {rule.source} does not finish on {text[:40]!r}. "
                    "Simplify its pattern: a repeat such as (a|aa)+ can backtrack without end.",
                    self.path or "adjudication map",
                    rule.line,
                ) from None
        return text


def parse_adjmap(text: str, path: Path | str | None = None) -> Adjmap:
    name = str(path) if path else None
    rules, problems = [], []
    for number, line in enumerate(regex.split(r"\r\n?|\n", text.removeprefix("\ufeff")), 1):
        source = line.strip()
        if not source or source.startswith("#"):
            continue
        try:
            rules.append(_parse_rule(source, number))
        except regex.error as error:
            message = f"the pattern cannot be read ({error}). Correct it, or put # before the line."
            problems.append(Problem("error", message, name, number))
        except (ValueError, OverflowError, RecursionError) as error:
            problems.append(Problem("error", str(error), name, number))
    return Adjmap(tuple(rules), tuple(problems), name)


def _parse_rule(source: str, line: int) -> Substitution:
    parts = _RULE.fullmatch(source)
    if not parts:
        raise ValueError("this is not a rule. Write s/PATTERN/REPLACEMENT/FLAGS; with \\/ for a slash.")
    flags = 0
    for letter in parts["flags"]:
        if letter not in _FLAGS:
            raise ValueError(f"the flag {letter} is not supported. Use g, i, m, s or x.")
        flags |= _FLAGS[letter]
    pattern = regex.compile(_PATTERN_ESCAPE.sub(_translate_escape, parts["pattern"]), flags)
    replacement = _compile_replacement(parts["replacement"], pattern)
    return Substitution(line, source, pattern, replacement, 0 if "g" in parts["flags"] else 1)


def _translate_escape(escape: regex.Match[str]) -> str:
    """Perl's spelling of an escape, as the regex package spells it."""
    if escape["code"]:
        return regex.escape(_character(escape["code"]))
    if escape["quoted"] is not None:
        return regex.escape(escape["quoted"])
    if escape["group"]:
        return rf"\g<{escape['group']}>"
    return _PERL_ANCHORS.get(escape[0], escape[0])


def _character(code: str) -> str:
    if int(code, 16) > 0x10FFFF:
        raise ValueError(f"\\x{{{code}}} is not a character. The highest is \\x{{10FFFF}}.")
    return chr(int(code, 16))


def _compile_replacement(source: str, pattern: regex.Pattern[str]) -> Replacement:
    # Templates alternate with the changes of case between them: ["", "u", r"\g<1>"].
    pieces = [""]
    for part in _REPLACEMENT_PART.finditer(source):
        if part["case"]:
            pieces += [part["case"], ""]
        elif part["group"]:
            pieces[-1] += _group_template(part["group"], pattern)
        elif part["code"]:
            pieces[-1] += _character(part["code"]).replace("\\", r"\\")
        else:
            character = _CONTROL_ESCAPES.get(part["escaped"], part[0][-1])
            pieces[-1] += character.replace("\\", r"\\")
    return pieces[0] if len(pieces) == 1 else lambda match: _expand_with_case(pieces, match)


def _group_template(group: str, pattern: regex.Pattern[str]) -> str:
    if group == "&":
        return r"\g<0>"
    if group not in pattern.groupindex and not (group.isdecimal() and int(group) <= pattern.groups):
        raise ValueError(
            f"the pattern has no group {group}. Add its brackets, or write \\$ for a dollar sign."
        )
    return rf"\g<{group}>"


def _expand_with_case(pieces: list[str], match: regex.Match[str]) -> str:
    result = match.expand(pieces[0])
    whole = first = ""
    for change, template in zip(pieces[1::2], pieces[2::2], strict=True):
        whole, first = (whole, change) if change.islower() else (change, first)
        text = _recased(match.expand(template), whole)
        if text:
            result += _recased(text[0], first.upper()) + text[1:]
            first = ""
    return result


def _recased(text: str, change: str) -> str:
    return text.upper() if change == "U" else text.lower() if change == "L" else text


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


def _only_trims(rule: Substitution) -> bool:
    padded = "  a  b  "
    result = Adjmap((rule,)).apply(padded)
    return len(result) < len(padded) and result.split() == padded.split()
