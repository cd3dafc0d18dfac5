"""`truth.known.tsv`: the failures that a team knows about, sorted so that it merges well."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from mtt_tui.formats.decoding import TextFile
from mtt_tui.formats.delimited import LINE, format_row, read_rows
from mtt_tui.model.answers import Mode
from mtt_tui.model.errors import InputError, Problem

FORMAT = 1
COLUMNS = ("transcription", "speaker", "codedWvnm", "occurrence", "mode", "wrong answer", "note")
_TITLE = re.compile(r"# mtt known failures, format ([0-9]{1,9})\s*")


class KnownKey(NamedTuple):
    text: str
    speaker: str
    audio: str
    occurrence: int
    """From 1, among the rows with the same text, speaker and audio."""
    mode: str


@dataclass(slots=True)
class KnownFile:
    marks: dict[KnownKey, tuple[str, str]] = field(default_factory=dict)
    """The wrong answer and the note."""
    problems: list[Problem] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    """Comments and broken rows, which are written back as they are."""


def known_path(truth: Path) -> Path:
    """`truth.known.tsv`, unless only `truth.tsv.known.tsv` exists."""
    usual, long = (truth.parent / f"{name}.known.tsv" for name in (truth.stem, truth.name))
    return long if long.exists() and not usual.exists() else usual


def read_known(file: TextFile) -> KnownFile:
    known = KnownFile()
    if not file.raw.strip():
        return known
    for row in read_rows(file.raw, "\t", len(COLUMNS), _after_title(file), 2):
        cells = [*row.cells, *[""] * (len(COLUMNS) - len(row.cells))]
        if not any(map(str.strip, cells)) or tuple(cells) == COLUMNS:
            continue
        text, speaker, audio, occurrence, mode, answer, note, *more = cells
        if re.fullmatch(r"[1-9][0-9]{0,8}", occurrence) and mode in list(Mode) and answer and not any(more):
            known.marks[KnownKey(text, speaker, audio, int(occurrence), mode)] = answer, note
            continue
        known.unread.append("\t".join(row.written))
        if not text.startswith("#"):
            message = f"this is not a mark, and is passed over. Give it the cells {', '.join(COLUMNS)}."
            known.problems.append(Problem("warning", message, str(file.path), row.line))
    return known


def format_known(known: KnownFile, newline: str = "\n") -> str:
    rows = [format_row([*map(str, key), *mark]) for key, mark in sorted(known.marks.items())]
    lines = (f"# mtt known failures, format {FORMAT}", format_row(COLUMNS), *rows, *known.unread)
    return "".join(line + newline for line in lines)


def _after_title(file: TextFile) -> int:
    first = next(LINE.finditer(file.raw))
    title = _TITLE.fullmatch(first[1].replace('"', ""))
    if not title:
        remedy = f"Start it with '# mtt known failures, format {FORMAT}', or rename it."
        raise InputError(f"this is not a list of known failures. {remedy}", file.path, 1)
    if int(title[1]) > FORMAT:
        raise InputError(f"format {title[1]} is newer than this mtt reads. Upgrade mtt.", file.path, 1)
    return first.end()
