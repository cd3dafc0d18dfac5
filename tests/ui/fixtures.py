import shlex
import shutil
import subprocess
import sys
import tempfile
import time

import pytest


class Tmux:
    """A real terminal, on a tmux server of its own."""

    def __init__(self, socket):
        self._command = ["tmux", "-u", "-S", socket, "-f", "/dev/null"]

    def __call__(self, *arguments):
        return subprocess.run([*self._command, *arguments], capture_output=True, text=True).stdout

    def start(self, *arguments, before=""):
        command = shlex.join([sys.executable, "-m", "mtt_tui", *map(str, arguments)])
        self(
            "new",
            "-d",
            "-x",
            "80",
            "-y",
            "23",
            f"unset LINES COLUMNS; {before} {command}; echo status=$?; sleep 600",
        )

    def press(self, *keys):
        for key in keys:
            self("send-keys", key)
            time.sleep(0.15)

    def sees(self, text, seconds=90):
        deadline = time.monotonic() + seconds
        while text not in (screen := self("capture-pane", "-p")):
            assert time.monotonic() < deadline, f"never saw {text!r}; the screen is:\n{screen}"
            time.sleep(0.1)
        return screen


@pytest.fixture
def tmux():
    if not shutil.which("tmux"):
        pytest.skip("needs tmux")
    # Not tmp_path, which can be too long for a socket's name.
    with tempfile.TemporaryDirectory() as folder:
        terminal = Tmux(f"{folder}/socket")
        yield terminal
        terminal("kill-server")
