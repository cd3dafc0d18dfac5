"""mtt from a program: a test suite, or a notebook with its running loop."""

import asyncio
import functools
import gc
import json
import os
import re
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

import mtt_tui
from mtt_tui.reports.views import VIEWS
from mtt_tui.runs.lock import is_live, stop_writer
from tests.paths import REPO, SAMPLE

NAMES = "Check Diff EngineError Entity Improvements InputError MttError Prediction Problem Reading Run"
NAMES += " check diff explain improve open_run run run_async"


def first_word(text):
    return text.split()[0]


async def first_word_later(text):
    await asyncio.sleep(0)
    return first_word(text)


@pytest.fixture
def truth(bench):
    return bench.truth(
        ("book it", "book"), ("cancel it", "cancel"), ("drop Oslo", "cancel", {"city": "Oslo"})
    )


def passed(run):
    return run.summary["transactions"]["passed"]


def test_the_list_of_names_is_exact_and_documented():
    assert sorted(mtt_tui.__all__) == NAMES.split()
    page = (REPO / "docs/python.md").read_text()
    for name in mtt_tui.__all__:
        assert getattr(mtt_tui, name).__name__ == name and re.search(rf"`(mtt\.)?{name}\b", page), name
    assert not hasattr(mtt_tui, "ScoredRun")


def test_importing_the_package_loads_nothing_more():
    script = "import sys, mtt_tui; print(*sorted(m for m in sys.modules if m.startswith('mtt_tui.')))"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert loaded.stdout.split() == ["mtt_tui.version"]


def test_a_run_has_what_its_files_have_and_prints_nothing(truth, mtt, capsys):
    run = mtt_tui.run(str(truth), nlu_engine=first_word, out="a", fail_under="pass_rate=0.9")
    assert capsys.readouterr() == ("", "")
    assert run.summary == json.loads(Path("a/overview.json").read_text()) == mtt_tui.open_run("a").summary
    assert (passed(run), run.exit_status, run.summary["engines"]["nlu"]) == (2, 1, f"{__name__}:first_word")
    cases = json.loads(Path("a/out.json").read_text())["cases"]
    assert list(run.cases()) == list(cases[0]) and list(run.cases()["status"]) == [c["status"] for c in cases]
    for view in VIEWS:
        rows, frame = mtt("report", "a", "--by", view, "--json").json["rows"], run.table(view)
        assert list(frame["lines"]) == [row["lines"] for row in rows]
        assert not rows or list(frame) == list(rows[0])


def test_runs_are_opened_compared_and_used_as_baselines(truth, mtt):
    good = mtt_tui.run(truth, nlu_engine=first_word)
    bad = mtt_tui.run(truth, nlu_engine=lambda text: "book", baseline=good)
    assert (mtt_tui.open_run().folder, mtt_tui.open_run("previous").folder) == (bad.folder, good.folder)
    assert [gate["passed"] for gate in bad.summary["gates"]] == [False]
    summary = mtt_tui.diff(good, bad).summary
    assert summary["regressed"] == 1
    assert (
        summary
        == mtt_tui.diff("previous", bad.folder).summary
        == mtt("diff", "previous", "latest", "--json").json
    )


def test_a_check_is_that_of_the_command(truth, mtt):
    assert mtt_tui.check(truth).summary == mtt("check", truth, "--json").json
    assert [problem.level for problem in mtt_tui.check("absent.tsv").problems] == ["error"]


def test_the_other_engines_and_options_are_keywords():
    run = mtt_tui.run(SAMPLE / "truth.tsv", train=SAMPLE / "project.trsx", limit=5, ignore_entities="eDate")
    assert len(run.cases()) == 5 and any("eDate" in rule for rule in run.summary["rules"])


@pytest.mark.parametrize("engine", [first_word, first_word_later, functools.partial(first_word_later)])
async def test_it_works_inside_a_running_loop(truth, engine):
    assert passed(mtt_tui.run(truth, nlu_engine=engine)) == 2
    assert passed(await mtt_tui.run_async(truth, nlu_engine=engine)) == 2


async def test_an_async_engine_shares_the_callers_loop_and_runs_may_overlap(truth):
    home, both = asyncio.get_running_loop(), asyncio.Barrier(2)

    async def engine(text):
        await both.wait()
        return first_word(text) if asyncio.get_running_loop() is home else "elsewhere"

    runs = await asyncio.gather(*(mtt_tui.run_async(truth, nlu_engine=engine, out=out) for out in "ab"))
    assert [passed(run) for run in runs] == [2, 2]
    assert Path("a/log.txt").read_text().count("ended") == 1


def test_a_prediction_may_hold_numpy_numbers(truth):
    def engine(text):
        city = [mtt_tui.Entity("city", "Oslo", start=np.int64(5), end=np.int64(9))] if "Oslo" in text else []
        ranking = [mtt_tui.Reading("cancel", np.float32("nan"))]
        return mtt_tui.Prediction(text, np.str_("cancel"), np.float32(0.5), city, ranking, raw=np.ones(2))

    cases = mtt_tui.run(truth, nlu_engine=engine).cases()
    assert list(cases["status"]) == ["failed", "passed", "passed"] and cases["intent"][0]["confidence"] == 0.5


