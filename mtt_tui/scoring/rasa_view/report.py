"""Rasa's classification report, the same for intents, responses, entity tokens and actions."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import fsum
from typing import Generic, TypeVar

from mtt_tui.model.answers import Prediction
from mtt_tui.model.cases import Annotation, Json

RATES = ("precision", "recall", "f1-score")
TOTALS = ("accuracy", "macro avg", "weighted avg", "micro avg")
MOST_CONFUSIONS = 3

Row = dict[str, Json]
NO_ENTITY = "no_entity"

Item = TypeVar("Item")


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
