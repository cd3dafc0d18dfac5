import json
import shutil
from pathlib import Path

import pytest

from tests.engines.rasa.conftest import no_token, stand_in  # noqa: F401
from tests.paths import REPO

DOMAIN = {
    "intents": ["greet", "inform", {"faq": {"is_retrieval_intent": True}}],
    "entities": ["city", "day"],
    "slots": {"city": {"type": "text", "mappings": [{"type": "from_entity", "entity": "city"}]}},
    "forms": {"trip_form": {"required_slots": ["city"]}},
    "responses": {name: [{"text": "."}] for name in ("utter_ok", "utter_faq/bags", "utter_faq/pets")},
}


def scores(action, policy="RulePolicy", confidence=1.0):
    return 200, {"scores": [{"action": action, "score": confidence}], "policy": policy}


def parsed(text, intent, *entities, **more):
    """Each entity is its words, its name, and any further fields."""
    found = [
        {"entity": name, "value": words, "start": (at := text.index(words)), "end": at + len(words), **fields}
        for words, name, fields in entities
    ]
    chosen = {"name": intent, "confidence": 0.9}
    return 200, {"text": text, "intent": chosen, "intent_ranking": [chosen], "entities": found, **more}


@pytest.fixture
def bot(stand_in):  # noqa: F811
    """A server that answers each turn with `bot.action` and then listens. `bot.histories` is what it saw."""

    def predict(body):
        events = json.loads(body)
        stand_in.histories.append(events)
        return stand_in.choose(events)

    def answer_then_listen(events):
        last = [event["event"] for event in events if event["event"] in ("user", "action")][-1]
        return scores(stand_in.action if last == "user" else "action_listen")

    stand_in.action, stand_in.histories, stand_in.choose = "utter_ok", [], answer_then_listen
    stand_in.routes |= {"/domain": (200, DOMAIN), "/model/predict": predict}
    return stand_in


@pytest.fixture
def story():
    """Writes tests/test_stories.yml, with one story for each list of steps."""

    def write(*stories):
        path = Path("tests/test_stories.yml")
        path.parent.mkdir(exist_ok=True)
        lines = ["stories:"]
        for number, steps in enumerate(stories, 1):
            lines += [f"- story: story {number}", "  steps:", *(f"  - {json.dumps(step)}" for step in steps)]
        path.write_text("\n".join(lines) + "\n")
        return path

    return write


@pytest.fixture
def bikeshop():
    """The sample bot, as the working directory."""
    shutil.copytree(REPO / "sample_data/bikeshop", Path.cwd(), dirs_exist_ok=True)