@pytest.mark.parametrize(
    ("engine", "cause"),
    [
        (lambda text: 1 / 0, "ZeroDivisionError"),
        (lambda text: {"label": "a"}, "returned {'label': 'a'}"),
        (lambda text: mtt_tui.Prediction(text, 3), "3 is not text"),
    ],
)
def test_a_faulty_function_leaves_its_cases_unanswered(truth, engine, cause):
    run = mtt_tui.run(truth, nlu_engine=engine)
    assert run.exit_status == 3 and all(cause in error for error in run.cases()["error"])


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: mtt_tui.run("absent.tsv"), mtt_tui.InputError, "no such file"),
        (lambda: mtt_tui.run("truth.tsv", treshold=0.5), mtt_tui.InputError, "Did you mean `threshold`"),
        (lambda: mtt_tui.run("truth.tsv", threshold=5), mtt_tui.InputError, "from 0 to 1"),
        (lambda: mtt_tui.run("truth.tsv", nlu_engine="absent:f"), mtt_tui.InputError, "cannot be imported"),
        (
            lambda: mtt_tui.run("truth.tsv", nlu_engine=str, out="truth.tsv/a"),
            mtt_tui.InputError,
            "truth.tsv/a",
        ),
        (lambda: mtt_tui.run("truth.tsv", nlu_engine=sys.exit), mtt_tui.EngineError, "SystemExit"),
        (lambda: mtt_tui.open_run("absent"), mtt_tui.InputError, "no run here"),
        (lambda: mtt_tui.run("truth.tsv", nlu_engine=str).table("x"), mtt_tui.InputError, "Choose one of"),
    ],
)
def test_errors_are_typed(truth, call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_the_callers_signals_and_collector_are_left_alone(truth, monkeypatch):
    def handlers():
        return [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)]

    def engine(text):
        during.append((handlers(), is_live(Path("a")), stop_writer(Path("a"))))

    monkeypatch.setattr("mtt_tui.runs.collector._MANY_OBJECTS", 0)
    gc.unfreeze()
    before, during = handlers(), []
    mtt_tui.run(truth, nlu_engine=engine, out="a")
    assert during == [(before, True, False)] * 3 and handlers() == before
    assert (gc.isenabled(), gc.get_freeze_count()) == (True, 0)


def test_an_interrupt_keeps_the_answers_so_far(truth):
    go_on = threading.Event()

    def engine(text):
        if text != "book it":
            os.kill(os.getpid(), signal.SIGINT)
            go_on.wait(30)
        return "book"

    with pytest.raises(KeyboardInterrupt):
        mtt_tui.run(truth, nlu_engine=engine, out="a")
    go_on.set()
    run = mtt_tui.open_run("a")
    assert (passed(run), run.summary["not_asked"], is_live(run.folder)) == (1, 2, False)


async def test_so_does_cancelling(truth):
    async def engine(text):
        if text != "book it":
            task.cancel()
            await asyncio.sleep(30)
        return "book"

    task = asyncio.create_task(mtt_tui.run_async(truth, nlu_engine=engine, out="a"))
    with pytest.raises(asyncio.CancelledError):
        await task
    assert json.loads(Path("a/overview.json").read_text())["not_asked"] == 2


def test_a_function_is_named_on_the_command_line_and_a_changed_one_is_noticed(truth):
    def command(*words):
        return subprocess.run(
            [sys.executable, "-BP", "-m", "mtt_tui", *words], capture_output=True, text=True
        )

    Path("bot.py").write_text("async def answer(text):\n    return text.split()[0]\n")
    done = command("run", truth, "--nlu-engine", "bot:answer", "--json")
    assert json.loads(done.stdout)["transactions"]["passed"] == 2
    assert command("resume", "--failures").returncode == 1
    Path("bot.py").write_text("def answer(text):\n    return 'cancel'\n")
    assert "has changed" in command("resume", "--failures").stderr


def test_frames_and_dicts_are_truth_and_training_data_and_cases_come_flat():
    from pandas import DataFrame

    words = {"greet": ("hello", "hello there", "hi there"), "leave": ("goodbye", "bye now", "goodbye then")}
    train = [{"text": text, "intent": intent} for intent, texts in words.items() for text in texts]
    truth = DataFrame(
        {"text": ["hello you", "goodbye <b>", "hello all"], "intent": ["greet", "leave", "leave"]}
    )
    run = mtt_tui.run(truth.assign(site=[1, 2, None]), train=train)
    cases = run.cases(flat=True)
    assert cases.groupby("expected_intent")["passed"].mean().to_dict() == {"greet": 1, "leave": 0.5}
    assert list(cases["got_intent"]) == list(cases["intent_1"]) == ["greet", "leave", "greet"]
    assert list(cases["site"][:2]) == ["1", "2"]
    assert "pass 66.7%" in run._repr_html_()
    with pytest.raises(mtt_tui.InputError, match="no rows"):
        mtt_tui.run([])


def test_a_function_may_answer_as_rasa_does():
    def parse(text):
        city = {"entity": "city", "value": "Oslo", "start": 3, "end": 7}
        return {"intent": {"name": "go", "confidence": 0.7}, "entities": [city]}

    run = mtt_tui.run([{"text": "to Oslo", "intent": "go", "entities": {"city": "Oslo"}}], nlu_engine=parse)
    assert (run.summary["entities"]["f1"], run.cases(flat=True)["confidence"][0]) == (1, 0.7)
