"""Conversations, and the bot that they are held with."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from mtt_tui.model.annotations import Annotation, Json

LISTEN = "action_listen"


@dataclass(frozen=True, slots=True)
class UserTurn:
    intent: str | None
    """In full, as written: `faq/pets`."""
    text: str | None = None
    """Without markup. `None` where the story gives only the intent."""
    entities: tuple[Annotation, ...] = ()
    """With a text, each has its literal and offsets, and `canonical` if a value is stated; else a `value`."""
    line: int = 0
    metadata: Json = field(default=None, kw_only=True)
    """What is sent along with the text, to a running bot."""


@dataclass(frozen=True, slots=True)
class BotAction:
    name: str
    line: int = 0
    implied: bool = False
    """An `action_listen` that the story does not write out."""
    is_text: bool = False
    """A `bot:` step, whose name is its text."""


@dataclass(frozen=True, slots=True)
class StoryEvent:
    """A step that is never scored."""

    kind: str
    """`slot`, `active_loop`, or another of Rasa's event names. Markdown's `form` is `active_loop`."""
    name: str | None = None
    value: Json = None
    line: int = 0
    bare: bool = False
    """A slot that the story names without a value, which means "filled"."""


Button = tuple[str | None, str | None]
"""Its title and its payload."""


@dataclass(frozen=True, slots=True)
class Expectation:
    """What a running bot should do, or not do, in answer to the last message. `None` accepts anything."""

    kind: Literal["reply", "action", "slot", "other"]
    """`other` is what mtt cannot check."""
    name: str | None = None
    """Of the response, the action or the slot. For `other`, why it cannot be checked."""
    text: str | None = None
    pattern: str | None = None
    buttons: tuple[Button, ...] | None = None
    values: tuple[Json, ...] = ()
    """The slot's value, if one is given."""
    negated: bool = False
    in_order: bool = False
    line: int = 0


Step = UserTurn | BotAction | StoryEvent | Expectation


@dataclass(frozen=True, slots=True)
class Story:
    """One straight path: checkpoints and alternatives are expanded, and the listens are put in."""

    name: str
    steps: tuple[Step, ...]
    source: str = ""
    line: int = 0


@dataclass(frozen=True, slots=True)
class Rule:
    name: str
    steps: tuple[Step, ...]
    """One alternative of it, with no implied listens."""
    conditions: tuple[StoryEvent, ...] = ()
    conversation_start: bool = False
    wait_for_user_input: bool = True
    source: str = ""
    line: int = 0


@dataclass(frozen=True, slots=True)
class Slot:
    type: str = "text"
    influences_conversation: bool = True
    initial_value: Json = None
    values: tuple[Json, ...] = ()
    mappings: tuple[Mapping[str, Json], ...] = ()
    """As Rasa 3 writes them. An older slot with `auto_fill` has one `from_entity` mapping of its own name."""


@dataclass(frozen=True, slots=True)
class Domain:
    intents: Mapping[str, Mapping[str, Json]] = field(default_factory=dict)
    """Each with its properties: `use_entities`, `ignore_entities`, `triggers`."""
    entities: tuple[str, ...] = ()
    slots: Mapping[str, Slot] = field(default_factory=dict)
    actions: tuple[str, ...] = ()
    """Those that it lists, its responses and its forms; not Rasa's built-in ones."""
    forms: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Each with its required slots."""
    store_entities_as_slots: bool = True
    raw: Mapping[str, Json] = field(default_factory=dict, compare=False)
    """The merged document, for handing to Rasa."""


StoryFormat = Literal["yaml", "markdown", "test_cases"]
