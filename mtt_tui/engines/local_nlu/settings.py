"""What decides a model, besides its training data."""

from dataclasses import dataclass

from mtt_tui.model.dataset import Dataset
from mtt_tui.text.language import language_code

ALGORITHM_VERSION = 5
"""Raise it whenever the same data would give another model, so that cached models are not reused."""
MINILM = "all-MiniLM-L6-v2"


@dataclass(frozen=True, slots=True)
class TrainingSettings:
    language: str | None = None
    """`None` takes the training file's own."""
    intent_cost: float = 1.0
    """The SVM's C: higher fits the samples more closely."""
    embeddings: str | None = None
    """`MINILM` adds that model's sentence vectors to the intent features."""

    def language_for(self, dataset: Dataset) -> str:
        return language_code(self.language or dataset.language)
