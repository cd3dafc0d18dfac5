"""What can go wrong, in words that a user can act on."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from mtt_tui.model.answers import Usage


@dataclass(frozen=True, slots=True)
class Problem:
    """One finding about an input. `message` gives the cause, then the remedy."""

    level: Literal["error", "warning"]
    message: str
    path: str | None = None
    line: int | None = None
    column: int | None = None

    @property
    def place(self) -> str:
        """`file:line:column`, as far as it is known."""
        return ":".join(str(part) for part in (self.path, self.line, self.column) if part)

    def __str__(self) -> str:
        return f"{self.place}: {self.message}" if self.place else self.message


class MttError(Exception):
    """An error that is shown as a message, never as a traceback."""

    exit_status = 2


class InputError(MttError):
    """Bad input or usage that stops a job. `message` gives the cause, then the remedy."""

    def __init__(
        self, message: str, path: Path | str | None = None, line: int | None = None, column: int | None = None
    ) -> None:
        super().__init__(message, path, line, column)
        self.problem = Problem("error", message, str(path) if path else None, line, column)

    def __str__(self) -> str:
        return str(self.problem)


class EngineChanged(InputError):
    """Going on would mix the answers of two engines or models in one run."""


class EngineError(MttError):
    """An engine gave no answer to one request, and asking again would not help."""

    exit_status = 3

    def __init__(self, message: str = "", usage: "Usage | None" = None) -> None:
        """`usage` is for an answer that came, and was paid for."""
        super().__init__(message)
        self.usage = usage


class UnusableAnswer(EngineError):
    """An answer came, and was paid for, but is cut off, refused or malformed."""


class AskAgain(EngineError):
    """The engine has learned from this reply how to ask, so the request is made again at once."""


class TransientEngineError(EngineError):
    """An engine gave no answer this time; `retry_after` is the pause that it asked for, in seconds."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class EngineUnreachable(TransientEngineError):
    """No connection could be made, or no answer came in time. A few in a row stop the run."""


class EngineRefused(EngineError):
    """The address or the credentials were refused. A few in a row stop the run."""


class EngineUnusable(EngineError):
    """No request to this engine can succeed (it cannot start, or refuses the credentials): stop the run."""


def os_error_words(error: OSError) -> str:
    return f"{error.filename}: {error.strerror}" if error.filename else str(error)
