"""A run's `log.txt`."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mtt_tui.text.display import visible
from mtt_tui.text.secrets import redact

_logger = logging.getLogger("mtt_tui")
# Without a handler, Python would print warnings over the progress bar or the app.
_logger.addHandler(logging.NullHandler())


class _SafeFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return "\n".join(map(visible, redact(super().format(record)).split("\n")))


@contextmanager
def run_log(folder: Path) -> Iterator[None]:
    handler = logging.FileHandler(folder / "log.txt", encoding="utf-8")
    handler.setFormatter(_SafeFormatter("%(asctime)s %(levelname)s %(message)s"))
    _logger.setLevel(logging.INFO)
    _logger.addHandler(handler)
    try:
        yield
    finally:
        _logger.removeHandler(handler)
        handler.close()
