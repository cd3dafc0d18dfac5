"""What is made of a chat model's answers, and of a server's objections."""

import json
import math
from pathlib import Path

import pytest

from mtt_tui.runs.scored import ScoredRun
from tests.engines.llm.chat import answer, completion, contents

KEY = "sk-test-0123456789abcdef"


def predicted(done):
    return ScoredRun.load(Path(done.json["run"])).answers[0].nlu


@pytest.fixture
def many_cases(bench):
    bench.truth(*((f"hello {number}", "greet") for number in range(20)))


def test_words_are_placed_in_turn_and_given_their_values(chat, bench):
    bench.truth(("NYC to St. Ives. or nyc", "book"))
    mentions = [("city.origin", "nyc"), ("city", "St. Ives."), ("city", "nyc")]
    chat.reply = completion({"intent": "book", "entities": [{"name": n, "text": t} for n, t in mentions]})
    assert [(e.label, e.literal, e.value, e.start) for e in predicted(chat.run()).entities] == [
        ("city.origin", "NYC", "New York", 0),
        ("city", "St. Ives.", "St. Ives.", 7),
        ("city", "nyc", "New York", 20),
    ]


@pytest.mark.parametrize("expected", [{"city": "New York"}, {"city": ""}, {}])
def test_an_invented_entity_is_wrong_even_with_the_right_value(chat, bench, mtt, expected):
    bench.truth(("off to the big apple", "book", expected))
    chat.reply = answer("book", city="New York")
    done = chat.run("--out", "out")
    assert done.json["pass_rate"] == 0
    assert done.json["warnings"] == {"The model invented an entity: its words are not in the text.": 1}
    assert "(invented)" in Path("out/report.html").read_text()


def test_confidence_is_that_of_all_the_intents_tokens_or_absent(chat):
    assert predicted(chat.run()).confidence is None
    tokens = [('{"intent":', -3), (' "gr', -0.5), ("eet", -0.25), ('", "entities": []}', -2)]
    chat.reply = completion("".join(piece for piece, _ in tokens), tokens=tokens)
    assert predicted(chat.run()).confidence == pytest.approx(math.exp(-0.75))
    chat.reply["choices"][0]["logprobs"]["content"][1]["logprob"] = None
    assert predicted(chat.run()).confidence is None


def test_an_answer_that_llama_cpp_sent(chat, bench, shared):
    chat.reply = json.loads((shared / "formats/llama-cpp-exchange.json").read_text())["response"]
    bench.truth(("book a flight to Oslo", "book_flight", {"city": "Oslo"}))
    done = chat.run(train=bench.truth(("fly to Rome", "book_flight", {"city": "Rome"}), name="train.tsv"))
    assert done.json["pass_rate"] == 1 and round(predicted(done).confidence, 2) == 0.34


@pytest.mark.parametrize("form", ["```json\n%s\n```", "<think>{a}</think>\n%s"])
def test_fenced_json_and_thinking_are_read_past(chat, form):
    chat.reply = completion(form % '{"intent": "greet", "entities": []}')
    assert predicted(chat.run(omit="response_format")).intent == "greet"


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (completion({"intent": "book", "entities": []}, "length"), "cut off"),
        (completion(None, "content_filter"), "content filter"),
        (completion(None, refusal="I cannot help"), 'refused: "I cannot help'),
        (completion(None), "not a JSON object"),
        (completion("Sure! It is book."), "not a JSON object"),
        (completion("[" * 5000), "not a JSON object"),
        (answer("dance"), "none of the listed intents"),
        (completion({"intent": ["book"], "entities": []}), "none of the listed intents"),
        (completion({"intent": "book"}), "no list of entities"),
        (completion({"intent": "book", "entities": ["Oslo"]}), "without a name and a text"),
        (answer("book", town="Oslo"), "not listed"),
        (answer() | {"choices": []}, "not a chat completion"),
    ],
)
def test_an_unusable_answer_is_no_answer_and_still_costs(chat, reply, words):
    chat.reply = lambda request: reply if "Oslo" in contents(request)[-1] else answer()
    done = chat.run()
    assert words in predicted(done).reason
    assert (done.json["transactions"]["server_failed"], done.json["tokens"]["input"]) == (1, 200)


