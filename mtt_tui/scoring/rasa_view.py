"""The scores as `rasa test nlu` counts them: fallbacks undone, entities per token, values not compared."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import fsum
from typing import Generic, TypeVar

import regex

from mtt_tui.config.options import ScoringOptions
from mtt_tui.model.annotations import Annotation, Json
from mtt_tui.model.answers import Entity, NoAnswer, Prediction, Reading
from mtt_tui.model.cases import Case, base_intent
from mtt_tui.model.modes import Mode
from mtt_tui.scoring.rules import Rules
from mtt_tui.scoring.values import found_words, values_agree
from mtt_tui.text.spans import Locator, Span

RATES = ("precision", "recall", "f1-score")
TOTALS = ("accuracy", "macro avg", "weighted avg", "micro avg")
MOST_CONFUSIONS = 3

Row = dict[str, Json]
NO_ENTITY = "no_entity"

Item = TypeVar("Item")
PRETRAINED_EXTRACTORS = frozenset(
    ("DucklingEntityExtractor", "DucklingHTTPExtractor", "SpacyEntityExtractor")
)
UNNAMED_EXTRACTOR = "EntityExtractor"
"""Stands for an engine that does not say what found its entities."""
Mention = TypeVar("Mention", Annotation, Entity)

# What is left of a run of non-blanks without the punctuation and emoji at its edges; a number keeps its sign.
_WORD = regex.compile(r"(?:[-+](?=\d))?[\w#@&](?<![\u200d\ufe0f])(?:\S*[\w#@&](?<![\u200d\ufe0f]))?")
FALLBACK = "nlu_fallback"
DEFAULT_SELECTOR = "default"
FEWEST_LABELS = 2

Answered = Sequence[tuple[Case, Prediction]]


@dataclass(frozen=True, slots=True)
class LabelReport:
    cells: Mapping[tuple[str, str], int]
    """The confusion matrix, by true and predicted label, without its zeros."""
    rows: Mapping[str, Row]
    """One for each true label. A label that is only ever predicted costs recall alone."""
    averages: Mapping[str, Row]
    excluded: str | None = None

    @property
    def labels(self) -> list[str]:
        return sorted({label for cell in self.cells for label in cell})

    @property
    def count(self) -> int:
        return sum(self.cells.values())

    @property
    def accuracy(self) -> float | None:
        right = sum(count for (true, got), count in self.cells.items() if true == got)
        return right / self.count if self.cells else None

    def summary(self) -> dict[str, Json]:
        """The three figures that Rasa prints. Its F1 and precision are weighted by support."""
        weighted = self.averages.get("weighted avg", {})
        return {
            "accuracy": self.accuracy,
            "f1": weighted.get("f1-score"),
            "precision": weighted.get("precision"),
        }

    def as_json(self, *, confused_with: bool = True) -> dict[str, Json]:
        """The content of a `*_report.json`. Story reports have no `confused_with`."""
        if not self.rows:
            return {}
        extra = self._confusions() if confused_with else {}
        # Rows share one object with the totals, so a label of the same name has to give way.
        rows = {
            f"{label} (label)" if label in TOTALS else label: row | extra.get(label, {})
            for label, row in self.rows.items()
        }
        return {**rows, "accuracy": self.accuracy, **self.averages}

    def _confusions(self) -> dict[str, Row]:
        import numpy as np

        labels, found = self.labels, {}
        for true in self.rows:
            counts = [self.cells.get((true, got), 0) for got in labels]
            # Ties fall as the plain introsort of Rasa's NumPy leaves them. Newer versions keep that sort
            # for long doubles, and use one that depends on the processor for integers.
            order = np.argsort(np.array(counts, dtype=np.longdouble))[::-1]
            # The diagonal takes one of the places.
            largest = ((labels[index], counts[index]) for index in order[:MOST_CONFUSIONS])
            others = {got: count for got, count in largest if count and got not in (true, self.excluded)}
            found[true] = {"confused_with": others}
        return found


def label_report(pairs: Iterable[tuple[str | None, str | None]], exclude: str | None = None) -> LabelReport:
    """From (true, predicted) labels. `exclude` gets no row, but counts in the accuracy and the matrix."""
    cells = Counter((true or "", got or "") for true, got in pairs)
    support: Counter[str] = Counter()
    predicted: Counter[str] = Counter()
    for (true, got), count in cells.items():
        support[true] += count
        predicted[got] += count
    labels = sorted(support.keys() - {exclude})
    rows = {label: _row(cells[label, label], predicted[label], support[label]) for label in labels}
    if not rows:
        return LabelReport(cells, {}, {}, exclude)
    total = sum(support[label] for label in labels)
    averages = {
        "macro avg": _mean(rows, dict.fromkeys(labels, 1)) | {"support": total},
        "weighted avg": _mean(rows, {label: support[label] for label in labels}) | {"support": total},
        "micro avg": _row(sum(cells[x, x] for x in labels), sum(predicted[x] for x in labels), total),
    }
    return LabelReport(cells, rows, averages, exclude)


def _row(right: int, predicted: int, support: int) -> Row:
    precision, recall = right / predicted if predicted else 0.0, right / support
    f1 = 2 * precision * recall / (precision + recall) if right else 0.0
    return {"precision": precision, "recall": recall, "f1-score": f1, "support": support}


def _mean(rows: Mapping[str, Row], weights: Mapping[str, int]) -> Row:
    total = sum(weights.values())
    return {rate: fsum(row[rate] * weights[label] for label, row in rows.items()) / total for rate in RATES}


@dataclass(frozen=True, slots=True)
class Choice:
    """An intent or a response, as expected and as predicted."""

    text: str
    expected: str
    got: str
    confidence: float | None


@dataclass(frozen=True, slots=True)
class EntityExample:
    """An utterance of the entity evaluation."""

    annotations: tuple[Annotation, ...]
    """With offsets into the prediction's text."""
    prediction: Prediction
    """Without the entities of pretrained extractors."""


