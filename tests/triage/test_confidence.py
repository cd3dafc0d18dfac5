from mtt_tui.triage.confidence import at_threshold, confidence_bins
from tests.triage.answered import answered_run, intent_row

ROWS = [intent_row("a", *each) for each in (("a", 1.0), ("a", 0.3), ("b", 0.7), ("b", 0.0), ("a", None))]


def test_bins_hold_the_engines_own_intent_whatever_the_threshold():
    for threshold in (None, 0.5):
        bins = confidence_bins(answered_run(ROWS, threshold=threshold))
        filled = {each.low: (each.right, each.wrong) for each in bins if each.right or each.wrong}
        assert filled == {0: ((), (3,)), 0.3: ((1,), ()), 0.7: ((), (2,)), 0.9: ((0,), ())}


def test_a_threshold_accepts_its_own_value():
    effect = at_threshold(answered_run(ROWS), 0.7)
    assert (effect.accepted_right, effect.accepted_wrong) == ((0,), (2,))
    assert (effect.rejected_right, effect.rejected_wrong) == ((1,), (3,))
    assert (effect.precision, effect.coverage) == (0.5, 0.5)


def test_precision_is_undefined_when_nothing_is_accepted():
    assert at_threshold(answered_run(ROWS[1:]), 0.9).precision is None
