"""The scores as `rasa test nlu` counts them: fallbacks undone, entities per token, values not compared."""

from mtt_tui.scoring.rasa_view.report import NO_ENTITY, Choice, Evaluation, Example, LabelReport, label_report
from mtt_tui.scoring.rasa_view.view import RasaView, rasa_view

__all__ = [
    "NO_ENTITY",
    "Choice",
    "Evaluation",
    "Example",
    "LabelReport",
    "RasaView",
    "label_report",
    "rasa_view",
]
