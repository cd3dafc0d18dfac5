from pathlib import Path

import pytest

from tests.engines.http_nlu.conftest import no_outside_proxy, serve  # noqa: F401
from tests.engines.llm.chat import TRAINING, Chat


@pytest.fixture(autouse=True)
def test_set(isolated, bench):
    Path("train.yml").write_text(TRAINING)
    bench.truth(("fly me to Oslo", "book", {"city": "Oslo"}), ("hello you", "greet"))


@pytest.fixture
def chat(serve, mtt):  # noqa: F811
    return Chat(serve, mtt)
