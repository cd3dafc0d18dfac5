"""The cases in a truth table's rows, whether they come from delimited text or a worksheet."""

import shlex
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from sys import intern

from mtt_tui.formats.files import check_row_length
from mtt_tui.formats.syntax.strict_json import parse_members, plain
from mtt_tui.formats.table.annotation import listed_entities, parse_annotation
from mtt_tui.formats.table.delimited import Row
from mtt_tui.formats.table.guess import are_numbers, are_spans, table_start, values_of
from mtt_tui.formats.table.header import (
    COLUMNS,
    absent_names,
    checked_columns,
    header_rank,
    is_blank_or_comment,
    is_from_label_studio,
    listed,
    named_in,
    no_header,
    numbered_header,
    other_columns,
    recognise,
    spare_columns,
)
from mtt_tui.formats.table.names import (
    ANSWER_NAMES,
    PREDICTED_ENTITIES,
    as_flag,
    choice_of,
    chosen,
    likely_positions,
    simple,
)
from mtt_tui.model.annotations import Annotation
from mtt_tui.model.cases import ACCEPTABLE, TRANSCRIBED, Case, intents_in, numbered
from mtt_tui.model.dataset import Dataset
from mtt_tui.model.errors import InputError, Problem
from mtt_tui.text.display import counted, shown_path

IMPLIED_HEADER = Row(0, COLUMNS)
"""Stands in where a file starts with its first case."""

NO_INTENT, ANNOTATION_COLUMN = "there is no intent", "annotation column"
"""In the warnings of a missing column, which the lint then does not repeat."""


def below_titles(rows: Iterable[Row]) -> list[Row]:
    kept = [row for row in rows if not is_blank_or_comment(row.cells, 2)]
    return kept[table_start([row.cells for row in kept]) :]


def implied_header(best: Row, top: Sequence[Row], path: Path) -> Row | None:
    """Where no row names a whole set of columns: what `--columns` numbers, or `None` if `best` must do."""
    cells = [row.cells for row in top]
    if names := numbered_header(cells):
        return Row(0, names)
    found, sure = header_rank(best.cells)
    # Further down, `question` is more likely a label than a name.
    if sure or (found and top and best.line <= top[0].line):
        return None
    raise no_header(path, cells[0] if cells else (), cells[1:])


def read_table(
    header: Row, rows: Iterable[Row], path: Path, digest: str, *, labelled: bool = True
) -> Dataset:
    """Unless `labelled`, words or clips are enough."""
    below = list(rows)
    columns = checked_columns(header.cells, path, header.line, [r.cells for r in below], labelled=labelled)
    data = list(_data_rows(below, header, columns))
    others = other_columns(header.cells, columns)
    unmarked = unmarked_entities(header, columns)
    cases, problems = [], list(_layout_warnings(header, columns, data, path) if labelled else ())
    for row in data:
        try:
            check_shape(row, len(header.cells))
            cases.append(unmarked(case_in(row, columns, others)))
        except InputError as error:
            problems.append(
                Problem("error", error.problem.message, str(path), row.line, error.problem.column)
            )
    return table_dataset(cases, problems, path, digest)


def unmarked_entities(header: Row, columns: dict[str, int]) -> Callable[[Case], Case]:
    """In Label Studio, an empty cell means that the annotator marked nothing, and so expects no entity."""
    if "annotation" not in columns or not is_from_label_studio(header.cells):
        return lambda case: case

    def settled(case: Case) -> Case:
        is_annotated = any(simple(name) == "annotationid" for name, _ in case.columns)
        return replace(case, entities=()) if case.entities is None and is_annotated else case

    return settled


def table_dataset(cases: Iterable[Case], found: Iterable[Problem], path: Path, digest: str) -> Dataset:
    """With its proposals set apart."""
    problems = list(found)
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
        if _cell(row, text_at).strip().lower() == text_name and recognise(row.cells) == recognise(
            header.cells
        ):
            continue
        yield row


