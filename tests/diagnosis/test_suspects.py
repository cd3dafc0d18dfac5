from dataclasses import replace
from pathlib import Path

import pytest

from mtt_tui.diagnosis.suspects.find import find_suspects
from mtt_tui.runs.scored import ScoredRun
from tests.paths import REPO

FLIGHTS = REPO / "sample_data" / "flights"
TO_OSLO = [(f"{verb} to Oslo", "book", {"city": "Oslo"}) for verb in ("fly", "go", "travel")]
CANCELS = [(f"cancel the {thing}", "cancel") for thing in ("flight", "trip", "ticket", "seat")]


@pytest.fixture
def run_of(mtt, bench):
    def run(rows, script=None, training=None, *options):
        train = ("--train", bench.truth(*training, name="train.tsv")) if training else ()
        mtt(
            "run", bench.truth(*rows), "--nlu-engine", bench.nlu(script or {}), *train, *options, "--out", "r"
        )
        return ScoredRun.load(Path("r"))

    return run


@pytest.fixture
def warnings(mtt, bench):
    def check(*rows):
        outcome = mtt("check", bench.truth(*rows), "--json")
        assert outcome.status == 0
        return {p["line"]: p["message"] for p in outcome.json["problems"] if "slip" in p["message"]}

    return check


def reasons(run):
    return {position: [s.reason for s in found] for position, found in find_suspects(run).items()}


def kinds_by_line(run):
    return {run.cases[position].line: found[0].kind for position, found in find_suspects(run).items()}


def test_the_demo_has_exactly_its_two_wrong_rows_and_keeps_its_score(mtt):
    mtt("run", FLIGHTS / "truth.tsv", "--out", "r")
    run = ScoredRun.load(Path("r"))
    before = run.summary()
    assert kinds_by_line(run) == {15: "unannotated", 28: "typo"}
    assert run.summary() == before


def test_check_finds_them_without_an_engine(mtt):
    assert [p["line"] for p in mtt("check", FLIGHTS / "truth.tsv", "--json").json["problems"]] == [15, 28]
    assert "slip" not in mtt("check", FLIGHTS / "project.trsx").err


def test_the_mix_sample_forgets_montreal(mtt, shared):
    mix = shared / "mix"
    mtt("run", mix / "mtt-sample/truth.tsv", "--train", mix / "trsx/nuance-travel.en-US.trsx", "--out", "r")
    run = ScoredRun.load(Path("r"))
    assert [run.cases[position].audio for position in find_suspects(run)] == ["1-20.wav"]


def test_a_value_annotated_elsewhere(warnings):
    found = warnings(*TO_OSLO, ("a seat to OSLO, please", "book"))
    assert list(found) == [5]
    assert found[5].startswith('"OSLO" is annotated elsewhere, as city on line 2, but not here.')


@pytest.mark.parametrize(
    "row",
    [
        ("my bag went to Oslo", "lost_luggage", {}),
        ("fly to Oslo Torp", "book", {"airport": "Oslo Torp"}),
        ("fly to Oslo today", "book", {"city": "OSL"}),
        ("fly to Oslo today", "book", {"city": ""}),
        ("book the Oslo special", "book", {}),
    ],
)
def test_a_value_that_need_not_be_annotated(warnings, row):
    assert warnings(*TO_OSLO, row) == {}


def test_a_value_that_is_usually_bare_is_not_forgotten(warnings):
    assert warnings(TO_OSLO[0], ("run to Oslo", "book"), ("walk to Oslo", "book")) == {}


@pytest.mark.parametrize(
    ("usual", "rare", "flagged"),
    [
        ("book_flight", "book_fligth", True),
        ("book_flight", "ook_flight", True),
        ("book_flight", "book__flight", True),
        ("hello", "hlelo", True),
        ("option_1", "option_2", False),
        ("choosePlanA", "choosePlanB", False),
        ("lights_on", "lights_off", False),
        ("pay", "play", False),
    ],
)
def test_an_intent_one_typo_from_a_usual_one(warnings, usual, rare, flagged):
    assert list(warnings(("a", usual), ("b", usual), ("c", usual), ("d", rare))) == ([5] if flagged else [])


