"""Stories and rules that want different actions where the bot cannot tell them apart."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from mtt_tui.engines.conversation import Conversation, slots_from_entities
from mtt_tui.engines.local_dialogue.rules import RuleStep, compile_rules, first_applying
from mtt_tui.engines.local_dialogue.states import (
    Tracker,
    action_name,
    entity_features,
    intent_name,
    slot_feature,
)
from mtt_tui.formats.rasa.domain import BUILT_IN_INTENTS, details_of
from mtt_tui.formats.stories.blocks import Block, Checkpoint
from mtt_tui.formats.stories.paths import Expansion
from mtt_tui.model.annotations import Annotation, Json
from mtt_tui.model.errors import InputError, Problem
from mtt_tui.model.stories import LISTEN, BotAction, Domain, Rule, Step, Story, UserTurn
from mtt_tui.scoring.stories import UNLIKELY_INTENT
from mtt_tui.text.display import counted
from mtt_tui.validation.project import Place, Project, note

_TRAINING_REFUSES = "`rasa train` refuses this, though `rasa data validate` does not."


class PolicyView:
    def __init__(self, domain: Domain) -> None:
        self._domain = domain
        self._entities = details_of(domain, "entities")
        self._slots = details_of(domain, "slots")
        self._numbers: dict[Hashable, int] = {}

    def pasts(self, steps: Sequence[Step], max_history: int | None) -> Iterator[int]:
        """A number for each action, which is the same wherever the states before it are."""
        conversation = Conversation(self._domain)
        states: list[int] = []
        said: Hashable = None
        action, past = "", -1
        for step in steps:
            conversation.apply(step)
            if isinstance(step, UserTurn):
                said = intent_name(step), step.text, self._steering_entities(step)
                for event in slots_from_entities(step.entities, self._domain):
                    conversation.apply(event)
            elif isinstance(step, BotAction):
                slots = ((name, self._feature(name, value)) for name, value in conversation.slots.items())
                steering = frozenset(slot for slot in slots if slot[1])
                states.append(self._number((said, action, steering, conversation.active_loop)))
                past = self._number(tuple(states[-max_history:]) if max_history else (past, states[-1]))
                yield past
                action = step.name

    def _number(self, value: Hashable) -> int:
        return self._numbers.setdefault(value, len(self._numbers))

    def _steering_entities(self, turn: UserTurn) -> frozenset[str]:
        intent = intent_name(turn)
        is_listed = intent in self._domain.intents or intent in BUILT_IN_INTENTS
        seen = set()
        for entity in turn.entities if turn.intent else ():
            if not is_listed or self._steers(entity, turn):
                seen.add(entity.name)
                for kind, part in (("roles", entity.role), ("groups", entity.group)):
                    if part and (not is_listed or part in _list(self._entities[entity.name].get(kind))):
                        seen.add(f"{entity.name}#{part}")
        return frozenset(seen)

    def _steers(self, entity: Annotation, turn: UserTurn) -> bool:
        details = self._entities.get(entity.name)
        if details is None or details.get("influence_conversation") is False:
            return False
        return bool(entity_features(replace(turn, entities=(entity,)), self._domain))

    def _feature(self, name: str, value: Json) -> str:
        if not (slot := self._domain.slots.get(name)):
            return ""
        if slot.type == "float":
            limits = self._slots[name]
            try:
                value = float(min(max(float(value), limits.get("min_value", 0)), limits.get("max_value", 1)))
            except (TypeError, ValueError):
                return ""
        elif slot.type == "bool" and isinstance(value, str):
            value = value if value.isnumeric() or value.strip().lower() in ("true", "false") else None
        elif "." in slot.type and slot.influences_conversation:
            # A custom class may tell any two values apart.
            return repr(value)
        return slot_feature(slot, value)


class _Turn(NamedTuple):
    """An action of a story, and where it is written."""

    action: str
    story: str
    place: Place
    after: str


def contradictions(project: Project, max_history: int | None) -> Iterator[Problem]:
    try:
        paths = Expansion(project.blocks, once_round=True)
    except InputError as error:
        message = f"stories are not compared: {error.problem.message}"
        yield Problem("warning", message, error.problem.path, error.problem.line)
        return
    yield from (note(problem.message, problem.path, problem.line) for problem in paths.problems)
    blocks = {
        id(step): block
        for block in project.blocks
        for item in block.items
        if not isinstance(item, Checkpoint)
        for choice in item
        for step in choice
    }
    stories = [(story, list(_turns(story, blocks))) for story in paths.stories]
    yield from _between_stories(stories, PolicyView(project.domain), max_history)
    yield from _with_rules(stories, paths.rules, project.domain)


def _turns(story: Story, blocks: dict[int, Block]) -> Iterator[_Turn]:
    """A path may cross files. A listen that is not written stands at the step before it."""
    name, place, after = story.name, (story.source, story.line), ""
    for step in story.steps:
        if block := blocks.get(id(step)):
            name, place = block.name, (block.source, step.line)
        if isinstance(step, BotAction):
            yield _Turn(step.name, name, place, after)
            after = "" if step.name == LISTEN else step.name
        elif isinstance(step, UserTurn):
            after = f"the intent {step.intent}" if step.intent else repr(step.text)


def _between_stories(
    stories: Sequence[tuple[Story, list[_Turn]]], sight: PolicyView, max_history: int | None
) -> Iterator[Problem]:
    following: defaultdict[int, dict[str, _Turn]] = defaultdict(dict)
    for story, turns in stories:
        for past, turn in zip(sight.pasts(story.steps, max_history), turns, strict=True):
            # Nothing predicts how a conversation opens.
            if turn.after:
                following[past].setdefault(turn.action, turn)
    seen = f"the last {counted(max_history, 'step')}" if max_history else "all that came before"
    for choices in following.values():
        first, *others = choices.values()
        for other in others:
            message = (
                f"{other.story!r} {_does(other.action)} after {other.after}, but {first.story!r}"
                f" ({_at(first.place)}) {_does(first.action)}, and {seen} looks the same to the bot."
                " Make them agree, or tell them apart with a slot that influences the conversation."
            )
            yield Problem("warning", message, *other.place)
        if unlikely := choices.get(UNLIKELY_INTENT):
            message = f"{UNLIKELY_INTENT} cannot be learned from a story. Remove it, or write a rule."
            yield Problem("warning", message, *unlikely.place)


def _with_rules(
    stories: Sequence[tuple[Story, list[_Turn]]], rules: Sequence[Rule], domain: Domain
) -> Iterator[Problem]:
    built_in = compile_rules((), domain)
    owned = [(step, rule) for rule in rules for step in compile_rules([rule], domain) if step not in built_in]
    first: dict[str, tuple[RuleStep, Rule]] = {}
    for step, rule in owned:
        earlier, its_rule = first.setdefault(repr((step.patterns, step.conversation_start)), (step, rule))
        if earlier.action != step.action:
            message = f"the rule {rule.name!r} {_does(step.action)} where {_wants(its_rule, earlier)}"
            yield note(message, rule.source, rule.line)
    owners = {id(step): rule for step, rule in owned}
    ranked = sorted((step for step, _ in owned), key=lambda step: step.precedence, reverse=True)
    ending_in = cache(lambda state: [step for step in ranked if step.patterns[-1].matches(state)])
    for story, turns in stories if ranked else ():
        tracker, written = Tracker(domain), iter(turns)
        for told in story.steps:
            if isinstance(told, BotAction):
                turn, state = next(written), tracker.state
                # An active form goes before any rule.
                ruled = None if state.form else first_applying(ending_in(state), tracker)
                if ruled and ruled.action != action_name(told):
                    message = f"{turn.story!r} {_does(turn.action)} where {_wants(owners[id(ruled)], ruled)}"
                    yield note(message, *turn.place)
            filled = slots_from_entities(told.entities, domain) if isinstance(told, UserTurn) else []
            for each in (told, *filled):
                tracker.apply(each)


def _wants(rule: Rule, step: RuleStep) -> str:
    return (
        f"the rule {rule.name!r} ({_at((rule.source, rule.line))}) {_does(step.action)}. {_TRAINING_REFUSES}"
        " Make them agree, or narrow the rule with a condition."
    )


def _does(action: str) -> str:
    return "waits for the user" if action == LISTEN else f"goes on with {action}"


def _at(place: Place) -> str:
    return f"{place[0]}:{place[1]}"


def _list(value: Json) -> list[Json]:
    return value if isinstance(value, list) else []
