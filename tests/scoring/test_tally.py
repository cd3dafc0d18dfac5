import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, f1_score

from mtt_tui.model.annotations import Annotation
from mtt_tui.model.answers import Answers, Entity, NoAnswer, Prediction, Transcript
from mtt_tui.model.cases import Case
from mtt_tui.model.modes import Mode
from mtt_tui.scoring.judge import judge
from mtt_tui.scoring.tally import Tally
from tests.scoring.builders import rules_for


def summarise(rows, mode=Mode.NLU):
    rules, tally = rules_for(*(case for case, _ in rows), mode=mode), Tally()
    for case, answers in rows:
        tally.add(case, judge(case, answers, rules))
    return tally.summary()


def intent_rows(pairs):
    return [(Case("x", expected, ()), Answers(nlu=Prediction("x", got))) for expected, got in pairs]


def test_undefined_rates_are_null():
    summary = json.loads(json.dumps(Tally().summary(), allow_nan=False))
    assert summary["pass_rate"] is summary["word_error_rate"] is None
    assert summary["intent"]["macro_f1"] is summary["entities"]["f1"] is None


@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("abcd")), min_size=1))
def test_intent_rates_equal_scikit_learns(pairs):
    rates, (expected, got) = summarise(intent_rows(pairs))["intent"], zip(*pairs, strict=True)
    assert rates["accuracy"] == pytest.approx(accuracy_score(expected, got))
    for average in ("macro", "weighted"):
        assert rates[f"{average}_f1"] == pytest.approx(f1_score(expected, got, average=average))


def test_retrieval_intents_count_at_the_depth_of_the_truth():
    rates = summarise(intent_rows([("faq", "faq/pets"), ("greet", "faq/bags"), ("greet", "greet")]))["intent"]
    assert rates["macro_f1"] == pytest.approx(2 / 3)


def test_each_wrong_kind_is_a_false_positive_and_a_false_negative():
    case = Case("x", None, tuple(Annotation(name, name) for name in "abcd"))
    entities = (Entity("a", "a"), Entity("b", "x"), Entity("e", "c"))
    rates = summarise([(case, Answers(nlu=Prediction("x", None, 1, entities)))])["entities"]
    assert (rates["precision"], rates["recall"], rates["f1"]) == (1 / 3, 1 / 4, 2 / 7)


def test_fallbacks_and_failures_flatter_nothing():
    case = Case("to Oslo", "go", (Annotation("city", ""),))
    right, down = Prediction("", "go", 1, (Entity("city", "Oslo"),)), NoAnswer("HTTP 503")
    answers = [
        Answers(Transcript("to Oslo"), right),
        Answers(Transcript("to slow"), Prediction("", "stop"), right),
        Answers(Transcript(""), right),
        Answers(down, right),
        Answers(Transcript("to Oslo"), down),
    ]
    summary = summarise([(case, each) for each in answers], Mode.ASR_NLU)
    assert summary["transactions"] == {"count": 5, "passed": 3, "failed": 1, "server_failed": 1}
    assert (summary["pass_rate"], summary["word_error_rate"]) == (1 / 5, 3 / 8)
    assert summary["intent"]["accuracy"] == summary["entities"]["recall"] == 0.5
    assert (summary["asr_fallbacks"], summary["asr_errors"], summary["any_value_entities"]) == (2, 1, 5)
    assert summary["blame"] == {"asr": 1, "nlu": 0}


def test_cases_that_check_nothing_are_counted_apart():
    summary = summarise([*intent_rows([("a", "b")]), (Case("x"), Answers(nlu=Prediction("x", "a")))])
    assert summary["unscored"] == {"cases": 1, "intents": 1, "annotations": 1, "found_entities": 0}
    assert (summary["pass_rate"], summary["scored_pass_rate"]) == (0, 0)


def test_removing_a_case_leaves_no_trace():
    tally = Tally()
    case = Case("x y", "a", (Annotation("e", ""),))
    verdict = judge(case, Answers(Transcript("x"), Prediction("x", "b"), None), rules_for(mode=Mode.ASR_NLU))
    tally.add(case, verdict)
    assert tally.summary() != Tally().summary()
    tally.remove(case, verdict)
    assert tally.summary() == Tally().summary()
