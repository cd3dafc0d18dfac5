"""Out-of-scope rows, and rows that accept several intents."""

import json
from pathlib import Path

import pytest

from mtt_tui.fixes.run_workspace import RunWorkspace
from mtt_tui.formats.load import load_dataset
from mtt_tui.runs.scored import ScoredRun
from tests.diagnosis.answered import answer, answered_run, case, intent_row


def passes(*rows, **options):
    return [verdict.is_pass for verdict in answered_run(rows, **options).verdicts]


@pytest.mark.parametrize("label", ["out_of_scope", "oos", "None", "NO_INTENT", "out_of_scope/other"])
@pytest.mark.parametrize("given", [(None, 0.9), ("nlu_fallback", 0.9), ("NO_MATCH", None), ("book", 0.2)])
def test_any_rejection_is_right_for_the_datas_own_label_and_wrong_in_scope(label, given):
    assert passes(intent_row(label, *given), intent_row("book", *given), threshold=0.5) == [True, False]


def test_a_named_reject_intent_takes_the_place_of_the_datas_own():
    rows = (
        intent_row("junk", None),
        intent_row("oos", None),
        intent_row("oos", "oos"),
        intent_row("junk", "oos"),
    )
    assert passes(*rows, reject_intent="junk") == [True, False, True, False]


def test_a_second_usual_name_in_the_truth_keeps_its_own_meaning():
    rows = intent_row("out_of_scope", "NO_INTENT"), intent_row("NO_INTENT", "NO_INTENT")
    assert passes(*rows, intent_row("out_of_scope", "NO_MATCH")) == [False, True, True]


def test_a_mix_fragment_with_an_entity_is_not_out_of_scope():
    rows = [
        (case("to oslo", "NO_INTENT", city="oslo"), answer("to oslo", city="oslo")),
        intent_row("NO_INTENT", None),
    ]
    scope = answered_run(rows).summary()["scope"]
    assert (scope["in_scope"], scope["out_of_scope"], scope["out_of_scope_recall"]) == (1, 1, 1)


@pytest.fixture
def traffic(bench):
    rows = [("book it", "book"), ("a seat", "book"), ("who won", "oos"), ("nice day", "oos"), ("blah", "oos")]
    script = {
        "$default": {"intent": "book", "confidence": 0.4},
        "book it": {"intent": "book"},
        "blah": {"intent": "book"},
    }
    return "run", bench.truth(*rows), "--nlu-engine", bench.nlu(script)


def test_both_sides_stand_beside_the_pass_rate_everywhere(mtt, traffic):
    mtt(*traffic, "--out", "a")
    told = mtt(*traffic, "--threshold", 0.5, "--out", "b").out
    assert "in scope 50.0% of 2 right   out of scope 66.7% of 3 rejected" in told
    assert "out of scope 20.8-93.9%" in told
    assert "Out-of-scope recall" in Path("b/report.html").read_text()
    assert "in scope | out of scope" in Path("b/summary.md").read_text()
    assert "out of scope 0.0% of 3 rejected" in mtt("diff", "a", "b").out
    scope = mtt("diff", "a", "b", "--json").json["scope"]
    assert [scope[side]["in_scope_accuracy"] for side in ("before", "after")] == [1, 0.5]
    assert scope["after"]["intervals"]["out_of_scope_recall"]["low"] == pytest.approx(0.208, abs=0.001)


def test_neither_is_shown_where_nothing_is_rejected(mtt, bench):
    assert "scope" not in mtt("run", bench.truth(("hi", "greet")), "--nlu-engine", bench.nlu({})).out


@pytest.mark.parametrize(("gate", "status"), [("in_scope_accuracy=0.6", 1), ("out_of_scope_recall=0.6", 0)])
def test_both_can_be_gated(mtt, traffic, gate, status):
    assert mtt(*traffic, "--threshold", 0.5, "--fail-under", f"scope.{gate}").status == status


def test_a_mistyped_reject_intent_is_pointed_out(mtt, traffic):
    assert "Did you mean `oos`" in mtt(*traffic, "--reject-intent", "ooos").err


