import shutil
from pathlib import Path

import pytest

from mtt_tui.reports.metrics import METRICS
from mtt_tui.scoring.values import flattened
from tests.paths import SAMPLE

RIGHT, WRONG, DOWN = {"intent": "yes"}, {"intent": "no"}, {"error": "503"}


@pytest.fixture
def run(bench, mtt):
    def start(*flags, texts="abcd", **answers):
        truth = bench.truth(*((text, "yes") for text in texts))
        return mtt("run", truth, "--nlu-engine", bench.nlu({"$default": RIGHT, **answers}), *flags)

    return start


@pytest.mark.parametrize(
    ("flags", "status"),
    [
        ("--fail-under pass_rate=0.75", 0),
        ("--fail-under pass_rate=75%", 0),
        ("--fail-under pass_rate=75.01%", 1),
        ("--fail-under pass_rate=0.5 --fail-under intent.accuracy=0.8", 1),
        ("--fail-over transactions.failed=1", 0),
        ("--fail-over transactions.failed=0", 1),
        ("--fail-under intervals.pass_rate.low=0.5", 1),
        ("--fail-under entities.f1=0", 1),
        ("--fail-over word_error_rate=150%", 1),
    ],
)
def test_gates_decide_the_status_and_a_null_fails(run, mtt, flags, status):
    result = run(*flags.split(), "--json", a=WRONG)
    assert result.status == status == mtt("report", "latest", *flags.split()).status
    assert all(gate["passed"] for gate in result.json["gates"]) == (status == 0)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--fail-under pass_rate=90", "90% or 0.9"),
        ("--fail-under pass_rate=120%", "cannot pass 100%"),
        ("--fail-under pass_rate=nan", "must be a number"),
        ("--fail-under pass_rate=-1", "must be a number"),
        ("--fail-under pass_rate", "METRIC=VALUE"),
        ("--fail-under accuracy=0.9", "intent.accuracy"),
        ("--fail-over wer=0.1", "word_error_rate"),
        ("--fail-under mode=1", "no such metric"),
        ("--fail-over transactions.failed=5%", "is a count"),
        ("--baseline nowhere", "no run here"),
        ("--baseline latest", "no latest run"),
    ],
)
def test_a_bad_gate_is_refused_before_any_engine_is_asked(run, bench, flags, message):
    result = run(*flags.split())
    assert (result.status, bench.asked(), Path(".mtt").exists()) == (2, [], False)
    assert message in result.err


def test_a_missing_answer_outranks_the_gates_and_resume_keeps_them(run, bench, mtt):
    assert run("--fail-under", "pass_rate=0.7", a=WRONG, b=DOWN).status == 3
    bench.nlu({"$default": RIGHT, "a": WRONG})
    resumed = mtt("resume")
    assert (resumed.status, "gate passed: pass_rate is 75%, not under 70%" in resumed.out) == (0, True)
    assert mtt("resume", "--fail-under", "pass_rate=0.8").status == 1
    assert [gate["limit"] for gate in mtt("report", "--json").json["gates"]] == [0.8]


def test_a_near_miss_is_not_rounded_onto_the_limit(run):
    assert "is 66.67%, under 66.7%" in run("--fail-under", "pass_rate=0.667", texts="abc", a=WRONG).out


def test_the_baseline_fails_on_a_regression_even_if_the_rate_rose(run):
    run(a=WRONG, b=WRONG)
    assert run("--baseline", "latest", a=WRONG, b=WRONG).status == 0
    result = run("--baseline", "latest", c=WRONG)
    assert result.status == 1
    assert "gate failed: 1 of 4 cases regressed" in result.out and "See line 4." in result.out


def test_a_known_failure_is_no_regression_until_its_answer_changes(run):
    run("--out", "good")
    Path("truth.known.tsv").write_text(
        "# mtt known failures, format 1\na\tann\t1.wav\t1\tnlu\tintent no\tlater\n"
    )
    known = run("--baseline", "good", "--fail-over", "known.new_failures=0", a=WRONG)
    assert (known.status, "besides 1 marked as known" in known.out) == (0, True)
    mixed = run("--baseline", "good", a=WRONG, b=WRONG).out
    assert "New failures\n✗ truth.tsv:3  b" in mixed and "1 known failure; 1 new" in mixed
    assert run("--baseline", "good", a={"intent": "maybe"}).status == 1


def test_latest_keeps_its_meaning_when_the_run_is_resumed(run, bench, mtt):
    run()
    assert run("--baseline", "latest", a=DOWN).status == 3
    bench.nlu({"$default": RIGHT, "a": WRONG})
    assert mtt("resume", "--json").json["gates"][0]["lines"] == [2]


def test_a_run_whose_baseline_is_gone_can_be_finished_and_fails_that_gate(run, bench, mtt):
    run("--out", "good")
    run("--baseline", "good", "--fail-under", "pass_rate=1", a=DOWN)
    shutil.rmtree("good")
    bench.nlu({"$default": RIGHT})
    resumed = mtt("resume", "--json")
    assert (resumed.status, resumed.json["pass_rate"]) == (1, 1)
    assert [gate["passed"] for gate in resumed.json["gates"]] == [True, False]
    assert "gate failed: The baseline good is gone" in mtt("report").out


def test_a_baseline_that_could_never_fail_is_refused(run, bench, mtt):
    run("--out", "outage", **dict.fromkeys("abcd", DOWN))
    run("--out", "other", texts="xyz")
    bench.asked()
    assert [run("--baseline", name).status for name in ("outage", "other")] == [2, 2]
    assert bench.asked() == []
    assert "this same run" in mtt("report", "other", "--baseline", "other").err


def test_every_number_of_the_overview_can_be_gated_and_no_other(bench, mtt):
    shutil.copy(SAMPLE / "project.trsx", ".")
    text = "I want to fly to Paris"
    truth = bench.truth((text, "iBookFlight", {"eArrivalCity": "Paris"}))
    asr = bench.asr({"1.wav": {"text": text}})
    engines = ("--asr-engine", asr, "--nlu-engine", bench.nlu({}))
    overview = mtt("run", truth, "--mode", "asr+nlu", *engines, "--perturb", "--json")
    figures = flattened(overview.json)
    assert {key for key, value in figures.items() if type(value) in (int, float)} - {"format"} <= set(METRICS)
    of_other_runs = {
        key for key in METRICS if key.startswith(("coverage.", "intervals.actions.", "vocabulary."))
    }
    of_other_runs |= {key for key in METRICS if key.startswith("intervals.scope.out_of_scope")}
    assert set(METRICS) - of_other_runs <= set(figures)
