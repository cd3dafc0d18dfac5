"""A Dialogflow ES agent's export. Old ones keep phrases and entries in the intent's or entity's own file."""

import re
from collections.abc import Callable
from functools import partial

from mtt_tui.formats.packages import Package
from mtt_tui.formats.vendors.collector import filled
from mtt_tui.formats.vendors.dialogflow import Agent, no_owner
from mtt_tui.formats.vendors.json_records import Record, document
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Dataset
from mtt_tui.text.display import counted


def read_agent(package: Package) -> Dataset:
    agent, templates = Agent(package), list[Record]()

    def add_phrases(intent: Record, phrases: list[Record], language: str) -> None:
        if intent.flag("fallbackIntent") and not intent.texts("contexts"):
            agent.fallback_intent = intent.name("name")
        agent.each(phrases, partial(_add_phrase, agent, templates, intent, language))

    def add_entries(entity: Record, entries: list[Record], language: str) -> None:
        agent.add_entries(entity.name("name"), entries, are_patterns=entity.flag("isRegexp"))

    _read_lists(agent, package.names("intents/*.json"), "userSays", add_phrases)
    _read_lists(agent, package.names("entities/*.json"), "entries", add_entries)
    if templates:
        agent.warn(f"{counted(len(templates), 'template')} left out. Write examples in their place.")
    if bound := sum(bool(case.columns) for case in agent.cases):
        agent.warn(
            f"for {counted(bound, 'phrase')}, Dialogflow needs a context to match, and mtt sends each alone. "
            "See them apart with: mtt report --by slice"
        )
    return agent.finished("dialogflow-es")


def _read_lists(
    agent: Agent, names: list[str], key: str, add: Callable[[Record, list[Record], str], None]
) -> None:
    """Gives `add` each intent or entity, with its phrases or entries in one language."""
    parts = {name: re.fullmatch(rf"(.*)_{key.lower()}_([A-Za-z0-9-]+)\.json", name) for name in names}
    owners: dict[str, Record] = {}
    for name in sorted(names, key=lambda name: bool(parts[name])):
        with agent.reading(name) as file:
            content = document(file)
            if not (part := parts[name]) or isinstance(content.value, dict):
                owners[name] = content
                add(content, content.records(key), "")
            elif owner := owners.get(f"{part[1]}.json"):
                add(owner, content.entries(), part[2])
            else:
                raise no_owner(f"{part[1]}.json")


def _add_phrase(agent: Agent, templates: list[Record], intent: Record, language: str, phrase: Record) -> None:
    if phrase.flag("isTemplate"):
        templates.append(phrase)
        return
    parts = [(p.text("text"), p.text("alias").strip(), p.text("meta")) for p in phrase.records("data")]
    context = filled(context=", ".join(intent.texts("contexts")))
    agent.add_phrase(parts, Case("", intent.name("name"), line=phrase.line, columns=context), language)
