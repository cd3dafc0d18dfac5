"""Test speech and language-understanding models against a truth file. See docs/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING

from mtt_tui.version import __version__ as __version__

if TYPE_CHECKING:
    from mtt_tui.api.calls import check, diff, explain, improve, open_run, run, run_async
    from mtt_tui.api.results import Check, Diff, Improvements, Run
    from mtt_tui.model.answers import Entity, Prediction, Reading
    from mtt_tui.model.errors import EngineError, InputError, MttError, Problem

__all__ = [
    "Check",
    "Diff",
    "EngineError",
    "Entity",
    "Improvements",
    "InputError",
    "MttError",
    "Prediction",
    "Problem",
    "Reading",
    "Run",
    "check",
    "diff",
    "explain",
    "improve",
    "open_run",
    "run",
    "run_async",
]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Loaded on first use, so that no command waits for the API."""
        for home in ("model.errors", "model.answers", "api.calls") if name in __all__ else ():
            if found := getattr(import_module(f"mtt_tui.{home}"), name, None):
                return found
        raise AttributeError(f"module 'mtt_tui' has no attribute {name!r}")
