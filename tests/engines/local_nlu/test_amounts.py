from pathlib import Path

import pytest

from mtt_tui.engines.local_nlu.amounts import amount_value
from tests.engines.local_nlu.test_dates import words

PROJECT = """<project xmlns:nuance="https://nuance.com">
<ontology base="http://localhost/ontology-1.0.xml">
  <concepts>
  <concept name="sum"><relations><relation type="isA" conceptref="nuance_AMOUNT"/></relations></concept>
  </concepts></ontology>
<samples>
  <sample intentref="pay">pay <annotation conceptref="sum">$20</annotation> to my landlord</sample>
  <sample intentref="pay">send <annotation conceptref="sum">five dollars</annotation> to mum</sample>
  <sample intentref="pay">i want to pay <annotation conceptref="sum">ten dollars</annotation></sample>
  <sample intentref="balance">what is my balance</sample>
  <sample intentref="balance">how much is in account 7</sample>
</samples></project>
"""


@pytest.mark.parametrize(
    ("text", "number", "unit"),
    [
        ("$250", 250, "USD"),
        ("$1,200.50", 1200.5, "USD"),
        ("two hundred and fifty dollars", 250, "USD"),
        ("twelve dollars and fifty cents", 12.5, "USD"),
        ("twelve dollars fifty", 12.5, "USD"),
        ("a buck", 1, "USD"),
        ("75 cents", 0.75, "USD"),
        ("5 €", 5, "EUR"),
        ("nine pounds", 9, "GBP"),
    ],
)
def test_an_amount_is_read(text, number, unit):
    assert amount_value(words(text)) == {"nuance_NUMBER": number, "nuance_UNIT": unit}


@pytest.mark.parametrize("text", ["250", "dollars", "$5 or so", "two and a half dollars"])
def test_what_is_not_just_an_amount_gets_no_value(text):
    assert amount_value(words(text)) is None


def test_the_baseline_finds_an_amount_that_it_never_saw(mtt, bench):
    Path("project.trsx").write_text(PROJECT)
    value = {"sum": {"nuance_NUMBER": 250, "nuance_UNIT": "USD"}}
    bench.truth(("pay $250 to the bank", "pay", value), ("send two hundred fifty bucks to dad", "pay", value))
    assert mtt("run", "truth.tsv", "--json").json["pass_rate"] == 1


def test_it_gives_the_shape_that_its_samples_state(mtt, bench):
    def row(text, number):
        value = {"nuance_NUMBER": {"nuance_CARDINAL_NUMBER": number}, "nuance_UNIT": "USD"}
        return text, "pay", {"sum": value}

    bench.truth(row("pay $20 now", 20), row("send 5 dollars", 5), ("hello", "greet"), name="train.tsv")
    bench.truth(row("pay $250 now", 250))
    assert mtt("run", "truth.tsv", "--train", "train.tsv", "--json").json["pass_rate"] == 1
