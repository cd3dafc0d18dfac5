"""Results go to stdout; progress, warnings and errors to stderr."""

import json
import sys
from collections.abc import Iterable

from mtt_tui.model.annotations import Json
from mtt_tui.model.errors import Problem
from mtt_tui.text.display import visible
from mtt_tui.text.secrets import redact


def print_json(value: Json) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def print_note(message: str) -> None:
    print("\n".join(map(visible, redact(message).split("\n"))), file=sys.stderr)


def print_error(message: str) -> None:
    print_note(f"error: {message}")


def print_problems(problems: Iterable[Problem]) -> None:
    for problem in problems:
        print_note(f"{problem.level}: {problem}")
