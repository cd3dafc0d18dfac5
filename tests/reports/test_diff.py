import math
from fractions import Fraction
from pathlib import Path

import pytest

from mtt_tui.reports.diff import mcnemar
from mtt_tui.runs.history import past_runs, trend

RIGHT, WRONG, DOWN = {"intent": "yes"}, {"intent": "no"}, {"error": "503"}


@pytest.fixture
def run(bench, mtt):
    """Runs `answers`, from text to answer, against a truth that expects `yes` unless `rows` says more."""

    def start(out, answers, *flags, rows=None):
        truth = bench.truth(*(rows or [(text, "yes") for text in answers]))
        # The clip's name is part of a case's identity, and the bench numbers clips by row.
        lines = [line.split("\t", 2)[2] for line in truth.read_text().splitlines()]
        truth.write_text("\n".join(lines) + "\n")
        return mtt("run", truth, "--nlu-engine", bench.nlu(answers), *(["--out", out] if out else []), *flags)

    return start


def test_cases_pair_by_content_wherever_they_move(run, mtt):
    run("a", {**dict.fromkeys("abcd", WRONG), "worse": RIGHT, "same": WRONG, "shifts": WRONG, "old": RIGHT})
    run(
        "b",
        {"new": RIGHT, "shifts": {"intent": "maybe"}, "same": WRONG | {"confidence": 0.4}, "worse": WRONG}
        | dict.fromkeys("dcba", RIGHT),
    )
    result = mtt("diff", "a", "b", "--json")
    expected = {"fixed": 4, "regressed": 1, "changed": 1, "added": 1, "removed": 1, "p_value": 0.375}
    assert result.json.items() >= expected.items()
    assert (result.status, result.json["lines"]["regressed"], result.json["caveats"]) == (1, [5], [])
    shown = mtt("diff", "a", "b").out
    assert ["5", "worse", "✓", "intent:", "yes", "✗", "intent:", "no"] in map(str.split, shown.splitlines())
    assert "4 fixed, 1 regressed: this could be chance" in shown


def test_reordered_repeats_with_different_labels_change_nothing(run, mtt):
    run("a", {"ok": RIGHT}, rows=[("ok", "yes"), ("ok", "no")])
    run("b", {"ok": RIGHT}, rows=[("ok", "no"), ("ok", "yes"), ("ok", "yes")])
    result = mtt("diff", "a", "b", "--json")
    assert [result.json[key] for key in ("fixed", "regressed", "relabelled", "added")] == [0, 0, 0, 1]
    assert result.status == 0


def test_no_answer_is_neither_fixed_nor_regressed(run, mtt):
    run("a", {"x": RIGHT, "y": DOWN, "z": RIGHT})
    run("b", {"x": DOWN, "y": RIGHT, "z": RIGHT})
    result = mtt("diff", "a", "b", "--json")
    assert [result.json[key] for key in ("fixed", "regressed", "unanswered")] == [0, 0, 2]
    assert result.status == 3
    assert "no answer: 503" in mtt("diff", "a", "b").out


def test_hearing_nothing_regresses_and_an_asr_error_does_not(bench, mtt):
    command = ["run", bench.truth(("x", "other"), ("y", "other")), "--mode", "asr+nlu"]
    for out, first, second in (("a", {"text": "x"}, {"text": "y"}), ("b", {}, DOWN)):
        asr = bench.asr({"1.wav": first, "2.wav": second})
        mtt(*command, "--asr-engine", asr, "--nlu-engine", bench.nlu({}), "--out", out)
    lines = mtt("diff", "a", "b", "--json").json["lines"]
    assert (lines["regressed"], lines["unanswered"]) == ([2], [3])


def test_a_change_of_truth_or_rules_is_named(run, mtt):
    run("a", {}, rows=[("x", "yes"), ("y", "other", {"to": "A", "from": "B"})])
    run("b", {}, "--strict", rows=[("x", "other"), ("y", "other", {"from": "B", "to": "A"})])
    shown = mtt("diff", "a", "b").out
    assert "The truth differs for 1 case, 1 of them fixed or regressed" in shown
    assert "The scoring rules differ" in shown


def test_runs_with_nothing_in_common_are_refused(run, mtt):
    run("a", {"x": RIGHT})
    run("b", {"y": RIGHT})
    result = mtt("diff", "a", "b")
    assert (result.status, result.out) == (2, "")
    assert "no case in common" in result.err


@pytest.mark.parametrize(("fixed", "regressed"), [(0, 0), (1, 0), (6, 0), (3, 3), (5, 17), (420, 500)])
def test_mcnemar_is_the_exact_binomial_tail(fixed, regressed):
    changes = fixed + regressed
    tail = Fraction(sum(math.comb(changes, k) for k in range(min(fixed, regressed) + 1)), 2**changes)
    assert mcnemar(fixed, regressed) == mcnemar(regressed, fixed) == float(min(2 * tail, 1))


def test_mcnemar_takes_large_counts():
    assert mcnemar(49_700, 50_300) == pytest.approx(math.erfc(599 / math.sqrt(2e5)), rel=1e-3)
    assert mcnemar(100_000, 0) == 0


def test_the_trend_leaves_out_trials_outages_other_files_and_later_runs(run, bench, mtt):
    run(None, {"x": RIGHT, "y": WRONG})
    run(None, {"x": RIGHT, "y": WRONG}, "--limit", "1")
    run(None, {"x": DOWN, "y": WRONG})
    mtt("run", bench.truth(("x", "no"), name="other.tsv"), "--nlu-engine", bench.nlu({}))
    run(None, {"x": RIGHT, "y": RIGHT})
    run(None, {"x": WRONG, "y": WRONG})
    runs = past_runs()
    assert len(list(Path(".mtt/runs").iterdir())) == len(runs) == 6
    assert trend(runs, runs[1]) == [0.5, 1]
