"""The intent figures that Rasa gives for a fold or a cell."""

from collections.abc import Iterable
from dataclasses import replace

from mtt_tui.model.answers import NoAnswer, Prediction
from mtt_tui.model.cases import Case
from mtt_tui.scoring.rasa_view import Choice, Evaluation, rasa_view


def intent_evaluation(
    pairs: Iterable[tuple[Case, Prediction | NoAnswer | None]],
) -> Evaluation[Choice] | None:
    """Where all the data is one retrieval intent, its responses take the place of intents."""
    view = rasa_view((replace(case, entities=None), answer) for case, answer in pairs)
    return view.intents or view.responses


def rasa_figures(evaluation: Evaluation[Choice] | None) -> dict[str, float | None]:
    found = evaluation.report.summary() if evaluation else {}
    names = {"accuracy": "accuracy", "weighted_f1": "f1", "weighted_precision": "precision"}
    return {ours: found.get(theirs) for ours, theirs in names.items()}
