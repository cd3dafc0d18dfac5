"""Faults within a domain: its forms, its slots' mappings, and names that it repeats."""

from collections.abc import Iterator, Mapping

from mtt_tui.formats.stories.lint import name_remedy, undeclared_in_domain
from mtt_tui.formats.syntax.shapes import keys_of
from mtt_tui.formats.syntax.yaml_nodes import is_null
from mtt_tui.model.cases import Json
from mtt_tui.model.errors import Problem
from mtt_tui.model.stories import Domain
from mtt_tui.workflows.validation.project import Declared, Project, note

# Each with the key that it needs.
_MAPPING_TYPES = {
    "from_entity": "entity",
    "from_intent": "value",
    "from_trigger_intent": "value",
    "from_text": None,
    "custom": None,
}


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
