"""Latency, tokens, cost, repeats and intents alone: the other half of choosing an engine."""

from pathlib import Path

import pytest

from mtt_tui.model.answers import Answers, Prediction, Transcript, Usage
from mtt_tui.runs.effort import Effort
from mtt_tui.runs.runner import ASKED_ALONE
from mtt_tui.ui.screens.compare import CompareScreen
from tests.paths import SAMPLE
from tests.ui.driver import using

GREET, BYE = {"intent": "greet"}, {"intent": "bye"}


def test_quantiles_are_times_of_real_requests_and_a_case_adds_its_engines_up():
    effort = Effort()
    for tenths in range(1, 21):
        heard = Transcript("", usage=Usage(seconds=tenths / 10))
        effort.count(Answers(heard, Prediction("", None, usage=Usage(seconds=1))), +1)
    latency = effort.summary()["latency"]
    assert latency["asr"] == {"median": 1.0, "p95": 1.9, "count": 20}
    assert (latency["median"], latency["p95"], latency["nlu"]["p95"]) == (2.0, 2.9, 1)


def test_a_share_of_a_batch_is_not_passed_off_as_latency(mtt):
    summary = mtt("run", SAMPLE / "truth.tsv", "--json").json
    assert summary["latency"]["count"] == ASKED_ALONE < summary["transactions"]["count"]
    assert 0 < summary["latency"]["median"] <= summary["latency"]["p95"]
    assert summary["tokens"]["total"] is summary["cost"]["total"] is None


def test_stories_have_the_latency_of_their_steps(mtt):
    stories = SAMPLE.parent / "bikeshop/tests/test_stories.yml"
    summary = mtt("run", stories, "--no-e2e", "--json").json
    assert summary["latency"]["count"] == summary["actions"]["count"]


@pytest.fixture
def priced(bench):
    bench.truth(("hi", "greet"), ("hello", "greet"), ("hey", "greet"))
    script = {
        "$default": GREET | {"tokens": [1000, 20]},
        "hey": {"unusable": "cut off", "tokens": [1000, 200]},
    }
    Path("mtt.toml").write_text("[nlu.paid]\nkind = 'scripted'\ninput_price = 2\noutput_price = 10\n")
    return ("truth.tsv", "--nlu-engine", bench.nlu(script).replace("scripted=", "paid=", 1))


def test_cost_counts_an_unusable_answer_and_is_in_the_summary_the_diff_and_the_gates(mtt, priced):
    summary = mtt("run", *priced, "--json").json
    assert summary["tokens"] == {
        "input": 3000,
        "output": 240,
        "total": 3240,
        "in_all": 3240,
        "per_case": 1080,
    }
    assert summary["cost"] == {"total": 0.0084, "scored": 0.0084, "per_1000": 2.8}
    gates = ("--fail-over", "cost.per_1000=2.5", "--fail-over", "latency.p95=60000ms")
    said = mtt("run", *priced, *gates).out
    assert "0.0084 at your prices; 2.8 for 1,000 cases" in said
    assert "gate failed: cost.per_1000 is 2.8, over 2.5." in said
    assert "s, not over 60 s." in said
    assert mtt("diff", "previous", "latest").out.count("3,000 in, 240 out") == 2
    assert mtt("diff", "previous", "latest", "--json").json["cost"]["after"]["total"] == 0.0084


def test_an_answer_that_is_asked_for_again_counts_once(mtt, priced):
    mtt("run", *priced, "--out", "run")
    assert mtt("resume", "run", "--json").json["tokens"]["input"] == 3000


def test_a_gate_on_an_unknown_cost_fails(mtt, bench):
    truth = bench.truth(("hi", "greet"))
    outcome = mtt("run", truth, "--nlu-engine", bench.nlu({"hi": GREET}), "--fail-over", "cost.total=1")
    assert (outcome.status, "cost.total has no value" in outcome.out) == (1, True)


