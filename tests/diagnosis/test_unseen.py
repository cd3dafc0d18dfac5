from mtt_tui.diagnosis.unseen import never_seen, value_overlap
from tests.diagnosis.answered import answer, answered_run, case

ROWS = [
    (case("trains to Oslo", city="Oslo"), answer("trains to Oslo", city="Oslo")),
    (case("fly to Lima", city="Lima"), answer("fly to Lima")),
    (case("fly today", date={"day": 1}, city=""), answer("fly today")),
]


def test_seen_and_unseen_values_are_scored_apart():
    """https://github.com/RasaHQ/rasa/issues/10410"""
    run = answered_run(ROWS, training=[case("fly to oslo", city="oslo")])
    assert value_overlap(run) == {"values": 2, "seen": 1, "unseen": 1, "seen_recall": 1, "unseen_recall": 0}


def test_nothing_is_claimed_without_training_data():
    run = answered_run(ROWS)
    assert never_seen(run) is None
    assert value_overlap(run) is None
