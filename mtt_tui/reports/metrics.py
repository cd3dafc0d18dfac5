"""The numbers of `overview.json` by their dotted keys, known before any run exists."""

import re
from collections.abc import Mapping
from enum import Enum, auto

from mtt_tui.diagnosis.intervals import INTERVAL_KEYS
from mtt_tui.diagnosis.root_causes.robustness import robustness_json
from mtt_tui.model.cases import REVIEW_STATES
from mtt_tui.runs.effort import Effort
from mtt_tui.runs.scored import MAIN_TOTALS
from mtt_tui.scoring.rasa_view import rasa_view
from mtt_tui.scoring.tally import Tally
from mtt_tui.scoring.values import flattened


class Unit(Enum):
    COUNT = auto()
    SHARE = auto()
    ERROR_RATE = auto()
    """Insertions can take it past 100%."""
    SECONDS = auto()
    AMOUNT = auto()


Metrics = Mapping[str, Unit]

_RASA_RATE = re.compile(r"rasa\.(?:intent|response_selection|entities\..+)\.(?:accuracy|f1|precision)")
_RASA_COUNTS = frozenset(f"rasa.{name}" for name, value in rasa_view(()).summary().items() if value == 0)


class _Metrics(dict[str, Unit]):
    """Lists what every run has, and also knows Rasa's view, whose extractors only the answers name."""

    def __contains__(self, key: object) -> bool:
        return super().__contains__(key) or key in _RASA_COUNTS or bool(_RASA_RATE.fullmatch(str(key)))

    def __missing__(self, key: str) -> Unit:
        if key not in self:
            raise KeyError(key)
        return Unit.COUNT if key in _RASA_COUNTS else Unit.SHARE


def _metrics() -> Metrics:
    # With no cases, every count is 0 and every rate is null.
    totals = dict(Tally().summary())
    main = {key: totals[key] for key in MAIN_TOTALS}
    empty = {
        **totals,
        "known": {"failures": 0, "new_failures": 0, "lapsed": 0},
        "not_asked": 0,
        **Effort().summary(),
        "repeats": {"times": 0, "count": 0, "changed": 0, "flipped": 0, "changed_rate": None},
        "drafted": dict.fromkeys(REVIEW_STATES, 0),
        "skipped_rows": 0,
        "training_overlap": {"count": 0, "without": main},
        "vocabulary": {"count": 0, "wrongly_heard": 0},
        "perfect_text": {
            "count": 0,
            **dict.fromkeys(("pass_rate", "intent_accuracy")),
            **dict.fromkeys(("end_to_end_pass_rate", "end_to_end_intent_accuracy")),
        },
        "value_overlap": {"values": 0, "seen": 0, "unseen": 0, "seen_recall": None, "unseen_recall": None},
        "coverage": {kind: {"count": 0, "rate": None} for kind in ("intents", "actions")},
        "suspects": {"count": 0},
        "robustness": robustness_json(None),
        "intervals": {key: {"low": None, "high": None} for key in INTERVAL_KEYS},
    }
    return {key: _unit(key, value) for key, value in flattened(empty).items()}


def _unit(key: str, empty: object) -> Unit:
    if empty == 0:
        return Unit.COUNT
    if key.startswith(("latency.", "tokens.", "cost.")):
        return Unit.SECONDS if key.startswith("latency.") else Unit.AMOUNT
    return Unit.ERROR_RATE if "word_error_rate" in key else Unit.SHARE


METRICS: Metrics = _Metrics(_metrics())
