import json
import time
from pathlib import Path

import pytest

import mtt_tui
from mtt_tui.model.errors import EngineError
from mtt_tui.runs.model_check import SAMPLE
from tests.diagnosis.root_causes import planted
from tests.diagnosis.root_causes.planted import flawed, lines_by_kind

ASKED = []


def counting(text):
    ASKED.append(text)
    return flawed(text)


ENGINE = ("--nlu-engine", f"{__name__}:counting")


@pytest.fixture
def run(mtt):
    """A finished run of the flawed bot, and the lines of its planted faults."""
    lines = planted.write_truth(120)
    summary = mtt("run", "truth.tsv", *ENGINE, "--train", planted.write_training(), "--json").json
    ASKED.clear()
    return summary, lines


@pytest.mark.parametrize("trained", [True, False])
def test_each_planted_mechanism_is_proven(trained):
    lines = planted.write_truth(120)
    training = {"train": planted.write_training()} if trained else {}
    explanation = mtt_tui.run("truth.tsv", nlu_engine=flawed, explain=True, **training).summary["explanation"]
    assert lines_by_kind(explanation) == lines
    assert {each["evidence"] for each in explanation["root_causes"]} == {"proven"}
    assert (explanation["failures"], explanation["unexplained"]) == (sum(map(len, lines.values())), 0)


@pytest.mark.parametrize("share", [0.15, 0.4])
def test_an_engine_that_errs_at_random_is_given_no_story(share):
    planted.write_truth(300)
    run = mtt_tui.run(
        "truth.tsv", nlu_engine=planted.erring(share), train=planted.write_training(), explain=True
    )
    explanation = run.summary["explanation"]
    found = lines_by_kind(explanation)
    assert len(found.pop("fragile")) > explanation["failures"] / 2
    assert sum(map(len, found.values())) <= explanation["failures"] / 10


def test_probes_are_kept_and_enter_no_score(mtt, run):
    before, lines = run
    first = mtt("explain", "--json")
    assert (first.status, first.json["format"], first.json["probes"]) == (0, 1, len(ASKED) - SAMPLE)
    assert (
        len(set(ASKED[SAMPLE:])) + SAMPLE
        == len(ASKED)
        <= int(first.err.split("up to ")[1].split()[0].replace(",", ""))
    )
    ASKED.clear()
    assert mtt("explain", "--json").json == first.json
    assert ASKED == []
    after = json.loads(Path(before["run"], "overview.json").read_text())
    assert lines_by_kind(after.pop("explanation")) == lines
    assert lines_by_kind({"root_causes": after.pop("causes")}) == lines
    assert after == {key: value for key, value in before.items() if key not in ("explanation", "causes")}


def test_a_budget_bounds_the_requests_and_the_next_call_goes_on(mtt, run):
    partial = mtt("explain", "--budget", 60, "--json")
    assert len(ASKED) == 60
    assert "up to 60 requests" in partial.err
    assert 0 < partial.json["not_probed"] == partial.json["unexplained"] < partial.json["failures"]
    assert "rest on a sample" in mtt("report").out
    whole = mtt("explain", "--json").json
    assert (lines_by_kind(whole), whole["sample"]) == (run[1], None)
    assert len(ASKED) == whole["probes"] + 2 * SAMPLE


def test_probes_obey_the_rate_limit(mtt, run, monkeypatch):
    starts = []
    monkeypatch.setattr(
        f"{__name__}.flawed", lambda text: starts.append(time.monotonic()) or planted.flawed(text)
    )
    mtt("explain", "--budget", 6, "--rate-limit", 20)
    assert len(starts) == 6
    assert starts[-1] - starts[0] >= 4 / 20


def test_a_probe_without_an_answer_proves_nothing_and_is_asked_again(mtt, run, monkeypatch):
    def choosy(text):
        if text.startswith("okay"):
            raise EngineError("too casual")
        return planted.flawed(text)

    with monkeypatch.context() as patch:
        patch.setattr(f"{__name__}.flawed", choosy)
        result = mtt("explain", "--json")
    assert (result.status, "too casual" in result.err) == (3, True)
    assert lines_by_kind(result.json).keys() == {"surface_form"}
    assert lines_by_kind(mtt("explain", "--json").json) == run[1]


def test_root_causes_lead_every_report(mtt, run, bench):
    told = mtt("explain").out
    assert f'"{planted.TRIGGER}" pulls to cancel  proven' in told
    assert f'It passes without "{planted.TRIGGER}"' in told
    assert mtt("report").out.partition("Top causes")[2].splitlines()[1].endswith("proven")
    folder = Path(run[0]["run"])
    for name in ("report.html", "summary.md"):
        assert "Values that no sample marks as such" in (folder / name).read_text()
    case = next(each for each in bench.cases(folder) if each["line"] in run[1]["surface_form"])
    assert case["root_cause"]["passes_as"] == case["transcription"].lower()
    rows = mtt("report", "--by", "root", "--json").json["rows"]
    assert {row["kind"]: set(row["lines"]) for row in rows} == run[1]


