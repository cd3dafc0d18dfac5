import json
from pathlib import Path

import pytest

from mtt_tui.engines.mix.nlu import read_prediction
from mtt_tui.model.answers import Entity, Prediction, Reading
from mtt_tui.model.errors import EngineError, TransientEngineError
from tests.engines.mix.answers import mention, response
from tests.engines.mix.stand_in import MODEL

TEXT = "fly to LGA tomorrow"
DATE = {
    "nuance_CALENDAR": {"nuance_DATE": {"nuance_DATE_REL": {"nuance_INCREMENT": 1, "nuance_STEP": "day"}}}
}


def booking(*named):
    return response(TEXT, ("iBook", 0.9, named))


async def test_both_transports_give_leaves_named_by_their_chain(mix, nlu, transport):
    city = mention("LGA", 7, children=[("eCity", mention("LGA", value="New York City"))])
    date = mention("tomorrow", children=[("nuance_CALENDARX", mention("tomorrow", value=DATE))])
    named = [("eDate", mention("tomorrow", 11, children=[("DATE", date)])), ("eTo", city)]
    mix.interpret = lambda text: response(text, ("iBook", 0.9931, named), ("iStatus", 0.9931, named[1:]))
    async with nlu(transport=transport) as engine:
        prediction = await engine.interpret(TEXT)
    entities = (
        Entity("eTo:eCity", "LGA", "New York City", 7, 10, "LGA", confidence=0.95),
        Entity("eDate:DATE:nuance_CALENDARX", "tomorrow", DATE, 11, 19, "tomorrow", confidence=0.95),
    )
    ranking = (Reading("iBook", 0.9931, entities), Reading("iStatus", 0.9931, entities[:1]))
    assert prediction == Prediction(TEXT, "iBook", 0.9931, entities, ranking)
    assert json.dumps(prediction.entities[1].value) == json.dumps(DATE)


def test_an_operator_gives_one_entity_for_each_child():
    toppings = [("topping", mention("ham", value="HAM")), ("topping", mention("egg", 8))]
    answer = response("ham and egg", ("iOrder", 1, [("AND", mention("ham and egg", 0, children=toppings))]))
    found = [(e.name, e.literal, e.value, e.start) for e in read_prediction(answer, "").entities]
    assert found == [("AND:topping", "ham", "HAM", 0), ("AND:topping", "egg", None, 8)]


def test_snake_case_is_read_and_empty_fields_may_be_left_out():
    city = {"text_range": {"end_index": 4}, "string_value": "OSL"}
    single = {"intent": "iBook", "entities": {"eCity": {"entities": [city]}}}
    answer = {"result": {"interpretations": [{"single_intent_interpretation": single}]}}
    assert read_prediction(answer, "Oslo").entities == (Entity("eCity", "Oslo", "OSL", 0, 4),)


def test_offsets_in_utf16_units_are_converted():
    answer = response("🙂 Oslo", ("iBook", 1, [("eCity", mention("Oslo", 3))]))
    assert [(e.start, e.end) for e in read_prediction(answer, "").entities] == [(2, 6)]


async def test_wordsets_are_sent_and_their_warning_is_kept(mix, nlu, transport):
    Path("words.json").write_text('{"eCity": [{"literal": "Tromsø"}]}', "utf-16")
    mix.interpret = lambda text: response(
        text, ("i", 1, []), message="Success with warnings", details="static"
    )
    async with nlu(transport=transport, wordset_path="words.json", wordset_uri=["urn:w"]) as engine:
        assert (await engine.interpret("hi")).warnings == ("Success with warnings: static",)
    assert mix.nlu_requests[0].resources == ['{"eCity": [{"literal": "Tromsø"}]}', (3, "urn:w")]


async def test_the_model_changes_with_its_urn_and_its_wordsets(nlu):
    async def model(words="{}", **settings):
        Path("words.json").write_text(words)
        async with nlu(wordset_path="words.json", **settings) as engine:
            return engine.info.model

    assert await model() == await model(transport="json")
    others = [await model('{"a": []}'), await model(model_uri=f"{MODEL}2"), await model(wordset_uri="urn:w")]
    assert len({await model(), *others}) == 4


@pytest.mark.parametrize(
    ("answer", "kind", "reason"),
    [
        ({"status": {"code": 200}}, EngineError, "no result"),
        (response(TEXT), EngineError, "no interpretation"),
        (response(TEXT, ("", 1, [])), EngineError, "no intent"),
        (response(TEXT, ("i", 7, [])), EngineError, "confidence"),
        (booking(("eCity", mention("Oslo", 17))), EngineError, "outside the text"),
        ({"status": {"code": 400, "message": "Bad request"}}, EngineError, "400: Bad request"),
        ({"status": {"code": 500, "details": "Null\n at x"}}, TransientEngineError, "500: Null at x"),
        (b"<html>Bad gateway</html>", EngineError, "not JSON|not a valid"),
        (b"", EngineError, "empty|no result"),
        pytest.param(b" " * 9_000_000, EngineError, "longer than|larger than", id="huge"),
    ],
)
async def test_a_bad_answer_is_an_error(mix, nlu, transport, answer, kind, reason):
    mix.interpret = lambda text: answer
    async with nlu(transport=transport) as engine:
        with pytest.raises(EngineError, match=reason) as raised:
            await engine.interpret(TEXT)
    assert raised.type is kind


@pytest.mark.parametrize("answer", [[], None, {"result": []}, {"result": {"interpretations": ["x"]}}])
def test_json_of_another_shape_is_an_error(answer):
    with pytest.raises(EngineError, match="not Mix's"):
        read_prediction(answer, TEXT)


async def test_without_the_extra_the_json_route_is_used(mix, nlu, monkeypatch):
    monkeypatch.setattr("mtt_tui.engines.mix.nlu.find_spec", lambda name: None)
    async with nlu(url=mix.http_address) as engine:
        assert (await engine.interpret("hi")).intent == "iGreet"
        assert engine.info.version == "v1 over JSON"
