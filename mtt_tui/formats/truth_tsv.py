"""The truth TSV, and its comma- and semicolon-separated cousins."""

from collections.abc import Iterable
from itertools import islice

from mtt_tui.formats.annotation import format_annotation
from mtt_tui.formats.decoding import TextFile
from mtt_tui.formats.delimited import LINE, Row, format_row, read_rows, split_line
from mtt_tui.formats.truth_header import COLUMNS, HEADER_SEARCH_ROWS, no_header, recognise
from mtt_tui.formats.truth_table import MAX_ROW_CHARACTERS, read_table
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Dataset

_DELIMITERS = "\t,;|"


def read_truth(file: TextFile) -> Dataset:
    header, delimiter = find_header(file)
    rows = read_rows(file.raw, delimiter, len(header.cells), header.offset, header.line)
    return read_table(next(rows), rows, file.path, file.digest)


def find_header(file: TextFile) -> tuple[Row, str]:
    """The early line that names the most truth columns, and the delimiter with which it does."""
    candidates = [
        (Row(number, split_line(line[1], delimiter), offset=line.start()), delimiter)
        for number, line in enumerate(islice(LINE.finditer(file.raw), HEADER_SEARCH_ROWS), 1)
        for delimiter in _DELIMITERS
        if len(line[1]) <= MAX_ROW_CHARACTERS
    ]
    best = max(candidates, key=lambda candidate: len(recognise(candidate[0].cells)), default=None)
    if best is None or not recognise(best[0].cells):
        raise no_header(file.path)
    return best


def format_truth(cases: Iterable[Case]) -> str:
    rows = [
        (case.speaker, case.audio, case.text, format_annotation(case.entities), case.intent or "")
        for case in cases
    ]
    return "".join(f"{format_row(row)}\n" for row in (COLUMNS, *rows))
