"""Finds the user's own Rasa and the archive to give it, or hands a whole command to it."""

import os
import re
import shutil
import signal
import subprocess
import tarfile
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from mtt_tui.config.folders import newest_file
from mtt_tui.model.errors import InputError

# pip writes the second form where the path is too long for a #! line, or has a space.
_INTERPRETER = re.compile(rb"""\A#!(/\S+)\s*\n(?!''')|\A#!/bin/sh\n'''exec' ["']?(/.+?)["']? "\$0\"""")
_WITHOUT_RASA = (
    "Or test a running server with --nlu-engine rasa=URL. For the built-in baseline instead, give"
    " --nlu-engine local."
)
_MARK = "MTT_HANDED_TO"


def find_rasa(
    given: str | None, need: str = "A Rasa archive needs Rasa to load it", instead: str = _WITHOUT_RASA
) -> Path:
    """`given` is a command, its path, or an environment's folder."""
    candidates = ["rasa"]
    if given:
        named = Path(given).expanduser().absolute()
        candidates = [str(named), str(named / "bin" / "rasa"), str(named / "rasa"), given]
    for candidate in candidates:
        if found := shutil.which(candidate):
            return Path(found).absolute()
    cause = f"{given} is not a Rasa that can be run" if given else "there is no `rasa` on PATH"
    raise InputError(
        f"{need}, and {cause}. Activate Rasa's environment, or name it with --rasa PATH. {instead}"
    )


def python_of(executable: Path) -> Path | None:
    """The interpreter behind a `rasa` script. `None` for a wrapper, such as a pyenv shim."""
    try:
        with executable.open("rb") as script:
            head = script.read(2048)
    except OSError:
        return None
    if b"rasa.__main__" not in head or not (match := _INTERPRETER.match(head)):
        return None
    python = Path(os.fsdecode(match[1] or match[2]))
    return python if python.is_file() else None


def find_archive(path: Path) -> Path:
    """`path` itself, or the newest archive in that folder."""
    try:
        if path.is_dir():
            if not (newest := newest_file(path, "*.tar.gz")):
                raise InputError("This folder holds no Rasa model (*.tar.gz). Run `rasa train`.", path)
            path = newest
        whole = tarfile.is_tarfile(path)
    except EOFError:
        whole = False
    except OSError as error:
        raise InputError(f"The model cannot be read: {error.strerror}. Check the path.", path) from None
    if not whole:
        raise InputError("This is not a Rasa model. Give an archive that `rasa train` wrote.", path)
    return path.absolute()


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