@dataclass(frozen=True, slots=True)
class Evaluation(Generic[Item]):
    report: LabelReport
    errors: Sequence[Item]
    successes: Sequence[Item]
    """An utterance with one entity right and another wrong is in both lists."""
    right_confidences: Sequence[float]
    wrong_confidences: Sequence[float]


def extractor_of(entity: Entity) -> str:
    return entity.extractor or UNNAMED_EXTRACTOR


def example_of(case: Case, prediction: Prediction, language: str) -> EntityExample | None:
    """`None` if some entity's tokens cannot be told."""
    if not case.entities and not prediction.entities:
        return EntityExample((), prediction)
    locator = Locator(case.text, prediction.text, language)
    annotations = placed_annotations(case.entities or (), locator)
    found = placed_entities(
        [e for e in prediction.entities if e.extractor not in PRETRAINED_EXTRACTORS], locator
    )
    if annotations is None or found is None:
        return None
    return EntityExample(
        annotations, prediction if found == prediction.entities else replace(prediction, entities=found)
    )


def evaluate_extractor(
    extractor: str, examples: Sequence[EntityExample], rules: Rules
) -> Evaluation[EntityExample]:
    labels: list[tuple[str, str]] = []
    errors, successes = [], []
    right: list[float] = []
    wrong: list[float] = []
    for example in examples:
        own = [entity for entity in example.prediction.entities if extractor_of(entity) == extractor]
        tokens = tokens_of(example.prediction)
        if not own and not example.annotations:
            labels += [(NO_ENTITY, NO_ENTITY)] * len(tokens)
            continue
        pairs = []
        for token in tokens:
            annotation, entity = mention_on(token, example.annotations), mention_on(token, own)
            true = annotation.label if annotation else NO_ENTITY
            got = rules.entity_name(entity) if entity else NO_ENTITY
            pairs.append((true, got))
            if entity and entity.confidence is not None:
                (right if true == got else wrong).append(entity.confidence)
        labels += pairs
        if any(true != got for true, got in pairs):
            errors.append(example)
        if any(true == got != NO_ENTITY for true, got in pairs):
            successes.append(example)
    return Evaluation(label_report(labels, NO_ENTITY), errors, successes, right, wrong)


def value_mismatches(example: EntityExample, rules: Rules) -> int:
    """How many annotations Rasa counts as right although every entity on their words has another value."""
    count = 0
    for annotation in example.annotations:
        alike = [
            entity
            for entity in example.prediction.entities
            if (entity.start, entity.end) == (annotation.start, annotation.end)
            and rules.entity_name(entity) == annotation.label
        ]
        count += bool(alike) and not any(values_agree(annotation, entity, rules) for entity in alike)
    return count


def tokens_of(prediction: Prediction) -> Sequence[Span]:
    """The engine's own tokens, else close to those of Rasa's WhitespaceTokenizer."""
    if prediction.tokens is not None:
        return prediction.tokens
    return [word.span() for word in _WORD.finditer(prediction.text)] or [(0, len(prediction.text))]


def placed_annotations(annotations: Sequence[Annotation], locator: Locator) -> tuple[Annotation, ...] | None:
    return _placed(annotations, [locator.expected(one, one.words) for one in annotations])


def placed_entities(entities: Sequence[Entity], locator: Locator) -> tuple[Entity, ...] | None:
    """An entity that no words stand for, such as one from a custom extractor, is on no token."""
    if all(entity.start is not None or entity.extractor for entity in entities):
        return tuple(entities)
    return _placed(entities, [locator.found(replace(one, literal=found_words(one))) for one in entities])


def mention_on(token: Span, mentions: Sequence[Mention]) -> Mention | None:
    """The mention that shares most characters with the token; the first on a tie."""
    best, most = None, 0
    for mention in mentions:
        if mention.start is not None and mention.end is not None:
            shared = min(token[1], mention.end) - max(token[0], mention.start)
            if shared > most:
                best, most = mention, shared
    return best


