from pathlib import Path

import pytest

from mtt_tui.formats import files
from mtt_tui.formats.load import load_dataset
from mtt_tui.model.errors import InputError
from tests.formats.vendors.exports import CX, ES, OLD_ES, SECRET, as_json, labels, said, written, zipped

AGENTS = pytest.mark.parametrize("agent", [ES, OLD_ES, CX], ids=["es", "old es", "cx"])
FORMS = {
    "zip": lambda agent: written("agent.zip", agent),
    "folder": lambda agent: written("agent", agent),
    "agent.json": lambda agent: written("agent", agent) / "agent.json",
    "zip named .blob": lambda agent: written("agent.blob", zipped(agent)),
    "repacked on a Mac": lambda agent: written(
        "agent.zip",
        {f"My agent/{name}": text for name, text in agent.items()}
        | {f"__MACOSX/My agent/intents/._{Path(name).name}": b"\0\5" for name in agent},
    ),
    "repacked on Windows": lambda agent: written(
        "agent.zip", {name.replace("/", "\\"): text for name, text in agent.items()}
    ),
}


@AGENTS
@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_alike(agent, form):
    data = load_dataset(path := FORMS[form](agent))
    assert [(case.text, case.intent, labels(case)) for case in data.cases] == [
        ("fly me to Oslo", "book", [("to", "Oslo")]),
        ("hello", "greet", []),
    ]
    assert (data.path, data.problems) == (path, ())
    assert (data.lexicon.dictionaries, data.lexicon.is_a) == ({"city": {"Oslo": "OSL"}}, {"to": "city"})
    assert "intents/greet" in data.cases[1].source and data.cases[1].line > 1


@AGENTS
@pytest.mark.parametrize("form", ["zip", "folder", "agent.json"])
def test_settings_are_never_opened(mtt, agent, form):
    """Were one decoded, its NUL would stop the command."""
    spoilt = {name: f"{SECRET}\0" for name in agent if name.startswith(("agent", "webhooks"))}
    path = FORMS[form](agent | spoilt)
    for command in (("check", path), ("run", path, "--train", path, "--out", "run")):
        outcome = mtt(*command)
        assert outcome.status == 0 and SECRET not in outcome.out + outcome.err
    assert not any(SECRET.encode() in file.read_bytes() for file in Path("run").rglob("*") if file.is_file())


def test_an_export_inside_a_rasa_folder_is_passed_over():
    written("data/old", ES | {"agent.json": "\0"})
    written("data/nlu.yml", "nlu:\n- intent: bye\n  examples: |\n    - see you\n")
    assert [case.text for case in load_dataset(Path("data")).cases] == ["see you"]


def test_rasa_json_in_a_folder_named_intents_stays_rasas():
    content = {"rasa_nlu_data": {"common_examples": [{"text": "hi", "intent": "greet"}]}}
    assert load_dataset(written("data", {"intents/greet.json": as_json(content)})).format == "rasa-json"


def test_languages_contexts_and_templates_are_said():
    phrases = [{"data": [{"text": "hallo"}]}, {"data": [{"text": "@city:to"}], "isTemplate": True}]
    changes = {
        "intents/greet.json": as_json({"name": "greet", "contexts": ["asked"]}),
        "intents/greet_usersays_de.json": as_json(phrases),
    }
    data = load_dataset(written("agent.zip", ES | changes))
    assert {case.text: dict(case.columns) for case in data.cases}["hallo"] == {
        "context": "asked",
        "language": "de",
    }
    told = said(data, "warning")
    assert "(en 2, de 1)" in told and "1 template left out" in told and "for 2 phrases" in told


@pytest.mark.parametrize(
    ("agent", "name"), [(ES, "intents/greet.json"), (CX, "intents/greet/trainingPhrases/en.json")]
)
def test_a_broken_file_costs_only_its_phrases(agent, name):
    data = load_dataset(written("agent.zip", agent | {name: "{\n oops"}))
    assert [case.intent for case in data.cases] == ["book"]
    assert f"agent.zip/{name}:2:2: broken JSON" in said(data, "error")


def test_two_agents_in_one_zip_are_not_joined():
    both = {f"{top}/{name}": text for top in ("dev", "live") for name, text in ES.items()}
    with pytest.raises(InputError, match=r"several sets of data \(dev, live\)"):
        load_dataset(written("agents.zip", both))


@pytest.mark.parametrize("name", ["agent.zip", "agent"])
def test_the_size_limit_holds_for_all_files_together(monkeypatch, name):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 10_000)
    padded = {name: text + " " * 4000 for name, text in ES.items()}
    with pytest.raises(InputError, match="more than the limit"):
        load_dataset(written(name, padded))
