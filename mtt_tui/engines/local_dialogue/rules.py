"""Rules, as patterns that the last states must match."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from mtt_tui.engines.conversation import slot_value, slots_from_entities
from mtt_tui.engines.local_dialogue.states import (
    State,
    Tracker,
    action_name,
    entity_features,
    intent_name,
    slot_feature,
)
from mtt_tui.model.stories import LISTEN, BotAction, Domain, Rule, Step, StoryEvent, UserTurn

_BUILT_IN_TRIGGERS = {
    "restart": "action_restart",
    "back": "action_back",
    "session_start": "action_session_start",
}


@dataclass(frozen=True, slots=True)
class Pattern:
    """What a rule says of one state. `None` matches anything, and an empty form or slot must be unset."""

    action: str | None = None
    intent: str | None = None
    entities: Sequence[str] = ()
    slots: Mapping[str, str] = field(default_factory=dict)
    form: str | None = None

    def matches(self, state: State) -> bool:
        return (
            self.action == state.action
            and self.intent in (None, state.intent)
            and self.form in (None, state.form)
            and all(entity in state.entities for entity in self.entities)
            and all(dict(state.slots).get(name, "") == feature for name, feature in self.slots.items())
        )


@dataclass(frozen=True, slots=True)
class RuleStep:
    """One action of a rule, with what leads up to it."""

    patterns: tuple[Pattern, ...]
    action: str
    conversation_start: bool

    def applies(self, tracker: Tracker) -> bool:
        length = len(self.patterns)
        states = tracker.window(length + self.conversation_start)
        return len(states) == length and all(map(Pattern.matches, self.patterns, states))

    @property
    def precedence(self) -> tuple[int, int]:
        """The longer rule wins, and then the one that asks for more."""
        last = self.patterns[-1]
        demands = len(last.entities) + len(last.slots) + (last.form is not None) + self.conversation_start
        return len(self.patterns), demands


def compile_rules(rules: Iterable[Rule], domain: Domain) -> tuple[RuleStep, ...]:
    """In order of precedence."""
    steps = [step for rule in (*rules, *_triggers(domain)) for step in _rule_steps(rule, domain)]
    return tuple(sorted(steps, key=lambda step: step.precedence, reverse=True))


def first_applying(rules: Iterable[RuleStep], tracker: Tracker) -> RuleStep | None:
    state = tracker.state
    likely = (rule for rule in rules if rule.patterns[-1].matches(state))
    return next((rule for rule in likely if rule.applies(tracker)), None)


def _triggers(domain: Domain) -> list[Rule]:
    declared = {
        name: str(given["triggers"]) for name, given in domain.intents.items() if given.get("triggers")
    }
    triggers = _BUILT_IN_TRIGGERS | declared
    return [Rule(intent, (UserTurn(intent), BotAction(action))) for intent, action in triggers.items()]


def _rule_steps(rule: Rule, domain: Domain) -> Iterator[RuleStep]:
    patterns: list[Pattern] = []
    pattern = Pattern()
    for step in _written_out(rule, domain):
        if isinstance(step, UserTurn):
            entities = entity_features(step, domain)
            pattern = replace(pattern, action=LISTEN, intent=intent_name(step), entities=entities)
        elif isinstance(step, StoryEvent):
            pattern = _after_event(pattern, step, domain)
        elif isinstance(step, BotAction):
            # An action that opens a rule is its cue, and is not predicted.
            if pattern.action:
                patterns.append(pattern)
                yield RuleStep(tuple(patterns), action_name(step), rule.conversation_start)
            pattern = replace(pattern, action=action_name(step))


def _written_out(rule: Rule, domain: Domain) -> Iterator[Step]:
    """Its conditions and steps, with the listens and slot events that they imply."""
    yield from rule.conditions
    bot_spoke_last = False
    for step in rule.steps:
        if isinstance(step, UserTurn):
            if bot_spoke_last:
                yield BotAction(LISTEN)
            yield step
            yield from slots_from_entities([e for e in step.entities if e.value != ""], domain)
        else:
            yield step
        if not isinstance(step, StoryEvent):
            bot_spoke_last = isinstance(step, BotAction) and step.name != LISTEN
    if bot_spoke_last and rule.wait_for_user_input:
        yield BotAction(LISTEN)


def _after_event(pattern: Pattern, event: StoryEvent, domain: Domain) -> Pattern:
    if event.kind == "active_loop":
        return replace(pattern, form=event.name or "")
    if event.kind == "slot" and event.name and (slot := domain.slots.get(event.name)):
        feature = slot_feature(slot, slot_value(event, domain))
        return replace(pattern, slots={**pattern.slots, event.name: feature})
    return pattern
