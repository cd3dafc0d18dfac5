"""An engine that cannot name its model is known by its answers."""

import itertools
from pathlib import Path
from random import Random

import pytest

import mtt_tui
from mtt_tui.runs.model_check import SAMPLE

FAILURES = 30
WRONG = {f"row {number}": {"intent": "wrong"} for number in range(FAILURES)}


@pytest.fixture
def stored(bench, mtt):
    truth = bench.truth(*((f"row {number}", "other") for number in range(2 * FAILURES)))
    mtt("run", truth, "--nlu-engine", bench.nlu(WRONG), "--out", "run")
    bench.asked()


def test_an_unchanged_model_costs_a_few_requests(stored, bench, mtt):
    assert mtt("resume", "run", "--line", 2).status == 1
    assert len(bench.asked()) == SAMPLE + 1


@pytest.mark.parametrize("mended", [range(FAILURES), [0], [17], [29]], ids=str)
@pytest.mark.parametrize("command", [("explain",), ("resume", "--failures")])
def test_a_change_is_refused_even_if_the_first_look_misses_it(stored, bench, mtt, command, mended):
    bench.nlu(WRONG | {f"row {number}": {} for number in mended})
    refused = mtt(*command, "run")
    assert refused.status == 2 and "The NLU model has changed since this run" in refused.err
    summary = mtt("report", "run", "--json").json
    assert (summary["pass_rate"], summary["explanation"]) == (0.5, None)
    bench.nlu(WRONG)
    assert "asked again" not in mtt("explain", "run").out


def test_force_mixes_and_says_so(stored, bench, mtt):
    bench.nlu({})
    done = mtt("resume", "run", "--failures", "--force")
    assert done.status == 0 and "mixes the answers of two NLU models" in done.out


def test_a_changed_recogniser_is_noticed(bench, mtt):
    truth = bench.truth(("one", "other"), ("two", "other"))
    mtt(
        "run",
        truth,
        "--mode",
        "asr",
        "--asr-engine",
        bench.asr({"1.wav": {"text": "won"}, "2.wav": {"error": "x"}}),
    )
    bench.asr({"1.wav": {"text": "one"}, "2.wav": {"text": "two"}})
    assert "The ASR model has changed" in mtt("resume").err


def test_a_date_that_moves_with_the_day_is_no_change(bench, mtt):
    truth = bench.truth(("leave tomorrow", "wrong", {"day": {"literal": "tomorrow"}}))
    mtt("run", truth, "--nlu-engine", bench.nlu({"$default": {"entities": [["day", "tomorrow", "May 1"]]}}))
    bench.nlu({"$default": {"entities": [["day", "tomorrow", "May 2"]]}})
    assert mtt("resume", "--failures").status == 1


def explained(before, after, rows=100):
    """Whether the run of one model can be explained with another behind the same function."""
    Path("truth.tsv").write_text("text\tintent\n" + "".join(f"row {n}\tright\n" for n in range(rows)))
    models = [before]

    def engine(text):
        return models[-1](text)

    run = mtt_tui.run("truth.tsv", nlu_engine=engine)
    models.append(after)
    try:
        return bool(mtt_tui.explain(run, nlu_engine=engine))
    except mtt_tui.InputError as error:
        assert "has changed" in str(error)
        return False


def erring(share, seed):
    chance = Random(seed)
    return lambda text: "wrong" if chance.random() < share else "right"


@pytest.mark.parametrize(("share", "seed"), list(itertools.product((0.05, 0.2, 0.5), range(3))))
def test_an_unsteady_engine_is_not_taken_for_a_changed_one(share, seed):
    model = erring(share, seed)
    assert explained(model, model)


@pytest.mark.parametrize("seed", range(3))
def test_a_change_shows_through_a_little_unsteadiness(seed):
    assert not explained(lambda text: "wrong" if text[-1] < "5" else "right", erring(0.02, seed))
