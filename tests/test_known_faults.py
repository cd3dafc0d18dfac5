"""Faults reported in other tools. The rest are marked with their address, among the tests of their part."""

import json
from pathlib import Path

import pytest

from tests.formats.samples import project, write


def test_entity_values_seen_in_training_are_scored_apart(mtt, bench):
    # https://github.com/RasaHQ/rasa/issues/10410
    nlu = "nlu:\n- intent: go\n  examples: |\n"
    train = write("train.yml", nlu + "    - fly to [Oslo](city)\n")
    test = write("test.yml", nlu + "    - trains to [Oslo](city)\n    - fly to [Lima](city)\n")
    engine = bench.nlu({"trains to Oslo": {"intent": "go", "entities": [["city", "Oslo"]]}})
    summary = mtt("run", test, "--nlu-engine", engine, "--train", train, "--json").json
    assert summary["value_overlap"] == {
        "values": 2,
        "seen": 1,
        "unseen": 1,
        "seen_recall": 1,
        "unseen_recall": 0,
    }


def test_excluded_only_with_nothing_excluded_gives_no_score(mtt):
    # https://github.com/RasaHQ/rasa/issues/7677
    done = mtt("run", write("p.trsx", project('<sample intentref="greet">hi</sample>')), "-eo")
    assert (done.status, done.out) == (2, "")
    for part in ("p.trsx", "nothing to test", "filtered out all 1 sample"):
        assert part in " ".join(done.err.split())


@pytest.mark.parametrize(("flags", "errors", "rule"), [([], 0, "ignor"), (["--strict"], 1, "strict")])
def test_punctuation_marks_score_alike_under_a_named_rule(mtt, bench, flags, errors, rule):
    # https://github.com/jitsi/jiwer/issues/10
    heard = ["my bag.", "my bag!", "my bag?", "35 kilos"]
    truth = bench.truth(*[("my bag", "x")] * 3, ("3.5 kilos", "x"))
    engine = bench.asr({f"{number}.wav": {"text": text} for number, text in enumerate(heard, 1)})
    summary = mtt(
        "run", truth, "--mode", "asr", "--asr-engine", engine, "--out", "run", "--json", *flags
    ).json
    assert [case["status"] for case in bench.cases("run")] == ["failed" if errors else "passed"] * 3 + [
        "failed"
    ]
    assert summary["word_error_rate"] == (3 * errors + 1) / 8
    assert rule in " ".join(summary["rules"]).lower()


def test_precision_with_nothing_accepted_is_undefined_and_never_nan(mtt, bench):
    # https://github.com/cognitive-catalyst/WA-Testing-Tool/issues/15
    truth = bench.truth(("book it", "iBook"), ("help me", "iHelp"))
    engine = bench.nlu({"$default": {"intent": "iBook", "confidence": 0.3}})
    assert mtt("run", truth, "--nlu-engine", engine, "--threshold", "0.9", "--out", "run").status == 1
    assert (
        mtt("test", "nlu", "--nlu", truth, "--nlu-engine", engine, "--threshold", "0.9", "--no-plot").status
        == 0
    )

    bands = mtt("report", "run", "--by", "confidence", "--json").json["rows"]
    assert (bands[-1]["coverage"], bands[-1]["precision"]) == (0, None)
    written = {
        path: json.loads(path.read_text(), parse_constant=pytest.fail) for path in Path().rglob("*.json")
    }
    assert written[Path("results/intent_report.json")]["iHelp"]["precision"] == 0
    assert written[Path("run/overview.json")]["under_threshold"] == 2
