"""One set of counts on every surface, and no pass for a row that checks nothing."""

import asyncio
import json
import re
import shutil
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from lxml import etree, html

from mtt_tui.diagnosis.intervals import pooled_error_rate, wilson
from tests.ui.driver import using

SIGNS = {"✓": "passed", "✗": "failed", "!": "unanswered", "~": "asr_fallback", "–": "unscored"}
# The whole of what Jenkins's junit-10.xsd allows on the elements that mtt writes.
JUNIT_10 = {
    "testsuites": "name time tests failures errors",
    "testsuite": "name tests failures errors group time skipped timestamp hostname id package file log url",
    "testcase": "name time classname group",
    "properties": "",
    "property": "name value",
    **dict.fromkeys(("failure", "error", "skipped"), "type message"),
}


def write_truth(labels):
    rows = [f"{n}.wav\trow {n}\t{'{}' if label else ''}\t{label}" for n, label in enumerate(labels)]
    Path("truth.tsv").write_text("\n".join(["audio\ttext\tannotation\tintent", *rows]))
    return "truth.tsv"


def counts_in(text):
    return {SIGNS[sign]: int(count) for sign, count in re.findall(r"([✓✗!~–]) (\d+)", text) if int(count)}


def expected_outcome(label, hearing, answer):
    if not label:
        return "unscored"
    if answer == "error":
        return "unanswered"
    return "asr_fallback" if hearing != "words" else "passed" if answer == label else "failed"


async def header_of(folder):
    async with using(run_folder=Path(folder).absolute()) as user:
        await user.sees("finished")
        return user.screen.splitlines()[1]


ROW = st.tuples(
    st.sampled_from(["a", "a", ""]),
    st.sampled_from(["words", "words", "nothing", "error"]),
    st.sampled_from(["a", "b", "error"]),
)


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(ROW, min_size=1, max_size=12))
def test_every_surface_has_the_same_counts(mtt, bench, rows):
    shutil.rmtree("run", ignore_errors=True)
    heard = {"nothing": {}, "error": {"error": "down"}}
    asr = bench.asr({f"{n}.wav": heard.get(row[1], {"text": f"row {n}"}) for n, row in enumerate(rows)})
    nlu = bench.nlu(
        {
            f"row {n}": {"error": "down"} if row[2] == "error" else {"intent": row[2]}
            for n, row in enumerate(rows)
        }
    )
    flags = "--mode", "asr+nlu", "--asr-engine", asr, "--nlu-engine", nlu, "--out", "run"
    printed = mtt("run", write_truth(row[0] for row in rows), *flags).out
    wanted = Counter(expected_outcome(*row) for row in rows)

    summary = json.loads(Path("run/overview.json").read_text())
    assert +Counter(summary["outcomes"]) == wanted
    scored = len(rows) - wanted["unscored"]
    assert summary["pass_rate"] == (wanted["passed"] / scored if scored else None)
    assert tuple((summary["intervals"]["pass_rate"] or {}).values()) == (
        wilson(wanted["passed"], scored) or ()
    )
    assert Counter(case["outcome"] for case in bench.cases("run")) == wanted
    assert counts_in(next(line for line in printed.splitlines() if " unanswered" in line)) == wanted
    assert counts_in(asyncio.run(header_of("run"))) == wanted

    page = html.parse("run/report.html")
    assert counts_in(page.xpath("string(//p[@class='counts'])")) == wanted
    data = json.loads(page.xpath("string(//script[@id='data'])"))
    assert Counter(data["shared"][row[1]][0] for row in data["rows"]) == wanted

    junit = etree.parse("run/junit.xml")
    assert (
        Counter(case[0].get("type") if len(case) else "passed" for case in junit.iter("testcase")) == wanted
    )
    totals = {name: int(junit.find("testsuite").get(name)) for name in ("failures", "errors", "skipped")}
    assert totals["skipped"] == wanted["unscored"] == len(junit.findall(".//skipped"))
    assert totals["failures"] + totals["errors"] == scored - wanted["passed"]
    assert all(set(each.attrib) <= set(JUNIT_10[each.tag].split()) for each in junit.iter())


@pytest.fixture
def mostly_unlabelled(mtt, bench):
    truth, engine = write_truth(["a", "b", *[""] * 8]), bench.nlu({"$default": {"intent": "a"}})
    return lambda *flags: mtt("run", truth, "--nlu-engine", engine, *flags)


def test_rows_that_check_nothing_pass_no_gate(mtt, mostly_unlabelled):
    done = mostly_unlabelled("--fail-under", "pass_rate=80%", "--json")
    assert (done.status, done.json["pass_rate"], done.json["transactions"]["passed"]) == (1, 0.5, 9)
    assert len(mtt("report", "--filter", "outcome:unscored", "--json").json["cases"]) == 8
    mostly_unlabelled()
    diff = mtt("diff", "previous", "latest", "--json")
    assert (diff.status, diff.json["unscored"]) == (0, 8) and "in 2 cases" in diff.json["verdict"]


