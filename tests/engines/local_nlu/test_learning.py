from pathlib import Path

import pytest

from mtt_tui.engines.local_nlu.model import Edges
from mtt_tui.engines.local_nlu.phrases import Candidate
from mtt_tui.engines.local_nlu.tagger import Mention, TagType
from mtt_tui.engines.local_nlu.training import train_model
from mtt_tui.formats.load import load_dataset
from mtt_tui.model.annotations import Annotation
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Dataset, Lexicon
from mtt_tui.model.errors import InputError

DAY = "nuance_CALENDAR.nuance_DATE.nuance_DATE_ABS.nuance_DAY"
MONTH = "nuance_CALENDAR.nuance_DATE.nuance_DATE_ABS.nuance_MONTH"


def learn(*cases, data_format="tsv", **lexicon):
    return train_model(Dataset(Path("training"), data_format, cases, Lexicon(**lexicon)))


def marked(text, intent="book", **literals):
    """A sample with offsets; `to__city="Oslo"` is the chain `to:city`."""
    spans = {key.replace("__", ":"): (text.index(words), words) for key, words in literals.items()}
    entities = tuple(
        Annotation(chain.split(":")[0], literal=words, start=start, end=start + len(words), chain=chain)
        for chain, (start, words) in spans.items()
    )
    return Case(text, intent, entities)


def found(model, text):
    return {entity.label: entity.value for entity in model.predict(text).entities}


def date(day, month):
    return {
        "nuance_CALENDAR": {"nuance_DATE": {"nuance_DATE_ABS": {"nuance_DAY": day, "nuance_MONTH": month}}}
    }


@pytest.fixture(scope="module")
def trips():
    cities = {"Oslo": "OSL", "Lima": "LIM", "New York": "NYC", "Big Apple": "NYC", "Rome": ""}
    return learn(
        marked("fly to Oslo", to__city="Oslo"),
        marked("fly to Bonn", to__city="Bonn"),
        marked("from Lima to Rome", origin__city="Lima", to__city="Rome"),
        marked("to Lima from New York", to__city="Lima", origin__city="New York"),
        marked("leave on May 4th please", when__DATE="May 4th"),
        marked("go to Oslo tomorrow", to__city="Oslo", when__DATE="tomorrow"),
        marked("for three people", seats__nuance_CARDINAL_NUMBER="three"),
        marked("yes", "confirm", answer__YES_NO="yes"),
        marked("where is my bag", "bag"),
        data_format="trsx",
        dictionaries={"city": cities},
        is_a={"to": "city", "origin": "city", "when": "DATE"},
    )


def test_chains_come_back_whole_with_dictionary_values(trips):
    assert found(trips, "from big apple to Oslo") == {"origin:city": "NYC", "to:city": "OSL"}


def test_a_trsx_entity_outside_the_dictionary_has_no_value(trips):
    (entity,) = trips.predict("Fly to  BONN!").entities
    assert (entity.literal, entity.value, entity.start, entity.end) == ("BONN", None, 8, 12)
    assert entity.extractor


def test_predefined_entities_get_values(trips):
    assert found(trips, "leave on the ninth of July please") == {"when:DATE": date(9, 7)}
    assert found(trips, "for 7 people") == {"seats:nuance_CARDINAL_NUMBER": 7}
    assert found(trips, "Yes.") == {"answer:YES_NO": True}


def test_ranking_is_sorted_and_sums_to_one(trips):
    prediction = trips.predict("where's my bag")
    confidences = [reading.confidence for reading in prediction.ranking]
    assert (prediction.intent, prediction.confidence) == ("bag", confidences[0])
    assert confidences == sorted(confidences, reverse=True)
    assert sum(confidences) == pytest.approx(1, abs=1e-4)
    assert prediction.tokens == ((0, 7), (8, 10), (11, 14))


@pytest.mark.parametrize("text", ["?", "你好", "\0", "\ud800"])
def test_unknown_text_gets_no_confident_intent(trips, text):
    assert trips.predict(text).confidence == pytest.approx(1 / 3, abs=1e-4)


def test_blank_text_has_no_intent(trips):
    assert (trips.predict(" ").intent, trips.predict("").entities) == (None, ())


