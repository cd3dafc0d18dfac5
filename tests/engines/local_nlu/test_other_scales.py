"""Scripts that join their words, and more intents than a table of weights could hold."""

from pathlib import Path

import pytest

from mtt_tui.engines.local_nlu import intent_training
from mtt_tui.engines.local_nlu.intents import SparseWeights
from mtt_tui.engines.local_nlu.model_file import load_model, pack_model
from mtt_tui.engines.local_nlu.training import train_model
from mtt_tui.formats.load import load_dataset
from tests.paths import REPO


@pytest.mark.parametrize(
    ("language", "frames", "cities"),
    [
        ("ko", ["{}에서 출발해요", "{}의 날씨 알려줘", "오늘 {}으로 가요"], ["수원", "창원", "울산", "천안"]),
        ("th", ["อากาศที่{}เป็นอย่างไร", "หาโรงแรมใน{}ให้ที", "บินจาก{}วันนี้"], ["พัทยา", "ลำปาง", "กระบี่", "ระยอง"]),
    ],
)
def test_an_entity_is_found_inside_a_written_word(mtt, bench, language, frames, cities):
    rows = [(frame.format(city), "go", {"city": city}) for frame in frames for city in cities]
    test = rows[::5]
    train = bench.truth(*(row for row in rows if row not in test), name="train.tsv")
    assert mtt("train", "nlu", "-u", train, "--out", "m.mtt-model", "--language", language).status == 0
    summary = mtt("run", bench.truth(*test), "-m", "m.mtt-model", "--language", language, "--json").json
    assert summary["entities"]["f1"] == 1


def test_sparse_weights_answer_as_the_table_does(monkeypatch):
    dataset = load_dataset(REPO / "tests/compatibility/format-1/nlu.yml")
    whole = train_model(dataset)
    monkeypatch.setattr(intent_training, "_LARGEST_TABLE", 0)
    monkeypatch.setattr(intent_training, "_FITTED_AT_ONCE", 3 * whole.intents.featuriser.width)
    Path("m.mtt-model").write_bytes(pack_model(train_model(dataset)).content)
    sparse = load_model(Path("m.mtt-model")).model
    assert isinstance(sparse.intents.weights, SparseWeights)
    for text in ("could I hire a bike", "my brakes squeak", "when do you close", "zzz"):
        one, other = whole.predict(text), sparse.predict(text)
        assert (other.intent, other.confidence) == (one.intent, pytest.approx(one.confidence, abs=0.03))