def test_a_run_that_scored_nothing_fails_any_gate(mtt, bench):
    truth, engine = bench.truth(("to Oslo", "", {"city": "Rome"})), bench.nlu({})
    flags = "run", truth, "--nlu-engine", engine, "--ignore-entity", "*"
    done = mtt(*flags, "--fail-over", "transactions.failed=0")
    assert done.status == 1 and "No case was scored" in done.out and "– 1 unscored" in done.out
    assert mtt(*flags).status == 1


def test_a_star_ignores_every_entity(mtt, bench):
    truth = bench.truth(("to Oslo", "go", {"city": "Rome"}))
    engine = bench.nlu({"to Oslo": {"intent": "go", "entities": [["way", "to"]]}})
    assert mtt("run", truth, "--nlu-engine", engine, "--ignore-entity", "*").status == 0


def test_an_asr_error_is_told_from_silence_and_a_tag_is_no_speech(mtt, bench):
    truth = bench.truth(("hello", "hi"), ("hello", "hi"), ("[noise]", ""))
    asr = bench.asr({"1.wav": {"error": "down"}, "2.wav": {}, "3.wav": {}})
    nlu = bench.nlu({"hello": {"intent": "hi"}})
    out = mtt("run", truth, "--mode", "asr+nlu", "--asr-engine", asr, "--nlu-engine", nlu).out
    assert "ASR failed on 1 clip" in out and "ASR heard nothing in 1 clip" in out
    assert "✓ 1 passed  ✗ 0 failed  ! 0 unanswered  ~ 2 ASR fallback" in out


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(6, 12)), min_size=1, max_size=4))
def test_few_clips_give_no_absurd_interval(counts):
    low, high = pooled_error_rate(counts)
    assert 0 <= low <= sum(errors for errors, _ in counts) / sum(words for _, words in counts) <= high <= 1


async def test_a_stored_run_says_what_it_ended_with(mtt, mostly_unlabelled):
    folder = Path(mostly_unlabelled("--json").json["run"])
    assert mtt("report", "--json").json["as_ended"] is None
    with closing(sqlite3.connect(folder / "run.db")) as database, database:
        database.execute(
            "UPDATE meta SET data = json_set(json_remove(data, '$.rules_version', '$.outcomes'),"
            " '$.pass_rate', 0.9) WHERE name = 'summary'"
        )
    summary, said = mtt("report", "--json").json, "this run ended with pass 90.0%"
    assert (summary["pass_rate"], summary["as_ended"]) == (0.5, {"pass_rate": 0.9})
    assert said in mtt("report").out and said in (folder / "report.html").read_text()
    async with using() as user:
        await user.press("h")
        await user.sees("50.0% of 2", said)


async def test_a_trend_runs_from_the_first_run_to_the_last(mtt, bench):
    truth = bench.truth(("hello", "hi"))
    for intent in ("hi", "bye"):
        mtt("run", truth, "--nlu-engine", bench.nlu({"hello": {"intent": intent}}))
    async with using() as user:
        await user.press("h")
        await user.sees("100.0% to 0.0% over 2 runs")


async def test_a_view_counts_and_opens_its_own_errors_first(mtt, bench):
    rows = [(f"go Oslo {day}", "go", {"city": "Oslo", "day": day}) for day in ("monday", "friday")]
    truth = bench.truth(*rows, ("go Rome", "go", {"city": "Rome"}))
    engine = bench.nlu({text: {"intent": "go", "entities": [["city", "Oslo"]]} for text, *_ in rows})
    mtt("run", truth, "--nlu-engine", engine, "--out", "run")
    found = mtt("report", "run", "--by", "entity", "--json").json["rows"]
    assert [(row["name"], row["wrong"], row["failed"], row["lines"]) for row in found] == [
        ("day", 2, 2, [2, 3]),
        ("city", 1, 3, [4, 2, 3]),
    ]
    async with using(run_folder=Path("run").absolute()) as user:
        await user.sees("finished")
        await user.press(":entities view")
        await user.sees("wrong", "city")
        await user.press("down", "enter")
        await user.sees("› city", "1 of 3")
        assert "go Rome" in user.cursor_line


def test_every_failure_names_its_file(mtt, bench):
    Path("data").mkdir()
    for name in "ab":
        Path(f"data/{name}.yml").write_text(f"nlu:\n- intent: {name}\n  examples: |\n    - say {name}\n")
    out = mtt("run", "data", "--nlu-engine", bench.nlu({}), "--out", "run").out
    assert [(case["file"], case["line"]) for case in bench.cases("run")] == [
        ("data/a.yml", 4),
        ("data/b.yml", 4),
    ]
    for text in (out, Path("run/junit.xml").read_text()):
        assert "data/a.yml:4" in text and "data/b.yml:4" in text
    assert Path("run/results.nuanscored.tsv").read_text().endswith("\tdata/b.yml\n")


def test_the_same_words_at_another_place_are_no_match(mtt, bench):
    Path("t.yml").write_text(
        "nlu:\n- intent: go\n  examples: |\n    - 3 seats at [3](hour)\n    - at [4](hour)\n"
    )
    script = {text: {"intent": "go", "entities": [["hour", text[-1]]]} for text in ("3 seats at 3", "at 4")}
    mtt("run", "t.yml", "--nlu-engine", bench.nlu(script), "--out", "run")
    assert [case["entities"][0]["kind"] for case in bench.cases("run")] == ["wrong_span", "match"]
