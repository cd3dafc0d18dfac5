"""Mozilla's Common Voice: a table of clips, which are in `clips/`."""

from dataclasses import replace

from mtt_tui.formats.decoding import TextFile
from mtt_tui.formats.table.names import simple
from mtt_tui.formats.table.rows import read_table
from mtt_tui.formats.table.tsv import split_table
from mtt_tui.formats.vendors.collector import LANGUAGE, with_languages
from mtt_tui.model.dataset import Dataset
from mtt_tui.model.errors import Problem

_RENAMED = {
    "clientid": "speaker",
    "path": "codedWvnm",
    "sentence": "transcription",
    "accents": "accent",
    "locale": LANGUAGE,
}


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
