"""Files as testers bring them, through the commands."""

import io
import json
import zipfile
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtt_tui.config.mix_config import read_mix_config
from mtt_tui.config.project_file import read_project_file
from mtt_tui.formats.decoding import decode, read_text
from mtt_tui.formats.load import load_dataset
from mtt_tui.formats.syntax.strict_json import parse_json
from mtt_tui.formats.table.annotation import parse_annotation
from mtt_tui.formats.table.known import COLUMNS, KnownFile, KnownKey, format_known, read_known
from mtt_tui.formats.table.rewrite import rewrite_rows, without_rows
from mtt_tui.model.annotations import Annotation
from mtt_tui.model.cases import Case
from mtt_tui.model.errors import InputError
from tests.engines.mix.configs import write_config
from tests.formats.samples import HEADER, labels, load, mark, places, project, write
from tests.formats.table.test_truth_table import CLEAN, EXPECTED, ROWS, SAVED, exported, workbook

HEADERLESS = {
    "no header": CLEAN.removeprefix(HEADER),
    "no header, commas": "# calls\n" + exported(ROWS[1:]),
    "no header, xlsx": workbook(ROWS[1:]),
}
TEXTS = st.text("\"'\\\t\r\n ,:}/*#aé中")
VALUES = st.recursive(
    st.booleans() | st.integers() | st.text('"\\ ,:}/*#aé中True'),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab'"), inner, max_size=3),
    max_leaves=6,
)


@pytest.mark.parametrize("form", SAVED | HEADERLESS)
def test_every_form_converts_to_the_clean_file(mtt, form):
    assert mtt("convert", "-i", write("t.txt", (SAVED | HEADERLESS)[form]), "-o", "out.tsv").status == 0
    assert Path("out.tsv").read_text() == (CLEAN.replace("\n", "\tnote\n") if "notes" in form else CLEAN)


def test_an_implied_header_is_announced_and_rows_keep_their_lines():
    dataset = load("t.tsv", HEADERLESS["no header"] + "\t\ttext\t{}\taudio\n")
    assert labels(dataset) == [*EXPECTED, ("", "", "text", (), "audio")]
    assert ([case.line for case in dataset.cases], places(dataset)) == ([1, 2, 3, 4], [("warning", 1)])


def test_a_file_without_a_header_can_be_edited():
    file = read_text(write("t.tsv", "\t\thi\t{}\ta\n\t\tbye\t{}\tb\n"))
    assert rewrite_rows(file, {1: (Case("hi", "a", ()), Case("hi", "c", ()))}) == file.raw.replace("a", "c")
    assert without_rows(file, {1}) == "\t\tbye\t{}\tb\n"


@pytest.mark.parametrize("header", ["transcription,intent", "text,label", "Utterance,Expected intent"])
def test_text_and_intent_alone_are_scored_and_the_gap_is_named(mtt, bench, header):
    truth = write("t.csv", f"{header}\n# bags\n# of bags,bags\n{header}\nhello,greet\n")
    done = mtt("run", truth, "--nlu-engine", bench.nlu({"hello": {"intent": "greet"}}), "--json")
    assert done.json["transactions"] == {"count": 2, "passed": 1, "failed": 1, "server_failed": 0}
    assert done.json["entities"]["f1"] is None
    assert "entities are not scored" in done.err


def test_a_full_row_behind_a_hash_is_kept_with_a_warning():
    dataset = load("t.tsv", HEADER + "#7\t\thi\t{}\tx\n")
    assert (labels(dataset), places(dataset)) == ([("#7", "", "hi", (), "x")], [("warning", 2)])


def test_numbers_in_a_workbook_are_read_as_shown_or_reported():
    book = openpyxl.Workbook()
    book.active.append(["text", "annotation", "intent"])
    for number, shown_as in [(42.0, "General"), (3.5, "General"), (7, "000"), (0.5, "0%"), (20, '"$"0')]:
        book.active.append([number, "{}", "x"])
        book.active.cell(book.active.max_row, 1).number_format = shown_as
    book.save("t.xlsx")
    dataset = load_dataset(Path("t.xlsx"))
    assert [case.text for case in dataset.cases] == ["42", "3.5", "007"]
    assert places(dataset) == [("error", 5), ("error", 6)]


