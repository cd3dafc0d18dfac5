import pytest

from mtt_tui.config.options import ScoringOptions
from mtt_tui.model.annotations import Annotation
from mtt_tui.model.answers import Answers, Entity, Prediction, Reading, Transcript
from mtt_tui.model.cases import Case
from mtt_tui.model.modes import Mode
from mtt_tui.scoring.explain import mismatch_summary, reading_note
from mtt_tui.scoring.judge import judge
from mtt_tui.scoring.rules import Rules
from mtt_tui.scoring.tally import Tally
from tests.scoring.builders import judged, kinds, rules_for

OSLO, LIMA = Entity("city", "Oslo"), Entity("city", "Lima")
TRIP = Case("to Oslo", "book", (Annotation("city", "Oslo"),))
NONSENSE = Case("purple spoon", "NO_INTENT", ())


def ranked(case, *readings, entities=(), **options):
    ranking = tuple(Reading(*reading) for reading in readings)
    best = ranking[0]
    prediction = Prediction(case.text, best.intent, best.confidence, best.entities or entities, ranking)
    return judge(case, Answers(nlu=prediction), rules_for(case, **options))


@pytest.mark.parametrize(
    ("confidence", "threshold", "intent"),
    [
        (0.08, 0.2, "NO_INTENT"),
        (0, 0.2, "NO_INTENT"),
        (0.2, 0.2, "book"),
        (None, 0.2, "book"),
        (0, None, "book"),
    ],
)
def test_only_a_stated_confidence_under_the_threshold_is_rejected(confidence, threshold, intent):
    verdict = ranked(NONSENSE, ("book", confidence), threshold=threshold)
    assert (verdict.intent, verdict.confidence) == (intent, confidence)
    assert verdict.intent_right is (intent == "NO_INTENT")


@pytest.mark.parametrize(("confidence", "shown"), [(0.0812, "0.08"), (0.1999, "0.1999")])
def test_a_rejected_right_answer_fails_and_says_why(confidence, shown):
    verdict = ranked(TRIP, ("book", confidence), entities=(OSLO,), threshold=0.2, reject_intent="other")
    assert verdict.intent_classes == ("book", "other")
    assert (
        mismatch_summary(TRIP, verdict) == f"book taken for other (book at {shown}, under the threshold 0.2)"
    )


@pytest.mark.parametrize(
    ("n_best", "rank", "mismatch"),
    [
        (1, 1, "book taken for look"),
        (2, 1, "book taken for look"),
        (3, 3, "wrong value for city (reading 3 of the n-best list)"),
        (4, 3, "wrong value for city (reading 3 of the n-best list)"),
        (5, 5, ""),
        (0, 5, ""),
    ],
)
def test_n_best_prefers_a_right_reading_then_a_right_intent_then_the_best(n_best, rank, mismatch):
    readings = [("look", 0.5, (OSLO,)), ("cook", 0.4), ("book", 0.3, (LIMA,)), ("book", 0.2, ())]
    readings.append(("book", 0.1, (OSLO,)))
    verdict = ranked(TRIP, *readings, n_best=n_best)
    assert (verdict.rank, verdict.confidence) == (rank, readings[rank - 1][1])
    assert mismatch_summary(TRIP, verdict) == mismatch


def test_the_top_1_rate_stands_beside_the_lenient_one():
    tally = Tally()
    tally.add(TRIP, ranked(TRIP, ("book", 0.6), ("look", 0.4), entities=(OSLO,), n_best=0))
    tally.add(TRIP, ranked(TRIP, ("look", 0.6), ("book", 0.4), entities=(OSLO,), n_best=0))
    assert (tally.summary()["pass_rate"], tally.summary()["top_1_pass_rate"]) == (1, 0.5)


def test_a_weak_runner_up_is_neither_a_rejection_nor_an_answer():
    assert ranked(NONSENSE, ("book", 0.9), ("look", 0.1), n_best=0, threshold=0.2).status == "failed"
    weak = ranked(TRIP, ("look", 0.9), ("book", 0.1), entities=(OSLO,), n_best=0, threshold=0.2)
    assert (weak.status, reading_note(weak)) == ("failed", "")


@pytest.mark.parametrize(
    ("ignored", "annotation", "entity", "expected"),
    [
        ("city", Annotation("city", "Oslo"), LIMA, ["unscored city"]),
        ("city", Annotation("city.to", "Oslo"), Entity("city", "Oslo", role="from"), ["unscored city.from"]),
        (
            "city.to",
            Annotation("city", "Oslo", role="to"),
            Entity("city", "x", role="to"),
            ["unscored city.to"],
        ),
        ("city.to", Annotation("city.from", "x"), Entity("city", "x", role="from"), ["match city.from"]),
        ("to", Annotation("to:city", "Oslo"), Entity("to:city", "Lima"), ["unscored to:city"]),
        ("to:city", Annotation("to", "Oslo"), Entity("to:city", "Lima"), ["unscored to"]),
        ("city", Annotation("to", "Oslo"), Entity("to:city", "Oslo"), ["match to"]),
        ("cit", Annotation("city", "Oslo"), LIMA, ["wrong_value city"]),
    ],
)
def test_an_ignored_entity_leaves_both_sides(ignored, annotation, entity, expected):
    verdict = judged(Case("to Oslo", "book", (annotation,)), "book", [entity], ignore_entities=(ignored,))
    assert kinds(verdict) == expected


def test_asr_is_never_blamed_when_nlu_did_not_get_its_words():
    rules = Rules(ScoringOptions(), Mode.ASR_NLU, use_asr_results=False)
    verdict = judge(TRIP, Answers(Transcript("two Oslo"), Prediction("to Oslo", "look")), rules)
    assert (verdict.blame, verdict.words.total) == ("nlu", 1)
    assert any("not what ASR heard" in line for line in rules.describe())
