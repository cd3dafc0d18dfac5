"""An expected entity is marked where scoring finds it, on the screen and in the page alike."""

import json
import re

import pytest

from mtt_tui.model.answers import Prediction
from mtt_tui.reports.overview import findings
from mtt_tui.reports.page.render import report_html
from mtt_tui.ui.widgets.marked_text import expected_in_place
from tests.diagnosis.answered import answer, answered_run, case


def in_the_page(run):
    page = "".join(report_html(findings(run)))
    (row,) = json.loads(re.search('<script id="data".*?>(.*?)</script>', page)[1])["rows"]
    text, ((start, end, _),) = row[2], row[7]
    return f"{text[:start]}‹{text[start:end]}›n{text[end:]}"


def assert_marked(run, marked):
    assert expected_in_place(run.cases[0], run.verdicts[0], run.rules.language).plain == marked
    assert in_the_page(run) == marked


@pytest.mark.parametrize(
    ("value", "marked", "language"),
    [
        ("5", "pay 3.5 or ‹5›n", "en"),
        (5, "pay 3.5 or ‹5›n", "en"),
        ("да", "команда ‹да›n", "ru"),
        ("4", "a table for ‹four›n", "en"),
        ("4", "une table pour ‹quatre›n", "fr"),
        ("北京", "我要去‹北京›n", "zh"),
    ],
)
def test_a_missed_value_is_marked_as_whole_words(value, marked, language):
    text = re.sub("‹|›n", "", marked)
    assert_marked(answered_run([(case(text, n=value), Prediction(text, "book"))], language=language), marked)


def test_a_canonical_value_is_marked_where_the_engine_found_it():
    text = "at Oslo's airport"
    assert_marked(
        answered_run([(case(text, n="OSL"), answer(text, n=("Oslo", "OSL")))]), "at ‹Oslo›n's airport"
    )
