import json
from copy import deepcopy
from pathlib import Path

import pytest

from mtt_tui.formats.load import load_dataset
from tests.formats.vendors.exports import CLU, CLU_UTTERANCES, LUIS, as_json, labels, said, written


def read(content):
    return load_dataset(written("app.json", as_json(content)))


@pytest.mark.parametrize("content", [CLU, CLU_UTTERANCES], ids=["project", "utterances"])
def test_clu_counts_in_utf16_and_holds_its_test_set_out(mtt, content):
    data = read(content)
    assert labels(data.cases[0]) == [("city", "Oslo")]
    lines = data.path.read_text().split("\n")
    assert all(case.text in lines[case.line] for case in data.cases)
    run = mtt("run", "app.json", "-eo", "--out", "run")
    assert "1 passed" in run.out and "training sample" not in run.out


def test_clu_lists_are_the_lexicon_and_unlabelled_entities_are_named():
    data = read(CLU)
    assert data.lexicon.dictionaries == {"city": {"Oslo": "OSL", "Christiania": "OSL"}}
    assert data.lexicon.regexes == {"flight": (r"SK\d+",)}
    assert said(data, "warning").endswith("not scored: flight, when.")


def test_without_a_test_set_the_remedy_is_clus_own(mtt):
    written("app.json", as_json(CLU_UTTERANCES[:2]))
    told = mtt("run", "app.json", "-eo").err
    assert '"dataset": "Test"' in told and "Mix" not in told


def test_mixed_languages_are_said_and_become_a_slice(mtt):
    project = deepcopy(CLU)
    project["assets"]["utterances"][1]["language"] = "EN-US"
    project["assets"]["utterances"].append({"text": "hallo", "intent": "greet", "language": "de-de"})
    assert read(project).language == "en-us"
    assert "mixes 2 languages (en-us 3, de-de 1)" in mtt("run", "app.json", "--out", "run").err
    assert "de-de" in mtt("report", "run", "--by", "slice").out


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"offset": 1}, "cuts a character in two"),
        ({"length": 5}, "mark no words"),
        ({"offset": -1}, '"offset" must be a number'),
        ({"category": None}, '"category" is missing'),
    ],
)
def test_a_bad_label_costs_its_utterance_only(change, cause):
    project = deepcopy(CLU)
    project["assets"]["utterances"][0]["entities"][0] |= change
    data = read(project)
    assert len(data.cases) == 2 and cause in said(data, "error") and data.errors[0].line


def test_luis_does_not_score_what_it_leaves_unlabelled(mtt, bench):
    data = read(LUIS)
    assert (labels(data.cases[0]), data.language) == ([("To", "köln")], "de-de")
    assert data.lexicon.dictionaries == {"City": {"cgn": "Köln", "Köln": "Köln"}}
    found = [(name, "köln") for name in ("To", "City")]
    engine = bench.nlu({"nach köln": {"intent": "book", "entities": found}, "hallo": {"intent": "greet"}})
    plain = mtt("run", "app.json", "--nlu-engine", engine)
    assert "0 failed" in plain.out and "not scored: City, number" in plain.err
    Path("batch.json").write_text(json.dumps(LUIS["utterances"]))
    assert "1 failed" in mtt("run", "batch.json", "--nlu-engine", engine).out
    assert "0 failed" in mtt("run", "batch.json", "--nlu-engine", engine, "--train", "app.json").out


def at(name, start, end, **more):
    return {"entity": name, "startPos": start, "endPos": end, **more}


@pytest.mark.parametrize(
    ("entities", "expected", "mentions"),
    [
        ([at("size", 0, 2), at("Order", 0, 8), at("dish", 4, 8)], ["Order:size", "Order:dish"], 1),
        ([at("Order", 0, 8, children=[at("size", 0, 2), at("dish", 4, 8)])], ["Order:size", "Order:dish"], 1),
        ([at("dish", 4, 8), at("Order", 4, 8)], ["Order:dish"], 1),
        ([at("City", 13, 16), at("To", 13, 16)], ["To"], 1),
        ([at("City", 13, 16, role="to"), at("dish", 4, 8)], ["dish", "City.to"], 2),
        ([at("Place::To", 13, 16)], ["Place.To"], 1),
    ],
)
def test_luis_composites_children_and_roles(entities, expected, mentions):
    data = read(LUIS | {"utterances": [{"text": "big pizza to köln", "intent": "buy", "entities": entities}]})
    words = {"size": "big", "dish": "pizza"}
    assert labels(data.cases[0]) == [(name, words.get(name[-4:], "köln")) for name in expected]
    assert data.mentions == mentions


def test_a_batch_label_that_cuts_a_word_is_kept_with_a_warning():
    data = read([{"text": "a programmer", "intent": "apply", "entities": [at("Job", 2, 10)]}])
    assert labels(data.cases[0]) == [("Job", "programme")]
    assert "'programme' cuts a word" in said(data, "warning")
    assert "--train" in said(data, "warning")