def test_windows_paths_to_audio_are_heard(mtt, bench):
    names = ["C:\\Users\\Kim\\audio\\1.wav", ".\\1.wav", "\\\\server\\calls\\1.wav"]
    truth = write("t.tsv", HEADER + "".join(f"\t{name}\thi\t{{}}\tx\n" for name in names))
    done = mtt("run", truth, "--mode", "asr", "--asr-engine", bench.asr({"1.wav": {"text": "hi"}}), "--json")
    assert done.json["transactions"]["passed"] == 3


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("{'e': 'l'hôtel'}", "l'hôtel"),
        ("{'e': \"it's, ] // True\",}", "it's, ] // True"),
        ("{'e': 'a 12\" \\'pie\\''}", "a 12\" 'pie'"),
        ("{'e': 'say “hi”, then go'}", "say “hi”, then go"),
        ("{“e”:\xa0True}", True),
    ],
)
def test_typed_annotations(cell, value):
    assert parse_annotation(cell) == (Annotation("e", value),)


@given(VALUES)
def test_a_value_reads_the_same_from_python_and_from_json(value):
    assert parse_json(repr([value])) == parse_json(json.dumps([value])) == [value]


def test_a_mix_config_may_have_comments_and_trailing_commas():
    path = write_config()
    clean = read_mix_config(path)
    write(path, "// staging\n" + path.read_text().replace("true", "true, /* on\nfor now */"))
    assert read_mix_config(path) == clean


def test_a_windows_path_in_json_is_explained():
    with pytest.raises(InputError, match=r"Write each \\ twice"):
        parse_json(r'{"wordset_path": "C:\words.json"}')


def test_a_project_file_as_typed_or_pasted():
    assert read_project_file(write("mtt.toml", '[run]\nmode = "ASR+NLU"')).defaults.mode == "asr+nlu"
    with pytest.raises(InputError, match="no-break space"):
        read_project_file(write("mtt.toml", '[run]\nmode =\xa0"nlu"'))


@pytest.mark.parametrize("delimiter", "\t,;")
def test_known_failures_survive_a_spreadsheet(delimiter):
    rows = [["Owner", *COLUMNS[::-1]], ["Kim", "slow", "intent x", "nlu", "1.0", "a.wav", "ann", "hi, you"]]
    text = exported([["# mtt known failures, format 1", "", ""], *rows], delimiter=delimiter)
    marks = {KnownKey("hi, you", "ann", "a.wav", 1, "nlu"): ("intent x", "slow; Kim")}
    assert read_known(read_text(write("t.known.tsv", text))) == KnownFile(marks)


@given(TEXTS, TEXTS)
def test_known_failures_survive_writing_and_reading(text, note):
    known = KnownFile({KnownKey(text, "", "", 2, "nlu"): ("intent x", note)})
    assert read_known(decode(format_known(known).encode(), Path("t.known.tsv"))) == known


LANGUAGES = {
    "fra-FRA": (
        "je veux aller à {}",
        "Orléans",
        "Besançon",
        "Nîmes",
        "annulez ma réservation",
        "annulez tout",
    ),
    "ara-XWW": ("أريد السفر إلى {}", "دبي", "بيروت", "عمّان", "ألغ الحجز من فضلك", "ألغ الحجز"),
    "cmn-CHN": ("我要去{}", "北京", "上海", "广州", "请取消我的订单", "取消订单"),
}


@pytest.mark.parametrize("language", LANGUAGES)
def test_other_languages_score_against_a_mix_export(mtt, language):
    go, *cities, cancel, cancel_again = LANGUAGES[language]
    samples = [("go", go.format(mark("city", city))) for city in cities]
    samples += [("cancel", cancel), ("cancel", cancel_again)]
    trsx = project("".join(f'<sample intentref="{i}">{t}</sample>' for i, t in samples), language=language)
    export = io.BytesIO()
    with zipfile.ZipFile(export, "w") as archive:
        archive.writestr("export/project.trsx", trsx)
    rows = [
        ["text", "annotation", "intent"],
        [go.format(cities[0]), json.dumps({"city": cities[0]}), "go"],
        [go.format(cities[1]), json.dumps({"city": cities[2]}), "go"],
        [cancel, "{}", "cancel"],
    ]
    train = write("export.zip", export.getvalue())

    table = mtt("run", write("t.txt", exported(rows).encode("utf-16")), "--train", train, "--json").json
    itself = mtt("run", write("p.trsx", trsx), "--train", train, "--json").json

    assert (table["transactions"]["passed"], table["intent"]["accuracy"], table["entities"]["f1"]) == (
        2,
        1,
        0.5,
    )
    assert (itself["transactions"]["passed"], itself["entities"]["f1"]) == (5, 1)
