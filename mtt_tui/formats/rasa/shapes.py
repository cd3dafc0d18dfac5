"""The shapes without which Rasa 3.6 refuses a file. mtt's own readers take more."""

from yaml import MappingNode, Node, SequenceNode

from mtt_tui.formats.rasa.markup import parse_markup
from mtt_tui.formats.syntax.shapes import NUMBER, SWITCH, TEXT, Items, Keys, Shape, anything, keys_of
from mtt_tui.formats.syntax.yaml_nodes import is_null, scalar
from mtt_tui.model.errors import InputError

_OPEN = Keys(others=anything)
_NAMES = Items(TEXT)


def _name_or(shape: Keys) -> Shape:
    return lambda node: shape if isinstance(node, MappingNode) else TEXT


def _texts(*keys: str) -> dict[str, Shape]:
    return dict.fromkeys(keys, TEXT)


def _free(*keys: str) -> dict[str, Shape]:
    return dict.fromkeys(keys, anything)


_BUTTONS = Items(Keys(_texts("title", "payload"), anything))
_VARIATION = Keys(
    {
        **_texts("id", "text", "image", "button_type", "channel"),
        "custom": _OPEN,
        "attachment": _OPEN,
        "elements": Items(_OPEN),
        "metadata": anything,
        "buttons": _BUTTONS,
        "quick_replies": _BUTTONS,
        "condition": Items(Keys(_texts("type", "name") | _free("value"))),
    }
)


def _variation(node: Node) -> Shape | str:
    given = keys_of(node)
    says_something = any(not is_null(given[key]) for key in ("text", "custom") if key in given)
    return _VARIATION if says_something else "a response needs text: or custom:. Add one."


_RESPONSES = Keys(others=Items(_variation, may_be_empty=False))

_MAPPING = Keys(
    _texts("type", "entity", "role", "group", "action")
    | {"conditions": Items(Keys(_texts("active_loop", "requested_slot")), may_be_empty=False)},
    anything,
)
_ANY_SLOT: dict[str, Shape] = {
    **_free("type", "initial_value", "value_reset_delay"),
    "influence_conversation": SWITCH,
    "mappings": Items(_MAPPING),
}
_SLOT_TYPES: dict[str, dict[str, Shape]] = {
    "text": {},
    "bool": {},
    "categorical": {"values": Items(anything)},
    "float": {"min_value": NUMBER, "max_value": NUMBER},
    "list": {},
    "any": {},
}


def _slot(node: Node) -> Shape | str:
    given = {key: scalar(value) for key, value in keys_of(node).items()}
    kind = given.get("type", "")
    # A custom type is the path of a class, which may take any key.
    if not kind or "." in kind:
        return Keys(_ANY_SLOT, anything, ("type", "mappings"))
    if kind not in _SLOT_TYPES:
        return f"a slot has no type {kind!r}. Choose from {', '.join(_SLOT_TYPES)}."
    if kind == "any" and given.get("influence_conversation", "").lower() == "true":
        return "a slot of type any cannot influence the conversation. Give it another type."
    if kind == "float" and _is_upside_down(given.get("min_value", "0"), given.get("max_value", "1")):
        return "min_value (by default 0) must be below max_value (by default 1). Correct them."
    return Keys(_ANY_SLOT | _SLOT_TYPES[kind], required=("mappings",))


def _is_upside_down(least: str, most: str) -> bool:
    try:
        return float(least) >= float(most)
    except ValueError:
        return False


DOMAIN = Keys(
    {
        "version": TEXT,
        "intents": Items(_name_or(_OPEN), may_be_empty=False),
        "entities": Items(_name_or(_OPEN), may_be_empty=False),
        "actions": Items(_name_or(Keys(others=Keys({"send_domain": SWITCH}))), may_be_empty=False),
        "responses": _RESPONSES,
        "slots": Keys(others=_slot),
        "forms": Keys(others=Keys({"required_slots": _NAMES, "ignored_intents": anything})),
        "config": Keys({"store_entities_as_slots": SWITCH}, anything),
        "session_config": Keys(
            {"session_expiration_time": NUMBER, "carry_over_slots_to_new_session": SWITCH}, anything
        ),
    },
    anything,
)


def _spoken(node: Node) -> Shape | str:
    try:
        parse_markup(scalar(node))
    except InputError as error:
        return error.problem.message
    return TEXT


def _step_of(*kinds: Keys) -> Shape:
    """A step is of the first kind whose first key it has, else of the first that knows any key of it."""

    def choose(node: Node) -> Shape:
        given = keys_of(node)
        named = (kind for kind in kinds if next(iter(kind.known)) in given)
        likely = (kind for kind in kinds if given.keys() & kind.known.keys())
        every_key = Keys({key: shape for kind in kinds for key, shape in kind.known.items()})
        return next(named, None) or next(likely, every_key)

    return choose


_VALUES = Items(_name_or(_OPEN), may_be_empty=False)
_TURN = Keys({"intent": TEXT, "user": _spoken, "entities": _VALUES})
_SLOTS, _LOOP = Keys({"slot_was_set": _VALUES}), Keys(_texts("active_loop"))
_RULE_STEPS = (
    _TURN,
    Keys(_texts("action")),
    _LOOP,
    _SLOTS,
    Keys({"or": Items(_step_of(_TURN, _SLOTS), may_be_empty=False)}),
)
_STEPS = (Keys({"checkpoint": TEXT, "slot_was_set": _VALUES}), *_RULE_STEPS, Keys(_texts("bot")))
_RULE = Keys(
    {
        "rule": TEXT,
        "metadata": anything,
        "steps": Items(_step_of(*_RULE_STEPS)),
        "condition": Items(_step_of(_LOOP, _SLOTS), may_be_empty=False),
        "conversation_start": SWITCH,
        "wait_for_user_input": SWITCH,
    }
)
_STORY = Keys({"story": TEXT, "metadata": anything, "steps": Items(_step_of(*_STEPS))})


def _examples(node: Node) -> Shape | str:
    if not isinstance(node, SequenceNode):
        return TEXT
    if all(isinstance(item, MappingNode) for item in node.value):
        return Items(Keys({"text": TEXT, "metadata": anything}))
    return "examples: holds a list of plain lines. Write 'examples: |' above them."


_NLU_BLOCK = _step_of(
    Keys({"intent": TEXT, "metadata": anything, "examples": _examples}),
    *(Keys(_texts(kind, "examples")) for kind in ("synonym", "regex", "lookup")),
)
DATA = Keys(
    {
        "version": TEXT,
        "nlu": Items(_NLU_BLOCK),
        "responses": _RESPONSES,
        "stories": Items(_STORY),
        "rules": Items(_RULE),
    },
    anything,
)

_COMPONENTS = Items(Keys({"name": TEXT}, anything, ("name",)))
CONFIG = Keys(
    _texts("version", "language", "assistant_id") | {"pipeline": _COMPONENTS, "policies": _COMPONENTS},
    anything,
)
