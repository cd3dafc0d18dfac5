"""How the user wants input files read, for every reader at once."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_encoding: ContextVar[str | None] = ContextVar("encoding", default=None)
_columns: ContextVar[str | None] = ContextVar("columns", default=None)


@contextmanager
def read_as(options: object) -> Iterator[None]:
    """Meanwhile, in this task or thread, its `encoding` and `columns` hold, where it has them."""
    encoding = _encoding.set(getattr(options, "encoding", None))
    columns = _columns.set(getattr(options, "columns", None))
    try:
        yield
    finally:
        _columns.reset(columns)
        _encoding.reset(encoding)


def assumed_encoding() -> str | None:
    """What `--encoding` says of every file that is not Unicode."""
    return _encoding.get()


def named_columns() -> str | None:
    """What `--columns` says."""
    return _columns.get()
