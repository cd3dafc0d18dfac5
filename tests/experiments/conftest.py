import pytest

from mtt_tui.engines import training
from mtt_tui.engines.base import EngineInfo
from mtt_tui.model.answers import NoAnswer, Prediction
from mtt_tui.model.errors import EngineError
from tests.experiments.project import local_config
from tests.stand_ins.cluster import dask_cluster  # noqa: F401


class FakeTrainer:
    """Takes a text's first word for its intent, unless told otherwise. It needs `--jobs 1`."""

    def __init__(self):
        self.calls = []
        self.wrong = lambda config, texts: ()
        self.silent = lambda config, texts: ()
        self.fails = lambda config: False

    def __call__(self, pipeline, data, texts, access, progress):
        self.calls.append((pipeline.name, data, texts))
        if self.fails(pipeline.name):
            raise EngineError("No such component: Diet.")
        wrong, silent = self.wrong(pipeline.name, texts), self.silent(pipeline.name, texts)
        answers = [
            NoAnswer("timed out")
            if text in silent
            else Prediction(text, "other" if text in wrong else text.split()[0], 0.9)
            for text in texts
        ]
        return training.Trained(EngineInfo(f"fake {pipeline.name}"), answers)


@pytest.fixture
def trainer(monkeypatch):
    monkeypatch.setattr(training, "train_and_ask", fake := FakeTrainer())
    return fake


@pytest.fixture
def cross_validate(mtt):
    return lambda data, *more: mtt(
        "test", "nlu", "-u", data, "--cross-validation", "--jobs", 1, "--no-plot", *more
    )


@pytest.fixture
def compare(mtt):
    def call(data, *more):
        return mtt("test", "nlu", "-u", data, "-c", local_config("a"), local_config("b"), "--jobs", 1, *more)

    return call
