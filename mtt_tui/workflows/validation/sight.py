"""What Rasa's policies can see of a story: the baseline's states, less what the domain hides from Rasa."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace

from mtt_tui.engines.conversation import Conversation, slots_from_entities
from mtt_tui.engines.local_dialogue.states import entity_features, intent_name, slot_feature
from mtt_tui.formats.rasa.domain import BUILT_IN_INTENTS, details_of
from mtt_tui.model.cases import Annotation, Json
from mtt_tui.model.stories import BotAction, Domain, Step, UserTurn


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


def _list(value: Json) -> list[Json]:
    return value if isinstance(value, list) else []