def error(status, message, code=None):
    return status, {"error": {"message": message, "code": code}}


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (error(401, f"Incorrect API key provided: {KEY}"), "Check `api_key`"),
        (error(400, "Your input is large", "context_length_exceeded"), "Lower `nearest_examples`"),
        (error(400, "This model's maximum context length is 4096 tokens"), "The prompt is too long"),
        (error(400, "Unsupported value: 'temperature'"), "Leave temperature out with `omit`"),
        (error(404, "The model `tiny` does not exist"), "Check the address and `model`"),
        (error(429, "No credit", "insufficient_quota"), "Add credit"),
        (completion("Hello! How can I help?"), "The server ignores the schema"),
        (completion("", "length"), "Raise max_tokens"),
    ],
)
def test_a_set_up_that_cannot_work_stops_the_run_early(chat, many_cases, reply, words):
    chat.reply = reply
    done = chat.run("--out", "out", api_key=KEY)
    assert done.status == 3 and words in done.err and len(chat.asked()) <= 5
    written = (path.read_bytes().decode(errors="replace") for path in Path("out").iterdir())
    assert not any(KEY in text for text in (done.out, done.err, *written))


@pytest.mark.parametrize(
    "reply", [error(400, "Filtered", "content_filter"), error(400, "Too long"), completion("Oh")]
)
def test_a_fault_of_some_cases_costs_only_those(chat, many_cases, reply):
    chat.reply = lambda request: reply if contents(request)[-1][-1] in "16" else answer()
    assert chat.run().json["outcomes"]["passed"] == 16


@pytest.mark.parametrize(("context", "is_cut"), [(2048, True), (9000, False)])
def test_a_prompt_that_ollama_cuts_without_a_word(chat, many_cases, bench, context, is_cut):
    def drop_the_oldest(request):
        system, *sizes = (len(content) // 4 + 4 for content in contents(request))
        while system + sum(sizes) > context:
            sizes.pop(0)
        return answer() | {"usage": {"prompt_tokens": system + sum(sizes)}, "system_fingerprint": "fp_ollama"}

    chat.reply = drop_the_oldest
    samples = [(f"good morning to number {number}", "greet") for number in range(150)]
    done = chat.run(train=bench.truth(*samples, name="train.tsv"), fixed_examples=150)
    assert ("silently cut it" in done.err, done.status) == (is_cut, 3 if is_cut else 0)
    assert len(chat.asked()) == (6 if is_cut else 21)


@pytest.mark.parametrize(("models", "words"), [(["b", "a"], "2 models: a, b. Choose one"), ([], "no model")])
def test_a_model_must_be_chosen_unless_there_is_just_one(chat, models, words):
    chat.models = models
    done = chat.run()
    assert (done.status, chat.asked()) == (2, []) and words in done.err


def test_azure_names_the_model_in_the_address_and_the_key_in_its_own_header(chat):
    chat.engine += "/openai/deployments/ours?api-version=2024-10-21"
    chat.run(api_key=KEY)
    path, headers, body = chat.server.requests[0]
    assert path == "/openai/deployments/ours/chat/completions?api-version=2024-10-21"
    assert (headers["api-key"], json.loads(body)["model"]) == (KEY, "ours")


def test_the_environments_key_is_not_sent_to_another_server(chat, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    chat.engine += "/v1/chat/completions"
    chat.run()
    assert [(path, headers["Authorization"]) for path, headers, _ in chat.server.requests][:2] == [
        ("/v1/models", None),
        ("/v1/chat/completions", None),
    ]
