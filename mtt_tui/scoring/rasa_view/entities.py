"""Entities as Rasa scores them: token by token, and each extractor against all annotations."""

from collections.abc import Sequence
from dataclasses import replace

from mtt_tui.model.answers import Entity, Prediction
from mtt_tui.model.cases import Case
from mtt_tui.scoring.rasa_view.report import NO_ENTITY, Evaluation, Example, label_report
from mtt_tui.scoring.rasa_view.tokens import mention_on, placed_annotations, placed_entities, tokens_of
from mtt_tui.scoring.rules import Rules
from mtt_tui.scoring.values import values_agree
from mtt_tui.text.spans import Locator

PRETRAINED_EXTRACTORS = frozenset(
    ("DucklingEntityExtractor", "DucklingHTTPExtractor", "SpacyEntityExtractor")
)
UNNAMED_EXTRACTOR = "EntityExtractor"
"""Stands for an engine that does not say what found its entities."""


def extractor_of(entity: Entity) -> str:
    return entity.extractor or UNNAMED_EXTRACTOR


def example_of(case: Case, prediction: Prediction, language: str) -> Example | None:
    """`None` if some entity's tokens cannot be told."""
    if not case.entities and not prediction.entities:
        return Example((), prediction)
    locator = Locator(case.text, prediction.text, language)
    annotations = placed_annotations(case.entities or (), locator)
    found = placed_entities(
        [e for e in prediction.entities if e.extractor not in PRETRAINED_EXTRACTORS], locator
    )
    if annotations is None or found is None:
        return None
    return Example(
        annotations, prediction if found == prediction.entities else replace(prediction, entities=found)
    )


def evaluate_extractor(extractor: str, examples: Sequence[Example], rules: Rules) -> Evaluation[Example]:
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


def value_mismatches(example: Example, rules: Rules) -> int:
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
