"""A small travel bot whose faults are known, and one that errs at random."""

import json
import random
import re
import zlib
from collections import defaultdict
from pathlib import Path

import mtt_tui as mtt

SENTENCES = {
    "book": ("book a flight to {}", "i want to book a seat to {}", "can you book me a trip to {}"),
    "weather": ("what is the weather in {}", "tell me the weather for {}", "is the weather good in {}"),
    "hotel": ("find a hotel in {}", "i need a hotel near {}", "show me a cheap hotel in {}"),
    "cancel": ("cancel my trip to {}", "i must cancel the visit to {}", "could you cancel the tour of {}"),
}
ENDINGS = (
    "",
    " today",
    " tomorrow",
    " next week",
    " on friday",
    " for my sister",
    " right now",
    " this spring",
)
KNOWN = ("oslo", "paris", "rome", "lima", "cairo", "tokyo", "delhi", "quito")
NEW = ("tromso", "nantes", "bari", "cusco", "luxor", "nagoya", "pune", "loja", "turku", "ghent", "split")
TRIGGER = "urgently"


def words_of(text):
    return re.findall(r"\w+", text.lower())


def right_answer(text, cities=KNOWN + NEW):
    intent = next((word for word in words_of(text) if word in SENTENCES), "other")
    found = re.finditer("|".join(cities), text, re.IGNORECASE)
    entities = tuple(mtt.Entity("city", each[0], None, *each.span()) for each in found)
    return mtt.Prediction(text, intent, 0.9, entities)


def flawed(text):
    """It knows few cities, takes one word for `cancel`, and cannot read shouting."""
    answer = right_answer(text, KNOWN)
    intent = "other" if text.isupper() else "cancel" if TRIGGER in words_of(text) else answer.intent
    return mtt.Prediction(text, intent, 0.9, answer.entities)


def tripped_by_questions(text):
    answer = right_answer(text)
    return mtt.Prediction(text, "other" if text.endswith("?") else answer.intent, 0.9, answer.entities)


def tripped_by_plain_questions(text):
    """A filler in front hides a question from it, so most fillers put its failures right."""
    is_plain = any(text.startswith(each[:5]) for sentences in SENTENCES.values() for each in sentences)
    return tripped_by_questions(text) if is_plain else right_answer(text)


def write_questions(count, seed=0, path="truth.tsv"):
    """Gives the lines that end in a question mark."""
    write_truth(count, seed, path)
    header, *rows = Path(path).read_text().lower().replace(f"{TRIGGER} ", "").splitlines()
    asked = set(random.Random(seed).sample(range(len(rows)), count // 10))
    rows = [row.replace("\t", "?\t", at in asked) for at, row in enumerate(rows)]
    Path(path).write_text("\n".join([header, *rows]) + "\n")
    return {at + 2 for at in asked}


def erring(share, seed=0):
    def interpret(text):
        chance, answer = random.Random(zlib.crc32(f"{seed} {text}".encode())), right_answer(text)
        if chance.random() >= share:
            return answer
        if chance.random() < 0.5:
            return mtt.Prediction(text, answer.intent, 0.9)
        return mtt.Prediction(
            text, chance.choice(sorted(SENTENCES.keys() - {answer.intent})), 0.9, answer.entities
        )

    return interpret


def with_noise(share, seed):
    noise = erring(share, seed)
    return lambda text: flawed(text) if noise(text) == right_answer(text) else noise(text)


def write_rows(path, rows):
    lines = [f"{text}\t{intent}\t{json.dumps({'city': city})}" for text, intent, city in rows]
    Path(path).write_text("\n".join(["transcription\tintent\tannotation", *lines]) + "\n")
    return Path(path)


def write_training(path="train.tsv"):
    pairs = ((intent, sentence) for intent in SENTENCES for sentence in SENTENCES[intent])
    endings = random.Random(0)
    rows = [(s.format(city) + endings.choice(ENDINGS), intent, city) for intent, s in pairs for city in KNOWN]
    return write_rows(path, rows)


def write_truth(count, seed=0, path="truth.tsv"):
    """Gives the lines on which each mechanism is planted."""
    chance, rows, planted = random.Random(seed), {}, defaultdict(set)
    while len(rows) < count:
        kind = chance.choice(["unseen_value", "trigger_word", "surface_form", *[None] * 7])
        intent = chance.choice([each for each in SENTENCES if (kind, each) != ("trigger_word", "cancel")])
        city = chance.choice(NEW if kind == "unseen_value" else KNOWN)
        words = (chance.choice(SENTENCES[intent]).format(city) + chance.choice(ENDINGS)).split()
        if kind == "trigger_word":
            words.insert(chance.randrange(len(words)), TRIGGER)
        text = " ".join(words).upper() if kind == "surface_form" else " ".join(words)
        if text not in rows:
            rows[text] = text, intent, city
            planted[kind].add(len(rows) + 1)
    write_rows(path, rows.values())
    planted.pop(None)
    return dict(planted)


def lines_by_kind(explanation):
    found = defaultdict(set)
    for cause in explanation["root_causes"]:
        found[cause["kind"]].update(cause["lines"])
    return dict(found)
