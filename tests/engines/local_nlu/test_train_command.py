import json
from pathlib import Path

import pytest


def test_defaults_are_rasas_and_each_model_gets_its_own_file(mtt, rasa_file):
    first, second = mtt("train", "nlu"), mtt("train", "nlu")
    assert first.status == 0
    assert "Learned 3 intents" in first.err
    assert sorted(map(str, Path("models").iterdir())) == sorted({first.out.strip(), second.out.strip()})
    assert first.out != second.out


@pytest.mark.parametrize(
    ("options", "path"),
    [
        (["--fixed-model-name", "cafe"], "models/cafe.mtt-model"),
        (["--out", "v1.2", "--fixed-model-name", "cafe.mtt-model"], "v1.2/cafe.mtt-model"),
        (["--out", "new/cafe.zip"], "new/cafe.zip"),
    ],
)
def test_a_named_model_is_replaced_only_when_asked(mtt, rasa_file, options, path):
    command = ["train", "nlu", "--train", rasa_file, *options]
    assert mtt(*command).out == f"{path}\n"
    Path(path).write_text("mine")
    refused = mtt(*command)
    assert (refused.status, Path(path).read_text()) == (2, "mine")
    assert "--force" in refused.err
    assert mtt(*command, "--force").status == 0
    assert Path(path).read_bytes().startswith(b"PK")


def test_the_training_file_is_never_replaced(mtt, rasa_file):
    outcome = mtt("train", "nlu", "-u", rasa_file, "--out", rasa_file, "--force")
    assert outcome.status == 2
    assert rasa_file.read_text().startswith("nlu:")


def test_missing_data_names_the_flag(mtt):
    outcome = mtt("train", "nlu")
    assert outcome.status == 2
    assert "--nlu" in outcome.err


def test_a_saved_model_can_be_run(mtt, rasa_file):
    model = mtt("train", "nlu").out.strip()
    summary = mtt("run", rasa_file, "-m", model, "--json").json
    assert summary["pass_rate"] == 1
    assert "built-in baseline" in summary["engines"]["nlu"]


def test_the_mix_sample_fails_only_where_it_disagrees_with_its_project(mtt, shared):
    truth, project = shared / "mix/mtt-sample/truth.tsv", shared / "mix/trsx/nuance-travel.en-US.trsx"
    assert mtt("run", truth, "--train", project, "--out", "run").status == 1
    cases = json.loads(Path("run/out.json").read_text())["cases"]
    failed = {case["audio"]: case for case in cases if case["status"] != "passed"}
    assert list(failed) == ["1-16.wav", "1-18.wav", "1-20.wav"]
    assert [entity["got"] for entity in failed["1-20.wav"]["entities"] if entity["kind"] == "extra"] == [
        "Montreal"
    ]
