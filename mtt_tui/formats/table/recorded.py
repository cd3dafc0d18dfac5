"""An engine's answers that a table already holds: which columns they are, and what their cells say."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from sys import intern
from typing import Self

from mtt_tui.formats.syntax.strict_json import parse_members, plain
from mtt_tui.formats.table.annotation import listed_entities, parse_annotation
from mtt_tui.formats.table.names import ANSWER_NAMES, CONFIDENCE, PREDICTED, PREDICTED_ENTITIES, simple
from mtt_tui.model.annotations import Annotation
from mtt_tui.model.answers import Entity, NoAnswer, Prediction, Transcript
from mtt_tui.model.cases import TRANSCRIBED, Case
from mtt_tui.model.errors import InputError

_ERROR = "error"
"""The column in which mtt's own results say why there is no answer."""
_NO_NUMBER = frozenset({"", "-", "na", "n/a", "nan", "none", "null"})
_NUMBER = re.compile(r"([-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?) ?(%?)")
_ROWS_LOOKED_AT = 2000


def answer_columns(cases: Iterable[Case]) -> dict[str, str]:
    """From each role that a column plays, by mtt's own name for it, to the column's name."""
    names = {simple(name): name for name in {name for case in cases for name, _ in case.columns}}
    usual = {role: [names[n] for n in known if n in names] for role, known in ANSWER_NAMES.items()}
    return {role: present[0] for role, present in usual.items() if present}


def heard_in(case: Case, column: str) -> Transcript | NoAnswer:
    """An empty cell is silence, but JSON that lacks `pred_text` was never transcribed."""
    cells = dict(case.columns)
    if column in cells:
        return Transcript(cells[column])
    if column == TRANSCRIBED or _ERROR in cells:
        return NoAnswer(cells.get(_ERROR, f"the row has no {column}"))
    return Transcript("")


@dataclass(frozen=True, slots=True)
class RecordedNlu:
    """Reads each row's answer."""

    predicted: str
    confidence: str | None
    entities: str | None
    in_percent: bool
    """Whether its confidences run from 0 to 100."""

    @classmethod
    def of(cls, cases: Sequence[Case], columns: Mapping[str, str]) -> Self:
        """A column of words, such as "high", is no confidence, and entities matter only beside a truth."""
        name = columns.get(CONFIDENCE)
        cells = (case.cell(name or "") for case in cases[:_ROWS_LOOKED_AT])
        numbers = [_number(found) for cell in cells if (found := _NUMBER.fullmatch(cell))]
        has_truth = any(case.entities is not None for case in cases)
        return cls(
            columns[PREDICTED],
            name if numbers else None,
            columns.get(PREDICTED_ENTITIES) if has_truth else None,
            2 * sum(1 < number <= 100 for number in numbers) > len(numbers),
        )

    def answer(self, case: Case, text: str) -> Prediction | NoAnswer:
        """`text` is what the engine was given. Raises `InputError`, without a place."""
        cells = dict(case.columns)
        intent, entities = cells.get(self.predicted), cells.get(self.entities or "")
        if _ERROR in cells and not (intent or entities):
            return NoAnswer(cells[_ERROR])
        confidence = self._confidence(cells.get(self.confidence or "", ""))
        return Prediction(text, intent, confidence, self._entities(entities, text) if entities else ())

    def _confidence(self, cell: str) -> float | None:
        if (found := _NUMBER.fullmatch(cell)) and math.isfinite(number := _number(found)):
            return number / 100 if self.in_percent else number
        if cell.lower() in _NO_NUMBER:
            return None
        raise InputError(
            f"{cell[:40]!r} under {self.confidence} is no number. Correct it, or empty the cell."
        )

    def _entities(self, cell: str, text: str) -> tuple[Entity, ...]:
        try:
            is_list = cell.startswith("[")
            found = listed_entities(plain(parse_members(cell)), text) if is_list else parse_annotation(cell)
        except InputError as error:
            raise InputError(f"under {self.entities}, {error.problem.message}") from None
        return tuple(_as_found(each, text) for each in found or ())


def _number(found: re.Match[str]) -> float:
    return float(found[1].replace(",", ".")) / (100 if found[2] else 1)


def _as_found(written: Annotation, text: str) -> Entity:
    start, end = written.start, written.end
    if start is None and written.literal and text.count(written.literal) == 1:
        start = text.index(written.literal)
        end = start + len(written.literal)
    return Entity(
        intern(written.name),
        written.literal or "",
        written.stated_value,
        start,
        end,
        written.formatted_literal,
        written.role,
        written.group,
    )
