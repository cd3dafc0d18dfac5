import json

import pytest

from mtt_tui.engines.rasa.client import parse_answer
from mtt_tui.model.answers import Entity, Reading
from mtt_tui.model.errors import EngineError

CITY = {"entity": "city", "start": 3, "end": 7, "value": "Rome"}
FAQ = {"name": "faq", "confidence": 0.8}


def answer(**changes):
    return {"text": "to Rome", "intent": {"name": "travel", "confidence": 0.9}, "entities": [CITY], **changes}


def without(holder, name):
    return {key: value for key, value in holder.items() if key != name}


def selector(key):
    return {"response": {"intent_response_key": key, "confidence": 0.7}}


RECORDED = {
    "parse_core_only_model": (None, []),
    "parse_fallback": ("nlu_fallback", []),
    "parse_padded": ("inform", [("port.origin", "Dover", "Dover")]),
    "parse_retrieval": ("faq/pets", []),
    "parse_roles": (
        "book_ferry",
        [("port.origin", "Dover", "Dover"), ("port.destination", "Calais", "Calais")],
    ),
    "parse_slash_intent": ("inform", [("vehicle", '{"vehicle": "car"}', "car")]),
    "parse_slash_unknown": ("deny", []),
    "parse_synonym": ("inform", [("vehicle", "bike", "bicycle")]),
    "parse_two_extractors": ("check_booking", [("booking_ref", "FB1234", "FB1234")] * 2),
    "parse_unicode": (
        "inform",
        [("port.origin", "Dover", "Dover"), ("port.destination", "Calais", "Calais")],
    ),
    "rasa-1.10/parse": ("open_incident", []),
    "rasa-1.10/parse_empty_text": (None, []),
    "rasa-1.10/parse_slash_intent": ("inform", [("priority", '{"priority":"low"}', "low")]),
}


@pytest.mark.parametrize("name", RECORDED)
def test_recorded_answers(shared, name):
    got = parse_answer(json.loads((shared / f"rasa/recorded/{name}.json").read_text())["response"]["json"])
    assert (got.intent, [(e.label, e.literal, e.value) for e in got.entities]) == RECORDED[name]


def test_nothing_is_lost_from_any_recorded_answer(shared):
    calls = [json.loads(file.read_text()) for file in (shared / "rasa/recorded").rglob("parse*.json")]
    answers = [call["response"]["json"] for call in calls]
    answers += json.loads((shared / "rasa/ferry/expected/parses.json").read_text()).values()
    assert len(answers) > 100
    for sent in answers:
        got = parse_answer(sent)
        intents = [sent["intent"], *sent.get("intent_ranking", ())]
        assert [(got.intent, got.confidence), *((r.intent, r.confidence) for r in got.ranking)] == [
            (i.get("full_retrieval_intent_name") or _in_full(i["name"], sent), i["confidence"])
            for i in intents
        ]
        assert [(e.name, e.start, e.end, e.value, e.role, e.extractor) for e in got.entities] == [
            (e["entity"], e["start"], e["end"], e["value"], e.get("role"), e.get("extractor"))
            for e in sent["entities"]
        ]
        assert (got.tokens and [list(token) for token in got.tokens]) == sent.get("text_tokens")
        assert (got.text, got.raw) == (sent["text"], sent)


def _in_full(name, sent):
    chosen = sent.get("response_selector", {}).get(name)
    return chosen["response"]["intent_response_key"] if chosen else name


@pytest.mark.parametrize(
    ("selectors", "intent"),
    [
        ({"faq": selector("faq/pets"), "default": selector("faq/food")}, "faq/pets"),
        ({"default": selector("faq/food")}, "faq/food"),
        ({"default": selector("chitchat/age")}, "faq"),
        ({"default": selector(None), "all_retrieval_intents": []}, "faq"),
        ({"default": {"response": {"name": "Yes."}, "full_retrieval_intent": "faq/pets"}}, "faq/pets"),
    ],
)
def test_a_selector_completes_only_its_own_intent(selectors, intent):
    assert parse_answer(answer(intent=FAQ, response_selector=selectors)).intent == intent


def test_every_selector_is_kept_whatever_the_intent():
    got = parse_answer(answer(response_selector={"faq": selector("faq/pets"), "chat": selector("chat/age")}))
    assert got.intent == "travel"
    assert got.responses == (("faq", Reading("faq/pets", 0.7)), ("chat", Reading("chat/age", 0.7)))


def test_groups_structured_values_and_entities_without_words():
    period = {"from": "2026-01-01T00:00:00.000+00:00", "to": None}
    entities = [
        CITY | {"role": "origin", "group": 1, "confidence_entity": 0.9, "confidence_group": 0.4},
        CITY | {"entity": "time", "value": period, "confidence": 1.0, "extractor": "DucklingEntityExtractor"},
        {"entity": "polite", "value": False},
    ]
    assert parse_answer(answer(entities=entities)).entities == (
        Entity("city", "Rome", "Rome", 3, 7, role="origin", group="1", confidence=0.4),
        Entity("time", "Rome", period, 3, 7, confidence=1.0, extractor="DucklingEntityExtractor"),
        Entity("polite", "", False),
    )


@pytest.mark.parametrize(
    "broken",
    [
        None,
        [],
        *(without(answer(), name) for name in answer()),
        *(answer(**{name: value}) for name in answer() for value in (None, 7)),
        *(answer(entities=[without(CITY, name)]) for name in CITY),
        *(answer(entities=[CITY | {"start": start}]) for start in (-1, 8, "3", True, 3.5)),
        answer(entities=[CITY | {"end": 8}]),
        answer(entities=[CITY | {"role": []}]),
        answer(entities=["city"]),
        answer(intent={"confidence": 1}),
        answer(intent={"name": "travel", "confidence": "high"}),
        answer(intent_ranking=["travel"]),
        answer(text_tokens=[[0, 99]]),
        answer(text_tokens=[3]),
        answer(response_selector={"faq": "pets"}),
    ],
)
def test_a_broken_answer_is_an_error(broken):
    with pytest.raises(EngineError, match="cannot be read"):
        parse_answer(broken)
