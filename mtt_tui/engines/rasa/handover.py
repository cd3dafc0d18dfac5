"""Hands a whole command to the user's own Rasa."""

import os
import signal
import subprocess
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from mtt_tui.model.errors import InputError

_MARK = "MTT_HANDED_TO"


def hand_over(rasa: Path, arguments: Sequence[str]) -> int:
    """Rasa has the terminal, and gets any signal that would end mtt. Returns its exit status."""
    if os.environ.get(_MARK) == str(rasa):
        raise InputError("this `rasa` only calls mtt again. Name the real one with --rasa PATH.", rasa)
    environment = os.environ | {_MARK: str(rasa)}
    with subprocess.Popen([rasa, *arguments], env=environment) as process, ExitStack() as handlers:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            # Only the main thread may handle signals.
            with suppress(ValueError):
                earlier = signal.signal(number, lambda sent, _: process.send_signal(sent))
                handlers.callback(signal.signal, number, earlier)
        status = process.wait()
    return 128 - status if status < 0 else status
