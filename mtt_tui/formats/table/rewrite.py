"""Changing cells or dropping rows of a delimited truth file, and no other byte of it."""

import json
import re
from collections.abc import Container, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from mtt_tui.formats.archives import text_in
from mtt_tui.formats.changes import Changes, spliced
from mtt_tui.formats.decoding import TextFile
from mtt_tui.formats.table.annotation import format_annotation, parse_annotation
from mtt_tui.formats.table.delimited import SPLITS_INTO_FORMULA, Row, guarded, quote
from mtt_tui.formats.table.header import columns_of, other_columns
from mtt_tui.formats.table.tsv import format_truth, split_table
from mtt_tui.model.cases import ACCEPTABLE, REVIEW, Case
from mtt_tui.model.dataset import Dataset, Halves
from mtt_tui.model.errors import InputError
from mtt_tui.text.display import counted

_MEMBER_NAME = re.compile(r'\s*[{,]\s*("(?:[^"\\]|\\.)*+")\s*:\s*')


def editable_cells(case: Case) -> dict[str, str]:
    """By column. Two cases that agree in these are the same to a truth TSV."""
    annotation = format_annotation(case.entities)
    others = case.cell(ACCEPTABLE)
    return {
        "transcription": case.text,
        "annotation": annotation,
        "intent": case.intent or "",
        ACCEPTABLE: others,
    }


def rewrite_rows(file: TextFile, changes: Mapping[int, tuple[Case, Case]]) -> str:
    """The file's raw text with the row at each line changed from the first case to the second."""
    header, delimiter, below = split_table(file)
    rows = list(below)
    columns, splices = columns_of(header.cells, [row.cells for row in rows]), []
    review_at = other_columns(header.cells, columns).get(REVIEW)
    columns, new_names = with_acceptable(header, columns, changes.values())
    if new_names:
        end = header.offset + len(delimiter.join(header.written))
        splices.append((header.offset, end, _rewritten(header, new_names, delimiter)))
    for row in rows:
        if row.line in changes:
            old, new = changes[row.line]
            end = row.offset + len(delimiter.join(row.written))
            if new.deleted:
                splices.append((row.offset, end + 1 + file.raw.startswith("\r\n", end), ""))
            else:
                cells = changed_cells(row, columns, old, new, file.path)
                cells |= {review_at: new.review} if review_at is not None and new.review != old.review else {}
                splices.append((row.offset, end, _rewritten(row, cells, delimiter)))
    return spliced(file.raw, splices)


def rewrite_table(file: TextFile, changes: Changes) -> str:
    return rewrite_rows(file, {old.line: (old, new) for old, new in changes.values()})


def append_rows(file: TextFile, cases: Sequence[Case]) -> str:
    header, delimiter, rows = split_table(file)
    columns, blank = columns_of(header.cells, [row.cells for row in rows]), [""] * len(header.cells)
    empty = Row(header.line, blank, written=blank)
    cells = (changed_cells(empty, columns, Case(""), c, file.path) for c in cases)
    ended = file.raw if file.raw.endswith(("\n", "\r")) else file.raw + file.newline
    return ended + "".join(_rewritten(empty, each, delimiter) + file.newline for each in cells)


def without_rows(file: TextFile, lines: Container[int]) -> str:
    """The file's raw text, less the rows that start at these lines."""
    rows = list(split_table(file)[2])
    edges = [*(row.offset for row in rows), len(file.raw)]
    kept = (
        file.raw[row.offset : end] for row, end in zip(rows, edges[1:], strict=True) if row.line not in lines
    )
    return file.raw[: edges[0]] + "".join(kept)


def with_acceptable(
    header: Row, columns: dict[str, int], changes: Iterable[tuple[Case, Case]]
) -> tuple[dict[str, int], dict[int, str]]:
    """The columns with that of the acceptable intents, and the header's new cell if the changes need one."""
    if (at := other_columns(header.cells, columns).get(ACCEPTABLE)) is not None:
        return columns | {ACCEPTABLE: at}, {}
    if header.line and any(new.also_right for _, new in changes):
        return columns | {ACCEPTABLE: len(header.cells)}, {len(header.cells): ACCEPTABLE}
    return columns, {}


def changed_cells(row: Row, columns: dict[str, int], old: Case, new: Case, path: Path) -> dict[int, str]:
    before, cells = editable_cells(old), {}
    for column, cell in editable_cells(new).items():
        if cell == before[column]:
            continue
        if column not in columns:
            raise InputError(f"there is no {column} column to hold the edit. Add one.", path, row.line)
        index = columns[column]
        restyle = column == "annotation" and index < len(row.cells)
        cells[index] = _in_style_of(row.cells[index], cell) if restyle else cell
    return cells


def _rewritten(row: Row, cells: dict[int, str], delimiter: str) -> str:
    written = [*row.written, *[""] * (max(cells, default=0) + 1 - len(row.written))]
    for index, cell in cells.items():
        old = row.cells[index] if index < len(row.cells) else ""
        was_quoted = written[index].lstrip(" ") not in (old.lstrip(" "), guarded(old))
        special = r'[\t\r\n]|^ *"' if delimiter == "\t" else rf'[{delimiter}"\r\n]|^ '
        padding = written[index].partition('"')[0] if was_quoted else ""
        needs_quotes = was_quoted or re.search(special, cell) or SPLITS_INTO_FORMULA.search(cell)
        written[index] = padding + quote(guarded(cell)) if needs_quotes else guarded(cell)
    return delimiter.join(written)


def _in_style_of(old: str, new: str) -> str:
    """The annotation `new`, with the spacing of `old` and its very text for the entities that stay."""
    with suppress(InputError, ValueError):
        written = {_meaning(member): member for member in _members(old)}
        comma, colon = (",", ":") if '":' in old and '": ' not in old else (", ", ": ")
        members = [
            written.get(_meaning(member))
            or json.dumps(json.loads(f"{{{member}}}"), ensure_ascii=False, separators=(comma, colon))[1:-1]
            for member in _members(new)
        ]
        styled = f"{{{comma.join(members)}}}"
        if format_annotation(parse_annotation(styled)) == new:
            return styled
    return new


def _members(cell: str) -> list[str]:
    """Each `"name": value` of a JSON object, as it is written."""
    members, end = [], 0
    while name := _MEMBER_NAME.match(cell, end):
        _, end = json.JSONDecoder().raw_decode(cell, name.end())
        members.append(cell[name.start(1) : end])
    return members


def _meaning(member: str) -> str:
    return format_annotation(parse_annotation(f"{{{member}}}"))


def split_rows(dataset: Dataset, train: Sequence[int], test: Sequence[int]) -> Halves:
    halves, file, notes = dataset.halves(train, test), text_in(dataset.path), []
    if any(case.audio for case in dataset.cases):
        notes.append("The clips were not copied. To run a half from audio, name their folder with --audio.")
    if file is None:
        notes.append("A workbook is split into TSV files, which hold only its cells' text.")
        return Halves({f"{name}.tsv": format_truth(half.cases) for name, half in halves.items()}, notes)
    if broken := {problem.line or 0 for problem in dataset.errors}:
        notes.append(f"The training file holds the {counted(len(broken), 'row')} that could not be read.")
    training, tested = ({case.line for case in half.cases} for half in halves.values())
    training |= {case.line for case in dataset.proposals}
    dropped, suffix = zip(halves, (tested, training | broken), strict=True), dataset.path.suffix or ".tsv"
    return Halves({name + suffix: file.encode(without_rows(file, lines)) for name, lines in dropped}, notes)
