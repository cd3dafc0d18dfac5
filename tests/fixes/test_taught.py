from pathlib import Path

import pytest

ROWS = [
    ("fly to bari", "book", {"city": "bari"}),
    ("Hi there!", "greet"),
    *((f"case {n}", "other") for n in range(12)),
]
RIGHT = {"fly to bari": {"intent": "book", "entities": [["city", "bari"]]}, "Hi there!": {"intent": "greet"}}


@pytest.fixture
def run_after(mtt, bench):
    """Runs an engine that has learned these samples, and is wrong on the first so many of the other cases."""

    def run(samples, right, wrong, *options):
        train = bench.truth(("go to rome", "book", {"city": "rome"}), *samples, name="train.tsv")
        script = right | {f"case {n}": {"intent": "greet"} for n in range(wrong)}
        return mtt("run", bench.truth(*ROWS), "--train", train, "--nlu-engine", bench.nlu(script), *options)

    return run


def test_the_verdict_rests_on_the_cases_that_were_not_taught(mtt, run_after):
    run_after([], {}, 0)
    run_after([("see bari", "book", {"city": "bari"}), ("hi there", "greet")], RIGHT, 7)
    diff = mtt("diff", "previous", "latest", "--json").json
    assert (diff["fixed"], diff["regressed"], diff["taught"], diff["lines"]["taught"]) == (2, 7, 2, [2, 3])
    assert diff["untouched"] == {"count": 12, "fixed": 0, "regressed": 7, "p_value": 2 / 2**7}
    assert diff["p_value"] > 0.05
    assert "Of the 12 untouched, 0 fixed, 7 regressed: worse" in diff["verdict"]


def test_a_sample_that_only_moved_teaches_nothing(mtt, run_after):
    samples = [("see bari", "book", {"city": "bari"}), ("hi there", "greet")]
    run_after(samples, {}, 0)
    run_after(samples[::-1], RIGHT, 0)
    diff = mtt("diff", "previous", "latest", "--json").json
    assert (diff["taught"], diff["untouched"]["fixed"]) == (0, 2)


@pytest.mark.parametrize(("wrong", "status"), [(0, 0), (5, 0), (6, 1)])
def test_the_gate_fails_only_on_a_significant_loss(mtt, run_after, wrong, status):
    run_after([], {}, 0, "--out", "a")
    result = run_after(
        [("hi there", "greet")],
        {"Hi there!": {"intent": "greet"}},
        wrong,
        "--fail-if-worse",
        "a",
        "--out",
        "b",
    )
    assert result.status == status
    assert mtt("report", "b", "--baseline", "a").status == (wrong > 0)
    summary = Path("b/summary.md").read_text()
    assert summary.count("<code>case ") == wrong
    assert ("### Regressions" in summary) == (wrong > 0)


def test_the_summary_keeps_users_text_as_text(mtt, bench):
    text = "<img src=x> @team [a](http://b) *x* `y` | _z_"
    truth = bench.truth((text, "other"))
    mtt("run", truth, "--nlu-engine", bench.nlu({}), "--out", "a")
    mtt("run", truth, "--nlu-engine", bench.nlu({text: {"intent": "<b>"}}), "--baseline", "a", "--out", "b")
    summary = Path("b/summary.md").read_text()
    assert r"<code>&lt;img src=x&gt; &#64;team \[a\](http://b) \*x\* \`y\` \| \_z\_</code>" in summary
    assert "<b>" not in summary


def test_a_summary_that_mtt_did_not_write_stays(mtt, bench):
    Path("out").mkdir()
    Path("out/summary.md").write_text("mine")
    assert mtt("run", bench.truth(("hi", "other")), "--nlu-engine", bench.nlu({}), "--out", "out").status == 0
    assert Path("out/summary.md").read_text() == "mine"


def test_trying_the_remedies_changes_no_file_and_tells_what_each_did(mtt, unknown_cities):
    before = Path("train.tsv").read_text()
    first = mtt("run", "truth.tsv", "--train", "train.tsv", "--json").json
    cause = mtt("explain", "--try", "--json").json["root_causes"][0]
    tried = cause["tried"]
    assert (cause["kind"], tried["aimed_at"], tried["fixed_of_those"]) == ("unseen_value", 2, 2)
    assert (tried["taught"], tried["untouched"]["regressed"]) == (2, 0)
    assert Path("train.tsv").read_text() == before
    assert mtt("report", "--json").json["run"] == first["run"]
    assert mtt("diff", first["run"], tried["after"], "--json").json["fixed"] == 2


def test_trying_is_refused_for_an_engine_that_mtt_cannot_train(mtt, bench):
    mtt("run", bench.truth(("hi", "greet")), "--nlu-engine", bench.nlu({}))
    bench.asked()
    result = mtt("explain", "--try")
    assert (result.status, "cannot train this engine" in result.err, bench.asked()) == (2, True, [])


def test_a_damaged_edit_stops_neither_a_diff_nor_a_baseline(mtt, bench):
    run = ("run", bench.truth(*ROWS), "--nlu-engine", bench.nlu(RIGHT))
    mtt(*run, "--out", "a")
    Path("a/edits.jsonl").write_text("[\n")
    assert mtt(*run, "--out", "b", "--baseline", "a").status == 0
    diff = mtt("diff", "a", "b")
    assert diff.status == 0 and "edit is damaged" in diff.err


@pytest.mark.parametrize(
    ("taught", "broken", "is_worse"), [(0, 20, True), (60, 20, False), (80, 20, False), (80, 60, True)]
)
def test_teaching_failures_does_not_make_the_rest_seem_worse(mtt, bench, taught, broken, is_worse):
    """Of 80 failures, chance fixes every sixteenth, and it breaks some of the 400 passes."""
    failing, passing = [f"odd {n}" for n in range(80)], [f"plain {n}" for n in range(400)]
    truth = bench.truth(*((text, "other") for text in failing + passing))
    still = [text for n, text in enumerate(failing) if n >= taught and n % 16]
    for samples, wrong in (([], failing), (failing[:taught], still + passing[:broken])):
        train = bench.truth(("hello", "greet"), *((text, "other") for text in samples), name="train.tsv")
        mtt(
            "run",
            truth,
            "--train",
            train,
            "--nlu-engine",
            bench.nlu({text: {"intent": "greet"} for text in wrong}),
        )
    assert ("worse" in mtt("diff", "previous", "latest", "--json").json["verdict"]) == is_worse
