"""How the user wants input files read, for every reader at once."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from mtt_tui.formats.decoding import assumed_encoding

_columns: ContextVar[str | None] = ContextVar("columns", default=None)


@contextmanager
def read_as(options: object) -> Iterator[None]:
    """Meanwhile, in this task or thread, its `encoding` and `columns` hold, where it has them."""
    token = _columns.set(getattr(options, "columns", None))
    try:
        with assumed_encoding(getattr(options, "encoding", None)):
            yield
    finally:
        _columns.reset(token)


def named_columns() -> str | None:
    """What `--columns` says."""
    return _columns.get()
