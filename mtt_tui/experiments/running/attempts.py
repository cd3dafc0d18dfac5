"""Doing a cell's work, wherever that is, so that whatever goes wrong costs that cell alone."""

import pickle
import threading
from dataclasses import dataclass
from typing import Any

from mtt_tui.engines.base import Progress, no_progress
from mtt_tui.experiments.subject import Work
from mtt_tui.model.errors import MttError

_one_at_a_time = threading.Lock()


@dataclass(frozen=True, slots=True)
class StepReport:
    activity: str
    done: float | None


@dataclass(frozen=True, slots=True)
class Failure:
    reason: str


def attempt(work: Work, progress: Progress) -> Any:
    try:
        return work.perform(progress)
    except MttError as error:
        return Failure(str(error))
    except Exception as error:
        return Failure(f"{type(error).__name__}: {error}")


def attempt_once(pickled: bytes) -> bytes:
    """For a cluster's worker, which outlives the experiment and so must keep nothing running."""
    work: Work = pickle.loads(pickled)
    # Its threads would share the process's one private Rasa.
    with _one_at_a_time:
        try:
            return pickle.dumps(attempt(work, no_progress))
        finally:
            work.release()
