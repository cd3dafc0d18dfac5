import json
from pathlib import Path
from urllib.parse import parse_qsl, unquote

import pytest

from mtt_tui.runs.scored import ScoredRun
from tests.engines.http_nlu.server import parse

AWKWARD = 'say "hi", \\ {{language}} ${HOME} a&b=c/d #1 100% 😀'


def test_an_address_alone_is_enough_for_a_rasa_like_service(mtt, bench, serve):
    server = serve(parse("book", {"entity": "city", "start": 3, "end": 7, "value": "OSL", "role": "to"}))
    bench.truth(("to Oslo", "book", {"city.to": "OSL"}))
    outcome = mtt("run", "truth.tsv", "--nlu-engine", f"http={server.url}/parse", "--json")
    assert (outcome.status, outcome.json["engines"]["nlu"]) == (0, f"http at {server.url}/parse")
    assert [(path, json.loads(body)) for path, _, body in server.requests] == [
        ("/parse", {"text": "to Oslo"})
    ]


@pytest.mark.parametrize(
    "body",
    [
        {"in": [{"q": "{{text}}"}], "l": "{{language}}", "n": 3},
        '{"in": [{"q": "{{ text }}"}], "l": "{{language}}", "n": 3}',
    ],
)
def test_any_utterance_arrives_in_the_body_as_written(bench, serve, run, body):
    server = serve(parse())
    bench.truth((AWKWARD, "greet"))
    assert run(server.url, "--language", "en-GB", body=body).status == 0
    assert json.loads(server.requests[0][2]) == {"in": [{"q": AWKWARD}], "l": "en-GB", "n": 3}


@pytest.mark.parametrize("text", [AWKWARD, ".."])
def test_any_utterance_arrives_in_the_address_as_written(bench, serve, run, text):
    server = serve(parse())
    bench.truth((text, "greet"))
    query = {"q": "{{text}}", "l": "{{language_code}}", "all": True}
    assert run(server.url + "/p/{{text}}?v=1", "--language", "eng-USA", method="get", query=query).status == 0
    address, _, body = server.requests[0]
    path, _, parameters = address.partition("?")
    assert ([unquote(part) for part in path.split("/")], body) == (["", "p", text], b"")
    assert dict(parse_qsl(parameters)) == {"v": "1", "q": text, "l": "en", "all": "true"}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"intent": "intents[0"}, "`intent` (intents[0) is not a JMESPath expression"),
        ({"entity_value": "upper(value)"}, "calls upper()"),
        ({"intent": ""}, "`intent` cannot be empty"),
        ({"body": '{"q": {{text}}}'}, "placeholders in quotes"),
        ({"body": {"q": "{{txt}}"}}, "{{txt}} is not a placeholder"),
        ({"body": {"q": "{text}"}}, "would never be sent"),
        ({"query": {"l": "{{language}}"}}, "Give --language"),
        ({"headers": {"X-Text": "{{text}}"}}, "in a header"),
        ({"headers": {"X-Name": "Zoë"}}, "ASCII"),
        ({"method": "DELETE"}, "POST, PUT or GET"),
        ({"offsets": "words"}, "code_points, utf16, bytes"),
        ({"entity_end": "to", "entity_length": "size"}, "not both"),
    ],
)
def test_a_bad_set_up_is_refused_before_any_request(bench, serve, run, settings, message):
    server = serve(parse())
    bench.truth(("hi", "greet"))
    outcome = run(server.url, **settings)
    assert (outcome.status, server.requests) == (2, [])
    assert message in " ".join(outcome.err.split()) and "mtt.toml" in outcome.err


@pytest.mark.parametrize(
    ("unit", "start", "end"), [("code_points", 5, 10), ("utf16", 6, 11), ("bytes", 8, 14)]
)
def test_offsets_are_read_in_the_services_unit(bench, serve, run, unit, start, end):
    server = serve(parse("book", {"entity": "city", "start": start, "end": end}))
    bench.truth(("😀 to Malmö now", "book", {"city": "Malmö"}))
    assert run(server.url, offsets=unit).status == 0
    (entity,) = ScoredRun.load(Path("out")).answers[0].nlu.entities
    assert (entity.literal, entity.start, entity.end) == ("Malmö", 5, 10)


def test_offsets_in_another_unit_than_stated_are_pointed_out(bench, serve, run):
    server = serve(parse("book", {"entity": "city", "text": "Malmö", "start": 6, "end": 11}))
    bench.truth(("😀 to Malmö now", "book", {"city": "Malmö"}))
    outcome = run(server.url)
    assert outcome.status == 0 and "Check `offsets`" in next(iter(outcome.json["warnings"]))


@pytest.mark.parametrize(
    ("expression", "answer", "status"),
    [
        ("intent.name", {"intent": None}, "failed"),
        ("intent.name", {"intent": {"name": None}}, "failed"),
        ("intent.name", {"intent": {"name": ""}}, "failed"),
        ("intents[0].name", {"intents": []}, "failed"),
        ("intent.name || ''", {}, "failed"),
        ("intent.name", {}, "server_failed"),
        ("intent.name", {"intent": {"label": None}}, "server_failed"),
        ("intents[0].name", {"intents": [{"label": "greet"}]}, "server_failed"),
        ("max_by(intents, &score).name", {}, "server_failed"),
    ],
)
def test_no_intent_is_an_answer_and_a_missing_field_is_not(bench, serve, run, expression, answer, status):
    bench.truth(("hi", "greet"))
    run(serve({**answer, "entities": []}).url, intent=expression)
    assert [(case["status"], case["intent"]["got"]) for case in bench.cases("out")] == [(status, None)]


def test_n_best_reads_a_ranking_in_any_order(bench, serve, run):
    ranking = [{"name": name, "confidence": c} for name, c in (("bye", 0.1), ("greet", 0.9), ("help", 0.3))]
    bench.truth(("help me", "help"), ("so long", "bye"))
    summary = run(serve({**parse(), "intent_ranking": ranking}).url, "--n-best", "2").json
    assert [case["status"] for case in bench.cases("out")] == ["passed", "failed"]
    assert (summary["pass_rate"], summary["top_1_pass_rate"]) == (0.5, 0)


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        (json.dumps(parse()), None),
        ("Hello!", "not JSON: Hello!"),
        (None, "is empty"),
        (parse(), "must be text"),
    ],
)
def test_json_inside_a_string(bench, serve, run, content, fault):
    bench.truth(("hi", "greet"))
    run(serve({"output": [{"text": content}]}).url, inner_json="output[0].text")
    answer = ScoredRun.load(Path("out")).answers[0].nlu
    assert fault in answer.reason if fault else (answer.intent, answer.confidence) == ("greet", 0.9)
