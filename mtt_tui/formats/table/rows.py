"""The cases in a truth table's rows, whether they come from delimited text or a worksheet."""

import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path
from sys import intern

from mtt_tui.formats.table.annotation import parse_annotation
from mtt_tui.formats.table.delimited import Row
from mtt_tui.formats.table.header import (
    COLUMNS,
    checked_columns,
    is_blank_or_comment,
    other_columns,
    recognise,
)
from mtt_tui.model.cases import Annotation, Case, numbered
from mtt_tui.model.dataset import Dataset
from mtt_tui.model.errors import InputError, Problem
from mtt_tui.text.display import counted, shown_path

MAX_ROW_CHARACTERS = 100_000
IMPLIED_HEADER = Row(0, COLUMNS)
"""Stands in where a file starts with its first case."""


def read_table(
    header: Row, rows: Iterable[Row], path: Path, digest: str, *, labelled: bool = True
) -> Dataset:
    """Unless `labelled`, words or clips are enough."""
    columns = checked_columns(header.cells, path, header.line) if labelled else recognise(header.cells)
    data = list(_data_rows(rows, header, columns))
    others = other_columns(header.cells, columns)
    cases, problems = [], list(_layout_warnings(header, columns, data, path) if labelled else ())
    for row in data:
        try:
            _check_shape(row, len(header.cells))
            cases.append(_case(row, columns, others))
        except InputError as error:
            problems.append(
                Problem("error", error.problem.message, str(path), row.line, error.problem.column)
            )
    read = numbered(cases)
    truth, proposals = (tuple(case for case in read if case.is_proposed is side) for side in (False, True))
    if proposals:
        message = (
            f"{counted(len(proposals), 'row')} proposed and not confirmed, so neither scored nor learned."
        )
        message += f" Review with: mtt draft {shlex.quote(shown_path(path))}"
        problems.append(Problem("warning", message, str(path)))
    mentions = sum(len(case.entities or ()) for case in truth)
    return Dataset(
        path, "tsv", truth, problems=tuple(problems), digest=digest, mentions=mentions, proposals=proposals
    )


def _data_rows(rows: Iterable[Row], header: Row, columns: dict[str, int]) -> Iterator[Row]:
    """Leaves out empty rows, comment lines, and the header where joined files repeat it."""
    text_at = columns["transcription" if "transcription" in columns else "codedWvnm"]
    text_name = header.cells[text_at].strip().lower()
    for row in rows:
        if is_blank_or_comment(row.cells, len(header.cells)):
            continue
        if _cell(row, text_at).strip().lower() == text_name and recognise(row.cells) == columns:
            continue
        yield row


def _layout_warnings(header: Row, columns: dict[str, int], rows: list[Row], path: Path) -> Iterator[Problem]:
    if header is IMPLIED_HEADER:
        message = f"there is no header row, so the columns are read as {', '.join(COLUMNS)}."
        yield Problem("warning", message, str(path), 1)
    if "intent" not in columns:
        message = "there is no intent or annotation column, so only speech can be scored. Use --mode asr."
        yield Problem("warning", message, str(path), header.line)
    elif "annotation" not in columns:
        _refuse_unnamed_annotations(header, columns, rows, path)
        message = "there is no annotation column, so entities are not scored. Add one to score them."
        yield Problem("warning", message, str(path), header.line)
    if columns["transcription"] > 0 and (marked := [row for row in rows if row.cells[0].startswith("#")]):
        message = "a full row is tested even if it starts with #. To leave one out, delete it."
        yield Problem("warning", message, str(path), marked[0].line)


def _refuse_unnamed_annotations(header: Row, columns: dict[str, int], rows: list[Row], path: Path) -> None:
    for index, name in enumerate(header.cells):
        if index not in columns.values() and any(_cell(row, index).lstrip().startswith("{") for row in rows):
            message = f"there is no annotation column, but column {index + 1} ({name!r}) holds JSON."
            raise InputError(f"{message} Name it annotation, or add an empty one.", path, header.line)


def _check_shape(row: Row, width: int) -> None:
    if sum(map(len, row.cells)) > MAX_ROW_CHARACTERS:
        raise InputError(f"the row is longer than {MAX_ROW_CHARACTERS:,} characters. Shorten it.")
    if any(map(str.strip, row.cells[width:])):
        remedy = "Remove the stray separator, or put the cell that holds it in double quotes."
        raise InputError(f"the row has {len(row.cells)} cells but the header has {width}. {remedy}")


def _case(row: Row, columns: dict[str, int], others: dict[str, int]) -> Case:
    text = _cell(row, columns.get("transcription"))
    audio = _cell(row, columns.get("codedWvnm")).strip()
    if len(row.cells) <= columns.get("transcription", 0) or not (text.strip() or audio):
        raise InputError("the row has no transcription. Add it, and check the separators between the cells.")
    return Case(
        text,
        _cell(row, columns.get("intent")).strip() or None,
        _entities(row, columns["annotation"]) if "annotation" in columns else None,
        speaker=_cell(row, columns.get("speaker")).strip(),
        audio=audio,
        line=row.line,
        columns=tuple(
            (name, intern(cell)) for name, at in others.items() if (cell := _cell(row, at).strip())
        ),
    )


def _entities(row: Row, index: int) -> tuple[Annotation, ...] | None:
    try:
        return parse_annotation(_cell(row, index).rstrip())
    except InputError as error:
        fault = error.problem
        column = row.column(index, fault.column) if fault.column and fault.line == 1 else None
        raise InputError(fault.message, column=column) from None


def _cell(row: Row, index: int | None) -> str:
    # Editors trim the tabs at the end of a line, so a short row ends in empty cells.
    return row.cells[index] if index is not None and index < len(row.cells) else ""
