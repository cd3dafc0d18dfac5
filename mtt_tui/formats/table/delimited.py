"""Rows and cells of delimited text.

A cell is quoted only if it starts and ends with `"` and its inner quotes are doubled; any other quote is
text. The `csv` module cannot follow that rule: it merges rows at a stray quote.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

DELIMITERS = "\t,;|"
LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
_QUOTED = re.compile(r'"(?:[^"]++|"")*+"')
_BREAK = re.compile(r"\r\n?|\n")
_FORMULA_START = r"[\s\u200b\ufeff]*[-=+@－＝＋＠]"
_FORMULA = re.compile(f"'*{_FORMULA_START}")
_NUMBER = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
SPLITS_INTO_FORMULA = re.compile(rf'[,;]"?{_FORMULA_START}')
"""A spreadsheet's import may split at commas and semicolons as well, but not inside quotes."""


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    cells: Sequence[str]
    written: Sequence[str] = ()
    """The cells with their quotes, as the text has them from `offset` on. Empty for a worksheet."""
    offset: int = 0

    def column(self, index: int, within: int) -> int | None:
        """The column in the file's line of character `within` (from 1) of a cell."""
        if not self.written:
            return None
        before = sum(len(cell) + 1 for cell in self.written[:index])
        if self.written[index] == self.cells[index]:
            return before + within
        return before + 1 + within + self.cells[index].count('"', 0, within - 1)


def split_line(line: str, delimiter: str) -> list[str]:
    """The cells of a line whose quoted cells hold no delimiter, such as a header."""
    return [_unguarded(unquote(cell.strip())) for cell in line.split(delimiter)]


def read_rows(text: str, delimiter: str, width: int, offset: int = 0, line: int = 1) -> Iterator[Row]:
    """The rows from `offset` on, under a header of `width` cells."""
    cell_pattern = re.compile(rf" *{_QUOTED.pattern}(?=[{delimiter}\r\n]|\Z)|[^{delimiter}\r\n]*")
    while offset < len(text) and (found := LINE.match(text, offset)):
        written, end = found[1].split(delimiter), found.end()
        cells, lines = written, 1
        if found[1].startswith('"') or f'{delimiter}"' in found[1] or f'{delimiter} "' in found[1]:
            spanning, spanning_end = _spanning_cells(text, offset, delimiter, cell_pattern)
            if spanning != written and (delimiter != "\t" or _is_one_row(spanning, len(written), width)):
                written, end = spanning, spanning_end
                lines += sum(len(_BREAK.findall(cell)) for cell in written)
            cells = [unquote(cell if delimiter == "\t" else _without_padding(cell)) for cell in written]
        if "'" in found[1] or lines > 1:
            cells = list(map(_unguarded, cells))
        yield Row(line, cells, written, offset)
        offset, line = end, line + lines


def format_row(cells: Sequence[str]) -> str:
    """A tab-separated row that `read_rows` reads back exactly, and that holds no live formula."""
    cells = list(map(guarded, cells))
    if any("\t" in cell or _BREAK.search(cell) or cell.startswith('"') for cell in cells):
        return "\t".join(map(quote, cells))
    return "\t".join(quote(cell) if SPLITS_INTO_FORMULA.search(cell) else cell for cell in cells)


def guarded(cell: str) -> str:
    """Behind a `'` if a spreadsheet would run it, or if it would be mistaken for such a guarded cell."""
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def _unguarded(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and guarded(cell[1:]) == cell else cell


def quote(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'


def unquote(written: str) -> str:
    return written[1:-1].replace('""', '"') if _QUOTED.fullmatch(written) else written


def _without_padding(written: str) -> str:
    """People type a space after a comma."""
    return written.lstrip(" ")


def _spanning_cells(
    text: str, offset: int, delimiter: str, pattern: re.Pattern[str]
) -> tuple[list[str], int]:
    """One row's cells if quotes may hold delimiters and line breaks, and where the next row starts."""
    cells = []
    while found := pattern.match(text, offset):
        cells.append(found[0])
        offset = found.end() + 1
        if not text.startswith(delimiter, found.end()):
            break
    return cells, offset + text.startswith("\r\n", offset - 1)


def _is_one_row(cells: list[str], plain_count: int, width: int) -> bool:
    """Whether quotes across tabs or lines are real quoting, rather than two stray quotes that pair up."""
    if width == 1:
        return False
    if len(cells) == width and all(_QUOTED.fullmatch(cell) for cell in cells):
        return True
    with_tabs = [cell for cell in cells if "\t" in cell]
    if not with_tabs:
        return True
    return plain_count > width and not any(_BREAK.search(cell) for cell in with_tabs)
