from pathlib import Path

import pytest

from mtt_tui.diagnosis.query import is_failure
from mtt_tui.diagnosis.symptoms.ranking import find_symptoms
from mtt_tui.model.annotations import Annotation
from mtt_tui.model.answers import Answers, NoAnswer, Transcript
from mtt_tui.model.cases import Case
from mtt_tui.model.modes import Mode
from mtt_tui.runs.scored import ScoredRun
from tests.diagnosis.answered import answer, answered_run, case, city_row, intent_row
from tests.paths import SAMPLE


def told(rows, **options):
    return [(c.sentence, c.fixes, len(c.positions)) for c in find_symptoms(answered_run(rows, **options))]


def test_a_run_without_failures_has_no_cause():
    assert told([intent_row("a", "a")]) == []


def test_a_case_with_two_faults_is_in_both_causes_and_fixed_by_neither():
    text = "to Oslo by train"
    wanted = case(text, city="Oslo", means="train")
    rows = [(wanted, answer(text))] * 3 + [(wanted, answer(text, means="train")), *[intent_row("a", "b")] * 2]
    assert told(rows) == [("a is taken for b", 2, 2), ("city is missed", 1, 4), ("means is missed", 0, 3)]


def test_a_swap_is_one_fault():
    text = "Oslo to Rome"
    row = case(text, origin="Oslo", goal="Rome"), answer(text, origin="Rome", goal="Oslo")
    assert told([row]) == [("goal and origin are swapped", 1, 1)]


def test_a_misnamed_entity_with_a_wrong_structure_is_two_faults():
    wanted = Case("today", "book", (Annotation("out", literal="today", canonical={"day": 1}),))
    assert told([(wanted, answer("today", back=("today", {"day": 2})))] * 2) == [
        ("out has the wrong day", 0, 2),
        ("out is taken for back", 0, 2),
    ]


def test_a_possessive_is_an_extra_word():
    row = (
        Case("Emma's car", "book", (Annotation("person", literal="Emma"),)),
        answer("Emma's car", person="Emma's"),
    )
    assert told([row] * 2) == [('person takes in the extra "\'s"', 2, 2)]


def test_a_missed_entity_lists_the_values_that_training_never_saw():
    rows = [(case(city, city=city), answer(city)) for city in ("Oslo", "Lima", "Lima")]
    (cause,) = find_symptoms(answered_run(rows, training=[case("to oslo", city="oslo")]))
    assert cause.details == ('Never seen in training: "Lima" ×2', 'Seen in training: "Oslo"')


@pytest.mark.parametrize(
    ("expected", "found", "once", "recurring"),
    [
        ("NYC", ("big apple", "LA"), "x gets the wrong value", 'x reads "big apple" as "LA"'),
        ("NYC", "big apple", "x gets the wrong value", 'x does not map "big apple" to "NYC"'),
        ("big apple", "the big apple", "x starts or ends in the wrong place", 'x takes in the extra "the"'),
        ("big apple", "apple", "x starts or ends in the wrong place", 'x leaves out "big"'),
        (
            {"day": 1, "month": 2},
            ("big", {"day": 1, "month": 3}),
            "x gets the wrong value",
            "x has the wrong month",
        ),
    ],
)
def test_a_narrow_cause_is_named_only_if_it_recurs(expected, found, once, recurring):
    row = case("to the big apple", x=expected), answer("to the big apple", x=found)
    assert told([row]) == [(once, 1, 1)]
    assert told([row] * 3) == [(recurring, 3, 3)]


def test_what_is_left_of_a_wider_cause_does_not_repeat_the_narrow_one():
    rows = [(case("ny", x="NYC"), answer("ny", x=("ny", got))) for got in ("LA", "LA", "LA", "SF")]
    assert told(rows) == [('x reads "ny" as "LA"', 3, 3), ("x gets other wrong values", 1, 1)]


def test_a_bare_value_for_a_structure_is_a_wrong_value():
    assert told([(case("four", x={"value": 4}), answer("four", x=("four", 4)))]) == [
        ("x gets the wrong value", 1, 1)
    ]


def test_small_confusions_around_one_intent_are_one_cause_and_a_large_one_stays_apart():
    swallowed = [intent_row(name, "chat") for name in "abcdef"] + [intent_row("big", "chat")] * 9
    scattered = [intent_row("vague", name) for name in "ghijk"]
    assert told([*swallowed, *scattered, *(intent_row(name, name) for name in "ghijklmnop")]) == [
        ("big is taken for chat", 9, 9),
        ("chat swallows other intents", 6, 6),
        ("vague is taken for many other intents", 5, 5),
    ]


