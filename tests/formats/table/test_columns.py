"""Tables under other people's names."""

import shlex
from pathlib import Path

import pytest

import mtt_tui
from mtt_tui.config.options import RunOptions
from mtt_tui.fixes.run_workspace import RunWorkspace
from mtt_tui.formats.load import load_dataset
from mtt_tui.formats.reading import read_as
from mtt_tui.formats.rewriting import rewritten
from mtt_tui.model.cases import Case
from mtt_tui.runs.scored import ScoredRun
from tests.formats.samples import HEADER, load, write
from tests.formats.table.test_truth_table import workbook

ROWS = [["1", "hello there you", "greet"], ["2", "hi there", "greet"], ["3", "bye for now", "leave"]]
NAMES = ["id", "said, or typed", "topic"]
NAMED = "text=said, or typed,intent=topic"
READ = [(text, intent) for _, text, intent in ROWS]


def lines(rows):
    return "".join("\t".join(row) + "\n" for row in rows)


FORMS = {
    "named.tsv": (lines([["Export"], NAMES, *ROWS]), NAMED),
    "bare.tsv": (lines([["Export"], *ROWS]), "text=2,intent=3"),
    "named.xlsx": (workbook([["Export"], NAMES, *ROWS]), NAMED),
    "bare.xlsx": (workbook([["Export"], *ROWS]), "text=2,intent=3"),
    "named.json": (str([dict(zip(NAMES, row, strict=True)) for row in ROWS]), NAMED),
}


def converted(mtt, source, *flags):
    done = mtt("convert", "-i", source, "-o", "out.tsv", "--force", *flags)
    assert done.status == 0, done.err
    return [(case.text, case.intent) for case in load_dataset(Path("out.tsv")).cases], done.err


@pytest.mark.parametrize("header", ["query,category", "Question,Class", "sentence,label_text", "text,labels"])
def test_common_names_are_known_and_a_label_may_be_a_number(header):
    dataset = load("t.csv", f"```csv\n{header}\nhello,0\nbye,1\n```\n")
    assert [(case.text, case.intent) for case in dataset.cases] == [("hello", "0"), ("bye", "1")]


@pytest.mark.parametrize(("header", "intent"), [("intent,text,category", "a"), ("audio,text,category", None)])
def test_a_category_beside_a_whole_set_stays_a_slice(header, intent):
    [case] = load("t.csv", f"{header}\na,hello,cards\n").cases
    assert (case.intent, case.columns) == (intent, (("category", "cards"),))


def test_two_likely_columns_are_not_chosen_between(mtt):
    done = mtt("check", write("t.csv", "text,category,class\nhello,a,b\n"))
    assert done.status == 2
    assert "'category' or 'class' could be the intent" in done.out + done.err


def test_numbers_beside_names_are_read_with_a_pointer_to_the_names(mtt):
    source = write("t.csv", "text,label,label_text\nhello,3,greet\n")
    read, err = converted(mtt, source)
    assert (read, "--columns intent=label_text" in err) == ([("hello", "3")], True)
    assert converted(mtt, source, "--columns", "intent=label_text")[0] == [("hello", "greet")]


@pytest.mark.parametrize("name", FORMS)
def test_the_error_shows_the_flag_that_reads_the_file(mtt, name):
    content, columns = FORMS[name]
    done = mtt("convert", "-i", write(name, content), "-o", "out.tsv")
    assert done.status == 2
    assert "'topic'" in done.err or "'greet'" in done.err
    assert shlex.split(done.err.rpartition("as in: ")[2]) == ["--columns", columns]
    assert converted(mtt, name, "--columns", columns)[0] == READ


@pytest.mark.parametrize("columns", [NAMED, "text=2,intent=3", "text=1,intent=2"])
def test_a_file_that_reads_without_the_flag_is_left_alone(mtt, columns):
    source = write("t.tsv", "text\tannotation\tintent\nhello\t{}\tgreet\n")
    assert converted(mtt, source, "--columns", columns) == ([("hello", "greet")], "")


def test_a_name_that_is_missing_is_never_passed_over_in_silence(mtt):
    source = write("t.csv", "text,label,topic\nhello,a,greet\n")
    misspelt = mtt("convert", "-i", source, "--columns", "intent=topik")
    assert (misspelt.status, "Is it 'topic'?" in misspelt.err) == (2, True)
    assert "there is no 'subject'" in converted(mtt, source, "--columns", "intent=subject")[1]


