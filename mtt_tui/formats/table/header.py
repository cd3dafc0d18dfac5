"""Which column of a truth table is which."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from statistics import multimode
from typing import NamedTuple

from mtt_tui.formats.table.guess import (
    SAMPLE_ROWS,
    Cells,
    are_clips,
    are_one_wording,
    are_spans,
    could_be,
    guessed,
    pairs_of,
    starts_with_names,
    values_of,
)
from mtt_tui.formats.table.names import (
    ANSWER_NAMES,
    CLIP_NAMES,
    SURE_NAMES,
    as_flag,
    choice_of,
    chosen,
    chosen_positions,
    is_bare_truth,
    is_by_number,
    likely_positions,
    may_be_true,
    says_it_is_true,
    simple,
    sure_columns,
)
from mtt_tui.formats.vendors.unread import WHAT_IS_READ
from mtt_tui.model.cases import ACCEPTABLE, REVIEW, TRANSCRIBED
from mtt_tui.model.errors import InputError
from mtt_tui.text.words import plain_words

COLUMNS = ("speaker", "codedWvnm", "transcription", "annotation", "intent")
HEADER_SEARCH_ROWS = 50
"""How far down a header may sit, below titles and empty rows."""

_KEPT_NAMES = {simple(name): name for name in (REVIEW, TRANSCRIBED, ACCEPTABLE)}
_MOST_SHOWN = 12
_FENCE = re.compile(r"```\w*\s*")
_CLIP_NAME = re.compile(r".*\.wav", re.IGNORECASE)
_VERDICTS = frozenset({"true", "false", "yes", "no", "y", "n", "0", "1", "pass", "fail", "ok", "x"})


class Contest(NamedTuple):
    winner: int
    doubt: int | None = None
    """A column that differs from it, and may be the truth just as well."""


class UnknownColumns(InputError):
    """A fault that naming the columns would mend."""


def recognise(cells: Sequence[str], *, labelled: bool = True) -> dict[str, int]:
    """The position of each truth column that these cells name. Unless `labelled`, an intent is not sought."""
    named = named_in(cells)
    columns = {column: at for column, at in sure_columns(cells).items() if at not in named.values()} | named
    return _with_likely(cells, columns, labelled)


def named_in(cells: Sequence[str]) -> dict[str, int]:
    """What holds of `--columns` here. It is meant for another file if this one reads without it."""
    if not (choice := chosen()):
        return {}
    found, own = chosen_positions(cells, choice), _with_likely(cells, sure_columns(cells), True)
    if is_by_number(choice):
        is_header = "transcription" in own and own["transcription"] == found.get("transcription")
        adds_answers = not found.keys().isdisjoint(ANSWER_NAMES)
        return found if is_header and (adds_answers or not is_whole(cells, own)) else {}
    if not any(isinstance(choice[column], str) for column in found):
        return {}
    return found if len(found) == len(choice) or not is_whole(cells, own) else {}


def _with_likely(cells: Sequence[str], columns: dict[str, int], labelled: bool) -> dict[str, int]:
    bare = [at for at, cell in enumerate(cells) if is_bare_truth(cell, "transcription")]
    if len(cells) == 2 and len(bare) == 1 and _is_speech(cells, {}):
        columns.setdefault("transcription", bare[0])
    # Beside clips and their words, a category is a slice.
    wants_intent = labelled and (not _is_speech(cells, columns) or "annotation" in columns)
    for column in ("transcription", "intent")[: 1 + wants_intent]:
        free = [at for at in likely_positions(cells, column) if at not in columns.values()]
        if column not in columns and len(free) == 1:
            columns[column] = free[0]
    return columns


def columns_of(header: Cells, rows: Sequence[Cells], *, labelled: bool = True) -> dict[str, int]:
    """Like `recognise`, with what only the cells can tell."""
    columns = _by_content(header, rows, labelled)
    return columns | {column: each.winner for column, each in _contests(header, rows, columns).items()}


def _by_content(header: Cells, rows: Sequence[Cells], labelled: bool) -> dict[str, int]:
    columns, named = recognise(header, labelled=labelled), named_in(header)
    values = [values_of(rows[:SAMPLE_ROWS], at) for at in range(len(header))]
    unnamed = [at for at in range(len(header)) if at not in named.values()]
    if "annotation" not in columns and (spans := [at for at in unnamed if are_spans(values[at])]):
        columns = {column: at for column, at in columns.items() if at != spans[0]} | {"annotation": spans[0]}

    def claim(column: str, fits: Callable[[int], bool]) -> None:
        free = [at for at in unnamed if at not in columns.values() and fits(at)]
        if column not in columns and len(free) == 1:
            columns[column] = free[0]

    def holds_clips(at: int) -> bool:
        return are_clips(values[at]) and ("intent" not in columns or simple(header[at]) in CLIP_NAMES)

    def is_bare(column: str) -> Callable[[int], bool]:
        return lambda at: is_bare_truth(header[at], column) and could_be(column, values[at])

    claim("codedWvnm", holds_clips)
    claim("annotation", lambda at: says_it_is_true(header[at], "annotation"))
    if _is_speech(header, columns):
        claim("transcription", is_bare("transcription"))
    elif labelled and "transcription" in columns:
        words_at = columns["transcription"]
        claim("intent", lambda at: is_bare("intent")(at) and not are_one_wording(rows, at, words_at))
    if labelled and "annotation" in columns:
        claim("intent", lambda at: at in likely_positions(header, "intent"))
    return columns


def _contests(header: Cells, rows: Sequence[Cells], columns: Mapping[str, int]) -> dict[str, Contest]:
    free, contests = [at for at in range(len(header)) if at not in columns.values()], {}
    for column in ("transcription", "intent", "annotation") if free else ():
        if column in columns and column not in named_in(header):
            contests[column] = contest(header, rows, column, columns[column], free)
            free = [at for at in free if at != contests[column].winner]
    return contests


def _is_speech(cells: Sequence[str], columns: Mapping[str, int]) -> bool:
    has_heard = TRANSCRIBED in columns or any(simple(cell) in ANSWER_NAMES[TRANSCRIBED] for cell in cells)
    return "codedWvnm" in columns or has_heard


def is_whole(cells: Sequence[str], columns: Mapping[str, int]) -> bool:
    """Texts with their intents are a whole set, and so are texts with their clips or what was heard."""
    has_labels = "intent" in columns or (_is_speech(cells, columns) and "annotation" not in columns)
    has_labels |= "annotation" in columns and is_from_label_studio(cells)
    return "transcription" in columns and has_labels


def is_from_label_studio(cells: Sequence[str]) -> bool:
    return {"annotationid", "annotator"} <= set(map(simple, cells))


def header_rank(cells: Sequence[str]) -> tuple[int, int]:
    """The row that ranks highest is the header."""
    return len(recognise(cells)), len(named_in(cells) | sure_columns(cells))


def other_columns(cells: Sequence[str], columns: dict[str, int]) -> dict[str, int]:
    """The position of each column that mtt only keeps. A name that is missing or taken gets its number."""
    others = {role: at for role, at in columns.items() if role in ANSWER_NAMES}
    for index, cell in enumerate(cells):
        if index not in columns.values():
            name = _KEPT_NAMES.get(simple(cell), cell.strip())
            # Under such a name, it would be taken for the truth in a TSV that is made of these cases.
            is_taken = simple(name) in map(simple, (*COLUMNS, *columns)) or any(
                says_it_is_true(name, column) for column in ("transcription", "intent", "annotation")
            )
            is_free = name and name not in others and not is_taken
            others[name if is_free else f"{name or 'column'} {index + 1}"] = index
    return others


def spare_columns(cells: Sequence[str], columns: Mapping[str, int]) -> dict[str, str]:
    """The other columns that a user may have meant: from the simple name to the written one."""
    names = {simple(cell): cell.strip() for at, cell in enumerate(cells) if at not in columns.values()}
    return {name: written for name, written in names.items() if name not in _KEPT_NAMES}


def is_in_mix_order(cells: Sequence[str]) -> bool:
    """Whether a row is plainly a case under `COLUMNS`, so that the file can do without a header."""
    if len(cells) < len(COLUMNS) or any(map(str.strip, cells[len(COLUMNS) :])):
        return False
    _, audio, text, annotation, intent = (cell.strip() for cell in cells[: len(COLUMNS)])
    if _CLIP_NAME.fullmatch(audio):
        return annotation[:1] in ("", "{") and not text.startswith("{")
    return not audio and annotation.startswith("{") and bool(text and intent)


def is_blank_or_comment(cells: Sequence[str], width: int = len(COLUMNS)) -> bool:
    """A full row is never a comment: `# of bags` is an utterance, and `#7` a speaker."""
    if not any(map(str.strip, cells)) or (len(cells) == 1 and _FENCE.fullmatch(cells[0])):
        return True
    if not cells[0].startswith("#"):
        return False
    return not any(map(str.strip, cells[1:])) or (cells[0].startswith("# ") and len(cells) < width)


def checked_columns(
    header: Sequence[str], path: Path, line: int, rows: Sequence[Cells] = (), *, labelled: bool = True
) -> dict[str, int]:
    """Like `columns_of`, but refuses a header that leaves the truth in doubt, or something unscored."""
    columns = columns_of(header, rows, labelled=labelled)
    if fault := _misspelt_choice(header, columns):
        raise UnknownColumns(f"{fault} {_found('headers are', header)}", path, line)
    if not labelled:
        if columns.keys().isdisjoint(("transcription", "codedWvnm")):
            raise no_header(path, header, rows)
        return columns
    names, choice = [simple(cell) for cell in header], chosen()
    for column, index in columns.items():
        if names.count(names[index]) > 1 and choice.get(column) != index:
            raise InputError(f"two columns are named {column}. Rename or remove one.", path, line)
    spare, is_named = spare_columns(header, columns), bool(named_in(header))
    for column in ("transcription", "intent", "annotation"):
        near = column not in columns and get_close_matches(column, spare, n=1, cutoff=0.75)
        if near and not (is_named and is_whole(header, columns)):
            at = names.index(near[0])
            flag = _flag(header, rows, columns | {column: at})
            if could_be(column, values_of(rows, at)) and not near[0].endswith("id"):
                remedy = f"Rename it, or give {flag}" if flag else "Rename it."
                message = f"there is no {column} column. Is it {spare[near[0]]!r}? {remedy}"
                raise UnknownColumns(message, path, line)
    if not is_whole(header, columns):
        raise UnknownColumns(_incomplete(header, rows, columns), path, line)
    if doubt := in_doubt(header, rows):
        raise UnknownColumns(f"{doubt[0]} Say which is: {', or '.join(doubt[1])}", path, line)
    if "annotation" not in columns and "intent" in columns and "codedwvnm" in names and not is_named:
        message = "there is no annotation column. Add it, even if it stays empty."
        raise InputError(f"{message} {_found('headers are', header)}", path, line)
    return columns


def in_doubt(header: Cells, rows: Sequence[Cells]) -> tuple[str, list[str]] | None:
    """A sentence about two columns that could both be the truth, and the flag that chooses each."""
    if set(COLUMNS) <= set(header):
        return None
    for column, (winner, rival) in _contests(header, rows, _by_content(header, rows, True)).items():
        if rival is not None:
            flags = [as_flag(choice_of(header, named_in(header) | {column: at})) for at in (winner, rival)]
            names = f"{header[winner].strip()!r} and {header[rival].strip()!r}"
            return f"{names} differ, and either could be the truth.", flags
    return None


def absent_names(header: Sequence[str]) -> list[str]:
    """Those that `--columns` gives and these cells lack."""
    found = chosen_positions(header, choice := chosen())
    return [name for column, name in choice.items() if isinstance(name, str) and column not in found]


def _misspelt_choice(header: Sequence[str], columns: Mapping[str, int]) -> str | None:
    spare = spare_columns(header, columns)
    for name in absent_names(header):
        if near := get_close_matches(simple(name), spare, n=1, cutoff=0.8):
            return f"--columns names {name!r}, but there is no such column. Is it {spare[near[0]]!r}?"
    return None


def _incomplete(header: Sequence[str], rows: Sequence[Cells], columns: dict[str, int]) -> str:
    column = "intent" if "transcription" in columns else "transcription"
    cause = f"there is no {column} column."
    if len(rivals := likely_positions(header, column)) > 1:
        cause = f"{' or '.join(repr(header[at].strip()) for at in rivals)} could be the {column} column."
    remedy = (
        "Add it, with each row's words." if column == "transcription" else "Add it, even if it stays empty."
    )
    if flag := _flag(header, rows, columns):
        usual = "intent or label" if column == "intent" else "text or utterance"
        remedy = f"Call it {usual}, or say which it is, as in: {flag}"
    if "asr_confidence" in header and "predicted_intent" in header:
        remedy = "If this is an earlier mtt's results.tsv, take the results.nuanscored.tsv beside it."
    return f"{_absent(header)}{cause} {_found('headers are', header)} {remedy}"


def _absent(header: Sequence[str]) -> str:
    names = absent_names(header)
    return f"--columns names {listed(names)}, which this file lacks, so " if names else ""


def _flag(header: Sequence[str], rows: Sequence[Cells], known: Mapping[str, int]) -> str | None:
    """`None` if no choice would read well. It names only what needs naming, and the text and the intent."""
    sure, found = sure_columns(header), likeliest_columns(header, rows, known)
    if not is_whole(header, found):
        return None
    wanted = {
        name: at for name, at in found.items() if name in ("transcription", "intent") or sure.get(name) != at
    }
    return as_flag(choice_of(header, wanted))


def likeliest_columns(header: Cells, rows: Sequence[Cells], known: Mapping[str, int]) -> dict[str, int]:
    """Beside clips and their words, no intent is guessed."""
    clips = [at for at in range(len(header)) if are_clips(values_of(rows[:SAMPLE_ROWS], at))]
    found = guessed(header, rows, {"codedWvnm": clips[0], **known} if len(clips) == 1 else known)
    if "intent" not in known and is_whole(
        header, speech := {c: at for c, at in found.items() if c != "intent"}
    ):
        return speech
    return found


def listed(names: Iterable[str]) -> str:
    cells = [repr(name.strip()[:40]) for name in names if name.strip()]
    return ", ".join(cells[:_MOST_SHOWN]) + (", …" if len(cells) > _MOST_SHOWN else "")


def _found(what: str, cells: Sequence[str]) -> str:
    return f"The {what} {listed(cells)}."


def no_header(path: Path, first_row: Sequence[str] = (), below: Sequence[Cells] = ()) -> InputError:
    cause = f"{_absent(first_row)}no header row was found with names such as text or utterance, and intent."
    found = f" {_found('first row has', first_row)}" if any(first_row) else ""
    if len(first_row) < 2:
        remedy = f"Start the file with these names, separated by tabs: {', '.join(COLUMNS)}."
        return InputError(f"{cause}{found} {remedy}", path, 1)
    remedy = WHAT_IS_READ
    if starts_with_names(first_row, below):
        if flag := _flag(first_row, below, named_in(first_row)):
            remedy = f"Say which is which, as in: {flag}"
    else:
        nameless = [""] * len(first_row)
        if is_whole(nameless, numbers := likeliest_columns(nameless, [first_row, *below], {})):
            remedy = f"If that is a case, number the columns, as in: {as_flag(numbers)}"
    return UnknownColumns(f"{cause}{found} {remedy}", path, 1)


def numbered_header(rows: Sequence[Cells]) -> list[str] | None:
    """Stands in where `--columns` gives only numbers, and the first of these rows is a case."""
    choice, width = chosen(), max(map(len, rows), default=0)
    names = {at: column for column, at in choice.items()}
    if not is_by_number(choice) or not names.keys() <= set(range(width)) or named_in(rows[0]):
        return None
    usual = max(*multimode(map(len, rows)), *(int(at) + 1 for at in names))
    return [names.get(at, f"column {at + 1}") for at in range(usual)]


def contest(header: Cells, rows: Sequence[Cells], column: str, usual: int, free: Sequence[int]) -> Contest:
    """`usual` is the column with the usual name, and `free` are those with no part yet."""
    declared = [
        at
        for at in (usual, *free)
        if (says_it_is_true(header[at], column) or is_bare_truth(header[at], column))
        and (at == usual or _holds_the_same_kind(rows, column, at, usual, header[at]))
    ]
    if column == "annotation":
        return Contest(next(iter(declared), usual))
    if declared:
        winner, *rivals = declared
        # One that is filled in only here and there may be corrections, which leave the rest as it is.
        if 2 * len(values_of(rows, winner)) < len(values_of(rows, usual)):
            return Contest(usual, winner)
    else:
        winner = usual
        named = (
            at for at in free if may_be_true(header[at], column) or simple(header[at]) in SURE_NAMES[column]
        )
        rivals = [at for at in named if _are_alike(rows, column, at, usual)]
    return Contest(winner, next((at for at in rivals if _differ(rows, column, at, winner)), None))


def _holds_the_same_kind(rows: Sequence[Cells], column: str, at: int, usual: int, name: str) -> bool:
    if column == "annotation":
        return says_it_is_true(name, column)
    values = values_of(rows[:SAMPLE_ROWS], at)
    if _are_alike(rows, column, at, usual):
        return True
    if not values or {value.lower() for value in values} <= _VERDICTS:
        return False
    if says_it_is_true(name, column):
        return True
    return column == "intent" and could_be(column, values) and not any(" " in value for value in values)


def _are_alike(rows: Sequence[Cells], column: str, one: int, other: int) -> bool:
    if column == "intent":
        return not set(values_of(rows[:SAMPLE_ROWS], one)).isdisjoint(values_of(rows[:SAMPLE_ROWS], other))
    return are_one_wording(rows, one, other)


def _differ(rows: Sequence[Cells], column: str, one: int, other: int) -> bool:
    form = str if column == "intent" else plain_words
    return any(
        first != second and form(first) != form(second) for first, second in pairs_of(rows, one, other)
    )
