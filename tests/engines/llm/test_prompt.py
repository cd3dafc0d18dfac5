"""What a chat model is sent."""

import json
import sqlite3
from pathlib import Path

import pytest

from mtt_tui.runs.store import RunStore
from mtt_tui.workflows.prompting import raw_answer_text
from tests.engines.llm.chat import TRAINING, answer, completion, contents, examples, set_up
from tests.paths import SAMPLE


def schema(request):
    return request["response_format"]["json_schema"]["schema"]["properties"]


def test_an_address_and_training_data_are_enough(chat, mtt):
    done = mtt("run", "truth.tsv", "--train", "train.yml", "--nlu-engine", chat.engine, "--limit", 1)
    assert [path for path, _, _ in chat.server.requests] == ["/v1/models", "/v1/chat/completions"]
    (request,) = chat.asked()
    assert (done.status, request["model"], contents(request)[-1]) == (1, "tiny", "fly me to Oslo")
    assert schema(request)["intent"]["enum"] == ["book", "greet", "NO_INTENT"]
    assert schema(request)["entities"]["items"]["properties"]["name"]["enum"] == ["city", "city.origin"]
    assert "- greet\n" in contents(request)[0] and "- city.origin" in contents(request)[0]
    assert list(examples(request).items())[-1] == (
        "fly me to Rome",
        {"intent": "book", "entities": [{"name": "city", "text": "Rome"}]},
    )


def test_fixed_examples_are_the_same_for_all_and_show_every_label(chat, bench):
    bench.truth(("fly me to Oslo", "book"), ("hello you", "greet"))
    done = chat.run(fixed_examples=1)
    first, second = map(examples, chat.asked())
    shown = ["reserve a ticket", "good morning", "get me to nyc", "a seat from Lima please"]
    assert list(first) == list(second) == shown
    stored = RunStore(Path(done.json["run"])).load("training")
    assert len(stored["samples"]) == len(shown)


def test_no_examples(chat):
    assert "with no examples" in chat.run(nearest_examples=0).json["engines"]["nlu"]
    assert [examples(request) for request in chat.asked()] == [{}, {}]


def test_a_sample_whose_entities_cannot_be_placed_is_no_example(chat, bench):
    rows = [("fly me to Rome", "book", {"city": "Rome"}), ("fly me home", "book", {"city": "Lima"})]
    done = chat.run(train=bench.truth(*rows, name="train.tsv"))
    assert list(examples(chat.asked()[0])) == ["fly me to Rome"]
    assert "1 training sample" in done.json["engine_notes"][0]


@pytest.mark.parametrize("settings", [{}, {"fixed_examples": 9}])
def test_no_request_holds_a_case_that_is_also_a_sample(chat, bench, mtt, settings):
    bench.truth(("Fly me to Rome!", "book", {"city": "Rome"}), ("fly me to Oslo", "book", {"city": "Oslo"}))
    done = chat.run(**settings)
    assert "Kept out of the prompt, as test cases have the same words: 1 sample" in done.err
    assert (mtt("resume", "--failures").status, mtt("explain").status) == (1, 0)
    requests = chat.asked()
    assert len(requests) > 4 and not any("Rome" in "".join(contents(each)[:-1]) for each in requests)


@pytest.mark.parametrize("flags", [{"truth": "train.yml"}, {"train": "truth.tsv"}])
def test_a_truth_file_cannot_be_its_own_examples(chat, flags):
    done = chat.run(**flags)
    assert (done.status, chat.server.requests) == (2, []) and "mtt data split nlu" in done.err


def test_excluded_samples_stay_out_even_when_they_are_not_run(chat):
    Path("project.trsx").write_text(
        '<project><samples><sample intentref="greet">hello there</sample>'
        '<sample intentref="greet" excluded="true">hello you</sample>'
        '<sample intentref="secret" excluded="true">hello again</sample></samples></project>'
    )
    chat.run("-eo", "--limit", 1, truth="project.trsx", train=None)
    (request,) = chat.asked()
    assert list(examples(request)) == ["hello there"] and "secret" not in json.dumps(request)


def test_no_training_data(chat):
    done = chat.run(train=None)
    assert (done.status, chat.server.requests) == (2, []) and "--train FILE" in done.err


@pytest.mark.parametrize(
    ("more", "flags", "reject"),
    [
        ("", (), "NO_INTENT"),
        ("", ("--reject-intent", "other"), "other"),
        ("- intent: out_of_scope\n  examples: |\n    - sing\n", (), "out_of_scope"),
    ],
)
def test_the_reject_intent_is_the_one_that_is_scored(chat, bench, more, flags, reject):
    Path("train.yml").write_text(TRAINING + more)
    bench.truth(("what is two plus two", reject))
    chat.reply = answer(reject)
    done = chat.run(*flags)
    assert schema(chat.asked()[0])["intent"]["enum"] == ["book", "greet", reject]
    assert done.json["pass_rate"] == 1 and "cannot answer" not in done.err


def test_an_intent_that_only_the_truth_has_is_named_and_not_sent(chat, bench):
    bench.truth(("what is two plus two", "trivia"))
    assert "trivia. If one means out of scope, name it with --reject-intent" in chat.run().err
    assert "trivia" not in schema(chat.asked()[0])["intent"]["enum"]