def _placed(mentions: Sequence[Mention], places: Sequence[list[Span]]) -> tuple[Mention, ...] | None:
    """`None` if the words of a mention are absent, or if choosing among their places would be a guess."""
    placed = []
    for index, (mention, spans) in enumerate(zip(mentions, places, strict=True)):
        if len(spans) != 1:
            alike = [
                i for i, other in enumerate(places) if other == spans and mentions[i].label == mention.label
            ]
            if len(alike) != len(spans):
                return None
            spans = [spans[alike.index(index)]]
        start, end = spans[0]
        unmoved = (start, end) == (mention.start, mention.end)
        placed.append(mention if unmoved else replace(mention, start=start, end=end))
    return tuple(placed)


@dataclass(frozen=True, slots=True)
class RasaView:
    intents: Evaluation[Choice] | None
    """`None` with fewer than two intents in the truth, as in Rasa."""
    responses: Evaluation[Choice] | None
    """`None` with fewer than two retrieval intents."""
    entities: Mapping[str, Evaluation[EntityExample]]
    """By extractor."""
    unanswered: int
    unlocated: int
    """Cases left out of the entity reports, since an entity's words were not found in the text."""
    fallbacks: int
    """Answers that users would meet as `nlu_fallback`."""
    fallbacks_counted_right: int
    value_mismatches: int

    def summary(self) -> dict[str, Json]:
        return {
            "intent": self.intents and self.intents.report.summary(),
            "response_selection": self.responses and self.responses.report.summary(),
            "entities": {name: found.report.summary() for name, found in self.entities.items()},
            "fallbacks": self.fallbacks,
            "fallbacks_counted_right": self.fallbacks_counted_right,
            "value_mismatches": self.value_mismatches,
            "unanswered": self.unanswered,
            "unlocated": self.unlocated,
        }


def rasa_view(
    pairs: Iterable[tuple[Case, Prediction | NoAnswer | None]], scoring: ScoringOptions | None = None
) -> RasaView:
    """A case with no answer is in no figure. `scoring` bears only on finding words and comparing values."""
    pairs = list(pairs)
    cases = [case for case, _ in pairs]
    answered = [(case, answer) for case, answer in pairs if isinstance(answer, Prediction)]
    rules = Rules(scoring or ScoringOptions(), Mode.NLU, cases)
    intents = {case.intent for case in cases if case.intent}
    has_intents = len({base_intent(name) for name in intents}) >= FEWEST_LABELS
    has_responses = sum("/" in name for name in intents) >= FEWEST_LABELS
    annotated = [p for p in answered if p[0].entities is not None] if any(c.entities for c in cases) else []
    examples = [found for case, answer in annotated if (found := example_of(case, answer, rules.language))]
    extractors = sorted({extractor_of(entity) for found in examples for entity in found.prediction.entities})
    fallbacks = [(case, answer) for case, answer in answered if answer.intent == FALLBACK]
    return RasaView(
        intents=_evaluate(_intents(answered)) if has_intents else None,
        responses=_evaluate(_responses(answered)) if has_responses else None,
        entities={name: evaluate_extractor(name, examples, rules) for name in extractors},
        unanswered=len(pairs) - len(answered),
        unlocated=len(annotated) - len(examples),
        fallbacks=len(fallbacks),
        fallbacks_counted_right=sum(
            c.got == c.expected != FALLBACK for c in _intents(fallbacks) if has_intents
        ),
        value_mismatches=sum(value_mismatches(example, rules) for example in examples),
    )


def _intents(answered: Answered) -> list[Choice]:
    choices = []
    for case, answer in answered:
        if case.intent:
            top = beneath_fallback(answer)
            choices.append(
                Choice(answer.text, base_intent(case.intent), base_intent(top.intent), top.confidence)
            )
    return choices


def beneath_fallback(answer: Prediction) -> Reading:
    if answer.intent == FALLBACK and len(answer.ranking) > 1:
        return answer.ranking[1]
    return Reading(answer.intent or "", answer.confidence)


def _responses(answered: Answered) -> list[Choice]:
    choices = []
    for case, answer in answered:
        if case.intent and "/" in case.intent:
            chosen = _response(answer, base_intent(case.intent))
            choices.append(Choice(answer.text, case.intent, chosen.intent, chosen.confidence))
    return choices


def _response(answer: Prediction, base: str) -> Reading:
    """What the selector of the true intent chose, whatever intent was predicted."""
    if selectors := dict(answer.responses):
        return selectors.get(base) or selectors.get(DEFAULT_SELECTOR) or Reading("", 0.0)
    # An engine without selectors ranks the full intents themselves.
    readings = (Reading(answer.intent or "", answer.confidence), *answer.ranking)
    return next((one for one in readings if one.intent.startswith(f"{base}/")), Reading("", 0.0))


def _evaluate(choices: Sequence[Choice]) -> Evaluation[Choice]:
    errors = [choice for choice in choices if choice.got != choice.expected]
    successes = [choice for choice in choices if choice.got == choice.expected]
    right, wrong = ([c.confidence for c in some if c.confidence is not None] for some in (successes, errors))
    return Evaluation(label_report((c.expected, c.got) for c in choices), errors, successes, right, wrong)
