"""Faults of a domain: in its forms and slots' mappings, and names that are used and missing, or unused."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import chain, count
from pathlib import Path

from mtt_tui.formats.decoding import read_text
from mtt_tui.formats.rasa.domain import BUILT_IN_INTENTS, NOT_IN_RASA_3
from mtt_tui.formats.stories.blocks import Checkpoint
from mtt_tui.formats.stories.lint import (
    known_names,
    missing_name,
    name_remedy,
    names_in,
    undeclared_in_domain,
)
from mtt_tui.formats.syntax.shapes import keys_of
from mtt_tui.formats.syntax.yaml_nodes import is_null
from mtt_tui.model.annotations import Json
from mtt_tui.model.cases import Case, base_intent
from mtt_tui.model.errors import InputError, Problem
from mtt_tui.model.stories import BotAction, Domain, Step, StoryEvent, UserTurn
from mtt_tui.validation.project import Declared, Place, Project, note

# Each with the key that it needs.
_MAPPING_TYPES = {
    "from_entity": "entity",
    "from_intent": "value",
    "from_trigger_intent": "value",
    "from_text": None,
    "custom": None,
}
_SAID_BY_RASA = ("utter_default", "utter_restart", "utter_ask_rephrase")
_Uses = dict[tuple[str, str], list[Place]]


def unloadable(project: Project) -> Iterator[Problem]:
    """Faults for which Rasa drops the whole domain, and goes on with an empty one."""
    if not project.domain.raw:
        message = "the domain is empty. List the bot's intents and responses, or name another with --domain."
        yield Problem("error", message, str(project.domain_path))
    if not project.is_rasa_3:
        return
    yield from _list_faults(project)
    for slot, mapping in _mappings(project):
        kind = str(mapping.get("type"))
        if kind not in _MAPPING_TYPES:
            yield _fault(slot, kind, f"is of no known type. Choose from {', '.join(_MAPPING_TYPES)}.")
        elif (needed := _MAPPING_TYPES[kind]) and mapping.get(needed) is None:
            yield _fault(slot, kind, f"needs {needed}:. Add it.")


def domain_problems(project: Project) -> Iterator[Problem]:
    domain = project.domain
    yield from unloadable(project)
    for section, user, name, message in undeclared_in_domain(domain):
        entry = next((entry for entry in project.entries[section] if entry.name == user), None)
        place = entry.place_of(name) if entry else (str(project.domain_path), None)
        yield Problem("error", message, *place) if section == "forms" else note(message, *place)
    for entry in project.entries["forms"] if project.is_rasa_3 else ():
        if (slots := keys_of(entry.details).get("required_slots")) and is_null(slots):
            message = f"the form {entry.name!r} has nothing under required_slots:. List some, or write []."
            yield Problem("error", message, *entry.place)
    for slot, mapping in _mappings(project):
        yield from _condition_faults(slot, mapping, domain)
    for entry in project.entries["intents"] if project.is_rasa_3 else ():
        if "triggers" in domain.intents.get(entry.name, {}):
            message = f"the intent {entry.name!r} has triggers:, which Rasa 3 refuses. Write a rule instead."
            yield Problem("error", message, *entry.place)


def _list_faults(project: Project) -> Iterator[Problem]:
    for section, kind in (("intents", "intent"), ("entities", "entity"), ("actions", "action")):
        # Several files may each list a name.
        seen = set()
        for entry in project.entries[section]:
            if (entry.name, entry.place[0]) in seen:
                yield Problem(
                    "error", f"the {kind} {entry.name!r} is listed twice. Remove one.", *entry.place
                )
            seen.add((entry.name, entry.place[0]))
            if entry.details and is_null(entry.details):
                message = f"the {kind} {entry.name!r} has a colon, and nothing under it. Remove the colon."
                yield Problem("error", message, *entry.place)


def _mappings(project: Project) -> Iterator[tuple[Declared, Mapping[str, Json]]]:
    for entry in project.entries["slots"]:
        if slot := project.domain.slots.get(entry.name):
            yield from ((entry, mapping) for mapping in slot.mappings)


def _condition_faults(slot: Declared, mapping: Mapping[str, Json], domain: Domain) -> Iterator[Problem]:
    conditions, on_trigger = mapping.get("conditions"), mapping.get("type") == "from_trigger_intent"
    for condition in conditions if isinstance(conditions, list) else ():
        if not isinstance(condition, dict) or not (form := str(condition.get("active_loop") or "")):
            continue
        waits = f"waits for the form {form!r}, which"
        if form not in domain.forms:
            yield _fault(slot, form, f"{waits} is not in the domain. {name_remedy(form, domain.forms)}")
        elif domain.forms[form] and slot.name not in domain.forms[form] and not on_trigger:
            yield _fault(slot, form, f"{waits} never asks for it. Add it to required_slots.")


def _fault(slot: Declared, word: str, message: str) -> Problem:
    return Problem("error", f"a mapping of the slot {slot.name!r} {message}", *slot.place_of(word))


def name_problems(project: Project) -> Iterator[Problem]:
    uses: _Uses = defaultdict(list)
    for step, place in _written_steps(project):
        for kind, name in names_in(step):
            # Rasa wants a retrieval action by its base name.
            uses[kind, step.name if isinstance(step, BotAction) else name].append(place)
    retrieval = {
        base_intent(case.intent) for case, _ in project.examples if case.intent and "/" in case.intent
    }
    yield from _missing(project, uses, retrieval)
    yield from _intents(project, uses, retrieval)
    yield from _unused_responses(project, uses)


def bare_slots(project: Project) -> Iterator[Problem]:
    """Rasa cannot read a story without knowing the type of such a slot."""
    known = known_names(project.domain)["slot"]
    for step, place in _written_steps(project) if project.is_rasa_3 else ():
        if isinstance(step, StoryEvent) and step.bare and step.name and step.name not in known:
            yield Problem("error", missing_name("slot", step.name, 1, known), *place)


def repeated_examples(project: Project) -> Iterator[Problem]:
    first: dict[str, tuple[str, Place]] = {}
    for text, intent, place in _examples(project):
        other, (path, line) = first.setdefault(text, (intent, place))
        if other != intent:
            message = f"{text!r} is an example of {intent} here, and of {other} at {path}:{line}. Choose one."
            yield Problem("warning", message, *place)


def _written_steps(project: Project) -> Iterator[tuple[Step, Place]]:
    """Those of stories that no checkpoint leads to count too."""
    for block in project.blocks:
        choices = (choice for item in block.items if not isinstance(item, Checkpoint) for choice in item)
        for step in chain(block.rule.conditions if block.rule else (), *choices):
            yield step, (block.source, step.line)


def _examples(project: Project) -> Iterator[tuple[str, str, Place]]:
    """Rasa also learns from a story's turn that has both a text and an intent."""
    for example, place in chain(project.examples, _written_steps(project)):
        if isinstance(example, Case | UserTurn) and example.text and example.intent:
            yield example.text, base_intent(example.intent), place


