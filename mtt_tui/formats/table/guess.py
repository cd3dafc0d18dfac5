"""What a table looks like when its names say nothing. It is offered to the user, and never read unasked."""

from collections.abc import Mapping, Sequence
from statistics import multimode

Cells = Sequence[str]
SAMPLE_ROWS = 2000
_MOST_WORDS_IN_NAME = 3


def filled(cells: Cells) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def table_start(rows: Sequence[Cells]) -> int:
    """The first row that is no title."""
    least = min(max(multimode(map(filled, rows)), default=0), 2)
    return next((at for at, cells in enumerate(rows) if filled(cells) >= least), 0)


def values_of(rows: Sequence[Cells], at: int) -> list[str]:
    return [cell for cells in rows if at < len(cells) and (cell := cells[at].strip())]


def are_numbers(values: Sequence[str]) -> bool:
    return all(value.lstrip("-").replace(".", "", 1).isdecimal() for value in values)


def guessed(width: int, rows: Sequence[Cells], known: Mapping[str, int]) -> dict[str, int]:
    """`known`, with the wordiest other column as the text, and names that repeat as the intent."""
    values = [values_of(rows[:SAMPLE_ROWS], at) for at in range(width)]

    def as_text(at: int) -> tuple[int, ...]:
        return sum(len(value.split()) for value in set(values[at])), sum(map(len, set(values[at])))

    def as_label(at: int) -> tuple[int, ...]:
        distinct = len(set(values[at]))
        return 1 < distinct < len(values[at]), not are_numbers(values[at]), distinct

    found = dict(known)
    for column, fitness in (("transcription", as_text), ("intent", as_label)):
        if column not in found and (free := [at for at in range(width) if at not in found.values()]):
            found[column] = max(free, key=fitness)
    return found


def starts_with_names(first: Cells, below: Sequence[Cells]) -> bool:
    """Names are short, are no numbers, and do not come again in their columns."""
    return not any(
        len(name.split()) > _MOST_WORDS_IN_NAME or are_numbers([name]) or name in values_of(below, at)
        for at, cell in enumerate(first)
        if (name := cell.strip())
    )
