"""What the steps of a conversation do to its slots and its active form."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from mtt_tui.model.annotations import Annotation, Json
from mtt_tui.model.answers import BotEvent
from mtt_tui.model.stories import Domain, Slot, Step, StoryEvent
from mtt_tui.text.secrets import redact_json

REJECTED = "action_execution_rejected"
"""The kind of the event with which the active form declines a turn."""

_FILLED: Mapping[str, Json] = {"text": "filled", "list": ["filled"]}


@dataclass(slots=True)
class Conversation:
    domain: Domain
    slots: dict[str, Json] = field(init=False)
    """Those that have a value."""
    active_loop: str | None = None

    def __post_init__(self) -> None:
        self._reset_slots()

    def apply(self, step: Step) -> None:
        """A user turn changes nothing by itself: apply its `slots_from_entities` after it."""
        if not isinstance(step, StoryEvent):
            return
        if step.kind == "slot" and step.name:
            if (value := slot_value(step, self.domain)) is None:
                self.slots.pop(step.name, None)
            else:
                self.slots[step.name] = value
        elif step.kind == "active_loop":
            self.active_loop = step.name
        elif step.kind == "reset_slots":
            self._reset_slots()
        elif step.kind in ("restart", "session_started"):
            self._reset_slots()
            self.active_loop = None

    def _reset_slots(self) -> None:
        slots = self.domain.slots.items()
        self.slots = {name: slot.initial_value for name, slot in slots if slot.initial_value is not None}


def slot_value(event: StoryEvent, domain: Domain) -> Json:
    """What a slot event sets. As in Rasa, a bare name fills only a text or a list slot."""
    if not event.bare:
        return event.value
    slot = domain.slots.get(event.name or "")
    return _FILLED.get(slot.type) if slot else None


def slots_from_entities(entities: Sequence[Annotation], domain: Domain) -> list[StoryEvent]:
    """The slot events that Rasa puts after a story's user turn with these entities."""
    if not entities or not domain.store_entities_as_slots:
        return []
    return [
        StoryEvent("slot", name, values if slot.type == "list" else values[-1])
        for name, slot in domain.slots.items()
        if (values := [entity.value_or_literal for entity in entities if _fills(entity, slot)])
    ]


def _fills(entity: Annotation, slot: Slot) -> bool:
    return any(
        mapping.get("type") == "from_entity"
        and (mapping.get("entity"), mapping.get("role"), mapping.get("group"))
        == (entity.name, entity.role, entity.group)
        and not _needs_a_form(mapping)
        for mapping in slot.mappings
    )


def _needs_a_form(mapping: Mapping[str, Json]) -> bool:
    match mapping.get("conditions"):
        case [{"active_loop": form}, *_]:
            return form is not None
    return False


def reply_event(message: Mapping[str, Json], name: str | None = None) -> BotEvent:
    """Of a message in Rasa's form. A bare text stands for a button's title."""
    listed = message.get("buttons") or message.get("quick_replies") or ()
    buttons = (each if isinstance(each, dict) else {"title": each} for each in listed)
    pairs = tuple((_shown(each.get("title")), _shown(each.get("payload"))) for each in buttons)
    return BotEvent("reply", name, _shown(message.get("text")) or "", pairs)


def _shown(value: Json) -> str | None:
    return None if value is None else redact_json(str(value), certain_only=True).strip()