def _missing(project: Project, uses: _Uses, retrieval: set[str]) -> Iterator[Problem]:
    known = known_names(project.domain)
    responses = {base_intent(entry.name) for entry in project.entries["responses"]}
    known["intent"] |= retrieval
    known["action"] |= responses | {f"utter_{intent}" for intent in retrieval}
    if project.is_rasa_3:
        known["action"] -= set(NOT_IN_RASA_3) - set(project.domain.actions)
    known["form"] |= known["action"]
    bare = {(problem.path, problem.line) for problem in bare_slots(project)}
    missed = count()
    for (kind, name), places in uses.items():
        is_response = kind == "action" and name.startswith("utter_")
        if name not in known[kind] and not (kind == "slot" and bare.intersection(places)):
            message = missing_name(kind, name, len(set(places)), known[kind], next(missed))
            if kind == "form" or (kind == "action" and name.startswith("action_")):
                yield Problem("error", message, *places[0])
            elif kind == "intent" or is_response:
                yield Problem("warning", message, *places[0])
            else:
                yield note(message, *places[0])
        elif is_response and name not in responses and project.is_rasa_3:
            remedy = f"Write {base_intent(name)}." if "/" in name else "Add it under responses:."
            yield Problem("warning", f"the action {name!r} has no response of its own. {remedy}", *places[0])


def _intents(project: Project, uses: _Uses, retrieval: set[str]) -> Iterator[Problem]:
    taught: dict[str, Place] = {}
    for _, intent, place in _examples(project):
        taught.setdefault(intent, place)
    listed = {intent: taught[intent] for intent in sorted(retrieval)}
    listed |= {entry.name: entry.place for entry in project.entries["intents"]}
    for intent, place in taught.items():
        if intent not in (*listed, *BUILT_IN_INTENTS) and place not in uses.get(("intent", intent), ()):
            message = f"the intent {intent!r} has examples, but is not in the domain."
            yield Problem("warning", f"{message} {name_remedy(intent, listed)}", *place)
    for intent, place in listed.items():
        if intent in BUILT_IN_INTENTS:
            continue
        if intent not in taught:
            message = f"the intent {intent!r} has no examples. Add some to the NLU data, or remove it."
            yield note(message, *place)
        if ("intent", intent) not in uses:
            message = f"no story or rule uses the intent {intent!r}. Write one, or remove the intent."
            yield note(message, *place)


def _unused_responses(project: Project, uses: _Uses) -> Iterator[Problem]:
    forms = project.domain.forms
    slots = project.domain.slots if forms else ()
    # A form may add any slot to those that it asks for.
    asked = {f"utter_ask_{form}_{slot}" for form in forms for slot in slots} | {
        f"utter_ask_{s}" for s in slots
    }
    places = {base_intent(entry.name): entry.place for entry in reversed(project.entries["responses"])}
    asked |= set(_responses_in_code(project.domain_path.parent))
    for name, place in places.items():
        if ("action", name) not in uses and name not in asked and name not in _SAID_BY_RASA:
            remedy = "Use it or remove it, unless a custom action sends it."
            yield note(f"no story or rule uses the response {name!r}. {remedy}", *place)


def _responses_in_code(folder: Path) -> Iterator[str]:
    """Those that the bot's action code names. It is only read, never imported."""
    for path in (*folder.glob("*action*.py"), *folder.glob("*action*/**/*.py")):
        with suppress(InputError):
            yield from re.findall(r"\butter_[\w-]+", read_text(path).text)
