"""The curve of thresholds in rows and in words, the same in the terminal, the page and the app."""

import math
from collections.abc import Iterator

from mtt_tui.diagnosis.thresholds import USUAL_AIM, Curve
from mtt_tui.engines.registry import nlu_abilities
from mtt_tui.reports.tables import ViewRow
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.scoring.tally import rate
from mtt_tui.text.display import counted

BANDS = 10


def bands(curve: Curve) -> Iterator[ViewRow]:
    """Each has its own answers, and the rates with a threshold at its low end."""
    for step in range(BANDS) if curve.has_confidences else ():
        low, high = step / BANDS, (step + 1) / BANDS
        own = curve.every.between(low, high if high < 1 else math.inf)
        right, accepted = sum(point.is_right for point in own), curve.every.split(low)
        values = {
            "band": f"{low:.1f}-{high:.1f}",
            "threshold": low,
            "high": high,
            "right": right,
            "wrong": len(own) - right,
            "coverage": rate(accepted.right + accepted.wrong, len(curve.every)),
            "precision": rate(accepted.right, accepted.right + accepted.wrong),
            **curve.rates(low),
        }
        yield ViewRow(f"confidence {low:.1f} to {high:.1f}", values, sorted(point.position for point in own))


def aim_words(aim: float) -> str:
    return f"at most {aim:.0%} wrongly accepted"


def suggestion_words(curve: Curve, aim: float = USUAL_AIM) -> str:
    reject, confirm = curve.suggestion(aim)
    best = f"Rejecting under {reject:g}" if reject else "Rejecting nothing"
    best += " gets the most of these intents right"
    if confirm is None:
        return f"{best}. No threshold gives {aim_words(aim)}."
    if confirm == reject:
        return f"{best}, with {aim_words(aim)}."
    return f"{best}. For {aim_words(aim)}, also confirm or reject under {confirm:g}."


def undone_words(curve: Curve) -> str:
    undone = counted(curve.undone, "fallback")
    return f"Rasa's own threshold is left out: {undone} count as the intent beneath." if curve.undone else ""


def engine_advice(run: ScoredRun, reject: float, confirm: float | None) -> str:
    values = {"reject": f"{reject:g}", "confirm": f"{max(reject, confirm or 0):g}"}
    return nlu_abilities(run.record.spec).thresholds.format(**values)


def curve_words(run: ScoredRun, curve: Curve) -> str:
    if not curve.has_confidences:
        return ""
    reject, confirm = curve.suggestion()
    advice = engine_advice(run, reject, confirm) if reject else ""
    return " ".join(filter(None, (undone_words(curve), suggestion_words(curve), advice)))
