"""The truth TSV, and its comma- and semicolon-separated cousins."""

from collections.abc import Iterable, Iterator
from itertools import islice

from mtt_tui.formats.decoding import TextFile
from mtt_tui.formats.table.annotation import format_annotation
from mtt_tui.formats.table.delimited import DELIMITERS, LINE, Row, format_row, read_rows, split_line
from mtt_tui.formats.table.header import (
    COLUMNS,
    HEADER_SEARCH_ROWS,
    is_blank_or_comment,
    is_in_mix_order,
    no_header,
    recognise,
)
from mtt_tui.formats.table.rows import IMPLIED_HEADER, MAX_ROW_CHARACTERS, read_table
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Dataset


def read_truth(file: TextFile) -> Dataset:
    header, _, rows = split_table(file)
    return read_table(header, rows, file.path, file.digest)


def split_table(file: TextFile) -> tuple[Row, str, Iterator[Row]]:
    """The header, the delimiter, and the rows under the header."""
    if delimiter := _headerless_delimiter(file):
        return IMPLIED_HEADER, delimiter, read_rows(file.raw, delimiter, len(COLUMNS))
    header, delimiter = _find_header(file)
    rows = read_rows(file.raw, delimiter, len(header.cells), header.offset, header.line)
    return next(rows), delimiter, rows


def _headerless_delimiter(file: TextFile) -> str | None:
    for delimiter in DELIMITERS:
        rows = islice(read_rows(file.raw[:MAX_ROW_CHARACTERS], delimiter, len(COLUMNS)), HEADER_SEARCH_ROWS)
        if is_in_mix_order(next((row.cells for row in rows if not is_blank_or_comment(row.cells)), ())):
            return delimiter
    return None


def _find_header(file: TextFile) -> tuple[Row, str]:
    """The early line that names the most truth columns, and the delimiter with which it does."""
    candidates = [
        (Row(number, split_line(line[1], delimiter), offset=line.start()), delimiter)
        for number, line in enumerate(islice(LINE.finditer(file.raw), HEADER_SEARCH_ROWS), 1)
        for delimiter in DELIMITERS
        if len(line[1]) <= MAX_ROW_CHARACTERS
    ]
    best = max(candidates, key=lambda candidate: len(recognise(candidate[0].cells)), default=None)
    if best is None or not recognise(best[0].cells):
        raise no_header(
            file.path, max((row.cells for row, _ in candidates[: len(DELIMITERS)]), key=len, default=())
        )
    return best


def format_truth(cases: Iterable[Case]) -> str:
    listed = list(cases)
    others = list(dict.fromkeys(name for case in listed for name, _ in case.columns))
    rows = []
    for case in listed:
        own = (case.speaker, case.audio, case.text, format_annotation(case.entities), case.intent or "")
        rows.append((*own, *(dict(case.columns).get(name, "") for name in others)))
    return "".join(f"{format_row(row)}\n" for row in ((*COLUMNS, *others), *rows))
