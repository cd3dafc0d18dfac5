"""Hearing a clip: through a player here, or by fetching it to the machine that the user sits at."""

import asyncio
import getpass
import os
import shlex
import shutil
import socket
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL
from tempfile import TemporaryDirectory
from typing import Any

from textual.app import App

from mtt_tui.formats.audio.wav import wav_bytes
from mtt_tui.model.audio import Clip
from mtt_tui.model.errors import InputError
from mtt_tui.text.display import visible
from mtt_tui.ui.screens.fix_dialogs import CopiedDialog

PLAYERS = ("afplay", "paplay", "pw-play", "aplay -q", "play -q", "ffplay -nodisp -autoexit")
_scratch: list[TemporaryDirectory[str]] = []
"""Private, and gone when mtt ends: the clips may be callers' voices."""


def listen(app: App[Any], read: Callable[[], Clip], *, is_changed: bool = False) -> None:
    """Another call ends the playing. `is_changed`: the clip is no longer what its file holds."""
    app.run_worker(_listen(app, read, is_changed), group="listen", exclusive=True)


async def _listen(app: App[Any], read: Callable[[], Clip], is_changed: bool) -> None:
    try:
        clip = await asyncio.to_thread(read)
        copy = await asyncio.to_thread(_as_wav, clip)
    except (InputError, OSError) as error:
        app.notify(visible(str(error)), severity="warning", markup=False)
        return
    for player in _players():
        app.notify(f"Playing with {player[0]}", timeout=min(clip.seconds, 3))
        if await _played([*player, str(copy)]):
            return
    is_plain = clip.path.suffix.lower() == ".wav" and not is_changed
    why = "Nothing here can play it to you. Run this on your own machine" + (
        " while mtt is open" if not is_plain else ""
    )
    command = fetch_command(clip.path if is_plain else copy)
    app.copy_to_clipboard(command)
    app.push_screen(CopiedDialog(command, "fetch-clip.sh", f"{why}."))


def fetch_command(path: Path) -> str:
    """By `ssh` and `cat`, since versions of `scp` disagree on how a name is quoted."""
    *_, address, port = ["", "", *os.environ.get("SSH_CONNECTION", "").split()]
    ports = ["-p", port] if port not in ("", "22") else []
    login = f"{getpass.getuser()}@{address or socket.gethostname()}"
    return shlex.join(["ssh", *ports, login, shlex.join(["cat", str(path.absolute())])]) + " > clip.wav"


def _as_wav(clip: Clip) -> Path:
    if not _scratch:
        _scratch.append(TemporaryDirectory(prefix="mtt-"))
    path = Path(_scratch[0].name, f"{clip.path.stem}.wav")
    path.write_bytes(wav_bytes(clip))
    return path


def _players() -> list[list[str]]:
    """Over ssh a player would sound in the server room, unless its sound is forwarded."""
    if os.environ.get("SSH_CONNECTION") and not os.environ.get("PULSE_SERVER"):
        return []
    return [command for command in map(str.split, PLAYERS) if shutil.which(command[0])]


async def _played(command: list[str]) -> bool:
    try:
        process = await asyncio.create_subprocess_exec(
            *command, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL
        )
    except OSError:
        return False
    try:
        return not await process.wait()
    finally:
        with suppress(ProcessLookupError):
            process.kill()
