"""Finds dates and times among normalised words, and gives them as Mix's `nuance_CALENDAR` structures."""

from typing import NamedTuple

from mtt_tui.engines.local_nlu.date_rules import RULES, Fields
from mtt_tui.engines.local_nlu.phrases import Candidate, Words
from mtt_tui.model.cases import Json

CALENDAR = "nuance_CALENDAR"
RANGE = "nuance_CALENDAR_RANGE"

_FILLERS = frozenset({"at", "for", "in", "of", "on", "the"})
_RANGE_OPENERS = frozenset({"between", "from"})
_RANGE_JOINERS = frozenset({"through", "till", "to", "until"})


class _DatePart(NamedTuple):
    mark: Candidate
    value: Fields | None
    """`None` for a date that no calendar has, such as 30 February."""


def find_dates(words: Words) -> list[Candidate]:
    """The dates and times in a sentence, each named `nuance_DATE` or `nuance_TIME`."""
    return [part.mark for part in _parts(words, ambiguous=False)]


def calendar_value(words: Words) -> Json:
    """The structure for words that are known to be a date, a time, both, or a range. `None` if unsure."""
    return _moment(words) or _range(words)


def _moment(words: Words) -> Json:
    unread = dict(enumerate(words))
    value: Fields = {}
    for mark, fields in _parts(words, ambiguous=True):
        if fields is None or mark.name in value:
            return None
        value[mark.name] = fields
        for index in range(mark.start, mark.end):
            del unread[index]
    # Reading "the Friday after Easter" as plain Easter would be worse than giving no value.
    return {CALENDAR: value} if value and _FILLERS.issuperset(unread.values()) else None


def _range(words: Words) -> Json:
    first = int(bool(words) and words[0] in _RANGE_OPENERS)
    for index, word in enumerate(words):
        if word in _RANGE_JOINERS or (word == "and" and words[0] == "between"):
            start, end = _moment(words[first:index]), _moment(words[index + 1 :])
            if start and end and start[CALENDAR].keys() == end[CALENDAR].keys():
                return {RANGE: {f"{RANGE}_START": start, f"{RANGE}_END": end}}
    return None


def _parts(words: Words, ambiguous: bool) -> list[_DatePart]:
    """The longest readings that do not overlap, in the sentence's order."""
    text = " ".join(words)
    readings = []
    for rule in RULES:
        if ambiguous or not rule.ambiguous:
            for match in rule.pattern.finditer(text):
                mark = Candidate(
                    text.count(" ", 0, match.start()), text.count(" ", 0, match.end()) + 1, rule.part
                )
                fields = rule.fields(match.groupdict(""))
                readings.append(_DatePart(mark, {f"{rule.part}_{rule.form}": fields} if fields else None))
    chosen: list[_DatePart] = []
    for part in sorted(readings, key=lambda part: part.mark.start - part.mark.end):
        if not any(other.mark.overlaps(part.mark.start, part.mark.end) for other in chosen):
            chosen.append(part)
    return sorted(chosen, key=lambda part: part.mark)
