"""An outsider's engine that learns is trained by mtt as its own are."""

import shutil
from pathlib import Path

import pytest

from mtt_tui.experiments.manifest import ExperimentStatus
from tests.experiments.project import latest, local_config, nlu_file

KEY = "a-key-of-the-learner"


@pytest.fixture
def cross_validate(mtt, bench):
    Path("mtt.toml").write_text(f'[nlu.mine]\nkind = "learner"\nkey = "{KEY}"\n')
    data = nlu_file(greet=6, leave=6)
    flags = ("--cross-validation", "-f", 2, "--no-plot", "--json")
    return lambda *more: mtt("test", "nlu", "-u", data, "--nlu-engine", "mine", *flags, *more)


@pytest.mark.parametrize("jobs", [1, 2])
def test_it_is_cross_validated_and_its_secret_is_not_stored(cross_validate, jobs):
    done = cross_validate("--jobs", jobs)
    assert (done.status, done.json["transactions"]["passed"]) == (0, 12)
    assert "learner" in done.out and KEY not in done.out
    assert not [
        path for path in Path(".mtt").rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()
    ]


def test_it_takes_no_config(cross_validate):
    done = cross_validate("-c", local_config("a"))
    assert done.status == 2 and "takes no config" in done.err


def test_a_strangers_experiment_resumes_only_with_the_same_engine_named(mtt, cross_validate, monkeypatch):
    cross_validate("--jobs", 1)
    folder = latest().folder
    (folder / "status.json").unlink()
    for fold in folder.glob("fold-*"):
        shutil.rmtree(fold)
    monkeypatch.setenv("MTT_STATE", str(Path("another-user").absolute()))
    assert "not started unasked" in mtt("resume", folder).err
    assert "This experiment trains mine" in mtt("resume", folder, "--nlu-engine", "local").err
    assert mtt("resume", folder, "--nlu-engine", "mine").status == 0
    assert ExperimentStatus.load(folder).of("fold-2").finished


def test_it_tries_a_fix(mtt, unknown_cities):
    run = mtt("run", unknown_cities, "--nlu-engine", "learner", "--train", "train.tsv", "--json")
    assert run.json["transactions"]["passed"] == 2
    (cause,) = mtt("explain", "--try", "--json").json["root_causes"]
    assert (cause["tried"]["aimed_at"], cause["tried"]["fixed_of_those"]) == (2, 2)


def test_it_says_when_it_has_nothing_to_learn_from(mtt, unknown_cities):
    done = mtt("run", unknown_cities, "--nlu-engine", "learner")
    assert done.status == 2 and "no training data" in done.err


def test_an_engine_that_does_not_learn_is_not_cross_validated(mtt, bench):
    done = mtt("test", "nlu", "-u", nlu_file(greet=6), "--cross-validation", "--nlu-engine", bench.nlu({}))
    assert done.status == 2 and "cannot train" in done.err
