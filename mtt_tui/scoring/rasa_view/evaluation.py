"""What each of Rasa's evaluations consists of."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from mtt_tui.model.answers import Prediction
from mtt_tui.model.cases import Annotation
from mtt_tui.scoring.rasa_view.report import LabelReport

NO_ENTITY = "no_entity"

Item = TypeVar("Item")


@dataclass(frozen=True, slots=True)
class Choice:
    """An intent or a response, as expected and as predicted."""

    text: str
    expected: str
    got: str
    confidence: float | None


@dataclass(frozen=True, slots=True)
class Example:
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
