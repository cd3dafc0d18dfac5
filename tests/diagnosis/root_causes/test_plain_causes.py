"""What is wrong with a set-up, found with no probe; and the stories that must not be told."""

from dataclasses import replace
from pathlib import Path

import pytest

import mtt_tui
from mtt_tui.diagnosis.causes import diagnose
from mtt_tui.diagnosis.suspects.find import find_suspects
from mtt_tui.model.annotations import Annotation
from mtt_tui.model.cases import Case
from tests.diagnosis.answered import answer, answered_run, case, intent_row
from tests.diagnosis.root_causes import planted

TRAINING = [
    case(f"{intent} {number}", intent) for intent in ("book", "cancel", "pay") for number in range(20)
]
PASSES = [intent_row("book", "book")] * 5


def causes(rows, **options):
    return [
        (each.kind, each.sentence, len(each.positions))
        for each in diagnose(answered_run(rows, **options), {}).causes
    ]


def kinds(rows, **options):
    return [kind for kind, _, _ in causes(rows, **options)]


def test_root_causes_and_symptoms_are_one_list_by_size():
    rows = [*[intent_row("book", "cancel")] * 3, *[intent_row("oos", "book")] * 2, intent_row("pay", None)]
    assert kinds(rows) == ["intent_confused", "out_of_scope", "nlu_fallback"]


def test_a_label_with_no_sample_is_named_unless_the_engine_knows_it():
    rows = [intent_row("bok", "book"), *PASSES]
    assert causes(rows, training=TRAINING) == [("too_few_samples", "bok has no training sample", 1)]
    assert kinds([*rows, intent_row("bok", "bok")], training=TRAINING) == ["intent_confused"]


def test_a_mistyped_label_is_put_down_to_the_truth(mtt, bench):
    bench.truth(*((each.text, each.intent) for each in TRAINING), name="train.tsv")
    bench.truth(("cancel it", "cancle"), *((f"cancel {n} times", "cancel") for n in range(6)))
    (cause,) = mtt("run", "truth.tsv", "--train", "train.tsv", "--json").json["causes"]
    assert cause["sentence"] == "The truth may be wrong: cancle → cancel"


@pytest.mark.parametrize(("backing", "kind"), [(5, "suspect_truth"), (4, "intent_confused")])
def test_a_sure_engine_puts_a_row_in_doubt_only_if_every_near_sample_agrees(backing, kind):
    near = [case(f"drop my seat {'x' * n}y", "cancel" if n < backing else "pay") for n in range(5)]
    wrong = (case("drop my seat now", "book"), replace(answer("drop my seat now", "cancel"), confidence=1.0))
    run = answered_run([wrong, *PASSES * 20], training=[*TRAINING, *near])
    suspects = find_suspects(run)
    assert [each.kind for each in suspects[0]] == ["confident"]
    assert [cause.kind for cause in diagnose(run, suspects).causes] == [kind]


def test_a_large_one_is_said_first_and_is_no_suspect(mtt, bench):
    bench.truth(*((each.text, each.intent) for each in TRAINING), name="train.tsv")
    bench.truth(*((f"book {n} times", "JUNK") for n in range(6)), ("book 99", "book"))
    result = mtt("run", "truth.tsv", "--train", "train.tsv")
    first = "! JUNK (6 cases) has no sample. If it means out of scope, give --reject-intent JUNK"
    assert result.out.splitlines()[1] == first
    assert "Suspect" not in result.out


def test_few_samples_count_only_where_that_intent_fails_more_than_the_rest():
    training = [*TRAINING, *[case("good bye", "bye")] * 4]
    assert causes([intent_row("bye", "book"), *PASSES], training=training) == [
        ("too_few_samples", "bye has only 4 samples", 1)
    ]
    rows = [intent_row("bye", "book"), *[intent_row("bye", "bye")] * 9, intent_row("pay", "book"), *PASSES]
    assert "too_few_samples" not in kinds(rows, training=training)


def test_a_model_that_selects_no_responses_is_not_said_to_swallow_them():
    rows = [intent_row(f"faq/{topic}", "faq") for topic in "abcdef"]
    assert causes(rows) == [("missing_component", "The model selects no responses", 6)]
    assert "missing_component" not in kinds([*rows, intent_row("faq/a", "faq/a")])


def test_an_entity_that_is_never_returned_is_a_missing_component():
    rows = [(case(f"at {n} pm", time=f"{n} pm"), answer(f"at {n} pm")) for n in range(3)]
    assert causes(rows) == [("missing_component", "The engine never returns time", 3)]
    assert kinds(rows[:1]) == ["entity_missed"]
    assert kinds([*rows, (case("at noon", time="noon"), answer("at noon", time="noon"))]) == ["entity_missed"]


