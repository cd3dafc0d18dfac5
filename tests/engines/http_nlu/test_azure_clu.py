"""The manual's recipe, against a stand-in that holds requests to CLU's published contract."""

import json
import re
from pathlib import Path

import pytest

from tests.paths import REPO

KEY = "clu-key-0123456789"
TEXT = "😀 fly 0 bags to LGA on 9 March"
DETAILS = {
    ("City", "LGA"): {
        "extraInformation": [
            {"extraInformationKind": "EntitySubtype", "value": "geography"},
            {"extraInformationKind": "ListKey", "key": "New York City"},
        ]
    },
    ("Bags", "0"): {"resolutions": [{"resolutionKind": "NumberResolution", "value": 0}]},
    ("When", "9 March"): {"resolutions": [{"resolutionKind": "DateTimeResolution", "value": "2025-03-09"}]},
}


def prediction(text):
    intents = [
        {"category": "BookFlight", "confidenceScore": 0.97},
        {"category": "None", "confidenceScore": 0.41},
    ]
    entities = [
        {"category": name, "text": words, "offset": text.index(words), "length": len(words), **details}
        for (name, words), details in DETAILS.items()
        if words in text
    ]
    top = {} if text == "no top intent" else {"topIntent": "BookFlight"}
    return {"projectKind": "Conversation", **top, "intents": intents, "entities": entities}


def orchestration(text):
    return {
        "projectKind": "Orchestration",
        "topIntent": "trips",
        "intents": {"trips": {"confidenceScore": 1}},
    }


def fault_in(exchange):
    if exchange.path != "/language/:analyze-conversations?api-version=2023-04-01":
        return 404, "NotFound"
    if exchange.headers["Ocp-Apim-Subscription-Key"] != KEY:
        return 401, "Unauthorized"
    body = json.loads(exchange.body)
    item, parameters = body["analysisInput"]["conversationItem"], body["parameters"]
    if (parameters["projectName"], parameters["deploymentName"]) != ("trips", "prod"):
        return 404, "ProjectNotFound"
    valid = (
        exchange.headers["Content-Type"] == "application/json"
        and (body["kind"], parameters["stringIndexType"]) == ("Conversation", "UnicodeCodePoint")
        and all(isinstance(item[name], str) for name in ("id", "participantId", "text"))
        and 1 <= len(item["text"]) <= 1000
    )
    return None if valid else (400, "InvalidArgument")


@pytest.fixture
def run_recipe(mtt, bench, serve, monkeypatch):
    def call(predict, *flags):
        def respond(exchange):
            if fault := fault_in(exchange):
                return exchange.send({"error": {"code": fault[1], "message": f"{fault[1]}."}}, fault[0])
            call.item = json.loads(exchange.body)["analysisInput"]["conversationItem"]
            text = call.item["text"]
            result = {"query": text, "prediction": predict(text)}
            return exchange.send({"kind": "ConversationResult", "result": result})

        manual = (REPO / "docs/http-engines.md").read_text()
        recipe = re.search(r"```toml\n(\[nlu\.clu\].*?)```", manual, re.DOTALL)[1]
        recipe, count = re.subn(r"https://[^/]+", serve(respond).url, recipe)
        assert count == 1
        Path("mtt.toml").write_text(recipe)
        monkeypatch.setenv("CLU_KEY", KEY)
        outcome = mtt("run", "truth.tsv", "--nlu-engine", "clu", "--out", "out", "--json", *flags)
        assert "unknown" not in outcome.err
        return outcome.json, bench.cases("out")

    return call


def test_the_recipe_reads_intents_list_keys_numbers_and_dates(bench, run_recipe):
    expected = {"City": "New York City", "Bags": 0, "When": "9 March"}
    bench.truth((TEXT, "BookFlight", expected), ("no top intent", "BookFlight"), ("x" * 1001, "None"))
    summary, cases = run_recipe(prediction)
    assert [case["status"] for case in cases] == ["passed", "passed", "server_failed"]
    assert (cases[0]["intent"]["confidence"], cases[2]["error"]) == (0.97, "HTTP 400: InvalidArgument.")
    assert "clu trips/prod" in summary["engines"]["nlu"] and not summary["warnings"]


def test_an_orchestration_project_is_refused(bench, run_recipe):
    bench.truth((TEXT, "trips"))
    _, (case,) = run_recipe(orchestration)
    assert case["status"] == "server_failed" and "Orchestration projects are not supported" in case["error"]


@pytest.mark.parametrize(("given", "sent"), [(None, None), ("pt-BR", "pt-BR"), ("fra-CAN", "fr")])
def test_the_recipe_sends_the_language_if_the_run_has_one(bench, run_recipe, given, sent):
    bench.truth((TEXT, "BookFlight"))
    run_recipe(prediction, *(["--language", given] if given else []))
    assert run_recipe.item.get("language") == sent
