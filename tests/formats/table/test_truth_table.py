import csv
import datetime
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtt_tui.formats.decoding import decode, read_text
from mtt_tui.formats.load import load_dataset
from mtt_tui.formats.table.annotation import format_annotation, parse_annotation
from mtt_tui.formats.table.tsv import format_truth, read_truth
from mtt_tui.model.annotations import Annotation
from mtt_tui.model.cases import Case
from mtt_tui.model.errors import InputError
from tests.formats.samples import HEADER, labels, load, places, write

ROWS = [
    HEADER.split(),
    ["007", "a.wav", "to Orléans, s’il vous plaît", '{"city": "Orléans", "n": 2}', "book"],
    ["", "", "NA", "{}", "null"],
    ["1", "b.wav", 'a 12" pizza; thanks', "", "order"],
]
EXPECTED = [
    ("007", "a.wav", ROWS[1][2], (Annotation("city", "Orléans"), Annotation("n", 2)), "book"),
    ("", "", "NA", (), "null"),
    ("1", "b.wav", ROWS[3][2], None, "order"),
]
CLEAN = "".join("\t".join(row) + "\n" for row in ROWS)


def exported(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


def workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()


SAVED = {
    "clean": CLEAN,
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252")},
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "quoted": exported(ROWS, delimiter="\t"),
    "all quoted": exported(ROWS, delimiter="\t", quoting=csv.QUOTE_ALL),
    "commas": exported(ROWS),
    "semicolons": "sep=;\n" + exported(ROWS, delimiter=";"),
    "header case": CLEAN.replace(HEADER, HEADER.upper()),
    "reordered, with notes": exported([[*row[::-1], "note"] for row in ROWS], delimiter="\t"),
    "title and empty rows": "Intent\n\n" + CLEAN.replace("\n", "\n\t\t\n"),
    "header repeated": CLEAN + HEADER,
    "curly quotes": CLEAN.replace('"city"', "“city”").replace('"Orléans"', "“Orléans”"),
    "single quotes": CLEAN.replace('"city"', "'city'").replace('"Orléans"', "‘Orléans’"),
    "trailing tab": CLEAN.replace("\n", "\t\n"),
    "comments": "# one\n" + CLEAN + "# two\tthree\n",
    "xlsx": workbook([["notes"]], [["Flights"], [], *ROWS[:3], [1, *ROWS[3][1:]]]),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(form):
    dataset = load("truth.tsv", SAVED[form])
    assert labels(dataset) == EXPECTED
    assert [problem.level for problem in dataset.problems] == (["warning"] if form == "cp1252" else [])


@pytest.mark.parametrize("form", ["utf-8-sig", "utf-16", "cp1252", "crlf", "cr"])
def test_a_file_can_be_written_back_byte_for_byte(form):
    file = read_text(write("truth.tsv", SAVED[form]))
    assert file.text == CLEAN
    assert file.encode(file.raw) == file.path.read_bytes()


def test_stray_quotes_never_merge_rows():
    texts = ['"hello', "plain", 'world"', '"a" and "b"']
    dataset = load("t.tsv", HEADER + "".join(f"\t\t{text}\t{{}}\tx\n" for text in texts))
    assert [case.text for case in dataset.cases] == texts


def test_a_quoted_cell_may_span_lines():
    dataset = load("t.tsv", HEADER + '\t\t"two\nlines"\t{}\tx\n\t\tnext\t{}\tx\n')
    assert [(case.line, case.text) for case in dataset.cases] == [(2, "two\nlines"), (4, "next")]


@given(st.lists(st.text('"\t\r\n a,#é\u2028').filter(str.strip), min_size=1, max_size=5))
def test_any_text_survives_writing_and_reading(texts):
    cases = [Case(text, "x", (Annotation("e", literal=text),)) for text in texts]
    dataset = read_truth(decode(format_truth(cases).encode(), "t.tsv"))
    assert [(case.text, case.entities) for case in dataset.cases] == [(c.text, c.entities) for c in cases]


def test_broken_rows_are_placed_and_hide_nothing():
    rows = [
        '1\t\ta\t{"e": x}\ti',
        '1\t\tb\t"{""e"": x}"\ti',
        "1\t\tc\t{}\ti\textra",
        "1 d {} i",
        "1\t\tok\t{}\ti",
    ]
    dataset = load("t.tsv", HEADER + "\n".join(rows))
    assert [case.text for case in dataset.cases] == ["ok"]
    assert [(p.line, p.column) for p in dataset.problems] == [
        (2, rows[0].index("x") + 1),
        (3, rows[1].index("x") + 1),
        (4, None),
        (5, None),
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (HEADER.replace("intent", "intnet"), "Is it 'intnet'"),
        ("codedWvnm\ttranscription\tanotation\n", "Is it 'anotation'"),
        (HEADER.replace("\tintent", ""), "no intent column"),
        ("text\tslots\tintent\nhi\t{}\tx\n", "column 2 .'slots'. holds JSON"),
        (HEADER.replace("\tannotation", ""), "no annotation column"),
        (HEADER.replace("\ttranscription", ""), "no transcription column"),
        (HEADER.replace("speaker", "Intent"), "two columns are named intent"),
        ("hello\tgreet\n", "no header row"),
        ("", "empty"),
        (b"RIFF\x24\0\0\0WAVE", "not a text file"),
        (b"PK\x03\x04 cut short", "zip file cannot be read"),
        (
            (HEADER + "\t\tšťastný\t{}\tx").encode("cp1250"),
            "t.tsv:2: this line is not valid cp1252.*--encoding",
        ),
        (CLEAN.encode("utf-8-sig") + b"\t\tcaf\xe9\t{}\tx", "t.tsv:5: this line is not valid utf-8"),
    ],
)
def test_a_fault_of_the_whole_file_names_its_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        load("t.tsv", content)


def test_an_oversized_file_is_refused():
    path = write("t.tsv", HEADER)
    with path.open("ab") as file:
        file.truncate(2**30)
    with pytest.raises(InputError, match="limit of 128 MB"):
        load_dataset(path)


def test_a_speech_only_file_needs_no_labels_and_may_expect_silence():
    dataset = load("t.tsv", "audio\ttranscription\na.wav\thello\nb.wav\t\n")
    assert labels(dataset) == [("", "a.wav", "hello", None, None), ("", "b.wav", "", None, None)]
    assert places(dataset) == [("warning", 1)]


def test_a_workbook_reports_dates_and_unread_sheets():
    dataset = load("t.xlsx", workbook([*ROWS, ["", "", datetime.date(2024, 5, 4), "{}", "x"]], ROWS))
    assert (labels(dataset), places(dataset)) == (EXPECTED, [("error", 5), ("warning", None)])


@pytest.mark.parametrize(
    ("cell", "entities"),
    [
        ("", None),
        ("{}", ()),
        ('{"e": ""}', (Annotation("e", ""),)),
        ('{"e": ["a", 0]}', (Annotation("e", "a"), Annotation("e", 0))),
        ('{"e": "a", "e": "b"}', (Annotation("e", "a"), Annotation("e", "b"))),
        ('{"e": [[1, 2]]}', (Annotation("e", [1, 2]),)),
        ('{"e": {"a.b": 1, "c": {"d": false}}}', (Annotation("e", {"a.b": 1, "c": {"d": False}}),)),
        ('{"e": "say “hi”, then go"}', (Annotation("e", "say “hi”, then go"),)),
        (
            '{"e": {"literal": "tiny", "canonical": 0, "formattedLiteral": "Tiny"}}',
            (Annotation("e", literal="tiny", canonical=0, formatted_literal="Tiny"),),
        ),
    ],
)
def test_annotation_forms(cell, entities):
    assert parse_annotation(cell) == entities
    assert parse_annotation(format_annotation(entities)) == entities


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ('{"e": NaN}', "NaN"),
        ('{"e": 1e999}', "Infinity"),
        ('{"e": null}', "no expected value"),
        ('{"e": {"day": 1, "day": 2}}', "twice"),
        ('{"e": {"literal": "a", "canonicl": "b"}}', "canonicl"),
        ('{"e": "\\ud800"}', "surrogate"),
        ('["e"]', "not a JSON object"),
        pytest.param('{"e":' + "[" * 9000, "nested", id="deep"),
        pytest.param('{"e":' + "9" * 9000 + "}", "digits", id="long number"),
    ],
)
def test_annotations_that_cannot_be_scored_are_refused(cell, cause):
    with pytest.raises(InputError, match=cause):
        parse_annotation(cell)
