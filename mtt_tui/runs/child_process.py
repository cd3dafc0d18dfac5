"""Starting one of our own modules in a process apart from the terminal."""

import socket
import subprocess
import sys


def start_child(module: str) -> tuple[subprocess.Popen[bytes], socket.socket]:
    """The process and our end of a socket to it. It gets its own end's descriptor as its argument."""
    ours, theirs = socket.socketpair()
    with theirs:
        process = subprocess.Popen(
            # -P: a file in the user's folder must not shadow a module.
            [sys.executable, "-P", "-m", module, str(theirs.fileno())],
            pass_fds=[theirs.fileno()],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
    return process, ours
