"""`truth.known.tsv`: the failures that a team knows about, sorted so that it merges well."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from mtt_tui.formats.decoding import TextFile
from mtt_tui.formats.table.delimited import DELIMITERS, LINE, format_row, read_rows, split_line
from mtt_tui.model.errors import InputError, Problem
from mtt_tui.model.modes import Mode

FORMAT = 1
COLUMNS = ("transcription", "speaker", "codedWvnm", "occurrence", "mode", "wrong answer", "note")
_TITLE = re.compile(r"# mtt known failures, format ([0-9]{1,9})[\s,;]*")
_OCCURRENCE = re.compile(r"([1-9][0-9]{0,8})(?:\.0+)?")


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
    known = KnownFile(problems=list(file.warnings))
    if not file.raw.strip():
        return known
    start = _after_title(file)
    delimiter, names = _layout(file.raw, start)
    for row in read_rows(file.raw, delimiter, len(names), start, 2):
        if not any(map(str.strip, row.cells)) or _names(row.cells)[: len(names)] == names:
            continue
        cells = dict(zip(names, row.cells, strict=False))
        text, speaker, audio, written, mode, answer, note = (cells.get(name, "") for name in _names(COLUMNS))
        occurrence = _OCCURRENCE.fullmatch(written.strip())
        if occurrence and mode in list(Mode) and answer and not any(row.cells[len(names) :]):
            # A column of the team's own joins the note, so that writing the file back loses nothing.
            own = [cell for name, cell in zip(names, row.cells, strict=False) if name not in _names(COLUMNS)]
            key = KnownKey(text, speaker, audio, int(occurrence[1]), mode)
            known.marks[key] = answer, "; ".join(filter(None, (note, *own)))
            continue
        known.unread.append(delimiter.join(row.written))
        if not row.cells[0].startswith("#"):
            message = f"this is not a mark, and is passed over. Give it the cells {', '.join(COLUMNS)}."
            known.problems.append(Problem("warning", message, str(file.path), row.line))
    return known


def format_known(known: KnownFile, newline: str = "\n") -> str:
    rows = [format_row([*map(str, key), *mark]) for key, mark in sorted(known.marks.items())]
    lines = (f"# mtt known failures, format {FORMAT}", format_row(COLUMNS), *rows, *known.unread)
    return "".join(line + newline for line in lines)


def _layout(raw: str, start: int) -> tuple[str, list[str]]:
    """The delimiter and the column names, which a spreadsheet may have changed."""
    header = next((line[1] for line in LINE.finditer(raw, start) if "occurrence" in line[1].lower()), "")
    for delimiter in DELIMITERS:
        names = _names(split_line(header, delimiter))
        if all(names.count(name) == 1 for name in _names(COLUMNS)):
            return delimiter, names
    return "\t", _names(COLUMNS)


def _names(cells: Sequence[str]) -> list[str]:
    return [cell.strip().lower() for cell in cells]


def _after_title(file: TextFile) -> int:
    first = next(LINE.finditer(file.raw))
    title = _TITLE.fullmatch(first[1].replace('"', ""))
    if not title:
        remedy = f"Start it with '# mtt known failures, format {FORMAT}', or rename it."
        raise InputError(f"this is not a list of known failures. {remedy}", file.path, 1)
    if int(title[1]) > FORMAT:
        raise InputError(f"format {title[1]} is newer than this mtt reads. Upgrade mtt.", file.path, 1)
    return first.end()
