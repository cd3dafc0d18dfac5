"""What a truth file can be drafted from: a folder of clips, a list of utterances, or a table."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from pathlib import Path

from mtt_tui.formats.archives import ZIP_MARK
from mtt_tui.formats.audio.folder import default_audio_folder, find_clip
from mtt_tui.formats.audio.stretches import split_stretch
from mtt_tui.formats.audio.wav import AUDIO_SUFFIXES, probe
from mtt_tui.formats.decoding import TextFile, decode
from mtt_tui.formats.files import MAX_ROW_CHARACTERS, files_below, read_bytes
from mtt_tui.formats.registry import RECORDS, TABLE, recognise_format
from mtt_tui.formats.table.delimited import DELIMITERS, Row, split_line
from mtt_tui.formats.table.glance import glance_at
from mtt_tui.formats.table.header import UnknownColumns, listed, named_in, recognise
from mtt_tui.formats.table.names import PREDICTED, as_flag, sure_columns
from mtt_tui.formats.table.recorded import answer_columns
from mtt_tui.formats.table.records import read_records
from mtt_tui.formats.table.rows import read_table
from mtt_tui.formats.table.tsv import split_table
from mtt_tui.model.cases import REVIEW, Case
from mtt_tui.model.dataset import Dataset
from mtt_tui.model.drafts import OWN, REPEATS
from mtt_tui.model.errors import InputError
from mtt_tui.text.normalise import text_identity

_MOST_VALUES = 5
_MOST_TITLE_LINES = 10
_SAYS_WHAT = {"transcription", "codedWvnm"}


def read_unlabelled(source: Path, home: Path, audio: Path | None, language: str) -> Dataset:
    """Each utterance once, with its clip named from `home`. A bad clip is left out, as an error."""
    try:
        data = _clips_in(source) if source.is_dir() else _rows_in(source)
    except UnknownColumns as error:
        raise _no_words(source) or error from None
    names = [case.audio for case in data.rows if case.audio]
    folder = source if source.is_dir() else audio or default_audio_folder(source, names)
    cases, problems, sounds = [], list(data.problems), dict[str, Hashable]()
    for case in data.rows:
        try:
            # Half a row, since the labels need room too.
            if len(case.text) > MAX_ROW_CHARACTERS // 2:
                message = f"A draft's utterance may have {MAX_ROW_CHARACTERS // 2:,} characters. Shorten it."
                raise InputError(message, source, case.line)
            if path := _clip_of(case, folder):
                case = replace(case, audio=Path(os.path.relpath(path, home)).as_posix())
                whole, stretch = split_stretch(str(path))
                with Path(whole).open("rb") as file:
                    sounds[case.audio] = hashlib.file_digest(file, "blake2b").digest(), stretch
            cases.append(case)
        except InputError as error:
            problems.append(replace(error.problem, message=f"Left out. {error.problem.message}"))
    if not cases:
        first = f" The first fault: {problems[0]}" if problems else ""
        raise InputError(f"there is no utterance or readable clip to draft from.{first}", source)

    answers = answer_columns(cases).get(PREDICTED, "")

    def identity(case: Case) -> Hashable:
        return (
            sounds.get(case.audio),
            text_identity(case.text, language),
            case.intent,
            repr(case.entities),
            case.cell(answers),
        )

    return Dataset(source, "tsv", _merged(cases, identity), problems=tuple(problems))


def _clip_of(case: Case, folder: Path) -> Path | None:
    """A row with words can do without its clip."""
    path = find_clip(folder, case.audio)
    if path:
        probe(path)
    elif not case.text.strip():
        raise InputError("There is no such audio file. Name the folder with --audio.", folder / case.audio)
    return path


def _clips_in(folder: Path) -> Dataset:
    names = [path.relative_to(folder).as_posix() for path in files_below(folder, AUDIO_SUFFIXES)]
    if not names:
        kinds = ", ".join(sorted(AUDIO_SUFFIXES))
        raise InputError(f"this folder holds no audio ({kinds}). Name another, or a list or table.", folder)
    return Dataset(folder, "tsv", tuple(Case("", audio=name) for name in names))


def _rows_in(path: Path) -> Dataset:
    if path.suffix.lower() in AUDIO_SUFFIXES:
        raise InputError("this is one clip. Name its folder.", path)
    if (data := read_bytes(path)).startswith(ZIP_MARK):
        from mtt_tui.formats.table.xlsx import truth_table

        _, header, rows = truth_table(data, path)
        return _table(header, rows[header.line :], path)
    file = decode(data, path)
    if (own := recognise_format(file)).name not in (TABLE.name, RECORDS.name):
        raise InputError(f"{own.title} has its labels already. Run it, or use `mtt convert`.", path)
    if own is RECORDS:
        read = read_records(file, labelled=False)
    elif _is_table(file):
        header, _, lines = split_table(file)
        read = _table(header, list(lines), path)
    else:
        texts = enumerate(map(str.strip, file.text.split("\n")), 1)
        read = Dataset(path, "tsv", tuple(Case(text, line=line) for line, text in texts if text))
    return replace(read, problems=file.warnings + read.problems)


def _is_table(file: TextFile) -> bool:
    """By a header, which needs several cells if it is below a title; or by a tab, or a comma in a `.csv`."""
    first, *below = file.text.lstrip().split("\n", _MOST_TITLE_LINES)[:_MOST_TITLE_LINES]
    rows = [split_line(first, delimiter) for delimiter in DELIMITERS]
    if is_sheet := file.path.suffix.lower() in (".csv", ".tsv"):
        rows += [cells for line in below for each in DELIMITERS if len(cells := split_line(line, each)) > 1]
    has_columns = "\t" in first or (file.path.suffix.lower() == ".csv" and bool({",", ";"} & set(first)))
    has_columns |= is_sheet and any(below) and all("\t" in line for line in below if line.strip())
    # In a plain list, `question` is an utterance.
    found = (recognise(cells) if is_sheet else sure_columns(cells) | named_in(cells) for cells in rows)
    return has_columns or any(columns.keys() & _SAYS_WHAT for columns in found)


def _no_words(path: Path) -> InputError | None:
    """The usual advice names an intent column too, which would turn that column into labels."""
    if (glance := glance_at(path)) is None or "transcription" in glance.known:
        return None
    if (words_at := glance.likeliest().get("transcription")) is None:
        return None
    flag = as_flag(glance.choice({"transcription": words_at}, glance.has_header))
    cause = f"no header row names the column with the words. The first row has {listed(glance.rows[0])}."
    return InputError(f"{cause} Say which it is, as in: {flag}", path, 1)


def _table(header: Row, rows: Sequence[Row], path: Path) -> Dataset:
    read = read_table(header, rows, path, "", labelled=False)
    return replace(read, problems=tuple(read.errors))


def _merged(cases: Sequence[Case], identity: Callable[[Case], Hashable]) -> tuple[Case, ...]:
    alike: defaultdict[Hashable, list[Case]] = defaultdict(list)
    for case in cases:
        alike[identity(case)].append(case)
    return tuple(_as_one(group, counts=len(alike) < len(cases)) for group in alike.values())


def _as_one(group: list[Case], *, counts: bool) -> Case:
    """The first, with the values that its repeats have in the other columns."""
    values: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for name, cell in (
        pair for case in group for pair in case.columns if case is group[0] or pair[0] != REVIEW
    ):
        values[name][cell] = None
    columns = {name: _joined(list(cells)) for name, cells in values.items()}
    # A log's own count of repeats would otherwise pass for this one.
    if counts or REPEATS in columns:
        columns[OWN + REPEATS if REPEATS in columns else REPEATS] = str(len(group))
    speaker = _joined(list(dict.fromkeys(case.speaker for case in group if case.speaker)))
    return replace(group[0], speaker=speaker, columns=tuple(columns.items()))


def _joined(values: list[str]) -> str:
    return "; ".join(values[:_MOST_VALUES] + (["…"] if len(values) > _MOST_VALUES else []))
