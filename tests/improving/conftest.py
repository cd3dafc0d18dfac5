from pathlib import Path

import pytest

WORDS = ["red", "blue", "big", "old", "new", "fast", "slow", "cheap", "late", "early"]
TOPICS = {"book": "reserve a {} seat", "cancel": "drop my {} order", "pay": "settle the {} bill"}


def write(name, rows):
    Path(name).write_text("text,intent\n" + "".join(f"{text},{intent}\n" for text, intent in rows))
    return Path(name)


def samples(words):
    return [(form.format(word), intent) for intent, form in TOPICS.items() for word in words]


@pytest.fixture(autouse=True)
def no_minilm(monkeypatch):
    """A folder that lacks the model, so that none is downloaded."""
    monkeypatch.setenv("MTT_MINILM", str(Path.cwd()))


@pytest.fixture
def traffic():
    """Half of it asks for the weather, of which training has nothing."""
    write("train.csv", samples(WORDS))
    weather = [
        (f"will it rain on {word} {day}", "oos") for word in WORDS for day in ("days", "nights", "eves")
    ]
    return write("truth.csv", samples([f"very {word}" for word in WORDS]) + weather)
