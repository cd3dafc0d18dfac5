"""A Dialogflow CX agent's export, as a JSON package."""

from collections.abc import Callable
from functools import partial
from pathlib import PurePosixPath

from mtt_tui.formats.packages import Package
from mtt_tui.formats.vendors.dialogflow import Agent, no_owner
from mtt_tui.formats.vendors.json_records import Record, document
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Dataset


def read_agent(package: Package) -> Dataset:
    agent = Agent(package)

    def add_phrases(intent: Record, phrases: list[Record], language: str) -> None:
        if intent.flag("isFallback"):
            agent.fallback_intent = intent.name("displayName")
        agent.each(phrases, partial(_add_phrase, agent, intent, language))

    def add_entries(entity: Record, entries: list[Record], language: str) -> None:
        are_patterns = entity.text("kind") == "KIND_REGEXP"
        agent.add_entries(entity.name("displayName"), entries, are_patterns=are_patterns)

    _read_lists(agent, package, "intents", "trainingPhrases", add_phrases)
    _read_lists(agent, package, "entityTypes", "entities", add_entries)
    return agent.finished("dialogflow-cx")


def _read_lists(
    agent: Agent, package: Package, folder: str, key: str, add: Callable[[Record, list[Record], str], None]
) -> None:
    """Gives `add` each intent or entity type, with its phrases or entries in one language."""
    owners: dict[PurePosixPath, Record] = {}
    for name in package.names(f"{folder}/*/*.json"):
        with agent.reading(name) as file:
            if (content := document(file)).has("displayName"):
                owners[PurePosixPath(name).parent] = content
    for name in package.names(f"{folder}/*/{key}/*.json"):
        home = PurePosixPath(name).parents[1]
        with agent.reading(name) as file:
            if home not in owners:
                raise no_owner(f"{home}/{home.name}.json")
            add(owners[home], document(file).records(key), file.path.stem)


def _add_phrase(agent: Agent, intent: Record, language: str, phrase: Record) -> None:
    types = {each.text("id"): each.text("entityType") for each in intent.records("parameters")}
    named = ((part.text("text"), part.text("parameterId").strip()) for part in phrase.records("parts"))
    parts = [(text, name, types.get(name, "")) for text, name in named]
    agent.add_phrase(parts, Case("", intent.name("displayName"), line=phrase.line), language)
