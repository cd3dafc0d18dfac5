"""Real files of each format, against the counts that were taken of them independently."""

from pathlib import Path

import pytest

from mtt_tui.formats.load import load_dataset
from tests.formats.vendors.exports import labels, said

# Cases, intents that have a case, and labels.
COUNTS = {
    "clu-home-automation.json": (491, 3, 291),
    "luis-flight-booking.json": (27, 4, 19),
    "luis-batch-entities.json": (9, 2, 9),
    "dialogflow-es-bike-shop.zip": (13, 4, 7),
    "dialogflow-cx-divebooker.zip": (25, 2, 12),
    "slurp-devel-200.jsonl": (200, 46, 196),
    "snips-bio": (700, 7, 1794),
    "wnut17-dev.conll": (1009, 0, 836),
    "nemo-an4-train.json": (30, 0, 0),
    "common-voice-layout-ja.tsv": (684, 0, 0),
}


@pytest.mark.parametrize("name", COUNTS)
def test_counts(mtt, shared, name):
    outcome = mtt("check", shared / "formats" / name, "--json")
    assert outcome.status == 0
    assert tuple(outcome.json[key] for key in ("cases", "intents", "entities")) == COUNTS[name]


def test_other_counts(shared):
    clu, luis, _, _, cx, slurp, _, wnut, nemo, voice = (load_dataset(shared / "formats" / n) for n in COUNTS)
    # Two of the project's three types are lists, which it never labels.
    assert len({e.name for case in clu.cases for e in case.entities} | set(clu.lexicon.dictionaries)) == 3
    assert len({e.name for case in wnut.cases for e in case.entities}) == 6
    assert not any(case.excluded for case in clu.cases)
    assert len(luis.lexicon.dictionaries) == 1
    assert len(cx.lexicon.dictionaries | cx.lexicon.regexes) == 2
    assert "of the 844 named" in said(slurp, "warning")
    assert [sum(bool(case.audio) for case in data.cases) for data in (nemo, voice)] == [30, 684]
    assert len({case.speaker for case in voice.cases}) == 3


@pytest.mark.parametrize("name", [name for name, (_, intents, _) in COUNTS.items() if intents])
def test_each_with_intents_survives_rasa_yaml(mtt, shared, name):
    source = shared / "formats" / name
    outcome = mtt("convert", "-i", source, "-o", "nlu.yml")
    before, after = (
        [(case.text, case.intent, *labels(case)) for case in load_dataset(path).cases]
        for path in (source, Path("nlu.yml"))
    )
    assert outcome.status == 0 and set(before) == set(after)
    if repeats := len(before) - len(after):
        assert f"{repeats} repeat" in outcome.out + outcome.err
