from pathlib import Path

import pytest

from tests.engines.llm.chat import TRAINING, Chat


@pytest.fixture(autouse=True)
def test_set(isolated, bench, no_outside_proxy):
    Path("train.yml").write_text(TRAINING)
    bench.truth(("fly me to Oslo", "book", {"city": "Oslo"}), ("hello you", "greet"))


@pytest.fixture
def chat(serve, mtt):
    return Chat(serve, mtt)