def test_rasas_own_report_is_scored_as_rasa_does(mtt, traffic):
    mtt("test", "nlu", "--nlu", *traffic[1:], "--threshold", 0.5, "--no-plot")
    assert json.loads(Path("results/intent_report.json").read_text())["oos"]["recall"] == 0


def test_an_exports_own_fallback_is_the_reject_intent(mtt, bench):
    Path("agent/intents").mkdir(parents=True)
    Path("agent/agent.json").write_text("{}")
    for name, text, more in (("Sorry", "who won", {"fallbackIntent": True}), ("Book", "book it", {})):
        Path(f"agent/intents/{name}.json").write_text(json.dumps({"name": name, **more}))
        Path(f"agent/intents/{name}_usersays_en.json").write_text(json.dumps([{"data": [{"text": text}]}]))
    summary = mtt("run", "agent", "--nlu-engine", bench.nlu({}), "--threshold", 0.95, "--json").json
    assert (summary["scope"]["reject_intent"], summary["scope"]["out_of_scope_recall"]) == ("Sorry", 1)


def test_an_edit_that_brings_the_label_in_judges_the_other_rejections_again():
    run = answered_run([intent_row("a", "a"), intent_row("b", "b", 0.1)], threshold=0.5)
    run.revise({0: case("hello", "oos")})
    assert (run.verdicts[1].intent, run.summary()["scope"]["out_of_scope"]) == ("oos", 1)


@pytest.mark.parametrize(
    "cell", ["price|book", "price; book", "book, price", '["book", "price"]', "['book']"]
)
def test_a_row_may_accept_several_intents(mtt, bench, cell):
    Path("t.tsv").write_text(f"text\tintent\tAcceptable Intents\nrates\tprice\t{cell}\nscrap\tcancel\t\n")
    mtt("run", "t.tsv", "--nlu-engine", bench.nlu({"$default": {"intent": "book"}}), "--out", "run")
    assert [each["outcome"] for each in bench.cases("run")] == ["passed", "failed"]
    assert mtt("run", "run/results.tsv", "--json").json["pass_rate"] == 0.5


def test_a_record_may_list_them(mtt, bench):
    Path("t.jsonl").write_text(
        '{"text": "rates", "intent": "price", "acceptable_intents": ["price", "a", "b"]}'
    )
    result = mtt("run", "t.jsonl", "--nlu-engine", bench.nlu({}))
    assert "price or a or b taken for other" in result.out
    assert "not read" not in result.err


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
def test_both_are_right_is_saved_in_a_new_column(mtt, bench, name):
    rows = [("text", "intent", "note"), ("rates", "price", "x"), ("scrap", "cancel", "y")]
    if name.endswith("csv"):
        Path(name).write_text("".join(",".join(row) + "\n" for row in rows))
    else:
        from openpyxl import Workbook

        book = Workbook()
        for row in rows:
            book.active.append(row)
        book.save(name)
    mtt("run", name, "--nlu-engine", bench.nlu({}), "--out", "run")
    workspace = RunWorkspace(ScoredRun.load(Path("run")))
    assert "It passes" in workspace.accept_both_intents(0).message
    workspace.save(workspace.plan_save())
    assert [each.expected_intents for each in load_dataset(Path(name)).cases] == ["price or other", "cancel"]
    assert RunWorkspace(ScoredRun.load(Path("run"))).unsaved == 0
    workspace.undo()
    workspace.save(workspace.plan_save())
    assert load_dataset(Path(name)).cases[0].also_right == ()


def test_a_format_that_cannot_hold_both_says_so(mtt, bench):
    Path("nlu.yml").write_text("nlu:\n- intent: price\n  examples: |\n    - rates\n")
    mtt("run", "nlu.yml", "--nlu-engine", bench.nlu({}), "--out", "run")
    workspace = RunWorkspace(ScoredRun.load(Path("run")))
    workspace.accept_both_intents(0)
    assert "a second right intent, other" in workspace.plan_save().losses[0]
    workspace.save(workspace.plan_save(as_tsv=True))
    assert load_dataset(Path("nlu.tsv")).cases[0].also_right == ("other",)
