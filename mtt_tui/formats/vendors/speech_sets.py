"""Sets of clips with their words: NVIDIA NeMo's manifests, and Mozilla's Common Voice."""

from dataclasses import replace
from functools import partial

from mtt_tui.formats.audio.stretches import DURATION, stretch_name
from mtt_tui.formats.decoding import TextFile, read_text
from mtt_tui.formats.table.names import says_it_is_true, simple, sure_columns
from mtt_tui.formats.table.rows import read_table
from mtt_tui.formats.table.tsv import split_table
from mtt_tui.formats.vendors.collector import LANGUAGE, Collector, with_languages
from mtt_tui.formats.vendors.json_records import Record
from mtt_tui.model.cases import TRANSCRIBED, Case
from mtt_tui.model.dataset import Dataset
from mtt_tui.model.errors import InputError, Problem

_AUDIO = ("audio_filepath", "audio_filename")
_WORDS = ("text", "text_filepath", "normalized_text")
_TAKEN = frozenset({*_AUDIO, *_WORDS, "offset", "duration", "lang", LANGUAGE, TRANSCRIBED})
_RENAMED = {
    "clientid": "speaker",
    "path": "codedWvnm",
    "sentence": "transcription",
    "accents": "accent",
    "locale": LANGUAGE,
}


def read_nemo(file: TextFile) -> Dataset:
    data = Collector(file.path)
    data.each(data.json_lines(file), partial(_add_row, data))
    return data.dataset("nemo", file.digest)


def _add_row(data: Collector, row: Record) -> None:
    audio = row.name(next(filter(row.has, _AUDIO), _AUDIO[0]))
    # NeMo takes a duration of 0 for "to the end".
    duration = row.number("duration") if row.has("duration") else 0
    columns = {
        key: str(value)
        for key, value in row.fields.items()
        if isinstance(value, str | int | float) and value != "" and not _is_taken(key)
    }
    if row.has("offset"):
        audio = stretch_name(audio, row.number("offset"), duration)
    elif duration:
        columns[DURATION] = str(duration)
    if row.has(TRANSCRIBED):
        # Even an empty one is an answer: nothing was heard.
        columns[TRANSCRIBED] = row.text(TRANSCRIBED)
    case = Case(
        _words(data, row),
        row.text(next((key for key in row.fields if says_it_is_true(key, "intent")), "intent")).strip()
        or None,
        speaker=row.text("speaker").strip(),
        audio=audio,
        line=row.line,
        columns=tuple(columns.items()),
    )
    data.add(case, row.text("lang") or row.text(LANGUAGE))


def _is_taken(key: str) -> bool:
    """A truth table's own names are too, since the row may be saved in one."""
    return key in _TAKEN or bool(sure_columns([key])) or says_it_is_true(key, "intent")


def _words(data: Collector, row: Record) -> str:
    key = next(filter(row.has, _WORDS), None)
    if key is None:
        raise InputError('the row has no "text". Add the words that are said.')
    if key != "text_filepath":
        return row.text(key)
    try:
        return " ".join(read_text(data.path.parent / row.name(key)).text.split())
    except (InputError, ValueError):
        raise InputError(f'the file that "{key}" names cannot be read. Check its path.') from None


def read_common_voice(file: TextFile) -> Dataset:
    header, _, rows = split_table(file)
    cells = [_RENAMED.get(simple(cell), cell) for cell in header.cells]
    # Joined files repeat the header.
    body = (row for row in rows if row.cells != header.cells)
    table = read_table(replace(header, cells=cells), body, file.path, file.digest)
    locales = [dict(case.columns).get(LANGUAGE, "") for case in table.cases]
    plain = [
        replace(c, columns=tuple(pair for pair in c.columns if pair[0] != LANGUAGE)) for c in table.cases
    ]
    warnings: list[str] = []
    cases, language = with_languages(plain, locales, "", warnings.append)
    problems = (*table.problems, *(Problem("warning", message, str(file.path)) for message in warnings))
    return replace(table, format="common-voice", cases=tuple(cases), language=language, problems=problems)
