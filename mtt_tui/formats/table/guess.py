"""What a table's cells say of its columns."""

import re
from collections.abc import Mapping, Sequence
from statistics import multimode

from mtt_tui.text.words import plain_words

Cells = Sequence[str]
SAMPLE_ROWS = 2000
_MOST_WORDS_IN_NAME = 3
_MOST_WORDS_IN_LABEL = 6
_FEW_ROWS = 20
_CLIP = re.compile(r"(?i).*\.(?:wav|mp3|flac|ogg|opus|sph|au|aiff|m4a|ulaw|alaw|gsm)")
_FILE_OR_TIME = re.compile(r"(?i)\S*\.(?:txt|json|png|jpe?g)|\w+://\S+|\d{4}-\d\d-\d\d.*")
_SPANS = re.compile(r'\[\s*\{[^{]*"labels"\s*:')


def filled(cells: Cells) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def table_start(rows: Sequence[Cells]) -> int:
    """The first row that is no title."""
    least = min(max(multimode(map(filled, rows)), default=0), 2)
    return next((at for at, cells in enumerate(rows) if filled(cells) >= least), 0)


def values_of(rows: Sequence[Cells], at: int) -> list[str]:
    return [cell for cells in rows if at < len(cells) and (cell := cells[at].strip())]


def pairs_of(rows: Sequence[Cells], one: int, other: int) -> list[tuple[str, str]]:
    both = ((cells[one].strip(), cells[other].strip()) for cells in rows if len(cells) > max(one, other))
    return [pair for pair in both if all(pair)]


def are_one_wording(rows: Sequence[Cells], one: int, other: int) -> bool:
    """Whether two columns have mostly the same words, as what was said and what was heard do."""
    pairs = [(set(plain_words(a)), set(plain_words(b))) for a, b in pairs_of(rows[:SAMPLE_ROWS], one, other)]
    return 2 * sum(len(a & b) for a, b in pairs) > sum(max(len(a), len(b)) for a, b in pairs)


def are_numbers(values: Sequence[str]) -> bool:
    return all(value.lstrip("-").replace(".", "", 1).isdecimal() for value in values)


def are_clips(values: Sequence[str]) -> bool:
    return 2 * sum(bool(_CLIP.fullmatch(value)) for value in values) > len(values)


def are_spans(values: Sequence[str]) -> bool:
    """Label Studio's marks on words."""
    return 2 * sum(bool(_SPANS.match(value)) for value in values) > len(values)


def could_be(column: str, values: Sequence[str]) -> bool:
    """Whether reading the values as this truth column would make sense."""
    is_json = 2 * sum(value[0] in "{[" for value in values) > len(values)
    if column == "annotation":
        return is_json or not values
    if not values:
        return True
    if is_json or are_clips(values) or all(map(_FILE_OR_TIME.fullmatch, values)):
        return False
    if column == "transcription":
        return not are_numbers(values)
    is_an_id = len(set(values)) == len(values) and (len(values) > _FEW_ROWS or are_numbers(values))
    return not is_an_id and max(len(value.split()) for value in values) <= _MOST_WORDS_IN_LABEL


def guessed(header: Cells, rows: Sequence[Cells], known: Mapping[str, int]) -> dict[str, int]:
    """`known`, with the wordiest other column as the text, and names that repeat as the intent.

    It is only ever offered to the user. A part that no column could play is left out.
    """
    values = [values_of(rows[:SAMPLE_ROWS], at) for at in range(len(header))]

    def as_text(at: int) -> tuple[int, ...]:
        return sum(len(value.split()) for value in set(values[at])), sum(map(len, set(values[at])))

    def as_label(at: int) -> tuple[int, ...]:
        distinct = len(set(values[at]))
        return (
            _is_called_a_label(header[at]),
            1 < distinct < len(values[at]),
            not are_numbers(values[at]),
            distinct,
        )

    def fits(at: int, column: str) -> bool:
        if (
            column == "intent"
            and "transcription" in found
            and are_one_wording(rows, at, found["transcription"])
        ):
            return _is_called_a_label(header[at])
        if column == "intent" and len(header) > 2 and len(set(values[at])) == 1 < len(values[at]):
            return _is_called_a_label(header[at])
        return bool(values[at]) and could_be(column, values[at])

    found = dict(known)
    for column, fitness in (("transcription", as_text), ("intent", as_label)):
        free = [at for at in range(len(header)) if at not in found.values() and fits(at, column)]
        if column not in found and free:
            found[column] = max(free, key=fitness)
    return found


def _is_called_a_label(name: str) -> bool:
    return bool(re.search(r"(?i)^(?!.*(?:pred|score|conf)).*(?:intent|label)", name))


def starts_with_names(first: Cells, below: Sequence[Cells]) -> bool:
    """Names are short, are no numbers, and do not come again in their columns."""
    return not any(
        len(name.split()) > _MOST_WORDS_IN_NAME or are_numbers([name]) or name in values_of(below, at)
        for at, cell in enumerate(first)
        if (name := cell.strip())
    )