def test_a_date_that_is_found_and_not_read_is_put_down_to_the_grammar():
    text, words = "go the friday after easter", "the friday after easter"
    wanted = case(text, day={"nuance_CALENDAR.nuance_DATE.nuance_DAY": 9})
    assert causes([(wanted, answer(text, day=words))]) == [
        ("unread_value", f'No grammar reads "{words}" as a value of day', 1)
    ]
    assert "unread_value" not in kinds([(wanted, answer(text, day=(words, {"nuance_DAY": 8})))])


def marked(text, words):
    start = text.index(words)
    return Case(text, "book", (Annotation("card", literal=words, start=start, end=start + len(words)),))


@pytest.mark.parametrize(
    ("inside", "outside", "told"),
    [
        (9, 3, '"card" after "debit" is inside card in 9 samples and outside in 3'),
        (2, 0, '"card" after "debit" is inside card in 2 samples, and outside in the truth'),
        (1, 11, None),
    ],
)
def test_an_edge_is_blamed_only_if_training_often_sides_with_the_engine(inside, outside, told):
    text = "my debit card please"
    training = [marked(text, "debit card")] * inside + [marked(text, "debit")] * outside
    ((kind, sentence, _),) = causes(
        [(marked(text, "debit"), answer(text, card="debit card"))], training=training
    )
    assert (sentence if kind == "edge_conflict" else None) == told


def explained(rows, training, engine):
    planted.write_rows("truth.tsv", rows)
    planted.write_rows("train.tsv", training)
    summary = mtt_tui.run("truth.tsv", train="train.tsv", nlu_engine=engine, explain=True).summary
    return {each["kind"] for each in summary["explanation"]["root_causes"]}


def test_a_value_inside_a_longer_one_of_training_is_not_unseen():
    training = [(f"book a flight to {city}", "book", city) for city in (*planted.KNOWN, "new bari")]
    rows = [(f"book a seat to {city}", "book", city) for city in ("bari", "oslo")]
    assert explained(rows, training, planted.flawed) == set()
    assert explained(rows, training[:-1], planted.flawed) == {"unseen_value"}


def test_a_value_is_not_blamed_because_others_give_the_intent_away():
    booked, cancelled = planted.KNOWN[:5], planted.KNOWN[5:]
    training = [(f"book a flight to {city}", "book", city) for city in booked]
    training += [(f"cancel my trip to {city}", "cancel", city) for city in cancelled]
    rows = [(f"book a seat to {planted.NEW[0]}", "book", planted.NEW[0])]

    def booking_only(cities):
        def engine(text):
            intent = "book" if any(city in text for city in cities) else "cancel"
            return replace(planted.right_answer(text), intent=intent)

        return engine

    assert explained(rows, training, booking_only(booked)) == set()
    assert explained(rows, training, booking_only(planted.KNOWN)) == {"unseen_value"}


def test_a_word_that_nothing_ties_to_the_wrong_intent_is_not_blamed():
    training = [
        (s.format("oslo") + end, intent, "oslo")
        for intent, each in planted.SENTENCES.items()
        for s in each
        for end in planted.ENDINGS
    ]
    rows = [
        (f"book a flight {planted.TRIGGER} to rome", "book", "rome"),
        ("book a seat to oslo", "book", "oslo"),
    ]
    assert "trigger_word" not in explained(rows, training, planted.flawed)


def test_a_sample_that_is_only_like_the_case_is_no_conflict():
    training = [(f"cancel my trip to oslo{end}", "cancel", "oslo") for end in planted.ENDINGS]
    training += [(f"book a flight to oslo{end}", "book", "oslo") for end in planted.ENDINGS]

    def stubborn(text):
        return replace(planted.right_answer(text), intent="cancel", confidence=0.3)

    assert explained([("book my trip to oslo", "book", "oslo")], training, stubborn) == set()
    assert "training_conflict" in explained(
        [("Cancel my trip to oslo", "book", "oslo")],
        [*training, *[("cancel my trip to oslo", "book", "oslo")] * 2],
        stubborn,
    )


@pytest.mark.parametrize("bot", [planted.tripped_by_questions, planted.tripped_by_plain_questions])
def test_a_final_question_mark_is_found_and_every_filler_stays_inside_it(bot):
    lines, asked = planted.write_questions(60), []

    def engine(text):
        asked.append(text)
        return bot(text)

    explanation = mtt_tui.run("truth.tsv", nlu_engine=engine, explain=True).summary["explanation"]
    assert planted.lines_by_kind(explanation) == {"surface_form": lines}
    assert not [text for text in asked if "?" in text[:-1]]


def test_a_cross_validation_is_explained_by_each_folds_own_model(mtt, unknown_cities):
    rows = Path("train.tsv").read_text() + 'ann\tx.wav\ti go to bergen\t{"city": "bergen"}\tgo\n'
    Path("train.tsv").write_text(rows)
    mtt("test", "nlu", "--nlu", "train.tsv", "--cross-validation", "--folds", 2, "--no-plot")
    explanation = mtt("explain", "--json").json
    assert len(rows.splitlines()) in planted.lines_by_kind(explanation)["unseen_value"]
    assert "Values that no sample marks" in mtt("report", "--by", "cause").out
