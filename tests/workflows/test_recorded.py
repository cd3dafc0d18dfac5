"""Scoring the answers that a table already holds."""

import csv
import json
from pathlib import Path

import pytest

import mtt_tui

ROWS = [("a bed", "book", "book", "0.9"), ("scrap it", "cancel", "book", "0.4"), ("who won", "oos", "", "")]
CUREKART = "text=sentence,intent=label,predicted=predicted_node,confidence=predicted_node_score"


def table(header, rows=ROWS, name="answers.csv", delimiter=","):
    Path(name).write_text("".join(delimiter.join(row) + "\n" for row in (header.split(","), *rows)))
    return name


@pytest.mark.parametrize(
    "header",
    [
        "utterance,golden intent,predicted intent,confidence",
        "utterance,correct_intent,top_intent,top_confidence",
        "text,y_true,y_pred,score",
    ],
)
def test_usual_names_need_no_flag(mtt, bench, header):
    summary = mtt("run", table(header), "--out", "run", "--json").json
    assert (summary["outcomes"]["passed"], summary["outcomes"]["failed"]) == (2, 1)
    assert [each["intent"]["confidence"] for each in bench.cases("run")] == [0.9, 0.4, None]
    assert summary["engines"]["nlu"] == f"the file's own answers ({header.split(',')[2]})"


def test_watsons_score_is_not_its_confidence(mtt, bench):
    rows = [(*row, "1") for row in ROWS]
    mtt("run", table("utterance,golden intent,predicted intent,confidence,score", rows), "--out", "run")
    assert [each["intent"]["confidence"] for each in bench.cases("run")] == [0.9, 0.4, None]


@pytest.mark.parametrize(
    "columns", ["predicted=intent,confidence=how", "predicted=3,confidence=4,text=1,intent=2"]
)
def test_other_names_are_given_and_outweigh_the_projects_engine(mtt, columns):
    Path("mtt.toml").write_text('[run]\nnlu_engine = "no.such:engine"\n')
    name = table("text,expected_intent,intent,how")
    summary = mtt("run", name, "--columns", columns, "--threshold", 0.5, "--json").json
    assert (summary["outcomes"]["passed"], summary["under_threshold"]) == (2, 1)


def test_old_answers_never_stand_in_for_an_engine_that_is_set_up(mtt, bench):
    name = table("text,intent,prediction,confidence")
    Path("mtt.toml").write_text(f'[run]\nnlu_engine = "{bench.nlu({})}"\n')
    asked = mtt("run", name, "--out", "new", "--json")
    assert (asked.json["pass_rate"], "--nlu-engine recorded" in asked.err) == (0, True)
    mtt("run", name, "--nlu-engine", "recorded", "--out", "old")
    assert mtt("diff", "old", "new", "--json").json["regressed"] == 2


@pytest.mark.parametrize("cells", [("90", "40"), ("90%", "40 %"), ("0,9", "0,4"), ("9e-1", ".4")])
def test_confidences_are_read_however_they_are_written(mtt, bench, cells):
    rows = [(*row[:3], cell) for row, cell in zip(ROWS, (*cells, "NaN"), strict=True)]
    mtt("run", table("text,intent,predicted,confidence", rows, delimiter=";"), "--out", "run")
    assert [each["intent"]["confidence"] for each in bench.cases("run")] == [0.9, 0.4, None]


def test_a_broken_confidence_costs_only_its_row(mtt):
    result = mtt("run", table("text,intent,predicted,confidence", [*ROWS, ("x", "a", "a", "high")]), "--json")
    assert (result.status, result.json["skipped_rows"], result.json["transactions"]["count"]) == (2, 1, 3)
    assert "answers.csv:5: 'high' under confidence is no number" in result.err


def test_entities_are_scored_where_a_column_has_them_and_else_left_out(mtt):
    row = {"text": "to oslo", "intent": "go", "entities": [[3, 7, "city"]], "predicted": "go"}
    Path("a.jsonl").write_text(json.dumps(row))
    result = mtt("run", "a.jsonl", "--json")
    assert (result.json["pass_rate"], "only intents are scored" in result.err) == (1, True)
    Path("a.jsonl").write_text(json.dumps(row | {"found": [{"entity": "town", "start": 3, "end": 7}]}))
    summary = mtt("run", "a.jsonl", "--columns", "predicted_entities=found", "--json").json
    assert summary["entities"]["kinds"]["wrong_entity"] == 1


@pytest.mark.parametrize("name", ["results.tsv", "results.nuanscored.tsv"])
@pytest.mark.parametrize("mode", ["nlu", "asr+nlu", "asr"])
def test_mtts_own_results_give_the_same_verdicts(mtt, bench, name, mode):
    city = {"city": {"literal": "big apple", "canonical": "NYC"}}
    truth = bench.truth(
        ("to the big apple", "go", city), ("=stay", "stay"), ("lost", "go"), ("mute", "other")
    )
    found = {"intent": "go", "entities": [["city", "big apple", "NYC"]]}
    nlu = bench.nlu({"to the big apple": found, "lost": {"error": "down"}})
    heard = {"1.wav": "to the big apple", "2.wav": "stray", "3.wav": "lost", "4.wav": ""}
    asr = bench.asr({clip: {"text": text} for clip, text in heard.items()})
    mtt("run", truth, "--mode", mode, "--nlu-engine", nlu, "--asr-engine", asr, "--no-blame", "--out", "a")
    mtt("run", f"a/{name}", "--out", "b", *(("--mode", mode) if mode == "asr" else ()))
    keys = ("transcription", "outcome", "intent", "entities", "heard", "words")
    before, after = ([[each[key] for key in keys] for each in bench.cases(run)] for run in "ab")
    assert before == after


def test_what_was_heard_is_scored_without_clips(mtt):
    name = table("reference,hypothesis", [("to oslo now", "to slow now"), ("yes", "")])
    assert mtt("run", name, "--json").json["word_error_rate"] == 0.5


def test_there_is_nothing_to_ask_again_but_the_plain_causes_are_found(mtt, bench):
    name = table("text,intent,predicted,confidence", [*ROWS, ("nice day", "oos", "book", "0.7")])
    mtt("run", name, "--out", "run")
    refused = mtt("resume", "run", "--failures")
    assert (refused.status, "no engine to ask" in refused.err) == (2, True)
    assert mtt("run", name, "--repeat", 2).status == 2
    explained = mtt("explain", "run", "--json").json
    assert ([each["kind"] for each in explained["root_causes"]], explained["probes"]) == (["out_of_scope"], 0)
    assert [each["intent"]["got"] for each in bench.cases("run")] == ["book", "book", None, "book"]


@pytest.mark.parametrize("engine", ["bert", "dialogflow", "haptik", "luis", "rasa"])
def test_the_published_scores_of_curekart(shared, engine):
    folder = shared / "benchmarks/curekart"
    with (folder / "published.csv").open() as file:
        published = [row for row in csv.DictReader(file) if row["engine"] == engine]
    assert len(published) == 9
    for row in published:
        options = {
            "columns": CUREKART,
            "reject_intent": "NO_NODES_DETECTED",
            "threshold": float(row["threshold"]),
        }
        run = mtt_tui.run(folder / f"recorded/{engine}.csv", **options)
        ours = run.summary["scope"] | run.summary["intent"]
        on_curve = run.table("confidence").set_index("threshold").loc[options["threshold"]]
        for key in ("accuracy", "in_scope_accuracy", "out_of_scope_recall"):
            assert ours[key] == on_curve[key] == pytest.approx(float(row[key]), abs=1e-12)
