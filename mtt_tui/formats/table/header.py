"""Which column of a truth table is which."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

from mtt_tui.model.errors import InputError

COLUMNS = ("speaker", "codedWvnm", "transcription", "annotation", "intent")
HEADER_SEARCH_ROWS = 50
"""How far down a header may sit, below titles and empty rows."""

# Each column's own name comes first, and wins where a file has several of these.
_NAMES = {
    "speaker": ("speaker", "speakerid"),
    "codedWvnm": ("codedwvnm", "audio", "audiofile", "wav"),
    "transcription": ("transcription", "transcript", "utterance", "utterances", "text", "sentence", "phrase"),
    "annotation": ("annotation", "annotations", "entities"),
    "intent": ("intent", "expectedintent", "intentname", "label"),
}
_CLIP_NAME = re.compile(r".*\.wav", re.IGNORECASE)


def recognise(cells: Sequence[str]) -> dict[str, int]:
    """The position of each truth column that these cells name."""
    names = [_simple(cell) for cell in cells]
    columns = {}
    for column, spellings in _NAMES.items():
        if found := next((name for name in spellings if name in names), None):
            columns[column] = names.index(found)
    return columns


def is_in_mix_order(cells: Sequence[str]) -> bool:
    """Whether a row is plainly a case under `COLUMNS`, so that the file can do without a header."""
    if len(cells) < len(COLUMNS) or any(map(str.strip, cells[len(COLUMNS) :])):
        return False
    _, audio, text, annotation, intent = (cell.strip() for cell in cells[: len(COLUMNS)])
    if _CLIP_NAME.fullmatch(audio):
        return annotation[:1] in ("", "{") and not text.startswith("{")
    return not audio and annotation.startswith("{") and bool(text and intent)


def is_blank_or_comment(cells: Sequence[str], width: int = len(COLUMNS)) -> bool:
    """A full row is never a comment: `# of bags` is an utterance, and `#7` a speaker."""
    if not any(map(str.strip, cells)):
        return True
    if not cells[0].startswith("#"):
        return False
    return not any(map(str.strip, cells[1:])) or (cells[0].startswith("# ") and len(cells) < width)


def checked_columns(header: Sequence[str], path: Path, line: int) -> dict[str, int]:
    """Like `recognise`, but refuses a header that would leave something unscored by accident."""
    columns = recognise(header)
    names = [_simple(cell) for cell in header]
    for column, index in columns.items():
        if names.count(names[index]) > 1:
            raise InputError(f"two columns are named {column}. Rename or remove one.", path, line)
    others = {name: header[i].strip() for i, name in enumerate(names) if i not in columns.values()}
    for column in ("transcription", "annotation", "intent"):
        if column in columns:
            continue
        if near := get_close_matches(column, others, n=1, cutoff=0.75):
            raise InputError(
                f"there is no {column} column. Is it {others[near[0]]!r}? Rename it.", path, line
            )
        if column == "transcription":
            raise InputError("there is no transcription column. Add it, with each row's words.", path, line)
        if not _is_optional(column, columns):
            remedy = "Add it; rows that leave it empty are not scored on it."
            raise InputError(f"there is no {column} column. {remedy}", path, line)
    return columns


def _is_optional(label: str, columns: dict[str, int]) -> bool:
    """Clips with their words, and texts with their intents, are whole sets. Others have lost a column."""
    if "codedWvnm" in columns:
        return not columns.keys() & {"annotation", "intent"}
    return label == "annotation" and "intent" in columns


def no_header(path: Path) -> InputError:
    return InputError(
        f"no header row was found. Start the file with these names, separated by tabs: {', '.join(COLUMNS)}.",
        path,
        1,
    )


def _simple(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell).lower()
