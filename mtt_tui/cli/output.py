"""Results go to stdout; progress, warnings and errors to stderr."""

import json
import re
import sys
from collections.abc import Callable, Hashable, Iterable
from contextvars import ContextVar

from mtt_tui.model.annotations import Json
from mtt_tui.model.errors import Problem
from mtt_tui.text.display import visible
from mtt_tui.text.secrets import redact

VERBOSE: ContextVar[bool] = ContextVar("verbose", default=False)
_MOST_LINES = 5
_PARTICULARS = re.compile(r"""(?<!\w)(?:'[^']*'|"[^"]*"|“[^”]*”)(?!\w)|\d+""")


def print_json(value: Json) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def print_note(message: str) -> None:
    print("\n".join(map(visible, redact(message).split("\n"))), file=sys.stderr)


def print_error(message: str) -> None:
    print_note(f"error: {message}")


def print_problems(problems: Iterable[Problem]) -> None:
    """Errors first. A warning that repeats word for word is one line."""
    for line in problem_lines(problems, lambda problem: (problem.path, problem.message)):
        print_note(line)


def alike(problem: Problem) -> Hashable:
    """Warnings that differ only in their names and numbers."""
    return _PARTICULARS.sub("", problem.message)


def problem_lines(problems: Iterable[Problem], likeness: Callable[[Problem], Hashable]) -> list[str]:
    groups: dict[Hashable, list[Problem]] = {}
    for number, problem in enumerate(sorted(problems, key=lambda problem: problem.level)):
        groups.setdefault(number if problem.level == "error" else (likeness(problem),), []).append(problem)
    return [f"{first.level}: {first}{_more(others)}" for first, *others in groups.values()]


def _more(others: list[Problem]) -> str:
    lines = [str(each.line) for each in others[:_MOST_LINES] if each.line and each.path == others[0].path]
    places = f", on line{'s' * (len(others) > 1)} {', '.join(lines)}{', …' * (len(others) > len(lines))}"
    return f" ({len(others):,} more like it{places * bool(lines)})" if others else ""
