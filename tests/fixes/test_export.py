from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mtt_tui.fixes.export import export_cases
from mtt_tui.formats.load import load_dataset
from mtt_tui.formats.rasa.yaml_writer import format_rasa_yaml, is_writable
from mtt_tui.model.annotations import Annotation
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Lexicon
from mtt_tui.model.errors import InputError
from tests.fixes.helpers import start


@pytest.fixture
def run(mtt, bench):
    bench.truth(
        ("Oslo to oslo", "book", {"city.from": "Oslo", "city.to": "Oslo"}),
        ("to the big apple", "book", {"city": "NYC"}),
        ("tomorrow", "book", {"date": {"DAY": 4}}),
        ("unlabelled", ""),
    )
    return start(mtt, bench, {"to the big apple": {"entities": [["city", "big apple", "NYC"]]}}).run


def read_back(text):
    Path("back.yml").write_text(text)
    return load_dataset(Path("back.yml"))


def test_a_truth_file_holds_the_chosen_rows_and_replaces_nothing(run):
    export_cases(run, [2, 0], Path("some.tsv"))
    with pytest.raises(InputError, match="exists"):
        export_cases(run, [1], Path("some.tsv"))
    assert [c.entities for c in load_dataset(Path("some.tsv")).cases] == [
        run.cases[p].entities for p in (2, 0)
    ]


def test_training_data_marks_the_words_and_counts_what_it_could_not(run):
    message = export_cases(run, range(4), Path("some.yml")).message
    assert Path("some.yml").read_text().splitlines()[-3:] == [
        '    - [Oslo]{"entity": "city", "role": "from"} to [oslo]{"entity": "city", "role": "to"}',
        '    - to the [big apple]{"entity": "city", "value": "NYC"}',
        "    - tomorrow",
    ]
    assert "3 cases" in message
    assert "1 row could not be fully annotated" in message
    assert "Left out 1 row" in message


def test_rasa_yaml_keeps_entities_and_the_lexicon():
    entities = (
        Annotation("a:b", literal="Oslo", start=0, end=4),
        Annotation("port", literal="Oslo", canonical="OSL", start=0, end=4, role="to", group="1"),
    )
    lexicon = Lexicon(synonyms={"Oslo": "OSL"}, lookups={"no": ("a: b",)}, regexes={"zip": (r"\d{5}",)})
    data = read_back(format_rasa_yaml([Case("Oslo # now", "yes", entities)], lexicon))
    assert (data.cases[0].text, data.cases[0].intent, data.cases[0].entities) == (
        "Oslo # now",
        "yes",
        entities,
    )
    assert data.lexicon == lexicon


words = st.text(st.sampled_from("ab é\"'\\#:-[](){}\n\t\x07\x85\u2028😀"), max_size=8).map(str.strip)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(words, words)
def test_whatever_is_writable_reads_back(text, intent):
    case = Case(text, intent, ())
    data = read_back(format_rasa_yaml([case]))
    assert [(each.text, each.intent) for each in data.cases] == [(text, intent)] * is_writable(case)
    assert not data.problems
