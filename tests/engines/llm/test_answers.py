"""What is made of a chat model's answers, and of a server's objections."""

import json
import math
from pathlib import Path

import pytest

from mtt_tui.runs.scored import ScoredRun
from tests.engines.llm.chat import answer, completion, contents, set_up

KEY = "sk-test-0123456789abcdef"


def predicted(done):
    return ScoredRun.load(Path(done.json["run"])).answers[0].nlu


@pytest.fixture
def many_cases(bench):
    bench.truth(*((f"hello {number}", "greet") for number in range(20)))


def quoting(*mentions):
    return completion({"intent": "book", "entities": [{"name": n, "text": t} for n, t in mentions]})


def test_words_get_their_values_and_a_place_where_it_is_certain(chat, bench):
    bench.truth(("NYC to St. Ives. or nyc, Rome or Rome", "book"))
    chat.reply = quoting(
        ("city.origin", "NYC"), ("city", "St. Ives."), ("city", "nyc"), *[("city", "Rome")] * 3
    )
    assert [(e.label, e.literal, e.value, e.start) for e in predicted(chat.run()).entities] == [
        ("city.origin", "NYC", "New York", 0),
        ("city", "St. Ives.", "St. Ives.", 7),
        ("city", "nyc", "New York", 20),
        ("city", "Rome", "Rome", 25),
        ("city", "Rome", "Rome", 33),
    ]


@pytest.mark.parametrize(
    ("example", "mentions", "passes"),
    [
        ("a split trip to [Split](city)", [("city", "Split")], True),
        ("is york near [york](city)", [("city", "york")], True),
        (
            '[rio](city) from [rio]{"entity": "city", "role": "origin"}',
            [("city.origin", "rio"), ("city", "rio")],
            True,
        ),
        ("a split trip to [Split](city)", [("city", "split")], False),
        ("[york](city) or [york](city)", [("city", "york")], False),
    ],
)
def test_words_that_occur_twice_are_not_failed_for_a_guessed_place(chat, example, mentions, passes):
    Path("test.yml").write_text(f"nlu:\n- intent: book\n  examples: |\n    - {example}\n")
    chat.reply = quoting(*mentions)
    assert chat.run(truth="test.yml").json["pass_rate"] == passes


def test_an_invented_name_is_a_wrong_answer_and_no_class_of_its_own(chat, bench, mtt):
    bench.truth(("hello you", "greet"), ("hi you", "greet"), ("a seat", "book"), ("to Oslo", "book"))
    right = {"hello you": answer(), "hi you": answer(), "a seat": answer("book"), "to Oslo": answer("book")}
    chat.reply = lambda request: right[contents(request)[-1]]
    chat.run("--out", "right")
    right |= {"hi you": answer("wave"), "to Oslo": answer("book", town="Oslo")}
    done = chat.run("--out", "wrong", "--fail-under", "intent.accuracy=0.9")
    assert (done.status, done.json["outcomes"]["failed"], done.json["outcomes"]["unanswered"]) == (1, 2, 0)
    assert done.json["intent"]["accuracy"] == 0.75
    assert done.json["intent"]["macro_f1"] == pytest.approx((1 + 2 / 3) / 2)
    assert done.json["entities"]["kinds"]["extra"] == 1
    assert "wave" not in mtt("report", "wrong", "--by", "intent").out
    assert "greet taken for wave" in mtt("open", "wrong").out
    assert mtt("diff", "right", "wrong", "--json").json["regressed"] == 2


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


GREETING = '{"intent": "greet", "entities": []}'


@pytest.mark.parametrize(
    "content",
    [
        f"```json\n{GREETING}\n```",
        f"<think>{{a}}</think>\n{GREETING}",
        f"It is a greeting.\n</think>\n\n```\n{GREETING}\n```",
        [{"type": "thinking", "text": "{"}, {"type": "text", "text": GREETING[:9]}, {"text": GREETING[9:]}],
    ],
)
def test_fences_thinking_and_parts_are_read_past(chat, content):
    chat.reply = completion(content)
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
        (completion({"intent": ["book"], "entities": []}), "names no intent"),
        (completion({"intent": "book"}), "no list of entities"),
        (completion({"intent": "book", "entities": ["Oslo"]}), "without a name and a text"),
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
        (error(400, "Unsupported value: 'temperature'"), "The server refuses the request"),
        (error(404, "The model `tiny` does not exist"), "Check the address and `model`"),
        (error(429, "No credit", "insufficient_quota"), "Add credit"),
        (completion("Hello! How can I help?"), "The server ignores the schema"),
        (completion('{"intent": "', "length"), "Raise max_tokens"),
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


def like_openai(request):
    if "max_tokens" in request:
        return error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    if "temperature" in request:
        return error(400, "Unsupported value: 'temperature' does not support 0 with this model.")
    if "logprobs" in request:
        return error(403, "You are not allowed to request logprobs from this model")
    return answer() if request["max_completion_tokens"] > 2000 else completion("", "length")


def like_gemini(request):
    if "logprobs" in request:
        return 400, [{"error": {"code": 400, "message": "Logprobs is not enabled for this model"}}]
    return answer() if request["max_tokens"] > 2000 else completion(None, "length")


@pytest.mark.parametrize("model", [like_openai, like_gemini])
@pytest.mark.parametrize("concurrency", [1, 4])
def test_a_reasoning_model_needs_no_settings(chat, many_cases, model, concurrency):
    chat.reply = model
    done = chat.run(concurrency=concurrency, retries=0)
    assert (done.status, done.json["outcomes"]["passed"]) == (0, 20)
    assert len(chat.asked()) <= 20 + 3 * concurrency
    assert done.json["warnings"]["The model gives no logprobs, so its answers have no confidence."] == 20


def test_what_the_user_set_is_not_dropped_and_the_key_is_not_blamed_first(chat, many_cases):
    chat.reply = error(403, "You are not allowed to request logprobs from this model")
    done = chat.run(body={"logprobs": True})
    assert done.status == 3 and "what is in `body`" in done.err
    assert all(request["logprobs"] for request in chat.asked())


def test_answers_that_keep_being_cut_off_stop_the_run_and_a_higher_limit_resumes_it(chat, many_cases, mtt):
    def wordy(request):
        is_short = contents(request)[-1] == "hello 0" or request["max_tokens"] > 500
        return answer() if is_short else completion('{"intent": "gr', "length")

    chat.reply = wordy
    done = chat.run("--out", "out", input_price=1)
    assert (done.status, len(chat.asked())) == (3, 6) and "Raise max_tokens" in done.err
    assert done.json["cost"]["total"] == 0.0006
    set_up(body={"max_tokens": 900})
    assert mtt("resume", "out").status == 0


def test_a_key_in_the_body_is_sent_but_never_shown_or_stored(chat, mtt):
    body = {"api_key": KEY, "extra": {"auth": "Bearer second-key-99"}}
    chat.run("--out", "out", body=body)
    assert chat.asked()[0]["api_key"] == KEY
    shown = chat.run("--show-prompt", body=body).out
    written = [path.read_bytes().decode(errors="replace") for path in Path("out").iterdir()]
    assert "***" in shown and not any(KEY in text or "second-key" in text for text in (shown, *written))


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