def test_the_models_rejection_is_right_for_the_truths_own_name_for_it(chat, bench):
    bench.truth(("what is two plus two", "oos"))
    chat.reply = completion({"intent": "NO_INTENT", "entities": []})
    result = chat.run()
    assert (result.json["scope"]["out_of_scope_recall"], "cannot answer" in result.err) == (1, False)


def test_intents_alone_are_asked_for_where_only_they_are_scored(chat):
    chat.reply = completion({"intent": "book"})
    assert chat.run("--intents-only").json["pass_rate"] == 0.5
    request = chat.asked()[0]
    assert list(schema(request)) == ["intent"] and "city" not in json.dumps(request)


def test_entities_alone_are_asked_for_where_training_has_no_intents(chat, bench):
    bench.truth(("to Oslo", "", {"city": "Oslo"}))
    chat.reply = completion({"entities": [{"name": "city", "text": "Oslo"}]})
    assert chat.run(train=bench.truth(("to Rome", "", {"city": "Rome"}), name="t.tsv")).json["pass_rate"] == 1
    assert list(schema(chat.asked()[0])) == ["entities"]


def test_descriptions_and_a_prompt_of_ones_own(chat):
    Path("mine.txt").write_text("Pick, or say {{reject_intent}}:\n{{ intents }}\n")
    done = chat.run(prompt_file="mine.txt", descriptions={"book": "buys {{a}} seat", "gret": "says hi"})
    assert (
        contents(chat.asked()[0])[0]
        == "Pick, or say NO_INTENT:\n- book: buys {{a}} seat\n- greet\n- NO_INTENT"
    )
    assert "Did you mean `greet`?" in done.json["engine_notes"][0]


def test_parameters_can_be_left_out_and_added(chat):
    body = {"max_completion_tokens": 4000, "reasoning_effort": "low"}
    chat.run(model="thinker", omit=["temperature", "logprobs"], body=body)
    assert [path for path, _, _ in chat.server.requests] == ["/v1/chat/completions"] * 2
    assert set(chat.asked()[0]) == {"model", "messages", "response_format", *body}


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"omit": "temprature"}, "`omit` must list some of"),
        ({"omit": 3}, "`omit` must list some of"),
        ({"body": {"stream": True}}, "cannot set stream"),
        ({"prompt": "Label {{text}}"}, "{{text}} is not a placeholder"),
        ({"prompt_file": "none.txt"}, "none.txt"),
        ({"descriptions": {"city": {"origin": "x"}}}, "in quotes"),
        ({"fixed_examples": -1}, "0 or more"),
    ],
)
def test_a_bad_setting(chat, settings, words):
    done = chat.run(**settings)
    assert (done.status, chat.asked()) == (2, []) and words in done.err


@pytest.mark.parametrize(
    "change",
    [{"prompt": "Label it."}, {"nearest_examples": 2}, {"body": {"seed": 1}}, {"model": "big"}, None],
)
def test_another_prompt_is_another_model(chat, mtt, change):
    label = chat.run("--out", "first").json["engines"]["nlu"]
    assert mtt("resume", "first", "--failures").status == 1
    if not change:
        Path("train.yml").write_text(TRAINING + "    - howdy\n")
    assert chat.run(**change or {}).json["engines"]["nlu"] != label
    again = mtt("resume", "first", "--failures")
    assert again.status == 2 and "model has changed" in again.err


def test_the_request_can_be_seen_before_and_after_and_is_stored_once(chat, mtt):
    set_up()
    flags = ("run", "truth.tsv", "--train", "train.yml", "--nlu-engine", chat.engine)
    first, readable = (
        mtt(*flags, "--show-prompt", "--json").json,
        mtt(*flags, "--show-prompt", "hello you").out,
    )
    assert not chat.asked() and not Path(".mtt").exists()
    mtt(*flags, "--out", "out")
    assert chat.asked()[0] == first
    assert "[user]\nhello there\n" in readable and readable in raw_answer_text(RunStore(Path("out")), 1)
    raws = sqlite3.connect("out/run.db").execute("SELECT raw FROM answers").fetchall()
    assert ["json_schema" in raw for (raw,) in raws] == [True, False]


def test_only_a_chat_model_has_a_prompt(mtt):
    done = mtt("run", "truth.tsv", "--train", "train.yml", "--show-prompt")
    assert done.status == 2 and "llm=URL" in done.err


def test_a_mix_project_gives_nested_entities_their_values(chat, bench):
    date = "nuance_CALENDAR.nuance_DATE.nuance_DATE_ABS.nuance_"
    truth = {"eArrivalCity": "Los Angeles", "eDepartureDate": {f"{date}MONTH": 5, f"{date}DAY": 14}}
    bench.truth(("off to LA on May 14th", "iBookFlight", truth))
    chat.reply = answer("iBookFlight", eArrivalCity="LA", eDepartureDate="May 14th")
    assert chat.run(train=SAMPLE / "project.trsx").json["pass_rate"] == 1
