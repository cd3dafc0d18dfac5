"""Intents, responses, actions and forms that are used and missing, or there and unused."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, count

from mtt_tui.formats.rasa.domain import BUILT_IN_INTENTS, NOT_IN_RASA_3
from mtt_tui.formats.stories.blocks import Checkpoint
from mtt_tui.formats.stories.lint import known_names, missing_name, name_remedy, names_in
from mtt_tui.model.cases import base_intent
from mtt_tui.model.errors import Problem
from mtt_tui.model.stories import BotAction, Step, StoryEvent
from mtt_tui.workflows.validation.project import Place, Project, note

_SAID_BY_RASA = ("utter_default", "utter_restart", "utter_ask_rephrase")
_Uses = dict[tuple[str, str], list[Place]]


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
        if not isinstance(example, BotAction | StoryEvent) and example.text and example.intent:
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
    for name, place in places.items():
        if ("action", name) not in uses and name not in asked and name not in _SAID_BY_RASA:
            remedy = "Use it or remove it, unless a custom action sends it."
            yield note(f"no story or rule uses the response {name!r}. {remedy}", *place)
