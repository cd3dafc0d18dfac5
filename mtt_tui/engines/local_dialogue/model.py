"""A trained dialogue model: its policies, the order in which they decide, and its classifier."""

import math
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from mtt_tui.engines.conversation import REJECTED, slots_from_entities
from mtt_tui.engines.local_dialogue.rules import RuleStep, compile_rules, first_applying
from mtt_tui.engines.local_dialogue.states import State, Tracker, Window, action_name
from mtt_tui.engines.local_nlu.config import DialogueSettings
from mtt_tui.model.answers import ActionChoice, Reading
from mtt_tui.model.dataset import Bot
from mtt_tui.model.stories import LISTEN, BotAction, Domain, Step, Story, StoryEvent, UserTurn

_COST = 10
_FADING = 0.5
"""What a state weighs beside the one after it."""
_BIAS = "bias"
FALLBACK = "action_default_fallback"
_RANKED = 5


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


@dataclass(frozen=True, slots=True)
class DialogueModel:
    domain: Domain
    settings: DialogueSettings
    rules: tuple[RuleStep, ...]
    memory: Mapping[Window, Counter[str]]
    """How often the stories have each action after these states."""
    classifier: Classifier | None

    def predict(self, history: Sequence[Step]) -> ActionChoice:
        tracker = Tracker(self.domain, history)
        window = tracker.window(self.settings.max_history)
        guesses = self.classifier.rank(window) if self.classifier else []
        for policy, readings in (*self._opinions(tracker, window), ("classifier", guesses)):
            if ranking := [reading for reading in readings if reading.intent != tracker.just_rejected]:
                best = ranking[0]
                if best.confidence == 1:
                    # A certain policy has no second choice, so the classifier supplies the runners-up.
                    ranking[1:] = [g for g in guesses if g.intent not in (best.intent, tracker.just_rejected)]
                return ActionChoice(best.intent, best.confidence, policy, tuple(ranking[:_RANKED]))
        return ActionChoice(FALLBACK, None, "fallback")

    def _opinions(self, tracker: Tracker, window: Window) -> Iterator[tuple[str, list[Reading]]]:
        if action := tracker.form_action():
            yield "form", [Reading(action, 1.0)]
        rule = first_applying(self.rules, tracker)
        form = tracker.state.form
        if rule and rule.action == LISTEN and form and rule.patterns[-1].form is None:
            # A rule that interrupted a form hands back to it, unless a story goes on otherwise.
            yield "memory", self._recall(window, len(window))
            yield "form", [Reading(form, 1.0)]
        if rule:
            yield "rules", [Reading(rule.action, 1.0)]
        yield "memory", self._recall(window, 1)

    def _recall(self, window: Window, shortest: int) -> list[Reading]:
        """Only a story's opening is stored in fewer states, so a shorter match is that story begun afresh."""
        for length in range(len(window), shortest - 1, -1):
            if actions := self.memory.get(window[-length:]):
                ranked = sorted(actions.items(), key=lambda pair: (-pair[1], pair[0]))
                return [Reading(action, count / actions.total()) for action, count in ranked]
        return []


def train_dialogue(bot: Bot, settings: DialogueSettings) -> DialogueModel:
    memory: defaultdict[Window, Counter[str]] = defaultdict(Counter)
    for story in bot.stories.stories:
        for tracker, action in decisions(story, bot.domain):
            memory[tracker.window(settings.max_history)][action] += 1
    rules = compile_rules(bot.stories.rules, bot.domain)
    classifier = train_classifier(memory) if settings.classifier else None
    return DialogueModel(bot.domain, settings, rules, dict(memory), classifier)


def decisions(story: Story, domain: Domain) -> Iterator[tuple[Tracker, str]]:
    """Each action that a form does not decide alone, with the tracker as a replay has it just before."""
    tracker = Tracker(domain)
    for index, step in enumerate(story.steps):
        if isinstance(step, BotAction) and index > 0:
            action, wanted = action_name(step), tracker.form_action()
            if wanted != action:
                if wanted not in (None, LISTEN):
                    tracker.apply(StoryEvent(REJECTED, wanted))
                yield tracker, action
        tracker.apply(step)
        if isinstance(step, UserTurn):
            for event in slots_from_entities(step.entities, domain):
                tracker.apply(event)