def test_entities_go_with_a_wrong_intent_only_where_the_engine_ties_them_to_it():
    lost = case("to Oslo", city="Oslo"), answer("to Oslo", "greet")
    kept = case("to Oslo", city="Oslo"), answer("to Oslo", "greet", city="Oslo")
    assert told([lost] * 2) == [("book is taken for greet", 2, 2)]
    assert told([lost, kept]) == [("book is taken for greet", 1, 2), ("city is missed", 0, 1)]


def test_a_threshold_is_the_cause_only_where_the_intent_under_it_was_right():
    rows = [intent_row("a", "a", 0.2), intent_row("a", "b", 0.2), intent_row("a", "nlu_fallback")]
    assert {each[0] for each in told(rows, threshold=0.5)} == {
        "The right intent is under the threshold of 0.5",
        "a is taken for b",
        "Messages in scope are rejected as nlu_fallback",
    }


def test_server_errors_group_by_reason_without_request_ids():
    reasons = ("HTTP 503, id 9f3a77c1d2", "HTTP 503, id 11aa22bb33", "HTTP 401")
    assert told([(case("hi"), NoAnswer(reason)) for reason in reasons]) == [
        ("NLU gave no answer: HTTP 503, id …", 2, 2),
        ("NLU gave no answer: HTTP 401", 1, 1),
    ]


def test_an_unasked_case_is_in_no_cause():
    assert told([(case("hi"), Answers())]) == []


def test_a_failure_blamed_on_asr_belongs_to_the_word_that_mattered():
    rows = [city_row("fly to seattle", heard, "seattle") for heard in ("fry to seek at all", "fly to settle")]
    assert told(rows, mode=Mode.ASR_NLU) == [('ASR mishears "seattle"', 2, 2)]


def test_a_word_error_is_no_cause_where_nlu_fails_alike_on_the_true_text():
    assert told([city_row("to lima", "to leema", "lima", on_text=False)], mode=Mode.ASR_NLU) == [
        ("city is missed", 1, 1)
    ]


def test_asr_fallbacks_are_causes_although_nlu_was_right():
    heard = (Transcript(""), NoAnswer("/data/1.wav is missing"), NoAnswer("/data/2.wav is missing"))
    rows = [(case("hi", audio=f"{n}.wav"), Answers(each, answer("hi"))) for n, each in enumerate(heard)]
    expected = [("ASR gave no answer: the clip is missing", 2, 2), ("ASR hears nothing", 1, 1)]
    assert told(rows, mode=Mode.ASR_NLU) == expected
    assert told(rows, mode=Mode.ASR) == expected


def test_in_asr_only_mode_every_word_error_is_a_fault():
    rows = [
        (case("fly to lima"), Answers(Transcript(heard))) for heard in ("fly to leema", "um fly to llama")
    ]
    assert told(rows, mode=Mode.ASR) == [('ASR mishears "lima"', 1, 2), ('ASR adds "um"', 0, 1)]


def speakers(failures, wrong=lambda n: (f"i{n}", f"j{n}")):
    return [
        intent_row(*(wrong(n) if n < failed else ("a", "a")), speaker=speaker)
        for speaker, failed in failures.items()
        for n in range(50)
    ]


def test_a_speaker_is_a_cause_only_if_significantly_worse_and_fixes_only_the_excess():
    assert told(speakers({"ann": 25, "bob": 5}))[0] == ("Speaker ann fails more often than the rest", 20, 25)
    assert not any("Speaker" in each[0] for each in told(speakers({"ann": 9, "bob": 5})))


def test_a_speaker_does_not_repeat_the_cause_that_explains_their_failures():
    assert told(speakers({"ann": 25, "bob": 0}, lambda n: ("a", "b"))) == [("a is taken for b", 25, 25)]


def test_the_causes_of_the_sample_cover_exactly_its_failures(mtt):
    mtt("run", SAMPLE / "truth.tsv", "--out", "run")
    run = ScoredRun.load(Path("run"))
    failures = {position for position in range(len(run.cases)) if is_failure(run, position)}
    assert failures
    assert {position for cause in find_symptoms(run) for position in cause.positions} == failures