def column_warnings(header: Row, columns: dict[str, int], rows: Sequence[Row]) -> Iterator[str]:
    """What goes unscored, and where another column may have been meant."""
    names = header.cells
    if "intent" not in columns and "annotation" in columns:
        yield f"{NO_INTENT} column, so intents are not scored. Name one with --columns."
    elif "intent" not in columns and "codedWvnm" in columns:
        yield f"{NO_INTENT} or {ANNOTATION_COLUMN}, so only speech can be scored. Use --mode asr."
    elif "intent" in columns and "annotation" not in columns:
        yield f"there is no {ANNOTATION_COLUMN}, so entities are not scored. Add one to score them."
    named, usual = named_in(names), recognise(names)
    for column in columns.keys() & usual.keys():
        if usual[column] not in columns.values():
            taken, left = (repr(names[at].strip()) for at in (columns[column], usual[column]))
            flag = as_flag(choice_of(names, named | {column: usual[column]}))
            yield f"the truth is read from {taken}, and not from {left}. If that is wrong, give {flag}"
    is_foreign = header.line and not set(COLUMNS) <= set(names)
    if is_foreign and len(named) < len(chosen()) and spare_columns(names, columns):
        why = f"there is no {listed(absent)}" if (absent := absent_names(names)) else "there is a header"
        read = listed(names[at] for at in sorted(columns.values()))
        yield f"--columns does not fit this file, since {why}. The columns read are {read}."
    if "intent" in columns and "intent" not in named:
        cells = [row.cells for row in rows]
        worded = [at for at in likely_positions(names, "intent") if not are_numbers(values_of(cells, at))]
        if worded and (labels := values_of(cells, columns["intent"])) and are_numbers(labels):
            flag = as_flag(choice_of(names, named | {"intent": worded[0]}))
            yield f"the intents are the numbers under {names[columns['intent']]!r}. For names, give {flag}"


def _layout_warnings(header: Row, columns: dict[str, int], rows: list[Row], path: Path) -> Iterator[Problem]:
    if not header.line:
        message = f"there is no header row, so the columns are read as {', '.join(header.cells)}."
        if header is not IMPLIED_HEADER and rows:
            message += f" The first case is {listed([_cell(rows[0], columns['transcription'])])}."
        yield Problem("warning", message, str(path), 1)
    elif "intent" in columns and "annotation" not in columns and not named_in(header.cells):
        _refuse_unnamed_annotations(header, columns, rows, path)
    for message in column_warnings(header, columns, rows):
        yield Problem("warning", message, str(path), header.line or 1)
    if columns["transcription"] > 0 and (marked := [row for row in rows if row.cells[0].startswith("#")]):
        message = "a full row is tested even if it starts with #. To leave one out, delete it."
        yield Problem("warning", message, str(path), marked[0].line)


def _refuse_unnamed_annotations(header: Row, columns: dict[str, int], rows: list[Row], path: Path) -> None:
    for index, name in enumerate(header.cells):
        is_spare = index not in columns.values() and simple(name) not in ANSWER_NAMES[PREDICTED_ENTITIES]
        if is_spare and any(_cell(row, index).lstrip().startswith("{") for row in rows):
            message = f"there is no annotation column, but column {index + 1} ({name!r}) holds JSON."
            flag = as_flag(choice_of(header.cells, {"transcription": columns["transcription"]}))
            remedy = f"Name it annotation, or leave entities unscored with {flag}"
            raise InputError(f"{message} {remedy}", path, header.line)


def check_shape(row: Row, width: int) -> None:
    check_row_length(row.cells)
    if any(map(str.strip, row.cells[width:])):
        remedy = "Remove the stray separator, or put the cell that holds it in double quotes."
        raise InputError(f"the row has {len(row.cells)} cells but the header has {width}. {remedy}")


def case_in(row: Row, columns: dict[str, int], others: dict[str, int]) -> Case:
    text = _cell(row, columns.get("transcription"))
    audio = _cell(row, columns.get("codedWvnm")).strip()
    if len(row.cells) <= columns.get("transcription", 0) or not (text.strip() or audio):
        raise InputError("the row has no transcription. Add it, and check the separators between the cells.")
    if (intent := _cell(row, columns.get("intent")).strip()).startswith('{"choices"'):
        raise InputError("the row has several intents. Choose one.")
    return Case(
        text,
        intern(intent) or next(iter(intents_in(_cell(row, others.get(ACCEPTABLE)))), None),
        _entities(row, columns["annotation"], text) if "annotation" in columns else None,
        speaker=_cell(row, columns.get("speaker")).strip(),
        audio=audio,
        line=row.line,
        columns=tuple(
            (name, intern(cell))
            for name, at in others.items()
            if (cell := _cell(row, at).strip()) or name == TRANSCRIBED
        ),
    )


def _entities(row: Row, index: int, text: str) -> tuple[Annotation, ...] | None:
    cell = _cell(row, index).rstrip()
    try:
        if "[" in cell and are_spans([cell.lstrip()]):
            return listed_entities(plain(parse_members(cell)), text)
        return parse_annotation(cell)
    except InputError as error:
        fault = error.problem
        column = row.column(index, fault.column) if fault.column and fault.line == 1 else None
        raise InputError(fault.message, column=column) from None


def _cell(row: Row, index: int | None) -> str:
    # Editors trim the tabs at the end of a line, so a short row ends in empty cells.
    return row.cells[index] if index is not None and index < len(row.cells) else ""
