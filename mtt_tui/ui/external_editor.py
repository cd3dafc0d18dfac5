"""Opening a file at a line in the user's own editor."""

import os
import shlex
import subprocess
from pathlib import Path

from textual.app import App, SuspendNotSupported

from mtt_tui.model.errors import InputError


def open_in_editor(app: App[None], path: Path, line: int) -> None:
    """The app waits, and gives the editor its terminal."""
    if not path.is_file() or path.suffix.lower() in (".xlsx", ".zip"):
        raise InputError("this is not a text file that an editor can open.", path)
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    fault = None
    try:
        with app.suspend():
            # Caught in here, since the app is resumed only if the block ends in good order.
            try:
                subprocess.run(_command(shlex.split(editor), path.absolute(), max(line, 1)))
            except (OSError, ValueError, IndexError) as error:
                fault = error
    except SuspendNotSupported:
        raise InputError(f"This terminal cannot be lent to an editor. The row is at {path}:{line}.") from None
    if fault:
        raise InputError(f"The editor {editor} cannot be started ({fault}). Name another in $EDITOR.")


def _command(words: list[str], path: Path, line: int) -> list[str]:
    name = Path(words[0]).name
    if name in ("code", "codium"):
        return [*words, "--goto", f"{path}:{line}"]
    return [*words, f"{path}:{line}"] if name in ("subl", "hx", "zed") else [*words, f"+{line}", str(path)]
