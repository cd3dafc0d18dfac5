"""What `mtt check` must say of a file, and what it must not."""

import json
from pathlib import Path

import openpyxl
import pytest

from mtt_tui.formats.load import load_dataset
from tests.formats.samples import write

STORY = "stories:\n- story: s\n  steps:\n  - intent: faq\n  - action: utter_faq\n"


@pytest.fixture
def said(mtt):
    return lambda path: [problem["message"] for problem in mtt("check", path, "--json").json["problems"]]


def test_a_merged_cell_holds_for_each_row_beside_it():
    book = openpyxl.Workbook()
    for row in (
        ("intent", "text"),
        ("pay", "pay up"),
        (None, "settle"),
        (None, None),
        ("bye", "bye"),
        (None, "?"),
    ):
        book.active.append(row)
    book.active.merge_cells("A2:A4")
    book.save("t.xlsx")
    dataset = load_dataset(Path("t.xlsx"))
    assert [case.intent for case in dataset.cases] == ["pay", "pay", "bye", None] and not dataset.errors


@pytest.mark.parametrize(
    ("name", "start", "row"),
    [
        ("t.tsv", "text\tintent\n", "hi\tgreet\n"),
        ("t.md", "## intent:greet\n", "- hi\n"),
        ("data/t.yml", "nlu:\n", "- intent: greet\n"),
        ("stories.md", "## s\n", "* greet\n  - utter_hi\n"),
    ],
)
def test_a_merge_conflict_is_an_error(mtt, name, start, row):
    Path("data").mkdir()
    write(name, f"{start}<<<<<<< HEAD\n{row}=======\n{row}>>>>>>> main\n")
    done = mtt("check", name.partition("/")[0])
    assert done.status == 2 and f"{name}:2: Git left a merge conflict" in done.err


def test_a_column_problem_names_the_column_the_headers_and_the_names(said):
    (message,) = said(write("t.csv", "utterance,wanted intent\nhi,greet\n"))
    assert "no intent column" in message and "'utterance', 'wanted intent'" in message and "label" in message
    (message,) = said(write("t.csv", "frage,absicht\nhi,greet\n"))
    assert "'frage', 'absicht'" in message and "utterance" in message
    assert len(said(write("t.csv", "utterance,intent\nhi,greet\n"))) == 1


def test_an_empty_list_is_no_entity_and_a_bad_annotation_shows_a_good_one(said):
    path = write("t.tsv", "text\tannotation\tintent\na\t[]\tx\nb\tcity=Oslo\tx\nc\t[1]\tx\n")
    assert [case.entities for case in load_dataset(path).cases] == [()]
    assert ['{"city": "Oslo"' in message for message in said(path)] == [True, True]


@pytest.mark.parametrize(
    ("intent", "entity", "warning"),
    [
        ("pay\u200b", "sum", "U+200B"),
        ("pay", "the\xa0sum", "U+00A0"),
        ("pay", "'sum'", "quotes"),
        ("می\u200cخواهم", "the sum", None),
    ],
)
def test_a_name_that_only_looks_right(said, intent, entity, warning):
    found = said(write("t.tsv", f"text\tannotation\tintent\npay 5\t{json.dumps({entity: 5})}\t{intent}\n"))
    assert [warning in message for message in found] == [True] * bool(warning)


@pytest.mark.parametrize(("start", "value", "warnings"), [(3, "上海", 1), (2, "上海", 0), (2, "沪市", 0)])
def test_offsets_that_miss_the_value(said, start, value, warnings):
    entity = {"start": start, "end": start + 2, "entity": "city", "value": value}
    example = {"text": "😀去上海出差", "intent": "go", "entities": [entity]}
    assert (
        len(said(write("t.json", json.dumps({"rasa_nlu_data": {"common_examples": [example]}})))) == warnings
    )


def test_an_intent_without_examples_is_skipped_but_a_misspelt_key_is_not(mtt):
    rest = "- intent: hi\n  examples: |\n    - hi\n"
    assert mtt("check", write("t.yml", "nlu:\n- intent: clicked\n" + rest)).status == 0
    assert mtt("check", write("t.yml", "nlu:\n- intent: a\n  example: |\n    - x\n" + rest)).status == 2


def test_a_retrieval_action_and_a_tested_training_story_are_no_faults(said):
    Path("data").mkdir()
    write("domain.yml", "intents: [faq]\n")
    write("data/nlu.yml", "nlu:\n- intent: faq/bags\n  examples: |\n    - bags?\n")
    for name in ("data/stories.yml", "data/test_stories.yml"):
        write(name, STORY)
    assert said(".") == said("data/stories.yml") == []
    write("data/more.yml", STORY)
    assert ["duplicate" in message for message in said(".")] == [True]
