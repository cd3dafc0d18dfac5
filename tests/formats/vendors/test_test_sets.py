"""Label Studio's exports, Lex's test sets, and the layouts that are refused in one message."""

import csv
import json
from pathlib import Path

import pytest

from mtt_tui.formats.load import load_dataset

MARK = {"start": 6, "end": 11, "text": " Oslo", "labels": ["city"]}
TASKS = [
    {"text": "fly to Oslo", "id": 1, "intent": "fly", "label": [MARK], "annotator": 1, "annotation_id": 7},
    {"text": "hello", "id": 2, "intent": "greet", "annotator": 1, "annotation_id": 8},
    {"text": "not seen yet", "id": 3},
]


def labels(path):
    return [
        (case.text, case.intent, case.entities and [(e.name, e.words) for e in case.entities])
        for case in load_dataset(path).cases
    ]


def label_studio(name, tasks):
    with Path(name).open("w", newline="") as file:
        if name.endswith(".json"):
            json.dump(tasks, file, indent=2)
        else:
            writer = csv.DictWriter(file, sorted({key for task in tasks for key in task}))
            writer.writeheader()
            writer.writerows(
                {k: json.dumps(v) if isinstance(v, list) else v for k, v in t.items()} for t in tasks
            )
    return Path(name)


@pytest.mark.parametrize("name", ["export.csv", "export.json"])
def test_label_studio_gives_choices_and_marks(name):
    assert labels(label_studio(name, TASKS)) == [
        ("fly to Oslo", "fly", [("city", "Oslo")]),
        ("hello", "greet", ()),
        ("not seen yet", None, None),
    ]


@pytest.mark.parametrize("name", ["export.csv", "export.json"])
@pytest.mark.parametrize(
    ("absent", "first"), [("intent", (None, [("city", "Oslo")])), ("label", ("fly", None))]
)
def test_label_studio_with_only_one_of_them(name, absent, first):
    tasks = [{key: value for key, value in task.items() if key != absent} for task in TASKS]
    assert labels(label_studio(name, tasks))[0][1:] == first


def test_lex_tests_single_inputs_and_the_start_of_each_conversation(mtt):
    Path("set.csv").write_text(
        "Line #,Conversation #,Source,Input,Expected Output Intent,"
        "Expected Output Slot 1,Expected Output Slot 2\n"
        "1,N/A,User,two for Lima,Fly,seats = two,city = Lima\n"
        "2,N/A,User,hello,Greet,,\n"
        "3,1,User,a ticket,Fly,,\n"
        "4,1,Agent,Where to?,Fly,,\n"
        "5,1,User,Oslo,Fly,,city = Oslo\n"
        "6,,User,to Rome,Fly,Rome,\n"
    )
    assert labels(Path("set.csv")) == [
        ("two for Lima", "Fly", [("seats", "two"), ("city", "Lima")]),
        ("hello", "Greet", ()),
        ("a ticket", "Fly", ()),
    ]
    said = mtt("check", "set.csv").err
    assert "set.csv:6: left out 1 reply" in said and "set.csv:7: the slot 'Rome' has no name" in said


def test_a_lone_word_that_ends_each_sentence_is_its_intent():
    Path("a.txt").write_text("to O\nOslo B-city\nfly\n\nhello O\ngreet#ask\n")
    assert labels(Path("a.txt")) == [("to Oslo", "fly", [("city", "Oslo")]), ("hello", "greet#ask", ())]
    Path("a.txt").write_text("to O\nOslo B-city\n\nhello O\nthere\n")
    assert [error.line for error in load_dataset(Path("a.txt")).errors] == [5]


KALDI = {"set/text": "a HELLO THERE\nb BYE\n", "set/wav.scp": "a 1.wav\nb 2.wav\n"}


@pytest.mark.parametrize(
    ("files", "named", "words"),
    [
        (KALDI, "set", "Kaldi"),
        (KALDI, "set/text", "Kaldi"),
        ({"a.json": '{"oos_val": [["why", "oos"]], "train": [["hi", "greet"]]}'}, "a.json", "CLINC150"),
        ({"a.json": '{"rows": {"hi": "greet"}}'}, "a.json", "no layout that mtt knows"),
        ({"set/notes.txt": "hello"}, "set", "no layout that mtt knows"),
    ],
)
def test_a_layout_that_is_not_read_gets_one_message(mtt, files, named, words):
    Path("set").mkdir()
    for name, text in files.items():
        Path(name).write_text(text)
    (problem,) = mtt("check", named, "--json").json["problems"]
    assert words in problem["message"] and "mtt reads a table" in problem["message"]
    assert "rasa" not in problem["message"].lower()


def test_luis_6_keeps_its_entity_tree():
    def entity(name, *children):
        return {"name": name, "children": list(children)}

    spans = {"Size": (4, 8), "Order": (0, 14), "Pizza": (4, 14), "Count": (0, 2), "Kind": (10, 14)}
    marks = [{"entity": name, "startPos": start, "endPos": end} for name, (start, end) in spans.items()]
    app = {
        "luis_schema_version": "6.0.0",
        "entities": [entity("Order", entity("Count"), entity("Pizza", entity("Size"), entity("Kind")))],
        "utterances": [{"text": "two large pizza", "intent": "Buy", "entities": marks}],
    }
    Path("app.json").write_text(json.dumps(app))
    assert labels(Path("app.json"))[0][2] == [
        ("Order:Count", "two"),
        ("Order:Pizza:Size", "large"),
        ("Order:Pizza:Kind", "pizza"),
    ]
