"""Logistic regression over the last states, for what no rule or story covers."""

import math
import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from mtt_tui.engines.local_dialogue.states import State, Window
from mtt_tui.model.answers import Reading

_COST = 10
_FADING = 0.5
"""What a state weighs beside the one after it."""
_BIAS = "bias"


@dataclass(frozen=True, slots=True)
class Classifier:
    actions: Sequence[str]
    weights: Mapping[str, Sequence[float]]
    """For each feature, one weight for each action."""

    def rank(self, window: Window) -> list[Reading]:
        scores = [0.0] * len(self.actions)
        for feature, value in _features(window).items():
            for index, weight in enumerate(self.weights.get(feature, ())):
                scores[index] += value * weight
        best = max(scores)
        odds = [math.exp(score - best) for score in scores]
        total = sum(odds)
        ranked = sorted(zip(self.actions, odds, strict=True), key=lambda pair: -pair[1])
        return [Reading(action, share / total) for action, share in ranked]


def train_classifier(seen: Mapping[Window, Counter[str]]) -> Classifier | None:
    """`None` where there are not two actions to tell apart."""
    examples = sorted((window, action) for window, actions in seen.items() for action in actions)
    if len({action for _, action in examples}) < 2:
        return None

    import numpy as np
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import LogisticRegression
    from threadpoolctl import threadpool_limits  # type: ignore[import-untyped, unused-ignore]

    vectoriser = DictVectorizer()
    rows = vectoriser.fit_transform([_features(window) for window, _ in examples])
    regression = LogisticRegression(C=_COST, fit_intercept=False, max_iter=1000)
    # One thread adds up in one order, which keeps the model the same.
    with threadpool_limits(1), warnings.catch_warnings():
        # A small bot has about as many actions as examples, which scikit-learn takes for a mistake.
        warnings.filterwarnings("ignore", "The number of unique classes")
        regression.fit(rows, [action for _, action in examples])
    weights = regression.coef_
    if len(weights) == 1:
        # For two classes, scikit-learn gives only the second's weights.
        weights = np.vstack([np.zeros_like(weights), weights])
    by_feature = dict(zip(vectoriser.feature_names_, weights.T.round(4).tolist(), strict=True))
    return Classifier(regression.classes_.tolist(), by_feature)


def _features(window: Window) -> dict[str, float]:
    features = {_BIAS: 1.0}
    for age, state in enumerate(reversed(window)):
        features |= {f"{age} {fact}": _FADING**age for fact in _facts(state)}
    # A linear model cannot combine facts itself, and what "yes" leads to depends on the question.
    present = window[-1]
    context = [*_facts(present), *(f"before {state.action}" for state in window[-2:-1])]
    for fact in context:
        features[f"after {present.action}, {fact}"] = 1.0
        features[f"after {present.action}, intent {present.intent}, {fact}"] = 1.0
    return features


def _facts(state: State) -> list[str]:
    return [
        f"action {state.action}",
        f"intent {state.intent}",
        f"form {state.form}",
        *(f"entity {entity}" for entity in state.entities),
        *(f"slot {name} {feature}" for name, feature in state.slots),
    ]