def test_rasa_values_roles_lookups_and_regexes(rasa_file):
    model = train_model(load_dataset(rasa_file))
    assert found(model, "I want a small Joe") == {"size": "small", "drink": "coffee"}
    assert found(model, "go from La Paz to Oslo") == {"city.origin": "La Paz", "city.goal": "Oslo"}
    assert found(model, "fly to Rome afterwards") == {"city.2.goal": "Rome"}
    assert found(model, "track order QQ555") == {"code": "QQ555"}
    digits, spelled = model.predict("a 12-ounce latte"), model.predict("a twelve ounce latte")
    assert digits.ranking == spelled.ranking
    assert [(entity.name, entity.literal) for entity in digits.entities] == [
        ("size", "12-ounce"),
        ("drink", "latte"),
    ]


def test_learns_from_values_without_offsets():
    model = learn(
        Case("fly to New York", "book", (Annotation("to", "New York City"),)),
        Case(
            "fly to Oslo on May 2", "book", (Annotation("to", "Oslo"), Annotation("on", {DAY: 2, MONTH: 5}))
        ),
        Case("2 seats on May 2", "book", (Annotation("seats", 2), Annotation("on", {DAY: 2, MONTH: 5}))),
        Case("go to Frisco", "book", (Annotation("to", literal="Frisco", canonical="SFO"),)),
        Case("a trip to frisco", "book", (Annotation("to", "SFO"),)),
        Case("visit Oslo", "book", (Annotation("to", ""),)),
    )
    assert model.notes == ()
    assert found(model, "fly to new york on June 9th") == {"to": "New York City", "on": date(9, 6)}
    assert found(model, "4 seats on May 2") == {"seats": 4, "on": date(2, 5)}


def test_words_that_were_not_located_are_not_taught_as_outside():
    unlocated = Case("fly to Lima", "book", (Annotation("to", "PE-01"),))
    known = [Case(f"fly to {city}", "book", (Annotation("to", city),)) for city in ("Oslo", "Rome")]
    model = learn(*known, *[unlocated] * 5, Case("fly to Lima", "book", None))
    assert found(model, "fly to Lima") == {"to": None}
    assert "5 of 8 training samples taught no entities" in model.notes[0]


def test_entries_that_differ_only_in_case_keep_their_values():
    model = learn(marked("about US", who="US"), dictionaries={"who": {"US": "country", "us": "ourselves"}})
    assert [found(model, text)["who"] for text in ("about US", "about us")] == ["country", "ourselves"]


@pytest.mark.parametrize("count", [1, 2, 3, 25])
def test_one_sample_for_each_intent(count):
    model = learn(*(Case(f"word{number}", f"intent{number}") for number in range(count)))
    assert [model.predict(f"word{n}").intent for n in range(count)] == [f"intent{n}" for n in range(count)]
    assert len(model.predict("word0").ranking) == min(count, 10)


def test_entities_without_intents():
    model = learn(marked("to Oslo", None, city="Oslo"))
    assert (model.predict("to Oslo").intent, found(model, "to Oslo")) == (None, {"city": None})


def test_chinese():
    model = learn(
        marked("我想去北京", city="北京"),
        marked("我要去上海玩", city="上海"),
        marked("今天天气怎么样", "weather"),
    )
    prediction = model.predict("我想去上海")
    assert (prediction.intent, [entity.literal for entity in prediction.entities]) == ("book", ["上海"])


def test_a_broken_regex_is_noted():
    assert "regex of code" in learn(Case("hi", "greet"), regexes={"code": ("(",)}).notes[0]


def test_excluded_samples_are_never_learned():
    model = learn(Case("hello", "greet"), Case("goodbye", "leave", excluded=True))
    assert [reading.intent for reading in model.predict("goodbye").ranking] == ["greet"]


@pytest.mark.parametrize("cases", [(), (Case("hi", "greet", excluded=True),), (Case("hi"), Case(" ", "x"))])
def test_nothing_to_learn_from(cases):
    with pytest.raises(InputError, match="nothing to learn from"):
        learn(*cases)


@pytest.mark.parametrize(
    ("last", "spans", "expected"),
    [
        ("please", [(1, 4)], [(1, 3)]),
        ("heights", [(1, 4)], [(1, 4)]),
        ("please", [(2, 3)], [(1, 3)]),
        ("please", [(1, 2), (2, 3)], [(1, 3)]),
    ],
)
def test_edges_move_to_the_dictionary_entry_only_past_spare_words(last, spans, expected):
    edges = Edges({"city": ["city"]}, {"city": frozenset()}, frozenset({"to", "please"}))
    mentions = [Mention(*span, TagType("city", None, None)) for span in spans]
    adjusted = edges.adjust(mentions, ["to", "new", "york", last], [Candidate(1, 3, "city")])
    assert [mention[:2] for mention in adjusted] == expected
