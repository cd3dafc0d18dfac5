"""JSON lines, or a JSON array of objects, read as a table whose columns are their fields."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from mtt_tui.formats.decoding import TextFile
from mtt_tui.formats.entity_offsets import cut_word
from mtt_tui.formats.syntax.strict_json import Members, parse_members, plain, with_lines, without_other_syntax
from mtt_tui.formats.table.annotation import listed_entities, parse_annotation
from mtt_tui.formats.table.delimited import Row
from mtt_tui.formats.table.guess import SAMPLE_ROWS
from mtt_tui.formats.table.header import checked_columns, listed, other_columns
from mtt_tui.formats.table.names import ANSWER_NAMES, PREDICTED_ENTITIES, as_flag, chosen, simple
from mtt_tui.formats.table.rows import case_in, check_shape, column_warnings, table_dataset, unmarked_entities
from mtt_tui.model.annotations import Annotation, Json
from mtt_tui.model.cases import ACCEPTABLE, TRANSCRIBED, Case
from mtt_tui.model.dataset import Dataset
from mtt_tui.model.errors import InputError, Problem

Record = dict[str, Json]
_MOST_FIELDS = 200
_STRUCTURE = re.compile(r'"(?:[^"\\\n]|\\.)*+"|[][{},]|[^][{},"\s]+')
_ARRAY = re.compile(r"\s*+(?:(?://.*|```.*|/\*(?s:.*?)\*/)\s*+)*+\[")
_SHAPE = 'Write one object on each line, such as {"text": "hi", "intent": "greet"}, or an array of them.'


def read_records(file: TextFile, *, labelled: bool = True) -> Dataset:
    """Unless `labelled`, words or clips are enough."""
    records, problems = records_in(file)
    header, rows = as_table(records)
    columns = checked_columns(
        header.cells, file.path, header.line, [r.cells for r in rows], labelled=labelled
    )
    others, cases = other_columns(header.cells, columns), []
    unmarked = unmarked_entities(header, columns)
    for (line, record), row in zip(records, rows, strict=True):
        try:
            cases.append(unmarked(_case([record.get(name) for name in header.cells], row, columns, others)))
        except InputError as error:
            problems.append(Problem("error", error.problem.message, str(file.path), line))
    texts = [row.cells[columns["transcription"]] if "transcription" in columns else "" for row in rows]
    notes = [
        *column_warnings(header, columns, rows),
        *_unread(records, [header.cells[at] for at in others.values()], texts, "annotation" in columns),
    ]
    warnings = [Problem("warning", note, str(file.path), header.line) for note in notes if labelled]
    # Offsets that count tokens, or take in their end, show in this way.
    cuts = ((case, cut_word(entity, case.text)) for case in cases for entity in case.entities or ())
    problems += [Problem("warning", cut, str(file.path), case.line) for case, cut in cuts if cut]
    problems.sort(key=lambda problem: problem.line or 0)
    return replace(table_dataset(cases, warnings + problems, file.path, file.digest), format="jsonl")


def records_in(file: TextFile) -> tuple[list[tuple[int, Record]], list[Problem]]:
    """Each object behind its line, and an error for each item that is none."""
    records, problems = [], []
    for line, item in _items(file):
        try:
            record = plain(_without_gaps(parse_members(item) if isinstance(item, _Line) else item))
            if not isinstance(record, dict):
                raise InputError(f"this is not a JSON object. {_SHAPE}")
            records.append((line, record))
        except InputError as error:
            problems.append(
                Problem("error", error.problem.message, str(file.path), line, error.problem.column)
            )
    if not records:
        first = problems[0] if problems else Problem("error", f"there is no record. {_SHAPE}")
        raise InputError(first.message, file.path, first.line, first.column)
    if len({name for _, record in records for name in record}) > _MOST_FIELDS:
        raise InputError(f"the records have more than {_MOST_FIELDS} field names. {_SHAPE}", file.path)
    return records, problems


def as_table(records: Sequence[tuple[int, Record]]) -> tuple[Row, list[Row]]:
    """The fields' names, and each record's plain values under them."""
    names = list(dict.fromkeys(name for _, record in records for name in record))
    as_text = {name: _json_text if _may_be_nested(name) else _text for name in names}
    rows = [Row(line, [as_text[name](record.get(name)) for name in names]) for line, record in records]
    return Row(records[0][0], names), rows


class _Line(str):
    """A record that is still text, so that a fault in it spoils no other."""


def _without_gaps(item: Json) -> Json:
    """A data frame writes an empty cell as NaN."""
    if not isinstance(item, Members):
        return item
    return Members(
        (name, None if isinstance(value, float) and math.isnan(value) else value) for name, value in item
    )


def _items(file: TextFile) -> Iterator[tuple[int, Json]]:
    text = file.text
    if _ARRAY.match(text):
        try:
            items = parse_members(text)
        except InputError as error:
            raise InputError(
                error.problem.message, file.path, error.problem.line, error.problem.column
            ) from None
        lines = _item_lines(without_other_syntax(text))
        yield from ((next(lines, 1), item) for item in items)
        return
    # Tools such as jq spread a record over lines, and close it at the start of one.
    for line, written in with_lines(re.finditer(r"^\{ *\n(?:[ \t].*\n|\n)*+\}|^.+", text, re.MULTILINE)):
        if written.strip() and not written.lstrip().startswith(("#", "//", "```")):
            yield line, _Line(written.rstrip().removesuffix(","))


def _item_lines(array: str) -> Iterator[int]:
    depth, opens_item = 0, False
    for line, token in with_lines(_STRUCTURE.finditer(array)):
        if opens_item:
            yield line
        depth += (token in "[{") - (token in "]}")
        opens_item = depth == 1 and token in "[,"


def _text(value: Json) -> str:
    """Empty for a list or an object, but for Label Studio's marks, which tell their column."""
    if isinstance(value, list) and value and isinstance(value[0], dict) and "labels" in value[0]:
        return json.dumps(value)
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if value is None or isinstance(value, list | dict):
        return ""
    return value if isinstance(value, str) else json.dumps(value)


