"""The names by which data and engines say that a message fits no intent."""

from collections.abc import Iterable
from functools import lru_cache

from mtt_tui.model.cases import base_intent

DEFAULT_REJECT_INTENT = "NO_INTENT"

# What Rasa, CLINC, Azure, Mix, Lex, Dialogflow and Watson call it. Of two in one file, the earlier is meant.
_NAMES = (
    "outofscope",
    "oos",
    "outofdomain",
    "none",
    "nointent",
    "nomatch",
    "nlufallback",
    "fallback",
    "fallbackintent",
    "amazonfallbackintent",
    "defaultfallbackintent",
    "defaultnegativeintent",
    "irrelevant",
    "systemoutofdomain",
)


@lru_cache(maxsize=1 << 12)
def _rank(intent: str) -> int | None:
    letters = "".join(filter(str.isalnum, base_intent(intent).lower()))
    return _NAMES.index(letters) if letters in _NAMES else None


def is_reject_name(intent: str) -> bool:
    return _rank(intent) is not None


def is_fallback_name(intent: str) -> bool:
    """Whether it is what an engine says when it gives up, and not a label that people would write."""
    return (rank := _rank(intent)) is not None and ("fallback" in _NAMES[rank] or _NAMES[rank] == "nomatch")


def reject_intent_among(intents: Iterable[str]) -> str | None:
    ranked = [(rank, base_intent(intent)) for intent in intents if (rank := _rank(intent)) is not None]
    return min(ranked)[1] if ranked else None
