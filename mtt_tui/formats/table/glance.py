"""A look at any table, whatever its names, from which a person can say which column is which."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from mtt_tui.formats.archives import ZIP_MARK
from mtt_tui.formats.decoding import decode
from mtt_tui.formats.files import read_bytes
from mtt_tui.formats.registry import RECORDS, TABLE, recognise_format
from mtt_tui.formats.table import tsv
from mtt_tui.formats.table.guess import SAMPLE_ROWS, Cells, starts_with_names
from mtt_tui.formats.table.header import (
    HEADER_SEARCH_ROWS,
    UnknownColumns,
    checked_columns,
    columns_of,
    header_rank,
    in_doubt,
    is_in_mix_order,
    likeliest_columns,
    numbered_header,
    recognise,
)
from mtt_tui.formats.table.names import Choice, choice_of
from mtt_tui.formats.table.records import as_table, records_in
from mtt_tui.formats.vendors.unread import refuse_unread_text
from mtt_tui.model.errors import InputError


@dataclass(frozen=True, slots=True)
class Glance:
    rows: Sequence[Cells]
    """The first ones, with the header if there is one."""
    has_header: bool
    """A guess, unless `is_sure`."""
    is_sure: bool
    known: Mapping[str, int]
    """The columns that its names and `--columns` give."""
    is_readable: bool

    @property
    def width(self) -> int:
        return len(self.rows[0])

    @property
    def doubt(self) -> str:
        found = in_doubt(self.rows[0], self.rows[1:]) if self.has_header else None
        return found[0] if found else ""

    def likeliest(self) -> dict[str, int]:
        header = self.rows[0] if self.has_header else [""] * self.width
        return likeliest_columns(header, self.rows[self.has_header :], self.known)

    def choice(self, positions: Mapping[str, int], has_header: bool) -> Choice:
        return choice_of(self.rows[0], positions) if has_header else positions


def glance_at(path: Path) -> Glance | None:
    """`None` unless it is a table or records, with columns to choose among."""
    try:
        rows, are_records = _top_rows(path)
    except InputError:
        return None
    if not rows or len(rows[0]) < 2 or is_in_mix_order(rows[0]):
        return None
    best = (
        0 if are_records else max(range(len(rows))[:HEADER_SEARCH_ROWS], key=lambda at: header_rank(rows[at]))
    )
    if is_sure := are_records or len(recognise(rows[best])) > 1:
        rows = rows[best:]
    elif numbered := numbered_header(rows):
        return Glance(
            [[*rows[0], *[""] * (len(numbered) - len(rows[0]))], *rows[1:]],
            False,
            False,
            recognise(numbered),
            _is_readable([numbered, *rows], path),
        )
    has_header = is_sure or starts_with_names(rows[0], rows[1:])
    return Glance(
        rows,
        has_header,
        is_sure,
        columns_of(rows[0], rows[1:]) if has_header else {},
        _is_readable(rows, path),
    )


def _is_readable(rows: Sequence[Cells], path: Path) -> bool:
    try:
        checked_columns(rows[0], path, 1, rows[1:])
    except InputError as error:
        return not isinstance(error, UnknownColumns)
    return True


def _top_rows(path: Path) -> tuple[list[Cells], bool]:
    if (data := read_bytes(path)).startswith(ZIP_MARK):
        from mtt_tui.formats.table import xlsx

        return [row.cells for row in xlsx.top_rows(data, path)], False
    refuse_unread_text(file := decode(data, path))
    if (own := recognise_format(file)) is RECORDS:
        header, rows = as_table(records_in(file)[0])
        return [row.cells for row in (header, *rows[:SAMPLE_ROWS])], True
    return [row.cells for row in tsv.top_rows(file)[1]] if own.name == TABLE.name else [], False
