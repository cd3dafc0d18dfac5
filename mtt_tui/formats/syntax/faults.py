"""Faults that any text format can have: a merge conflict, and what pasting from a web page leaves."""

import re

from mtt_tui.formats.decoding import TextFile
from mtt_tui.model.errors import InputError

_CONFLICT = re.compile(r"^(?:<{7}|>{7}) \S+[^\t\n]*\t*$", re.MULTILINE)


def refuse_merge_conflict(file: TextFile) -> None:
    """Both sides and the markers would otherwise be read as data."""
    if ("<<<<<<<" in file.raw or ">>>>>>>" in file.raw) and (marker := _CONFLICT.search(text := file.text)):
        message = "Git left a merge conflict here. Keep one side, and delete its three marker lines."
        raise InputError(message, file.path, text.count("\n", 0, marker.start()) + 1)


def paste_remedy(text: str, line: int) -> str | None:
    """For a syntax error at `line`: text that was copied from a web page has faults that are hard to see."""
    lines = text.split("\n")[max(line - 2, 0) : line]
    if any(each.startswith("```") for each in lines):
        return "Remove the ``` lines around it."
    if any("\xa0" in each for each in lines):
        return "There is a no-break space on this line or the one before. Type an ordinary space."
    return None