def test_typos_in_entity_names_and_values(warnings):
    rows = [(f"{verb} Austin", "book", {"target": "Austin"}) for verb in ("see", "visit", "reach")]
    found = warnings(
        *rows,
        ("find Rome", "book", {"traget": "Rome"}),
        ("find Austin", "book", {"target": "Austn"}),
        ("read Austen", "book", {"target": "Austen"}),
    )
    assert list(found) == [5, 6]
    assert "entity traget is one typo from target" in found[5]
    assert '"Austn" is one typo from "Austin"' in found[6]


def test_a_name_that_training_has_is_no_typo(run_of):
    rows = [("a", "timer"), ("b", "timer"), ("c", "timer"), ("d", "timers"), ("e", "alram")]
    run = run_of(rows, None, [("w", "timer"), ("x", "timers"), ("y", "alarm")])
    assert reasons(run) == {4: ["The intent alram is one typo from alarm."]}


def test_the_outvoted_twin_is_flagged(run_of):
    run = run_of([("Stop the music", "stop"), ("stop music please", "play"), ("stop music!", "stop")])
    assert reasons(run) == {1: ['"Stop the music" is labelled stop on line 2, not play.']}


def test_the_engine_breaks_a_tie_between_twins(run_of):
    script = {"$default": {"intent": "stop", "confidence": 0.3}}
    run = run_of([("stop the music", "play"), ("stop music", "stop"), ("don't stop music", "play")], script)
    assert kinds_by_line(run) == {2: "conflict"}


@pytest.mark.parametrize(
    ("answer", "flagged"),
    [
        ({"intent": "cancel", "confidence": 0.98}, True),
        ({"intent": "cancel", "confidence": None}, True),
        ({"intent": "cancel", "confidence": 0.6}, False),
        ({"intent": "weather", "confidence": 0.98}, False),
        ({"error": "down"}, False),
    ],
)
def test_a_confident_answer_must_agree_with_the_nearest_samples(run_of, answer, flagged):
    run = run_of([("cancel everything", "book")], {"$default": answer}, CANCELS)
    assert kinds_by_line(run) == ({2: "confident"} if flagged else {})


def test_other_rows_stand_in_for_training_data(run_of):
    run = run_of(
        [*CANCELS, ("cancel it all", "book")], {"$default": {"intent": "cancel", "confidence": 0.98}}
    )
    assert reasons(run) == {4: ["The engine says cancel (confidence 0.98), like 4 of the 4 nearest rows."]}


def test_only_the_answer_to_the_written_text_counts(run_of, bench):
    asr = bench.asr({"1.wav": {"text": "cancel all"}, "2.wav": {"text": "mumble"}})
    cancel = {"intent": "cancel", "confidence": 0.99}
    script = {"cancel all": cancel, "cancel it": cancel, "can't cancel": {"intent": "book"}}
    rows = [("can't cancel", "book"), ("cancel it", "book")]
    run = run_of(rows, script, CANCELS, "--mode", "asr+nlu", "--asr-engine", asr)
    assert kinds_by_line(run) == {3: "confident"}


def test_unanswered_rows_are_checked_and_an_edit_clears_the_flag(run_of):
    folder = run_of([*CANCELS, ("drop it", "cancle")]).folder
    run = ScoredRun(folder)
    assert kinds_by_line(run) == {6: "typo"}
    run.cases[4] = replace(run.cases[4], intent="cancel")
    assert find_suspects(run) == {}


@pytest.mark.parametrize(("wrong", "flagged"), [(0, True), (12, False)])
def test_one_agreeing_sample_is_enough_only_for_a_strong_engine(run_of, wrong, flagged):
    rows = [("drop my order", "book"), *((f"filler {n}", "other") for n in range(30))]
    script = {f"filler {n}": {"intent": "noise", "confidence": 0.2} for n in range(wrong)}
    script["drop my order"] = {"intent": "cancel", "confidence": 0.99}
    training = [("drop it", "cancel"), *((f"where is my order {n}", "status") for n in range(120))]
    assert kinds_by_line(run_of(rows, script, training)) == ({2: "confident"} if flagged else {})
