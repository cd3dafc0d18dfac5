"""A truth table in an Excel workbook."""

import io
import re
import warnings
from collections.abc import Iterable
from dataclasses import replace
from datetime import date, time, timedelta
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.worksheet.cell_range import CellRange

from mtt_tui.formats.table.delimited import Row
from mtt_tui.formats.table.guess import SAMPLE_ROWS
from mtt_tui.formats.table.header import (
    HEADER_SEARCH_ROWS,
    header_rank,
    is_blank_or_comment,
    is_in_mix_order,
    is_whole,
    recognise,
)
from mtt_tui.formats.table.rows import IMPLIED_HEADER, below_titles, implied_header, read_table
from mtt_tui.model.dataset import Dataset
from mtt_tui.model.errors import InputError, Problem

MAX_ROWS = 2**20
MAX_CELLS = 20_000_000
_MERGED = re.compile(rb"""mergeCell\s+ref=["']([A-Z]+\d+:[A-Z]+\d+)""")
_Sheet = list[tuple[object, ...]]


class _Formatted(float):
    """A number that the sheet shows as something else, such as 0.5 for `50%`."""


def read_workbook(data: bytes, path: Path, digest: str) -> Dataset:
    sheets = _sheets(data, path)
    title, headers = _truth_sheet(sheets, path)
    header = headers.pop(title)
    text_at = recognise(header.cells).get("transcription", 0)
    rows, problems = [], []
    for line, values in enumerate(sheets[title][header.line :], header.line + 1):
        if len(values) > text_at and isinstance(values[text_at], date | time | timedelta | _Formatted):
            message = "Excel made the transcription a date, time or amount. Format it as Text and retype it."
            problems.append(Problem("error", message, str(path), line))
        else:
            rows.append(_row(line, values, len(header.cells)))
    if unread := [name for name, other in headers.items() if _known_columns(other) > 1]:
        message = f"only the sheet {title!r} was read. Save {', '.join(map(repr, unread))} separately."
        problems.append(Problem("warning", message, str(path)))
    dataset = read_table(header, rows, path, digest)
    return replace(dataset, problems=(*dataset.problems, *problems))


def truth_table(data: bytes, path: Path) -> tuple[str, Row, list[Row]]:
    """The title of the sheet that is read, its header, and all its rows."""
    sheets = _sheets(data, path)
    title, headers = _truth_sheet(sheets, path)
    width = len(headers[title].cells)
    return title, headers[title], [_row(line, values, width) for line, values in enumerate(sheets[title], 1)]


def _truth_sheet(sheets: dict[str, _Sheet], path: Path) -> tuple[str, dict[str, Row]]:
    """The first with the fullest header, and the header of each that has one."""
    headers = {title: header for title, sheet in sheets.items() if (header := _header(sheet))}
    title = max(headers, key=lambda title: header_rank(headers[title].cells), default=None)
    if title is None or not is_whole(headers[title].cells, recognise(headers[title].cells)):
        first, top = _top_rows(sheets)
        if implied := implied_header(Row(1, ()) if title is None else headers[title], top, path):
            # No header sets the titles apart from the cases, so they are blanked.
            sheets[first][: top[0].line - 1] = [()] * (top[0].line - 1)
            return first, {first: implied}
    assert title is not None
    return title, headers


def top_rows(data: bytes, path: Path) -> list[Row]:
    """The first rows below any title, in the first sheet that has some."""
    return _top_rows(_sheets(data, path))[1]


def _top_rows(sheets: dict[str, _Sheet]) -> tuple[str, list[Row]]:
    for title, sheet in sheets.items():
        width = max(map(len, sheet[:SAMPLE_ROWS]), default=0)
        top = below_titles(_row(line, values, width) for line, values in enumerate(sheet[:SAMPLE_ROWS], 1))
        if top and width > 1:
            return title, top
    return "", []


def _sheets(data: bytes, path: Path) -> dict[str, _Sheet]:
    try:
        # openpyxl warns of styles and extensions, which do not affect the cells.
        with warnings.catch_warnings(action="ignore"):
            workbook = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            for sheet in workbook.worksheets:
                # Some programs record a wrong size, which would cut rows off.
                sheet.reset_dimensions()
            sheets = _bounded({s.title: s.iter_rows() for s in workbook.worksheets}, path)
            for sheet in workbook.worksheets:
                _fill_merged(sheets[sheet.title], _merged_ranges(sheet))
            return sheets
    except InputError:
        raise
    except Exception as error:  # openpyxl has no error type of its own for a damaged workbook.
        raise InputError(f"the workbook is damaged ({error}). Save it again from Excel.", path) from None


def _bounded(sheets: dict[str, Iterable[tuple[Any, ...]]], path: Path) -> dict[str, _Sheet]:
    """A few bytes can place a cell so far out that the empty ones before it fill the memory."""
    read: dict[str, _Sheet] = {title: [] for title in sheets}
    cells = 0
    for title, rows in sheets.items():
        for row in rows:
            read[title].append(tuple(None if cell.value is None else _value(cell) for cell in row))
            cells += len(row) + 1
            if cells > MAX_CELLS or len(read[title]) > MAX_ROWS:
                message = f"the sheet {title!r} passes the limit of {MAX_ROWS:,} rows or {MAX_CELLS:,} cells."
                raise InputError(f"{message} Copy the table alone into a new workbook.", path)
    return read


def _merged_ranges(sheet: Any) -> list[CellRange]:
    """openpyxl offers them only where it holds every cell in memory, so they come from the XML."""
    with sheet._get_source() as source:
        return [CellRange(found.decode()) for found in _MERGED.findall(source.read())]


def _fill_merged(sheet: _Sheet, ranges: Iterable[CellRange]) -> None:
    """A cell that is merged downwards holds for each row beside it that has anything of its own."""
    own = [any(value is not None for value in row) for row in sheet]
    for merged in ranges:
        at, first = merged.min_col - 1, sheet[merged.min_row - 1] if merged.min_row <= len(sheet) else ()
        for index in range(merged.min_row, min(merged.max_row, len(sheet))) if at < len(first) else ():
            if own[index]:
                row = sheet[index] + (None,) * (at - len(sheet[index]))
                sheet[index] = (*row[:at], first[at], *row[at + 1 :])


def _value(cell: Any) -> object:
    if type(cell.value) not in (int, float) or cell.number_format in ("General", "@"):
        return cell.value
    if float(cell.value).is_integer() and re.fullmatch("0+", cell.number_format):
        return str(int(cell.value)).zfill(len(cell.number_format))
    return _Formatted(cell.value)


def _header(sheet: _Sheet) -> Row | None:
    rows = [_row(line, values, len(values)) for line, values in enumerate(sheet[:HEADER_SEARCH_ROWS], 1)]
    if is_in_mix_order(next((row.cells for row in rows if not is_blank_or_comment(row.cells)), ())):
        return IMPLIED_HEADER
    return max(filter(_known_columns, rows), key=lambda row: header_rank(row.cells), default=None)


def _known_columns(row: Row) -> int:
    return len(recognise(row.cells))


def _row(line: int, values: tuple[object, ...], width: int) -> Row:
    """Cells cannot shift in a worksheet, so anything beyond the header is only a note."""
    cells = [_text(value) for value in values[:width]]
    return Row(line, cells + [""] * (width - len(cells)))


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)