def _may_be_nested(name: str) -> bool:
    """Whether its lists and objects are kept as JSON in the case's other columns."""
    named = chosen().get(PREDICTED_ENTITIES)
    return name == named or simple(name) in (simple(ACCEPTABLE), *ANSWER_NAMES[PREDICTED_ENTITIES])


def _json_text(value: Json) -> str:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else _text(value)


def _is_nested(value: Json) -> bool:
    return isinstance(value, list | dict) and bool(value) and _text(value)[:2] in ("", "[{")


def _case(values: list[Json], row: Row, columns: dict[str, int], others: dict[str, int]) -> Case:
    check_shape(row, len(values))
    plain_columns = {column: at for column, at in columns.items() if column != "annotation"}
    for column, at in plain_columns.items():
        if _is_nested(values[at]) and column != PREDICTED_ENTITIES:
            raise InputError(f"the {column} is a list or an object. Give one plain value.")
    if not any(
        row.cells[columns[column]].strip() for column in columns.keys() & {"transcription", "codedWvnm"}
    ):
        raise InputError("the record has no text. Add it, under the name that the others use.")
    # An empty text is silence that was heard, but a missing one was never transcribed.
    kept = {name: at for name, at in others.items() if name != TRANSCRIBED or values[at] is not None}
    case = case_in(row, plain_columns, kept)
    return (
        replace(case, entities=_entities(values[columns["annotation"]], case.text))
        if "annotation" in columns
        else case
    )


def _entities(written: Json, text: str) -> tuple[Annotation, ...] | None:
    if written is None:
        return None
    if isinstance(written, list):
        return listed_entities(written, text)
    return parse_annotation(written if isinstance(written, str) else json.dumps(written))


def _unread(
    records: Sequence[tuple[int, Record]], names: Sequence[str], texts: Sequence[str], has_entities: bool
) -> Iterator[str]:
    plain_names = (name for name in names if not _may_be_nested(name))
    if nested := [name for name in plain_names if any(_is_nested(record.get(name)) for _, record in records)]:
        fitting = (name for name in nested if not has_entities and _reads_as_entities(records, name, texts))
        flag = next((as_flag({"annotation": name}) for name in fitting), None)
        remedy = f" If they are entities, say so: {flag}" if flag else ""
        yield f"the lists and objects under {listed(nested)} are not read.{remedy}"


def _reads_as_entities(records: Sequence[tuple[int, Record]], name: str, texts: Sequence[str]) -> bool:
    try:
        for (_, record), text in zip(records[:SAMPLE_ROWS], texts, strict=False):
            _entities(record.get(name), text)
    except InputError:
        return False
    return True
