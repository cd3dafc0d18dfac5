"""A budget holds, is announced truly, and the cost is all that was spent."""

import re

import pytest

from tests.engines.llm.chat import answer, contents

PRICE = {"input_price": 100}
"""With 100 tokens a request, that is 0.01 each."""


@pytest.fixture(autouse=True)
def one_fragile_failure(test_set, chat, bench):
    bench.truth(("hello you lot", "greet"), *((f"hello {number}", "greet") for number in range(59)))
    chat.reply = lambda request: answer("book" if contents(request)[-1] == "hello you lot" else "greet")


def announced(done):
    return int(re.search(r"up to ([\d,]+) request", done.err)[1].replace(",", ""))


@pytest.mark.parametrize(("budget", "is_tried"), [(1, False), (40, False), (150, True), (None, True)])
def test_probes_and_tries_share_the_budget(chat, mtt, budget, is_tried):
    chat.run("--repeat", 2), chat.asked()
    done = mtt("explain", "--try", "--json", *(["--budget", budget] if budget else []))
    assert len(chat.asked()) <= announced(done) <= (budget or 1000)
    assert [bool(cause["tried"]) for cause in done.json["root_causes"]] == [is_tried] * (budget != 1)


def test_a_try_that_does_not_fit_says_what_it_takes(chat, mtt):
    chat.run()
    assert "a try takes 120 requests" in mtt("explain", "--try", "--budget", 40).out


def test_improve_asks_no_more_than_it_announces_and_goes_on_where_it_stopped(chat, mtt):
    chat.run("--out", "run", **PRICE), chat.asked()
    steady, turns = chat.reply, iter(range(1000))
    chat.reply = lambda request: steady(request) if next(turns) < 70 else (401, {})
    first = mtt("improve", "run", "--json")
    assert "300 requests, about 3 at this run's prices" in first.err
    assert first.status == 3 and "add_cases" not in {each["kind"] for each in first.json["options"]}
    chat.reply = steady
    chat.asked()
    done = mtt("improve", "run", "--json")
    assert (done.status, len(chat.asked()), done.json["judged_on"]) == (0, 120 - 70, "llm")
    assert mtt("report", "run", "--json").json["cost"]["total"] == pytest.approx((60 + 120) / 100)


def test_improve_leaves_out_what_the_budget_cannot_cover(chat, mtt):
    chat.run(), chat.asked()
    left_out = {
        each["kind"]: each["reason"] for each in mtt("improve", "--budget", 100, "--json").json["not_tried"]
    }
    assert "180 requests, and the budget is 100" in left_out["add_cases"] and not chat.asked()


def test_repeats_and_retries_count_against_the_budget(chat):
    steady, turns = chat.reply, iter(range(1000))
    chat.reply = lambda request: (503, {}) if next(turns) in range(61, 1000, 2) else steady(request)
    done = chat.run("--explain", "--perturb", "--repeat", 3, "--budget", 60)
    assert len(chat.asked()) == 60 + 60
    assert done.json["repeats"]["count"] and done.json["explanation"]["probes"]


def test_the_total_and_its_gate_count_every_request(chat, mtt):
    flags = ("--explain", "--repeat", 2, "--fail-over", "cost.total=0.7", "--out", "run")
    done = chat.run(*flags, **PRICE)
    requests = len(chat.asked())
    assert requests > 120 and done.status == 1
    assert done.json["cost"] == {"total": pytest.approx(requests / 100), "scored": 0.6, "per_1000": 10}
    for command in (("explain", "--perturb"), ("resume", "--failures")):
        mtt(*command, "run")
    requests += len(chat.asked())
    summary = mtt("report", "run", "--json").json
    assert summary["cost"]["total"] == pytest.approx(requests / 100)
    assert (summary["tokens"]["total"], summary["tokens"]["in_all"]) == (60 * 110, requests * 110)
    assert "of it for probes, repeats and the like; 10 for 1,000 cases" in " ".join(
        mtt("open", "run").out.split()
    )


def test_blame_is_paid_for_too(chat, bench):
    bench.truth(("hello you", "greet"))
    asr = bench.asr({"1.wav": {"text": "hello ewe"}})
    cost = chat.run("--mode", "asr+nlu", "--asr-engine", asr, **PRICE).json["cost"]
    assert (cost["total"], cost["per_1000"]) == (0.02, 10)


@pytest.mark.parametrize(("prices", "per_1000"), [({}, 10), ({"cached_input_price": 10}, 2.8)])
def test_cached_tokens_can_have_their_own_price(chat, prices, per_1000):
    chat.reply = answer()
    chat.reply["usage"]["prompt_tokens_details"] = {"cached_tokens": 80}
    assert chat.run(**PRICE, **prices).json["cost"]["per_1000"] == per_1000
