from dataclasses import replace

from mtt_tui.engines.local_nlu.cache import cached_model
from mtt_tui.engines.local_nlu.config import TrainingSettings
from mtt_tui.engines.local_nlu.model_file import model_digest
from mtt_tui.engines.local_nlu.training import train_model
from mtt_tui.formats.load import load_dataset
from tests.paths import REPO

PROJECT = REPO / "sample_data/flights/project.trsx"


def test_a_batch_is_answered_as_each_text_alone():
    dataset = load_dataset(PROJECT)
    model, _, _ = cached_model(dataset, TrainingSettings())
    words = [case.text.split() for case in dataset.cases]
    texts = [" ".join(one[:3] + other[2:]) for one, other in zip(words, words[7:], strict=False)] + [
        "zzz",
        "東京 \ud800",
    ]
    assert len(texts) > 100
    for batch in (texts, [*texts, "", "?"], []):
        assert model.predict_all(batch) == list(map(model.predict, batch))


def test_only_the_half_whose_data_changed_is_trained_again(unknown_cities):
    dataset = load_dataset(unknown_cities.with_name("train.tsv"))
    cached_model(dataset, TrainingSettings())
    first, *others = dataset.cases
    for cases, half in (
        ((replace(first, entities=()), *others), "entity"),
        ((*dataset.cases, replace(first, text="hiya", intent="greet", entities=None)), "intent"),
    ):
        steps, changed = set(), replace(dataset, cases=cases)
        packed = cached_model(changed, TrainingSettings(), lambda step, _, steps=steps: steps.add(step))
        assert {step for step in steps if step.startswith("Training")} == {f"Training the {half} model"}
        assert packed.digest == model_digest(train_model(changed))
