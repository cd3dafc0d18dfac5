"""Ranks the intents of a sentence, with NumPy alone."""

from dataclasses import dataclass

import numpy as np

from mtt_tui.engines.local_nlu.intent_features import Featuriser
from mtt_tui.engines.local_nlu.sentences import Sentence
from mtt_tui.engines.local_nlu.weights import Weights, margins
from mtt_tui.model.answers import Reading

RANKING_LENGTH = 10


@dataclass(frozen=True, slots=True, eq=False)
class IntentClassifier:
    names: tuple[str, ...]
    featuriser: Featuriser
    weights: Weights
    """As a table, a row for each feature and a last one for the bias; a column for each intent."""
    scale: float
    """Multiplies the margins so that their softmax is the chance of being right."""

    def rank(self, sentence: Sentence) -> tuple[Reading, ...]:
        if not self.names or not sentence.text.strip():
            return ()
        columns, _ = vector = self.featuriser.vector(sentence)
        scores = margins(self.weights, vector)
        # With nothing familiar in the text, the bias alone would look like evidence.
        odds = np.exp((scores - scores.max()) * (self.scale if len(columns) else 0))
        best = np.argsort(-scores, kind="stable")[:RANKING_LENGTH]
        confidences = (odds[best] / odds.sum()).round(6).tolist()
        return tuple(Reading(self.names[i], c) for i, c in zip(best.tolist(), confidences, strict=True))
