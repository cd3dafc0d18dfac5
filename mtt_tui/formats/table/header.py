"""Which column of a truth table is which."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

from mtt_tui.model.cases import REVIEW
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
    "intent": ("intent", "expectedintent", "intentname", "label", "goldintent", "goldenintent", "trueintent"),
}
_MOST_SHOWN = 12
_CLIP_NAME = re.compile(r".*\.wav", re.IGNORECASE)


def recognise(cells: Sequence[str]) -> dict[str, int]:
    """The position of each truth column that these cells name."""
    names = [_simple(cell) for cell in cells]
    columns = {}
    for column, spellings in _NAMES.items():
        if found := next((name for name in spellings if name in names), None):
            columns[column] = names.index(found)
    return columns


def other_columns(cells: Sequence[str], columns: dict[str, int]) -> dict[str, int]:
    """The position of each column that mtt only keeps. A name that is missing or taken gets its number."""
    others: dict[str, int] = {}
    for index, cell in enumerate(cells):
        if index not in columns.values():
            name = REVIEW if _simple(cell) == _simple(REVIEW) else cell.strip()
            others[name if name and name not in others else f"{name or 'column'} {index + 1}"] = index
    return others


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
    missing = [column for column in ("transcription", "intent", "annotation") if column not in columns]
    for column in missing:
        if near := get_close_matches(column, others, n=1, cutoff=0.75):
            raise InputError(_missing(column, header, f"Is it {others[near[0]]!r}? Rename it."), path, line)
    for column in missing:
        if column == "transcription" or not _is_optional(column, columns):
            near = [written for name, written in others.items() if column in name]
            added = "with each row's words" if column == "transcription" else "even if it stays empty"
            remedy = f"Is it {near[0]!r}? Rename it." if near else f"Rename one, or add it, {added}."
            raise InputError(_missing(column, header, remedy), path, line)
    return columns


def _missing(column: str, header: Sequence[str], remedy: str) -> str:
    return f"there is no {column} column. {remedy} {_found(header)} It may be named {_accepted(column)}."


def _found(header: Sequence[str]) -> str:
    cells = [repr(cell.strip()[:40]) for cell in header if cell.strip()]
    return f"The headers are {', '.join(cells[:_MOST_SHOWN])}{', …' * (len(cells) > _MOST_SHOWN)}."


def _accepted(column: str) -> str:
    return f"{', '.join(_NAMES[column][:-1])} or {_NAMES[column][-1]}"


def _is_optional(label: str, columns: dict[str, int]) -> bool:
    """Clips with their words, and texts with their intents, are whole sets. Others have lost a column."""
    if "codedWvnm" in columns:
        return not columns.keys() & {"annotation", "intent"}
    return label == "annotation" and "intent" in columns


def no_header(path: Path, first_row: Sequence[str] = ()) -> InputError:
    found = f" {_found(first_row).replace('headers are', 'first row has')}" if any(first_row) else ""
    return InputError(
        f"no header row was found. Start the file with these names, separated by tabs: {', '.join(COLUMNS)}."
        f"{found} The words may also be under {_accepted('transcription').partition(', ')[2]};"
        f" the intent under {_accepted('intent').partition(', ')[2]}.",
        path,
        1,
    )


def _simple(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell).lower()
