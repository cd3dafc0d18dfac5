"""The cases in a truth table's rows, whether they come from delimited text or a worksheet."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from mtt_tui.formats.annotation import parse_annotation
from mtt_tui.formats.delimited import Row
from mtt_tui.formats.truth_header import checked_columns, recognise
from mtt_tui.model.cases import Annotation, Case, numbered
from mtt_tui.model.dataset import Dataset
from mtt_tui.model.errors import InputError, Problem

MAX_ROW_CHARACTERS = 100_000


def read_table(header: Row, rows: Iterable[Row], path: Path, digest: str) -> Dataset:
    columns = checked_columns(header.cells, path, header.line)
    cases, problems = [], []
    if "intent" not in columns:
        message = "there is no intent or annotation column, so only speech can be scored. Use --mode asr."
        problems.append(Problem("warning", message, str(path), header.line))
    for row in _data_rows(rows, columns):
        try:
            _check_shape(row, len(header.cells))
            cases.append(_case(row, columns))
        except InputError as error:
            problems.append(
                Problem("error", error.problem.message, str(path), row.line, error.problem.column)
            )
    mentions = sum(len(case.entities or ()) for case in cases)
    return Dataset(path, "tsv", numbered(cases), problems=tuple(problems), digest=digest, mentions=mentions)


def _data_rows(rows: Iterable[Row], columns: dict[str, int]) -> Iterator[Row]:
    """Leaves out empty rows, comment lines, and the header where joined files repeat it."""
    text_at = columns["transcription"]
    for row in rows:
        if not any(map(str.strip, row.cells)):
            continue
        if text_at > 0 and row.cells[0].startswith("#") and not any(row.cells[1:]):
            continue
        if _cell(row, text_at).strip().lower() == "transcription" and recognise(row.cells) == columns:
            continue
        yield row


def _check_shape(row: Row, width: int) -> None:
    if sum(map(len, row.cells)) > MAX_ROW_CHARACTERS:
        raise InputError(f"the row is longer than {MAX_ROW_CHARACTERS:,} characters. Shorten it.")
    if any(map(str.strip, row.cells[width:])):
        remedy = "Remove the stray separator, or put the cell that holds it in double quotes."
        raise InputError(f"the row has {len(row.cells)} cells but the header has {width}. {remedy}")


def _case(row: Row, columns: dict[str, int]) -> Case:
    text = _cell(row, columns["transcription"])
    audio = _cell(row, columns.get("codedWvnm")).strip()
    if len(row.cells) <= columns["transcription"] or not (text.strip() or audio):
        raise InputError("the row has no transcription. Add it, and check the separators between the cells.")
    return Case(
        text,
        _cell(row, columns.get("intent")).strip() or None,
        _entities(row, columns["annotation"]) if "annotation" in columns else None,
        speaker=_cell(row, columns.get("speaker")).strip(),
        audio=audio,
        line=row.line,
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
