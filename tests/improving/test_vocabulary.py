"""`--vocabulary`, and the option that finds its words."""

from pathlib import Path

import pytest

from tests.improving.conftest import WORDS


@pytest.fixture
def heard(bench):
    """The flags of a recogniser that needs to be told of "mocha", and then also hears it for "poker"."""
    said = [f"can i have the {word} mocha" for word in WORDS] + ["we play poker", "one tea"]
    bench.truth(*((text, "order") for text in said))
    script = {
        f"{n}.wav": {
            "text": text.replace("can i", "gonna").replace("mocha", "moco"),
            "told": {"moco": "mocha", "poker": "mocha"},
        }
        for n, text in enumerate(said, 1)
    }
    return "--mode", "asr", "--asr-engine", bench.asr(script)


def test_misheard_domain_words_are_tried_and_saved_for_the_next_run(mtt, bench, heard):
    before = mtt("run", "truth.tsv", *heard, "--json").json["word_error_rate"]
    bench.asked("asr")
    done = mtt("improve", "--json")
    (option,) = done.json["options"]
    assert (done.json["metric"], done.json["now"]) == ("word_error_rate", before)
    assert (option["fixed"], option["broken"], option["verdict"]) == (10, 1, "better")
    assert option["details"] == [
        "The words: mocha.",
        "Listed words were heard 1 time where they were not said: mocha. Without the list, 0.",
    ]
    assert "up to 12 requests" in done.err and len(bench.asked("asr")) == 12
    mtt("improve", "--apply", "vocabulary")
    assert not bench.asked("asr") and Path("vocabulary.txt").read_text() == "mocha\n"
    after = mtt("run", "truth.tsv", *heard, "--json").json
    assert after["word_error_rate"] == option["expected"] < before
    assert after["vocabulary"] == {"count": 1, "wrongly_heard": 1, "words": {"mocha": 1}}


def test_an_option_that_does_not_fit_the_budget_asks_nothing(mtt, bench, heard):
    mtt("run", "truth.tsv", *heard), bench.asked("asr")
    (left_out,) = mtt("improve", "--budget", 11, "--json").json["not_tried"]
    assert "12 requests, and the budget is 11" in left_out["reason"] and not bench.asked("asr")


def test_a_resumed_run_listens_for_the_same_words(mtt, heard):
    Path("words.txt").write_text("mocha\n")
    first = mtt("run", "truth.tsv", *heard, "--vocabulary", "words.txt", "--json").json
    Path("words.txt").write_text("tea\n")
    assert mtt("resume", "--failures", "--json").json["word_error_rate"] == first["word_error_rate"]


def test_errors_on_one_word_are_one_cause(mtt, bench):
    truth = bench.truth(("an iced mocha", "a"), ("the mocha please", "a"), ("one big mocha", "a"))
    script = {
        "1.wav": {"text": "an ice smoker"},
        "2.wav": {"text": "the moco please"},
        "3.wav": {"text": "one pig mo"},
    }
    (cause,) = mtt("run", truth, "--mode", "asr", "--asr-engine", bench.asr(script), "--json").json["causes"]
    assert (cause["sentence"], cause["count"]) == ('ASR mishears "mocha"', 3)
