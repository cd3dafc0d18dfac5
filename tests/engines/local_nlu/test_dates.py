import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtt_tui.engines.local_nlu.dates import calendar_value, find_dates
from mtt_tui.engines.local_nlu.values import boolean_value, number_value
from mtt_tui.text.normalise import tokenize


def words(text):
    return [token.text for token in tokenize(text)]


def part(kind, form, **fields):
    leaves = {f"nuance_{name.upper()}": value for name, value in fields.items()}
    return {f"nuance_{kind}": {f"nuance_{kind}_{form}": leaves}}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("May 4th", part("DATE", "ABS", day=4, month=5)),
        ("may fourth", part("DATE", "ABS", day=4, month=5)),
        ("May 4", part("DATE", "ABS", day=4, month=5)),
        ("on the 4th of May", part("DATE", "ABS", day=4, month=5)),
        ("Friday, Sept. 4", part("DATE", "ABS", day=4, month=9)),
        ("May twenty first twenty twenty six", part("DATE", "ABS", day=21, month=5, year=2026)),
        ("2026-05-04", part("DATE", "ABS", day=4, month=5, year=2026)),
        ("June 2027", part("DATE", "ABS", month=6, year=2027)),
        ("the fifteenth", part("DATE", "ABS", day=15)),
        ("in May", part("DATE", "ABS", month=5)),
        ("Easter Sunday", part("DATE", "ABS", named_day="Easter")),
        ("tomorrow", part("DATE", "REL", step="day", increment=1)),
        ("the day before yesterday", part("DATE", "REL", step="day", increment=-2)),
        ("two days after tomorrow", part("DATE", "REL", step="day", increment=3)),
        ("a week from tomorrow", part("DATE", "REL", step="day", increment=8)),
        ("three days before yesterday", part("DATE", "REL", step="day", increment=-4)),
        ("in two weeks", part("DATE", "REL", step="week", increment=2)),
        ("a month ago", part("DATE", "REL", step="month", increment=-1)),
        ("next year", part("DATE", "REL", step="year", increment=1)),
        ("Monday", part("DATE", "REL", day_of_week=2, increment=0)),
        ("next Friday", part("DATE", "REL", day_of_week=6, increment=1)),
        ("5pm", part("TIME", "ABS", hour=5, ampm="pm")),
        ("5:30 p.m.", part("TIME", "ABS", hour=5, minute=30, ampm="pm")),
        ("five thirty p m", part("TIME", "ABS", hour=5, minute=30, ampm="pm")),
        ("ten oh five am", part("TIME", "ABS", hour=10, minute=5, ampm="am")),
        ("around nine o'clock", part("TIME", "ABS", hour=9, modifier="fuzzy")),
        ("half past six in the evening", part("TIME", "ABS", hour=6, minute=30, ampm="pm")),
        ("a quarter to one", part("TIME", "ABS", hour=12, minute=45)),
        ("noon", part("TIME", "ABS", hour=12, ampm="pm")),
        ("in an hour", part("TIME", "REL", step="hour", increment=1)),
        ("May 4 at 5 pm", part("DATE", "ABS", day=4, month=5) | part("TIME", "ABS", hour=5, ampm="pm")),
        ("tomorrow at 7", part("DATE", "REL", step="day", increment=1) | part("TIME", "ABS", hour=7)),
    ],
)
def test_reads_a_date_or_time(text, expected):
    assert calendar_value(words(text)) == {"nuance_CALENDAR": expected}


def test_reads_a_range():
    assert calendar_value(words("from May 4 to May 9")) == {
        "nuance_CALENDAR_RANGE": {
            "nuance_CALENDAR_RANGE_START": {"nuance_CALENDAR": part("DATE", "ABS", day=4, month=5)},
            "nuance_CALENDAR_RANGE_END": {"nuance_CALENDAR": part("DATE", "ABS", day=9, month=5)},
        }
    }


@pytest.mark.parametrize(
    "text", ["", "soon", "February 30", "the Friday after Easter", "5/4/2026", "4 mai", "May 32", "15 am"]
)
def test_gives_no_value_rather_than_a_wrong_one(text):
    assert calendar_value(words(text)) is None


def test_finds_dates_in_a_sentence_but_not_lookalikes():
    assert find_dates(words("may I have 2 seats")) == []
    assert find_dates(words("2 seats on May 4 at 5 pm")) == [(3, 5, "nuance_DATE"), (6, 8, "nuance_TIME")]


@given(
    st.lists(st.sampled_from(words("may 4 31st of the to 20 26 0 5:30 pm in a week next friday past half")))
)
def test_found_dates_never_overlap_and_any_words_can_be_read(sentence):
    edges = [edge for mark in find_dates(sentence) for edge in mark[:2]]
    assert edges == sorted(edges)
    assert set(calendar_value(sentence) or ()) <= {"nuance_CALENDAR", "nuance_CALENDAR_RANGE"}


def test_plain_numbers_and_answers():
    assert [number_value(words(text)) for text in ("twenty five", "3.5", "a few")] == [25, 3.5, None]
    assert [boolean_value(words(text)) for text in ("Yes please", "nope", "yes no")] == [True, False, None]
