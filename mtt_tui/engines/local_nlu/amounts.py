"""Finds English amounts of money among normalised words, and gives them Mix's value."""

import re

from mtt_tui.engines.local_nlu.phrases import Candidate, Words
from mtt_tui.model.annotations import Json

AMOUNT = "nuance_AMOUNT"
NUMBER, UNIT = "nuance_NUMBER", "nuance_UNIT"

_SIGNS = {"$": "USD", "€": "EUR", "£": "GBP"}
_NAMES = {
    "dollar": "USD",
    "buck": "USD",
    "usd": "USD",
    "euro": "EUR",
    "eur": "EUR",
    "pound": "GBP",
    "gbp": "GBP",
}
_SIGN, _NAME = f"[{''.join(_SIGNS)}]", "|".join(_NAMES)
_FIGURE = r"[0-9]{1,11}(?:\.[0-9]{1,2})?"
_CENTS = "(?:(?:and )?(?P<cents>[0-9]{1,2}) (?:cents?|pence)|(?P<bare>[1-9][0-9]))"
_FORMS = (
    rf"(?P<unit>{_SIGN}) ?(?P<whole>{_FIGURE})",
    rf"(?P<whole>{_FIGURE}) ?(?P<unit>{_SIGN})",
    rf"(?P<whole>{_FIGURE}|an?) (?P<unit>{_NAME})s?(?: {_CENTS})?",
    r"(?P<cents>[0-9]{1,2}) cents?",
)
_PATTERNS = [re.compile(rf"(?<!\S){form}(?!\S)") for form in _FORMS]


def find_amounts(words: Words) -> list[Candidate]:
    text, found = " ".join(words), list[Candidate]()
    for match in (match for pattern in _PATTERNS for match in pattern.finditer(text)):
        start, end = text.count(" ", 0, match.start()), text.count(" ", 0, match.end()) + 1
        if not any(other.overlaps(start, end) for other in found):
            found.append(Candidate(start, end, AMOUNT))
    return sorted(found)


def amount_value(words: Words) -> Json:
    """As Mix's data packs 6.x give it. `None` unless the words are just an amount."""
    text = " ".join(words)
    if not (match := next(filter(None, (pattern.fullmatch(text) for pattern in _PATTERNS)), None)):
        return None
    parts = match.groupdict()
    whole, unit = parts.get("whole") or "0", parts.get("unit") or "$"
    number = round(
        (1 if whole in ("a", "an") else float(whole))
        + int(parts.get("cents") or parts.get("bare") or 0) / 100,
        2,
    )
    return {NUMBER: int(number) if number == int(number) else number, UNIT: (_SIGNS | _NAMES)[unit]}


def nested_amount_value(words: Words) -> Json:
    """As the data packs 9.x give it."""
    if not (value := amount_value(words)):
        return None
    kind = "nuance_CARDINAL_NUMBER" if isinstance(value[NUMBER], int) else "nuance_DOUBLE"
    return value | {NUMBER: {kind: value[NUMBER]}}