@pytest.fixture
def moody(mtt, bench):
    bench.truth(("hi", "greet"), ("hello", "greet"), ("hey", "greet"), ("yo", "greet"))

    def run(out, *flags, **script):
        return mtt(
            "run", "truth.tsv", "--nlu-engine", bench.nlu({"$default": GREET, **script}), "--out", out, *flags
        )

    return run


def test_repeats_mark_the_cases_whose_answer_changes_and_score_the_first(moody, bench):
    script = {
        "hi": {"in_turn": [GREET, BYE, GREET]},
        "hello": {"in_turn": [BYE, {"intent": "thanks"}]},
        "hey": {"in_turn": [GREET, GREET | {"confidence": 0.5}, {"error": "busy"}]},
    }
    summary = moody("run", "--repeat", 3, "--json", **script).json
    assert summary["repeats"] == {"times": 3, "count": 4, "changed": 2, "flipped": 1, "changed_rate": 0.5}
    assert (summary["outcomes"]["passed"], summary["latency"]["count"], len(bench.asked())) == (3, 4, 12)
    assert [case["unsteady"] for case in bench.cases("run")] == [True, True, False, False]


async def test_the_app_shows_and_filters_the_unsteady(moody):
    moody("run", "--repeat", 3, hey={"in_turn": [GREET, BYE, GREET]})
    async with using(run_folder=Path("run")) as user:
        await user.sees("1 case both passed and failed")
        await user.type("/status:unsteady")
        await user.press("enter")
        await user.sees("1 of 1", "another answer in 1 of 2 repeats: greet taken for bye")


async def test_the_apps_comparison_lists_the_unsteady_flips(moody):
    moody("a")
    moody("b", "--repeat", 2, hi={"in_turn": [BYE, GREET]})
    async with using() as user:
        await user.app.push_screen(CompareScreen(Path("a"), Path("b")))
        await user.sees("± 1 unsteady", "± unsteady hi")


def test_a_diff_sets_apart_what_flips_anyway_and_keeps_it_in_the_verdict(mtt, moody):
    moody("a")
    moody("b", "--repeat", 2, hi={"in_turn": [BYE, GREET]})
    outcome = mtt("diff", "a", "b", "--json")
    assert (outcome.status, outcome.json["regressed"], outcome.json["lines"]["unsteady"]) == (0, 0, [2])
    assert outcome.json["untouched"]["regressed"] == 1
    assert moody("c", "--repeat", 2, "--baseline", "a", hi={"in_turn": [BYE, GREET]}).status == 0
    assert moody("d", "--repeat", 2, "--baseline", "a", hi=BYE).status == 1


def test_a_gate_on_repeats_needs_them(moody):
    assert "Add --repeat" in moody("run", "--fail-over", "repeats.changed=0").err


def test_a_plain_classifier_is_scored_on_intents_alone(mtt, bench):
    flags = (
        bench.truth(("to oslo", "go", {"city": "oslo"})),
        "--nlu-engine",
        bench.nlu({"$default": {"intent": "go"}}),
    )
    assert "use --intents-only" in mtt("run", *flags).out
    outcome = mtt("run", *flags, "--intents-only")
    assert (outcome.status, "entity F1" in outcome.out, "Only intents are scored" in outcome.out) == (
        0,
        False,
        True,
    )


def test_transcripts_that_came_with_the_file_are_scored_with_no_engine_or_clip(mtt):
    Path("heard.tsv").write_text(
        "audio\ttext\tpred_text\n1.wav\tfly to oslo now\tfly to also now\n2.wav\tyes\tyes\n"
    )
    summary = mtt("run", "heard.tsv", "--out", "run", "--json").json
    assert (summary["mode"], summary["word_error_rate"], summary["latency"]["count"]) == ("asr", 0.2, 0)
    assert mtt("resume", "run", "--failures", "--json").json["word_error_rate"] == 0.2
