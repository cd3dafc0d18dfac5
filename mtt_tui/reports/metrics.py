"""The numbers of `overview.json` by their dotted keys, known before any run exists."""

from collections.abc import Mapping
from enum import Enum, auto

from mtt_tui.model.cases import Json
from mtt_tui.scoring.tally import Tally
from mtt_tui.triage.intervals import INTERVAL_KEYS


class Unit(Enum):
    COUNT = auto()
    SHARE = auto()
    ERROR_RATE = auto()
    """Insertions can take it past 100%."""


Metrics = Mapping[str, Unit]


def flattened(figures: Mapping[str, Json], prefix: str = "") -> dict[str, Json]:
    flat: dict[str, Json] = {}
    for name, value in figures.items():
        flat |= flattened(value, f"{prefix}{name}.") if isinstance(value, dict) else {prefix + name: value}
    return flat


def _metrics() -> Metrics:
    # With no cases, every count is 0 and every rate is null.
    totals = Tally().summary()
    main = {key: totals[key] for key in ("pass_rate", "transactions", "intent", "entities")}
    empty = {
        **totals,
        "known": {"failures": 0, "new_failures": 0, "lapsed": 0},
        "not_asked": 0,
        "skipped_rows": 0,
        "training_overlap": {"count": 0, "without": main},
        "perfect_text": {
            "count": 0,
            **dict.fromkeys(("pass_rate", "intent_accuracy")),
            **dict.fromkeys(("end_to_end_pass_rate", "end_to_end_intent_accuracy")),
        },
        "value_overlap": {"values": 0, "seen": 0, "unseen": 0, "seen_recall": None, "unseen_recall": None},
        "suspects": {"count": 0},
        "intervals": {key: {"low": None, "high": None} for key in INTERVAL_KEYS},
    }
    return {
        key: Unit.COUNT if value == 0 else Unit.ERROR_RATE if "word_error_rate" in key else Unit.SHARE
        for key, value in flattened(empty).items()
    }


METRICS = _metrics()
