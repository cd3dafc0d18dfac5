from mtt_tui.diagnosis.breakdown import confidence_bins
from tests.diagnosis.answered import answered_run, intent_row

ROWS = [intent_row("a", *each) for each in (("a", 1.0), ("a", 0.3), ("b", 0.7), ("b", 0.0), ("a", None))]


def test_bins_hold_the_engines_own_intent_whatever_the_threshold():
    for threshold in (None, 0.5):
        bins = confidence_bins(answered_run(ROWS, threshold=threshold))
        filled = {each.low: (each.right, each.wrong) for each in bins if each.right or each.wrong}
        assert filled == {0: ((), (3,)), 0.3: ((1,), ()), 0.7: ((), (2,)), 0.9: ((0,), ())}