@pytest.mark.parametrize(
    ("columns", "cause"),
    [("topic", "Write it like"), ("label=a", "no role"), ("text=a,intent=a", "twice"), ("text=0", "from 1")],
)
def test_a_flag_that_makes_no_sense_is_refused(mtt, columns, cause):
    done = mtt("convert", "-i", write("t.csv", "text,label\nhello,a\n"), "--columns", columns)
    assert (done.status, cause in done.err) == (2, True)


def test_a_displaced_column_is_kept_under_another_name(mtt):
    source = write("t.csv", "text,intent,checked\nhello,bye,greet\n")
    assert converted(mtt, source, "--columns", "intent=checked")[0] == [("hello", "greet")]
    assert load_dataset(Path("out.tsv")).cases[0].columns == (("intent 2", "bye"),)


@pytest.mark.parametrize("name", FORMS)
def test_a_run_learns_from_another_layout_and_saves_its_edits(mtt, name):
    content, columns = FORMS[name]
    train = write("train.tsv", HEADER + "".join(f"\t\t{text} ok\t{{}}\t{intent}\n" for text, intent in READ))
    write("mtt.toml", f'[run]\ncolumns = "{columns}"\n')
    done = mtt("run", write(name, content), "--train", train, "--out", "run", "--json")
    assert done.json["transactions"]["passed"] == 3
    Path("mtt.toml").unlink()
    editor = RunWorkspace(ScoredRun.load(Path("run")))
    editor.edit_row(2, "bye for good", "quit", "")
    editor.save(plan := editor.plan_save())
    [saved] = (change.path for change in plan.files)
    assert (saved.name == name) is not name.endswith(".json")
    assert converted(mtt, saved, "--columns", columns)[0] == [*READ[:2], ("bye for good", "quit")]


@pytest.mark.parametrize("name", ["named.tsv", "bare.tsv"])
def test_a_new_sample_goes_under_the_named_columns(name):
    content, columns = FORMS[name]
    with read_as(RunOptions(columns=columns)):
        [file] = rewritten(load(name, content), {}, [Case("thanks", "thank")]).contents
    assert file.new.decode() == content + "\tthanks\tthank\n"


@pytest.mark.parametrize("name", FORMS)
def test_a_split_holds_every_row_once(mtt, name):
    content, columns = FORMS[name]
    flags = ("--columns", columns)
    assert mtt("data", "split", "nlu", "-u", write(name, content), "--out", "halves", *flags).status == 0
    rows = [row for half in Path("halves").glob("t*_data.*") for row in converted(mtt, half, *flags)[0]]
    assert sorted(rows) == sorted(READ)


@pytest.mark.parametrize("name", FORMS)
def test_a_draft_needs_only_the_text_column(mtt, name):
    content, columns = FORMS[name]
    flag = shlex.split(mtt("draft", write(name, content), "-o", "d.tsv").err.rpartition("as in: ")[2])
    assert flag == ["--columns", columns.partition(",intent")[0]]
    assert mtt("draft", name, "-o", "d.tsv", *flag).status == 0
    assert [(row.text, row.intent) for row in load_dataset(Path("d.tsv")).rows] == [
        (t, None) for t, _ in READ
    ]


def test_the_python_api_checks_with_columns():
    assert mtt_tui.check(write("t.tsv", FORMS["named.tsv"][0]), columns=NAMED).summary["cases"] == 3


def test_what_was_heard_is_kept_even_if_it_was_nothing():
    dataset = load("t.csv", "text,Pred Text\nhello,yellow\nbye,\n")
    assert [case.columns for case in dataset.cases] == [(("pred_text", "yellow"),), (("pred_text", ""),)]


def test_banking77_has_its_published_counts(shared):
    dataset = load_dataset(shared / "formats" / "banking77-test.csv")
    intents, broken = (
        {case.intent for case in dataset.cases},
        sum("\n" in case.text for case in dataset.cases),
    )
    assert (len(dataset.cases), len(intents), broken, dataset.errors) == (3080, 77, 3, [])
