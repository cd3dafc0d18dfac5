"""Finds English dates and times among normalised words, and gives them a value."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from mtt_tui.engines.local_nlu.phrases import Candidate, Words
from mtt_tui.model.annotations import Json

DATE = "nuance_DATE"
TIME = "nuance_TIME"

Fields = dict[str, Json]

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {form: n for n, name in enumerate(_MONTH_NAMES.split(), 1) for form in (name, name[:3])} | {
    "sept": 9
}
_LONGEST_MONTHS = (31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)
_WEEKDAYS = {
    "sunday": 1, "monday": 2, "tuesday": 3, "wednesday": 4, "thursday": 5, "friday": 6, "saturday": 7,
}  # fmt: skip
_SHIFTS = {"this": 0, "coming": 0, "this coming": 0, "next": 1, "last": -1}
_NEAR_DAYS = {"day before yesterday": -2, "yesterday": -1, "today": 0, "tomorrow": 1, "day after tomorrow": 2}
_NAMED_DAYS = {
    "christmas": "Christmas",
    "christmas day": "Christmas",
    "christmas eve": "Christmas Eve",
    "easter": "Easter",
    "easter sunday": "Easter",
    "halloween": "Halloween",
    "thanksgiving": "Thanksgiving",
}
_HALVES = {"in the morning": "am", "in the afternoon": "pm", "in the evening": "pm"}
_MINUTE_WORDS = {"quarter": 15, "a quarter": 15, "half": 30}
CALENDAR = "nuance_CALENDAR"
RANGE = "nuance_CALENDAR_RANGE"

_FILLERS = frozenset({"at", "for", "in", "of", "on", "the"})
_RANGE_OPENERS = frozenset({"between", "from"})
_RANGE_JOINERS = frozenset({"through", "till", "to", "until"})


def _one_of(group: str, choices: dict[str, Json]) -> str:
    return f"(?P<{group}>{'|'.join(sorted(choices, key=len, reverse=True))})"


_ORDINAL = "(?:st|nd|rd|th)"
_MERIDIEM = r"[ap][. ]?m\.?"
_NOT_AN_HOUR = rf"(?! (?:{_MERIDIEM}|o'? ?clock)(?!\S))"
_DAY_NUMBER = r"(?P<day>3[01]|[12]\d|0?[1-9])"
_DAY = rf"{_DAY_NUMBER}(?:{_ORDINAL}|{_NOT_AN_HOUR})"
_MONTH = _one_of("month", _MONTHS)
# A spoken year arrives as two numbers: "twenty twenty six" is `20 26`.
_YEAR = r"(?P<year>(?:19|20) ?\d\d)"
_WEEKDAY = _one_of("weekday", _WEEKDAYS)
_SHIFT = _one_of("shift", _SHIFTS)
_COUNT = r"(?P<count>\d{1,4}|an?)"
_HOUR = r"(?P<hour>2[0-3]|[01]?\d)"
_MINUTE = r"(?P<minute>[0-5]\d|(?:0|oh?) \d)"
_HALF = rf" ?(?P<half>{_MERIDIEM}|{'|'.join(_HALVES)})"
_ROUGHLY = "(?:(?P<roughly>around|about) )?"


def _absolute_date(parts: dict[str, str]) -> Fields | None:
    fields: Fields = {}
    if day := parts.get("day"):
        fields["nuance_DAY"] = int(day)
    if month := parts.get("month"):
        fields["nuance_MONTH"] = number = _MONTHS.get(month) or int(month)
        if day and int(day) > _LONGEST_MONTHS[number - 1]:
            return None
    if year := parts.get("year"):
        fields["nuance_YEAR"] = int(year.replace(" ", ""))
    return fields


def _named_day(parts: dict[str, str]) -> Fields:
    return {"nuance_NAMED_DAY": _NAMED_DAYS[parts["name"]]}


def _near_day(parts: dict[str, str]) -> Fields:
    return {"nuance_STEP": "day", "nuance_INCREMENT": _NEAR_DAYS[parts["name"]]}


def _weekday(parts: dict[str, str]) -> Fields:
    increment = _SHIFTS[parts["shift"] or "this"]
    return {"nuance_DAY_OF_WEEK": _WEEKDAYS[parts["weekday"]], "nuance_INCREMENT": increment}


def _shifted(parts: dict[str, str]) -> Fields:
    return {"nuance_STEP": parts["step"], "nuance_INCREMENT": _SHIFTS[parts["shift"]]}


def _counted(parts: dict[str, str]) -> Fields:
    count = int(parts["count"]) if parts["count"].isdecimal() else 1
    return {"nuance_STEP": parts["step"], "nuance_INCREMENT": -count if parts.get("ago") else count}


def _from_near_day(parts: dict[str, str]) -> Fields:
    """As in "two days after tomorrow", which is three days on."""
    days = (int(parts["count"]) if parts["count"].isdecimal() else 1) * (7 if parts["step"] == "week" else 1)
    increment = _NEAR_DAYS[parts["name"]] + (-days if parts["way"] == "before" else days)
    return {"nuance_STEP": "day", "nuance_INCREMENT": increment}


def _clock(parts: dict[str, str]) -> Fields | None:
    fields: Fields = {"nuance_HOUR": int(parts["hour"])}
    if minute := parts.get("minute"):
        fields["nuance_MINUTE"] = _MINUTE_WORDS.get(minute) or int(minute.split()[-1])
    if half := parts.get("half"):
        fields["nuance_AMPM"] = _HALVES.get(half, f"{half[0]}m")
        if fields["nuance_AMPM"] == "am" and fields["nuance_HOUR"] > 12:
            return None
    if parts.get("roughly"):
        fields["nuance_MODIFIER"] = "fuzzy"
    return fields


def _quarter_to(parts: dict[str, str]) -> Fields | None:
    fields = _clock(parts)
    if fields is None:
        return None
    if fields["nuance_HOUR"] == 12 and "nuance_AMPM" in fields:
        fields["nuance_AMPM"] = "am" if fields["nuance_AMPM"] == "pm" else "pm"
    return fields | {"nuance_HOUR": (fields["nuance_HOUR"] - 1) % 24 or 12, "nuance_MINUTE": 45}


def _noon_or_midnight(parts: dict[str, str]) -> Fields | None:
    return _clock(parts | {"hour": "12", "half": "am" if parts["name"] == "midnight" else "pm"})


@dataclass(frozen=True, slots=True)
class DateRule:
    part: str
    """`DATE` or `TIME`."""
    form: str
    """`ABS` or `REL`."""
    pattern: re.Pattern[str]
    fields: Callable[[dict[str, str]], Fields | None]
    ambiguous: bool
    """The words are often no date at all ("may", "5"), so they are read only inside a date entity."""


def _rule(
    part: str,
    form: str,
    pattern: str,
    fields: Callable[[dict[str, str]], Fields | None],
    ambiguous: bool = False,
) -> DateRule:
    return DateRule(part, form, re.compile(rf"(?<!\S)(?:{pattern})(?!\S)"), fields, ambiguous)


def _distances(part: str, steps: str) -> tuple[DateRule, ...]:
    amount = f"{_COUNT} (?P<step>{steps})s?"
    return (
        _rule(part, "REL", f"in {amount}(?: from (?:now|today))?", _counted),
        _rule(part, "REL", f"{amount} (?:from now|from today|later|(?P<ago>ago))", _counted),
    )


RULES = (
    _rule(DATE, "ABS", f"(?:{_WEEKDAY} )?{_MONTH} (?:the )?{_DAY}(?: (?:of )?{_YEAR})?", _absolute_date),
    _rule(DATE, "ABS", f"(?:{_WEEKDAY} )?(?:the )?{_DAY} (?:of )?{_MONTH}(?: {_YEAR})?", _absolute_date),
    _rule(DATE, "ABS", rf"{_MONTH} (?:of )?(?P<year>(?:19|20)\d\d)", _absolute_date),
    _rule(DATE, "ABS", f"{_YEAR}[- ](?P<month>0[1-9]|1[0-2])[- ]{_DAY}", _absolute_date),
    _rule(DATE, "ABS", f"(?:{_WEEKDAY} )?the {_DAY_NUMBER}{_ORDINAL}", _absolute_date),
    _rule(DATE, "ABS", _one_of("name", _NAMED_DAYS), _named_day),
    _rule(DATE, "REL", f"(?:the (?=day))?{_one_of('name', _NEAR_DAYS)}", _near_day),
    _rule(
        DATE,
        "REL",
        f"{_COUNT} (?P<step>day|week)s? (?P<way>after|before|from(?! today)) {_one_of('name', _NEAR_DAYS)}",
        _from_near_day,
    ),
    _rule(DATE, "REL", f"(?:{_SHIFT} )?{_WEEKDAY}", _weekday),
    _rule(DATE, "REL", f"{_SHIFT} (?P<step>week|month|year)", _shifted),
    *_distances(DATE, "day|week|month|year"),
    _rule(TIME, "ABS", f"{_ROUGHLY}{_HOUR}(?:[:. ]{_MINUTE})?{_HALF}", _clock),
    _rule(TIME, "ABS", f"{_ROUGHLY}{_HOUR}:{_MINUTE}", _clock),
    _rule(TIME, "ABS", f"{_ROUGHLY}{_HOUR} o'? ?clock(?:{_HALF})?", _clock),
    _rule(
        TIME, "ABS", rf"{_ROUGHLY}(?P<minute>(?:a )?quarter|half|[12]?\d) past {_HOUR}(?:{_HALF})?", _clock
    ),
    _rule(TIME, "ABS", f"{_ROUGHLY}(?:a )?quarter to {_HOUR}(?:{_HALF})?", _quarter_to),
    _rule(TIME, "ABS", f"{_ROUGHLY}(?:12 )?(?P<name>noon|midday|midnight)", _noon_or_midnight),
    *_distances(TIME, "minute|hour"),
    _rule(DATE, "ABS", _MONTH, _absolute_date, ambiguous=True),
    _rule(DATE, "ABS", f"{_DAY_NUMBER}{_ORDINAL}", _absolute_date, ambiguous=True),
    _rule(DATE, "ABS", r"(?P<year>(?:19|20)\d\d)", _absolute_date, ambiguous=True),
    _rule(TIME, "ABS", f"{_ROUGHLY}{_HOUR}(?: {_MINUTE})?", _clock, ambiguous=True),
)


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
