"""Ranks the intents of a sentence, with NumPy alone."""

from dataclasses import dataclass

import numpy as np

from mtt_tui.engines.local_nlu.intent_features import Featuriser
from mtt_tui.engines.local_nlu.sentences import Floats, Sentence
from mtt_tui.model.answers import Reading

RANKING_LENGTH = 10


@dataclass(frozen=True, slots=True, eq=False)
class IntentClassifier:
    names: tuple[str, ...]
    featuriser: Featuriser
    weights: Floats
    """A row for each feature and a last one for the bias; a column for each intent."""
    scale: float
    """Multiplies the margins so that their softmax is the chance of being right."""

    def rank(self, sentence: Sentence) -> tuple[Reading, ...]:
        if not self.names or not sentence.text.strip():
            return ()
        columns, values = self.featuriser.vector(sentence)
        # Not `@`: BLAS adds in an order that depends on how many threads it has.
        margins = (np.einsum("i,ij->j", values, self.weights[columns]) + self.weights[-1]).astype(float)
        # With nothing familiar in the text, the bias alone would look like evidence.
        odds = np.exp((margins - margins.max()) * (self.scale if len(columns) else 0))
        best = np.argsort(-margins, kind="stable")[:RANKING_LENGTH]
        confidences = (odds[best] / odds.sum()).round(6).tolist()
        return tuple(Reading(self.names[i], c) for i, c in zip(best.tolist(), confidences, strict=True))
