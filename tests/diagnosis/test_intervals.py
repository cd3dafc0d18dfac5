import random

import pytest

from mtt_tui.diagnosis.intervals import pooled_error_rate, pooled_share, wilson

TRIALS = 500


def entity_counts(chance):
    """One case in five has all its entities wrong, so F1 is 0.8."""
    entities = chance.randint(1, 5)
    return (0 if chance.random() < 0.2 else 2 * entities), 2 * entities


def word_counts(chance):
    """One clip in five is noisy and loses 60% of its words; the rest lose 2.5%. WER is 0.14."""
    words, rate = chance.randint(2, 14), 0.6 if chance.random() < 0.2 else 0.025
    return sum(chance.random() < rate for _ in range(words)), words


def coverage(interval, draw, truth, cases):
    chance = random.Random(1)
    found = (interval([draw(chance) for _ in range(cases)]) for _ in range(TRIALS))
    return sum(low <= truth <= high for low, high in found) / TRIALS


@pytest.mark.parametrize("cases", [30, 200])
@pytest.mark.parametrize(
    ("interval", "draw", "truth"),
    [(pooled_share, entity_counts, 0.8), (pooled_error_rate, word_counts, 0.14)],
)
def test_intervals_cover_the_true_rate_when_errors_cluster(interval, draw, truth, cases):
    assert 0.92 <= coverage(interval, draw, truth, cases) <= 0.985


def test_treating_words_as_independent_would_not():
    def by_word(counts):
        return wilson(*map(sum, zip(*counts, strict=True)))

    assert coverage(by_word, word_counts, 0.14, 200) < 0.8


def test_wilson_on_a_worked_example():
    assert wilson(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)


def test_a_flawless_small_run_is_not_certain_and_an_empty_one_has_no_interval():
    assert pooled_share([(4, 4)] * 10) == (pytest.approx(0.66, abs=0.01), 1)
    assert pooled_error_rate([(0, 8)] * 10) == (0, pytest.approx(0.28, abs=0.01))
    assert (wilson(0, 0), pooled_share([(0, 0)]), pooled_error_rate([(2, 0)])) == (None, None, None)


def test_each_interval_holds_its_own_rate(bench, mtt):
    truth = bench.truth(
        ("to Oslo", "book", {"city": "Oslo"}), ("to Rome", "book", {"city": "Rome"}), ("x", "y")
    )
    asr = bench.asr({"1.wav": {"text": "to Oslo"}, "2.wav": {"text": "a b c d e f g"}, "3.wav": {}})
    nlu = bench.nlu({"to Oslo": {"intent": "book", "entities": [["city", "Oslo"]]}})
    overview = mtt("run", truth, "--mode", "asr+nlu", "--asr-engine", asr, "--nlu-engine", nlu, "--json").json
    found = {key: (ends["low"], ends["high"]) for key, ends in overview["intervals"].items() if ends}
    assert (found["pass_rate"], found["intent.accuracy"]) == (wilson(1, 3), wilson(1, 2))
    assert found["entities.f1"] == pooled_share([(2, 2), (0, 1)])
    assert found["word_error_rate"][0] < overview["word_error_rate"] == 1.6 < found["word_error_rate"][1]


@pytest.mark.parametrize(("cases", "t"), [(2, 12.706), (3, 4.303), (11, 2.228), (1001, 1.962)])
def test_few_cases_widen_an_interval_by_students_t(cases, t):
    """The points are those of any printed table."""
    assert pooled_share([(1, 2)] * cases) == pytest.approx(wilson(cases / 2, cases, t), abs=1e-4)
