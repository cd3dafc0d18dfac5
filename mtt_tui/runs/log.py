"""A run's `log.txt`."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from mtt_tui.model.errors import Problem
from mtt_tui.text.display import visible
from mtt_tui.text.secrets import redact

_logger = logging.getLogger("mtt_tui")
# Without a handler, Python would print warnings over the progress bar or the app.
_logger.addHandler(logging.NullHandler())
# A program that uses mtt asks for the log by adding a handler here, not by having one at the root.
_logger.propagate = False
_folder: ContextVar[Path] = ContextVar("run")


class _SafeFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return "\n".join(map(visible, redact(super().format(record)).split("\n")))


@contextmanager
def run_log(folder: Path) -> Iterator[None]:
    handler = logging.FileHandler(folder / "log.txt", encoding="utf-8")
    handler.setFormatter(_SafeFormatter("%(asctime)s %(levelname)s %(message)s"))
    # One process may have several runs going.
    handler.addFilter(lambda record: _folder.get(folder) == folder)
    token = _folder.set(folder)
    _logger.setLevel(logging.INFO)
    _logger.addHandler(handler)
    try:
        yield
    finally:
        _folder.reset(token)
        _logger.removeHandler(handler)
        handler.close()


def log_problems(problems: Iterable[Problem]) -> None:
    for problem in problems:
        level = logging.ERROR if problem.level == "error" else logging.WARNING
        _logger.log(level, "%s", problem, extra={"shown": True})
