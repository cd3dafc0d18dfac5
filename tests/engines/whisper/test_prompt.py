from pathlib import Path

from mtt_tui.engines.whisper.recogniser import MAX_TOKENS, build_prompt
from mtt_tui.model.annotations import Annotation
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Dataset, Lexicon


def words(text):
    return len(text.split())


def prompt(*cases, **lexicon):
    return build_prompt(Dataset(Path("project.trsx"), "trsx", cases, Lexicon(**lexicon)), words)


def trip(city, **more):
    return Case(f"to {city}", "book", (Annotation("city", literal=city),), **more)


def test_whole_values_come_commonest_first_then_the_dictionary():
    cases = trip("Oslo"), trip("New York"), trip("New York"), trip("oslo")
    dictionaries = {"city": {"Lima": "LIM", "Oslo": "OSL"}}
    assert prompt(*cases, dictionaries=dictionaries) == "New York, Oslo, Lima."


def test_excluded_samples_give_nothing():
    assert prompt(trip("Oslo"), trip("Lima", excluded=True)) == "Oslo."
    assert prompt(Case("hello", "greet"), Case("bye", "leave", excluded=True)) == "hello."


def test_data_without_entities_gives_sentences_of_each_intent_in_turn():
    assert prompt(Case("hi", "greet"), Case("hey!", "greet"), Case("bye", "leave")) == "hi. bye. hey!"


def test_structures_and_control_tokens_are_left_out():
    entities = Annotation("date", {"day": 4}), Annotation("city", "Oslo"), Annotation("x", "<|en|>")
    assert prompt(Case("Oslo on the fourth", "book", entities)) == "Oslo."


def test_a_long_prompt_ends_with_a_whole_value():
    text = prompt(*(trip(f"Port number {number}") for number in range(500)))
    assert words(text) == MAX_TOKENS - MAX_TOKENS % 3


def test_no_training_data_gives_no_prompt():
    assert build_prompt(None, words) == prompt() == ""


def test_the_vocabulary_comes_first_and_leaves_room_for_the_sentences():
    data = Dataset(Path("train.tsv"), "tsv", (Case("book a seat", "book"),))
    assert build_prompt(None, words, ["mocha", "skim milk"]) == "mocha, skim milk."
    assert build_prompt(data, words, ["mocha"]) == "mocha. book a seat."
    listed = Dataset(Path("train.tsv"), "tsv", (), Lexicon(lookups={"city": ("Oslo", "Mocha")}))
    assert build_prompt(listed, words, ["mocha"]) == "mocha, Oslo."
