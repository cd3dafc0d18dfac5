from dataclasses import replace
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from mtt_tui.diagnosis.thresholds import Curve
from mtt_tui.model.answers import Reading
from tests.diagnosis.answered import answered_run, intent_row

ROWS = [
    intent_row(*each)
    for each in (
        *[("a", "a", 0.9)] * 14,
        ("a", "a", 0.5),
        ("a", "b", 0.7),
        ("a", "a", None),
        ("oos", "a", 0.3),
        ("oos", "a", 0.6),
        ("oos", "NO_MATCH", 0.99),
    )
]


def test_each_case_is_answered_confirmed_or_rejected_whatever_threshold_the_run_had():
    for threshold in (None, 0.8):
        curve = Curve.of(answered_run(ROWS, threshold=threshold))
        assert curve.in_scope.split(0.4, 0.65) == (15, 1, 1, 0)
        assert curve.out_of_scope.split(0.4, 0.65) == (0, 0, 1, 2)


def test_the_suggestion_is_the_least_that_meets_the_aim():
    curve = Curve.of(answered_run(ROWS))
    assert (curve.suggestion(0.05), curve.suggestion(0.01)) == ((0.31, 0.61), (0.31, 0.71))
    assert Curve.of(answered_run([intent_row("a", "b", 1.0)])).suggestion() == (0, None)


LABELS = st.sampled_from(["a", "b", "oos"])
CONFIDENCES = st.sampled_from([None, 0.0, 0.3, 0.5, 1.0])


@settings(max_examples=30)
@given(st.lists(st.tuples(LABELS, LABELS | st.none(), CONFIDENCES), min_size=1), CONFIDENCES.filter(bool))
def test_the_curve_foretells_a_run_with_that_threshold(answers, threshold):
    rows = [intent_row(*each) for each in answers]
    rates, summary = (
        Curve.of(answered_run(rows)).rates(threshold),
        answered_run(rows, threshold=threshold).summary(),
    )
    figures = summary["scope"] | summary["intent"]
    assert all(rates[key] == figures[key] for key in ("accuracy", "in_scope_accuracy", "out_of_scope_recall"))


def test_rasas_fallback_stands_for_the_intent_beneath_it():
    row, fallback = intent_row("a", "nlu_fallback", 0.4)
    ranking = (Reading("nlu_fallback", 0.4), Reading("a", 0.25))
    curve = Curve.of(answered_run([(row, replace(fallback, ranking=ranking)), intent_row("a", "a")]))
    assert (curve.every.split(0.4), curve.every.split(0.2), curve.undone) == ((1, 0, 0, 1), (2, 0, 0, 0), 1)


def test_the_terminal_and_the_page_show_one_curve(mtt):
    Path("a.csv").write_text("text,intent,predicted,confidence\nx,a,a,0.9\ny,oos,a,0.45\n")
    mtt("run", "a.csv", "--out", "run")
    told, page = mtt("report", "run", "--by", "confidence").out, Path("run/report.html").read_text()
    assert "0.5-0.6 0 0 50.0% 0.0% 100.0% 100.0% 100.0%" in " ".join(told.split())
    assert "At 0.5: out of scope rejected 100.0%" in page
    assert all("Rejecting under 0.46" in each for each in (told, page))
