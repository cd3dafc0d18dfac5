"""A conversation as the policies see it: one state before each action."""

from collections.abc import Iterable
from typing import NamedTuple

from mtt_tui.engines.conversation import REJECTED, Conversation
from mtt_tui.model.annotations import Json
from mtt_tui.model.cases import base_intent
from mtt_tui.model.stories import LISTEN, BotAction, Domain, Slot, Step, StoryEvent, UserTurn


class State(NamedTuple):
    action: str = ""
    """The one before."""
    intent: str = ""
    entities: tuple[str, ...] = ()
    slots: tuple[tuple[str, str], ...] = ()
    """Those that steer the conversation, each with its `slot_feature`."""
    form: str = ""


Window = tuple[State, ...]


class Tracker:
    def __init__(self, domain: Domain, history: Iterable[Step] = ()) -> None:
        self._conversation = Conversation(domain)
        self._past: list[State] = []
        self._latest = State()
        self._form_yielded = False
        self.just_rejected: str | None = None
        """The action that may not be predicted next."""
        for step in history:
            self.apply(step)

    @property
    def state(self) -> State:
        domain = self._conversation.domain
        slots = [
            (name, feature)
            for name, value in self._conversation.slots.items()
            if name in domain.slots and (feature := slot_feature(domain.slots[name], value))
        ]
        return self._latest._replace(slots=tuple(sorted(slots)), form=self._conversation.active_loop or "")

    def window(self, length: int) -> Window:
        """The last states, oldest first, ending in the present one."""
        return (*self._past[max(0, len(self._past) - length + 1) :], self.state)

    def form_action(self) -> str | None:
        """What the active form wants: to run, then to listen. After a rejection it waits to be called."""
        form = self._conversation.active_loop
        if not form or self._form_yielded:
            return None
        return LISTEN if self._latest.action == form else form

    def apply(self, step: Step) -> None:
        if isinstance(step, UserTurn):
            entities = entity_features(step, self._conversation.domain)
            self._latest = State(LISTEN, intent_name(step), entities)
        elif isinstance(step, BotAction):
            self._act(action_name(step))
        elif isinstance(step, StoryEvent):
            self._note(step)

    def _act(self, action: str) -> None:
        if self._is_answer_to_form(action):
            # Stories leave out a form's questions and answers, so the states must too.
            self._latest = self._past.pop()
        else:
            if self._latest.action:
                self._past.append(self.state)
            self._latest = self._latest._replace(action=action)
        self._form_yielded &= action != self._conversation.active_loop
        self.just_rejected = None

    def _is_answer_to_form(self, action: str) -> bool:
        asked = bool(self._past) and self._past[-1].action == action and self._latest.action == LISTEN
        return asked and action != LISTEN and action == self.form_action()

    def _note(self, event: StoryEvent) -> None:
        self._conversation.apply(event)
        if event.kind == REJECTED:
            self._form_yielded = True
            self.just_rejected = event.name or self._conversation.active_loop
        elif event.kind == "active_loop":
            self._form_yielded = False
        elif event.kind in ("restart", "session_started"):
            self._past.clear()
            self._latest = State()


def intent_name(turn: UserTurn) -> str:
    """A turn without an intent is known by its exact text."""
    return base_intent(turn.intent) if turn.intent else turn.text or ""


def action_name(action: BotAction) -> str:
    """`utter_faq` for `utter_faq/pets`: NLU chooses among the responses."""
    is_response = action.name.startswith("utter_") and not action.is_text
    return base_intent(action.name) if is_response else action.name


def entity_features(turn: UserTurn, domain: Domain) -> tuple[str, ...]:
    """The types of the turn's entities, bare and with role and group, if the domain lets them steer."""
    properties = domain.intents.get(intent_name(turn), {})
    used = properties.get("use_entities", True)
    ignored = properties.get("ignore_entities") or ()
    steering = [
        entity
        for entity in turn.entities
        if (entity.name in used if isinstance(used, list | tuple) else used)
        and not (entity.name in ignored if isinstance(ignored, list | tuple) else ignored)
    ]
    return tuple(sorted({name for entity in steering for name in (entity.name, entity.label)}))


def slot_feature(slot: Slot, value: Json) -> str:
    """As much of a value as may steer a conversation. Empty for none."""
    if value is None or not slot.influences_conversation:
        return ""
    text = str(value).strip().lower()
    match slot.type:
        case "bool":
            return "true" if text in ("true", "1", "1.0") else "false"
        case "categorical":
            return text if text in (str(known).strip().lower() for known in slot.values) else "__other__"
        case "float":
            return text.removesuffix(".0")
        case "list":
            return "set" if value else ""
    return "set"
