"""Entities as Rasa scores them: token by token, and each extractor against all annotations."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import regex

from mtt_tui.model.answers import Entity, Prediction
from mtt_tui.model.cases import Annotation, Case
from mtt_tui.scoring.rasa_view.report import NO_ENTITY, EntityExample, Evaluation, label_report
from mtt_tui.scoring.rules import Rules
from mtt_tui.scoring.values import found_words, values_agree
from mtt_tui.text.spans import Locator, Span

PRETRAINED_EXTRACTORS = frozenset(
    ("DucklingEntityExtractor", "DucklingHTTPExtractor", "SpacyEntityExtractor")
)
UNNAMED_EXTRACTOR = "EntityExtractor"
"""Stands for an engine that does not say what found its entities."""
Mention = TypeVar("Mention", Annotation, Entity)

# What is left of a run of non-blanks without the punctuation and emoji at its edges; a number keeps its sign.
_WORD = regex.compile(r"(?:[-+](?=\d))?[\w#@&](?<![\u200d\ufe0f])(?:\S*[\w#@&](?<![\u200d\ufe0f]))?")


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
