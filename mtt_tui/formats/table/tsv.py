"""The truth TSV, and its comma- and semicolon-separated cousins."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from mtt_tui.formats.decoding import TextFile
from mtt_tui.formats.files import MAX_ROW_CHARACTERS
from mtt_tui.formats.table.annotation import format_annotation
from mtt_tui.formats.table.delimited import DELIMITERS, LINE, Row, format_row, read_rows, split_line
from mtt_tui.formats.table.guess import SAMPLE_ROWS
from mtt_tui.formats.table.header import (
    COLUMNS,
    HEADER_SEARCH_ROWS,
    header_rank,
    is_blank_or_comment,
    is_in_mix_order,
    is_whole,
    recognise,
)
from mtt_tui.formats.table.rows import (
    IMPLIED_HEADER,
    below_titles,
    implied_header,
    read_table,
)
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Dataset


def read_truth(file: TextFile) -> Dataset:
    header, _, rows = split_table(file)
    return read_table(header, rows, file.path, file.digest)


def split_table(file: TextFile) -> tuple[Row, str, Iterator[Row]]:
    """The header, the delimiter, and the rows under the header."""
    if delimiter := _headerless_delimiter(file):
        return IMPLIED_HEADER, delimiter, read_rows(file.raw, delimiter, len(COLUMNS))
    header, delimiter = _best_header(file)
    if not is_whole(header.cells, recognise(header.cells)):
        plain_delimiter, top = top_rows(file)
        if implied := implied_header(header, top, file.path):
            start = top[0]
            rows = read_rows(file.raw, plain_delimiter, len(implied.cells), start.offset, start.line)
            return implied, plain_delimiter, rows
    rows = read_rows(file.raw, delimiter, len(header.cells), header.offset, header.line)
    return next(rows), delimiter, rows


def top_rows(file: TextFile) -> tuple[str, list[Row]]:
    """The delimiter that splits the most rows alike, and the first rows below any title."""

    def regularity(delimiter: str) -> int:
        widths = Counter(len(row.cells) for row in tables[delimiter] if len(row.cells) > 1)
        return max(widths.values(), default=0)

    tables = {each: list(islice(read_rows(file.raw, each, 2), SAMPLE_ROWS)) for each in DELIMITERS}
    delimiter = max(DELIMITERS, key=regularity)
    return delimiter, below_titles(tables[delimiter])


def _headerless_delimiter(file: TextFile) -> str | None:
    for delimiter in DELIMITERS:
        rows = islice(read_rows(file.raw[:MAX_ROW_CHARACTERS], delimiter, len(COLUMNS)), HEADER_SEARCH_ROWS)
        if is_in_mix_order(next((row.cells for row in rows if not is_blank_or_comment(row.cells)), ())):
            return delimiter
    return None


def _best_header(file: TextFile) -> tuple[Row, str]:
    """The early line that names the most truth columns, and the delimiter with which it does."""
    candidates = [
        (Row(number, split_line(line[1], delimiter), offset=line.start()), delimiter)
        for number, line in enumerate(islice(LINE.finditer(file.raw), HEADER_SEARCH_ROWS), 1)
        for delimiter in DELIMITERS
        if len(line[1]) <= MAX_ROW_CHARACTERS
    ]
    return max(candidates, key=lambda candidate: header_rank(candidate[0].cells), default=(Row(1, ()), "\t"))


def format_truth(cases: Iterable[Case]) -> str:
    listed = list(cases)
    others = list(dict.fromkeys(name for case in listed for name, _ in case.columns))
    rows = []
    for case in listed:
        own = (case.speaker, case.audio, case.text, format_annotation(case.entities), case.intent or "")
        cells = dict(case.columns)
        rows.append((*own, *(cells.get(name, "") for name in others)))
    return "".join(f"{format_row(row)}\n" for row in ((*COLUMNS, *others), *rows))