def test_the_api_explains_a_stored_run_of_a_function():
    lines = planted.write_truth(60)
    engine = lambda text: flawed(text)  # noqa: E731
    explained = mtt_tui.explain(mtt_tui.run("truth.tsv", nlu_engine=engine), nlu_engine=engine)
    assert lines_by_kind(explained.summary["explanation"]) == lines
    assert explained.table("root")["count"].sum() == explained.summary["outcomes"]["failed"]


def test_a_changed_model_is_refused_and_a_forced_one_drops_the_probes(mtt, bench):
    truth = bench.truth(("hello there", "greet"))
    mtt("run", truth, "--nlu-engine", bench.nlu({"$model": "one"}), "--explain")
    bench.nlu({"$model": "two"})
    bench.asked()
    result = mtt("explain")
    assert (result.status, "has changed" in result.err, bench.asked()) == (2, True, [])
    mtt("resume", "--failures", "--force")
    assert "um hello there" in bench.asked()


def test_an_answer_that_changes_when_asked_again_is_fragile(mtt, bench):
    mtt("run", bench.truth(("hello there", "greet")), "--nlu-engine", bench.nlu({}))
    bench.nlu({"hello there": {"in_turn": [{"intent": "greet"}, {"intent": "other"}]}})
    assert lines_by_kind(mtt("explain", "--json").json) == {"fragile": {2}}


def test_speech_failures_that_pass_on_the_transcription_need_no_probe(mtt, bench):
    truth = bench.truth(("to oslo", "book"), ("to rome", "book"))
    nlu = bench.nlu({"to oslo": {"intent": "book"}, "to rome": {"intent": "book"}})
    asr = bench.asr({"1.wav": {"text": "too slow"}, "2.wav": {"text": "To Rome."}})
    summary = mtt(
        "run", truth, "--mode", "asr+nlu", "--nlu-engine", nlu, "--asr-engine", asr, "--explain", "--json"
    ).json
    assert lines_by_kind(summary["explanation"]) == {"misheard": {2}, "surface_form": {3}}
    assert summary["explanation"]["probes"] == 0


def test_a_silent_clip_is_blamed_before_the_recogniser(mtt, bench):
    engines = (
        "--nlu-engine",
        bench.nlu({"hi": {"intent": "greet"}}),
        "--asr-engine",
        bench.asr({"1.wav": {}}, 0),
    )
    summary = mtt(
        "run", bench.truth(("hi", "greet")), "--mode", "asr+nlu", *engines, "--explain", "--json"
    ).json
    assert lines_by_kind(summary["explanation"]) == {"audio": {2}}


def test_a_run_without_nlu_is_refused_before_it_starts(mtt, bench):
    asr = bench.asr({"1.wav": {"text": "hi"}})
    result = mtt("run", bench.truth(("hi", "greet")), "--mode", "asr", "--asr-engine", asr, "--explain")
    assert (result.status, "Probes are for NLU" in result.err, bench.asked("asr")) == (2, True, [])


def test_words_that_training_marks_both_ways_are_a_likely_cause_and_a_warning(mtt):
    rows = [(f"book a flight to paris{end}", "book", "paris") for end in planted.ENDINGS]
    text = planted.write_rows("train.tsv", rows).read_text()
    Path("train.tsv").write_text(text.replace('{"city": "paris"}', "{}", 4))
    rows = [
        (f"{s.format(c)}{end}", "book", c)
        for s in planted.SENTENCES["book"]
        for c in ("paris", "rome")
        for end in planted.ENDINGS
    ]
    planted.write_rows("truth.tsv", rows)
    run = mtt_tui.run(
        "truth.tsv", train="train.tsv", nlu_engine=lambda t: planted.right_answer(t, ["rome"]), explain=True
    )
    (cause,) = run.summary["explanation"]["root_causes"]
    assert (cause["kind"], cause["evidence"], cause["count"]) == ("training_conflict", "likely", 24)
    checked = mtt("check", "train.tsv")
    assert 'mark "paris" as no entity 4 times, as city 4 times' in " ".join(
        (checked.out + checked.err).split()
    )


def test_perturbing_reports_what_survives_apart_from_the_score(mtt, run):
    plain, _ = run
    options = ("run", "truth.tsv", *ENGINE, "--train", "train.tsv")
    result = mtt(*options, "--fail-under", "robustness.filler.survived=1", "--json")
    robustness, passed = result.json["robustness"], plain["outcomes"]["passed"]
    assert (result.status, result.json["outcomes"]) == (0, plain["outcomes"])
    for change in ("case", "punctuation", "filler", "value", "asr"):
        assert robustness[change] == {"count": passed, "broke": 0, "survived": 1}
    # A typo in its keyword is all that this bot cannot bear.
    assert 0 < robustness["typo"]["broke"] < passed
    typo = mtt("report", "--by", "robustness", "--json").json["rows"][0]
    assert (typo["change"], len(typo["lines"])) == ("typo", robustness["typo"]["broke"])
    assert mtt(*options, "--perturb", "--fail-under", "robustness.typo.survived=1").status == 1
    assert "a sample of" in mtt(*options, "--perturb", "--budget", 30).out
