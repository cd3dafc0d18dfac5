"""`-v` and `--quiet`: more on stderr, or less."""

import logging
from collections.abc import Sequence

from mtt_tui.cli.output import print_note, print_problems
from mtt_tui.model.errors import Problem
from mtt_tui.workflows.job import Listener


class ErrorsOnly(Listener):
    def found_problems(self, problems: Sequence[Problem]) -> None:
        print_problems(problem for problem in problems if problem.level == "error")


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print_note(f"{record.levelname.lower()}: {record.getMessage()}")


def log_to_stderr() -> None:
    """What goes to a run's `log.txt`."""
    logger = logging.getLogger("mtt_tui")
    logger.setLevel(logging.INFO)
    if not any(isinstance(handler, _Notes) for handler in logger.handlers):
        logger.addHandler(_Notes())
