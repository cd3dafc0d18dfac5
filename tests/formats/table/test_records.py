import json

import pytest

from mtt_tui.model.annotations import Annotation
from mtt_tui.model.errors import InputError
from tests.formats.samples import load, places

RECORDS = [
    {"query": "# of [bags], {all}", "label": 3, "vip": True},
    {"query": "hi", "label": [4.0], "vip": None},
]
OSLO = Annotation("city", literal="Oslo", start=3, end=7)


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.mark.parametrize(
    ("name", "content", "at"),
    [
        ("t.jsonl", lines(*RECORDS), [1, 2]),
        ("t.json", lines(*RECORDS).replace("\n", "\r\n\r\n"), [1, 3]),
        ("t.jsonl", lines(*RECORDS).replace("null", "NaN"), [1, 2]),
        ("t.jsonl", "\n".join(json.dumps(record, indent=1) for record in RECORDS), [1, 6]),
        ("t.json", json.dumps(RECORDS, indent=1), [2, 7]),
        ("t.json", json.dumps(RECORDS), [1, 1]),
    ],
)
def test_records_are_rows_however_they_are_laid_out(name, content, at):
    dataset = load(name, content)
    assert (dataset.format, [case.line for case in dataset.cases]) == ("jsonl", at)
    assert [(case.text, case.intent, case.entities, case.columns) for case in dataset.cases] == [
        ("# of [bags], {all}", "3", None, (("vip", "true"),)),
        ("hi", "4", None, ()),
    ]


@pytest.mark.parametrize(
    ("written", "entities"),
    [
        ([], ()),
        (None, None),
        ({"city": "OSL"}, (Annotation("city", "OSL"),)),
        ('{"city": "OSL"}', (Annotation("city", "OSL"),)),
        ([{"entity": "city", "value": "OSL"}], (Annotation("city", "OSL"),)),
        ([[3, 7, "city"]], (OSLO,)),
        ([{"label": "city", "start": 3.0, "end": "7", "text": "Oslo"}], (OSLO,)),
        (
            [{"entity": "city", "start": 3, "end": 7, "value": "OSL", "role": "to"}],
            (Annotation("city", literal="Oslo", canonical="OSL", start=3, end=7, role="to"),),
        ),
    ],
)
def test_entities_are_a_cell_or_a_list_of_spans(written, entities):
    dataset = load("t.jsonl", lines({"text": "to Oslo", "intent": "go", "entities": written}))
    assert (dataset.cases[0].entities, dataset.problems) == (entities, ())


def test_a_broken_record_is_placed_and_spoils_no_other():
    good = {"text": "to Oslo", "intent": "go", "entities": []}
    faults = [
        {"intent": ["a", "b"]},
        {"text": None},
        {"entities": [[3, 9, "city"]]},
        {"entities": [{"entity": "city", "start": 3, "end": 6, "text": "Oslo"}]},
        {"entities": [{"name": "to", "type": "city", "start": 3, "end": 7}]},
    ]
    dataset = load("t.jsonl", lines(good, *(good | fault for fault in faults), 7) + '{"text": "cut\n')
    assert (len(dataset.cases), places(dataset)) == (1, [("error", line) for line in range(2, 9)])


def test_doubtful_offsets_and_unread_fields_are_pointed_out():
    dataset = load(
        "t.jsonl", lines({"text": "to Oslo", "intent": "go", "entities": [[3, 6, "c"]], "m": {"a": 1}})
    )
    unread, cut = (problem.message for problem in dataset.problems)
    assert ("under 'm' are not read" in unread, "cuts a word" in cut) == (True, True)


def test_hearing_nothing_is_not_the_same_as_no_transcript():
    dataset = load("t.jsonl", lines({"text": "a", "pred_text": ""}, {"text": "b"}))
    assert [case.columns for case in dataset.cases] == [(("pred_text", ""),), ()]


@pytest.mark.parametrize(
    ("content", "cause"), [("[]", "no record"), ('[\n{"text": "a"}\n{}]', "t.jsonl:3:1: broken JSON")]
)
def test_a_fault_of_the_whole_file_names_its_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        load("t.jsonl", content)
