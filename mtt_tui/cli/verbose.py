"""`-v` and `--quiet`: more on stderr, or less."""

import argparse
import logging
from collections.abc import Iterable, Sequence

from mtt_tui.cli.output import print_note, print_problems
from mtt_tui.model.errors import Problem
from mtt_tui.workflows.job import Listener


class _ErrorsOnly(Listener):
    def found_problems(self, problems: Sequence[Problem]) -> None:
        print_problems(_errors(problems))


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if not hasattr(record, "shown"):
            print_note(f"{record.levelname.lower()}: {record.getMessage()}")


def is_quiet(args: argparse.Namespace) -> bool:
    return "quiet" in args


def listener_for(args: argparse.Namespace) -> Listener | None:
    """`None` leaves the progress bar in place."""
    return _ErrorsOnly() if is_quiet(args) else None


def print_problems_as_asked(problems: Iterable[Problem], args: argparse.Namespace) -> None:
    print_problems(_errors(problems) if is_quiet(args) else problems)


def _errors(problems: Iterable[Problem]) -> list[Problem]:
    return [problem for problem in problems if problem.level == "error"]


def log_as_asked(args: argparse.Namespace) -> None:
    """With `-v`, what goes to a run's `log.txt` goes to stderr too."""
    if "logging_config_file" in args and not is_quiet(args):
        print_note("note: --logging-config-file has no effect. A run keeps its log.txt, which -v shows.")
    logger = logging.getLogger("mtt_tui")
    # One process may run several commands, and only some with -v.
    logger.handlers = [handler for handler in logger.handlers if not isinstance(handler, _Notes)]
    if "verbose" in args:
        logger.setLevel(logging.INFO)
        logger.addHandler(_Notes())
