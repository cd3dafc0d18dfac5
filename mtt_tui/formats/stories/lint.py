"""Names that a domain lacks, and stories that Rasa takes for the same."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path

from mtt_tui.formats.rasa.domain import BUILT_IN_ACTIONS, BUILT_IN_INTENTS, BUILT_IN_SLOTS
from mtt_tui.formats.stories.blocks import FILLED
from mtt_tui.formats.stories.finding import is_for_tests
from mtt_tui.model.annotations import Annotation, Json
from mtt_tui.model.cases import base_intent
from mtt_tui.model.dataset import StorySet
from mtt_tui.model.errors import Problem
from mtt_tui.model.modes import Mode
from mtt_tui.model.stories import BotAction, Domain, Expectation, Step, Story, UserTurn
from mtt_tui.text.display import counted

NOT_IN_DOMAIN = "is not in the domain"
MAX_SUGGESTIONS = 200
"""Finding a near name is slow, and so many unknown names mean that the domain is another bot's."""


def unknown_names(stories: StorySet, domain: Domain) -> Iterator[Problem]:
    """One warning for each name, where it is first used."""
    known = known_names(domain)
    uses: dict[tuple[str, str], set[tuple[str, int]]] = {}
    for source, step in _steps_by_file(stories):
        for kind, name in names_in(step):
            if name not in known[kind]:
                uses.setdefault((kind, name), set()).add((source, step.line))
    for number, ((kind, name), places) in enumerate(uses.items()):
        yield Problem("warning", missing_name(kind, name, len(places), known[kind], number), *min(places))


def missing_name(kind: str, name: str, lines: int, known: Collection[str], number: int = 0) -> str:
    """`number` counts the names that were missed before this one."""
    others = f" (also on {counted(lines - 1, 'other line')})" if lines > 1 else ""
    remedy = name_remedy(name, known if number < MAX_SUGGESTIONS else ())
    return f"the {kind} {name!r} {NOT_IN_DOMAIN}{others}. {remedy}"


def domain_faults(domain: Domain, source: str) -> Iterator[Problem]:
    return (Problem("warning", message, source) for *_, message in undeclared_in_domain(domain))


def undeclared_in_domain(domain: Domain) -> Iterator[tuple[str, str, str, str]]:
    """For each slot or entity that is used but not declared: section, user, name and message."""
    known = known_names(domain)
    uses = [("form", form, "slot", slot) for form, slots in domain.forms.items() for slot in slots]
    uses += [
        ("slot", name, "entity", str(mapping["entity"]))
        for name, slot in domain.slots.items()
        for mapping in slot.mappings
        # An older slot is given a mapping of its own name, whether or not there is such an entity.
        if mapping.get("type") == "from_entity" and mapping.get("entity") not in (name, None)
    ]
    for role, user, kind, name in dict.fromkeys(uses):
        if name not in known[kind]:
            message = f"the {role} {user!r} needs the {kind} {name!r}, which {NOT_IN_DOMAIN}."
            yield f"{role}s", user, name, f"{message} {name_remedy(name, known[kind])}"


def duplicates(stories: StorySet, domain: Domain | None) -> Iterator[Problem]:
    first: dict[tuple[object, ...], Story] = {}
    for story in stories.stories if stories.mode is Mode.STORIES else ():
        # Rasa 1.x, whose format Markdown is, does not tell turns apart by their text.
        states = _states(story, domain, stories.format == "yaml")
        # Training and test stories are never loaded together.
        earlier = first.setdefault((is_for_tests(Path(story.source), stories.path), *states), story)
        if earlier is not story:
            place = (
                f"line {earlier.line}"
                if earlier.source == story.source
                else f"{earlier.source}:{earlier.line}"
            )
            message = (
                f"{story.name!r} is a duplicate of {earlier.name!r} ({place}). mtt keeps both; "
                "Rasa silently drops this one. Remove it, or make it differ."
            )
            yield Problem("warning", message, story.source, story.line)


def _steps_by_file(stories: StorySet) -> Iterator[tuple[str, Step]]:
    is_folder = stories.path.is_dir()
    for story in stories.stories:
        # A path through checkpoints may cross files, so its steps are placed at its start.
        moved = is_folder and " > " in story.name
        yield from ((story.source, replace(step, line=story.line) if moved else step) for step in story.steps)
    for rule in stories.rules:
        yield from ((rule.source, step) for step in (*rule.conditions, *rule.steps))


def known_names(domain: Domain) -> dict[str, set[str]]:
    intents = {*domain.intents, *map(base_intent, domain.intents)}
    return {
        "intent": {*intents, *BUILT_IN_INTENTS},
        "action": {*domain.actions, *BUILT_IN_ACTIONS},
        "slot": {*domain.slots, *BUILT_IN_SLOTS},
        "entity": set(domain.entities),
        "form": {*domain.forms, "action_two_stage_fallback"},
    }


def names_in(step: Step) -> Iterator[tuple[str, str]]:
    if isinstance(step, UserTurn):
        if step.intent:
            yield "intent", base_intent(step.intent)
        yield from (("entity", entity.name) for entity in step.entities)
    elif isinstance(step, BotAction):
        if not step.is_text:
            yield "action", base_intent(step.name)
    elif isinstance(step, Expectation):
        if step.name and step.kind != "other":
            yield "slot" if step.kind == "slot" else "action", base_intent(step.name)
    elif step.name and step.kind in ("slot", "active_loop"):
        yield "slot" if step.kind == "slot" else "form", step.name


def name_remedy(name: str, known: Collection[str]) -> str:
    near = get_close_matches(name, sorted(known), 1, cutoff=0.8)
    return f"Did you mean {near[0]!r}?" if near else "Add it there, or correct the name."


def _states(story: Story, domain: Domain | None, with_text: bool) -> Iterator[object]:
    """What a dialogue policy can see of the story."""
    slots: dict[str, str | None] = {}
    loop = None
    for step in story.steps:
        if isinstance(step, UserTurn):
            yield step.intent, frozenset(e.label for e in step.entities), step.text if with_text else None
            for entity in step.entities:
                slots |= {
                    name: _feature(name, entity.value_or_literal, domain) for name in _fills(entity, domain)
                }
        elif isinstance(step, BotAction):
            yield step.name, loop, frozenset(pair for pair in slots.items() if pair[1] is not None)
        elif isinstance(step, Expectation):
            continue
        elif step.kind == "slot":
            slots[str(step.name)] = _feature(str(step.name), FILLED if step.bare else step.value, domain)
        elif step.kind == "active_loop":
            loop = step.name
        else:
            yield step.kind, step.name


def _fills(entity: Annotation, domain: Domain | None) -> list[str]:
    if domain is None:
        return [entity.label]
    wanted = (entity.name, entity.role, entity.group)
    return [
        name
        for name, slot in domain.slots.items()
        if any((m.get("entity"), m.get("role"), m.get("group")) == wanted for m in slot.mappings)
    ]


def _feature(name: str, value: Json, domain: Domain | None) -> str | None:
    """Without a domain any value may matter."""
    slot = domain.slots.get(name) if domain else None
    if value is None or (slot and not slot.influences_conversation):
        return None
    return FILLED if slot and slot.type in ("text", "list") and value != [] else repr(value)
