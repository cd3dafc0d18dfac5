"""YAML stories and rules (Rasa 2.x and 3.x)."""

from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path

from yaml import MappingNode, Node, ScalarNode, SequenceNode

from mtt_tui.formats.rasa.yaml_reader import unescape
from mtt_tui.formats.stories.blocks import Alternatives, Block, Checkpoint, skipped, spoken_turn
from mtt_tui.formats.syntax.yaml_nodes import compose_yaml, fields, is_null, items, line_of, scalar, to_json
from mtt_tui.model.annotations import Annotation, Json
from mtt_tui.model.errors import InputError, Problem
from mtt_tui.model.stories import BotAction, Rule, Step, StoryEvent, UserTurn

# In Rasa's order of precedence, each with the keys that may stand beside it.
_STEP_KINDS = {
    "user": ("intent", "entities"),
    "intent": ("entities",),
    "or": (),
    "action": (),
    "bot": (),
    "checkpoint": ("slot_was_set",),
    "slot_was_set": (),
    "active_loop": (),
    "metadata": (),
}


def read_yaml_stories(text: str, source: str, problems: list[Problem]) -> Iterator[Block]:
    reader = _Reader(Path(source), problems, decode_escapes=text.isascii())
    document = fields(compose_yaml(text, reader.path), reader.path)
    for section, kind in (("stories", "story"), ("rules", "rule")):
        for node in reader.listed(document, section):
            if block := reader.block(node, kind):
                yield block


class _Reader:
    def __init__(self, path: Path, problems: list[Problem], decode_escapes: bool) -> None:
        self.path = path
        self._problems = problems
        self._decode_escapes = decode_escapes

    def listed(self, parent: dict[str, Node], key: str) -> list[Node]:
        node = parent.get(key)
        if node and not isinstance(node, SequenceNode) and not is_null(node):
            raise self._fault(f"{key}: must hold a list. Start each item with '- '.", node)
        return items(node)

    def block(self, node: Node, kind: str) -> Block | None:
        name = f"this {kind}"
        try:
            entry = fields(node, self.path)
            name = self._text(entry.get(kind)) if kind in entry else name
            if kind not in entry or "steps" not in entry:
                raise self._fault(f"it needs the keys {kind}: and steps:. Check their spelling.", node)
            steps = [item for step in self.listed(entry, "steps") if (item := self._item(step))]
            rule = self._rule(name, entry, node) if kind == "rule" else None
            if rule and any(isinstance(step, Checkpoint) for step in steps):
                raise self._fault("a rule cannot hold a checkpoint. Make it a story.", node)
        except InputError as error:
            self._problems.append(skipped(name, error, str(self.path), error.problem.line or line_of(node)))
            return None
        return Block(name, str(self.path), line_of(node), steps, rule)

    def _rule(self, name: str, entry: dict[str, Node], node: Node) -> Rule:
        conditions = []
        for condition in self.listed(entry, "condition"):
            step = fields(condition, self.path)
            if not step.keys() & {"slot_was_set", "active_loop"}:
                raise self._fault("a condition is slot_was_set: or active_loop:. Correct it.", condition)
            conditions += [self._loop(step, condition)] if "active_loop" in step else []
            conditions += self._slots(step)
        at_start = self._value(entry.get("conversation_start")) is True
        waits = self._value(entry.get("wait_for_user_input")) is not False
        return Rule(name, (), tuple(conditions), at_start, waits, str(self.path), line_of(node))

    def _item(self, node: Node) -> Alternatives | Checkpoint | None:
        step = fields(node, self.path)
        kind = self._kind(step, node)
        if kind == "metadata":
            return None
        if kind == "checkpoint":
            conditions = {str(slot.name): slot.value for slot in self._slots(step)}
            return Checkpoint(self._name(step, kind), line_of(node), conditions)
        if kind != "or":
            return (self._steps(kind, step, node),)
        if not (choices := tuple(map(self._choice, self.listed(step, "or")))):
            raise self._fault("or: has no alternatives. List them below it.", node)
        return choices

    def _choice(self, node: Node) -> tuple[Step, ...]:
        step = fields(node, self.path)
        kind = self._kind(step, node)
        if kind not in ("user", "intent", "slot_was_set"):
            raise self._fault(f"or: holds intents or slots, not {kind}:. Write separate stories.", node)
        return self._steps(kind, step, node)

    def _kind(self, step: dict[str, Node], node: Node) -> str:
        kind = next((kind for kind in _STEP_KINDS if kind in step), None)
        if kind is None:
            near = [close for key in step for close in get_close_matches(key.lower(), _STEP_KINDS, 1)]
            remedy = f"Did you mean {near[0]}:?" if near else "Write '- intent: NAME' or '- action: NAME'."
            raise self._fault(f"this step is of no known kind. {remedy}", node)
        for key in step:
            if key not in (kind, "metadata", *_STEP_KINDS[kind]):
                remedy = "Start it with '- '." if key in _STEP_KINDS else "Check its spelling."
                message = f"{key}: is ignored in a step with {kind}:. {remedy}"
                self._problems.append(Problem("warning", message, str(self.path), line_of(step[key])))
        return kind

    def _steps(self, kind: str, step: dict[str, Node], node: Node) -> tuple[Step, ...]:
        if kind == "slot_was_set":
            return tuple(self._slots(step))
        if kind == "active_loop":
            return (self._loop(step, node),)
        if kind in ("action", "bot"):
            return (BotAction(self._name(step, kind), line_of(node), is_text=kind == "bot"),)
        return (self._turn(step, node),)

    def _turn(self, step: dict[str, Node], node: Node) -> UserTurn:
        intent = self._name(step, "intent").removeprefix("/") if "intent" in step else None
        if "user" not in step:
            entities = (found for item in self.listed(step, "entities") for found in self._entities(item))
            return UserTurn(intent, None, tuple(entities), line_of(node))
        written = self._name(step, "user")
        try:
            return spoken_turn(intent, written, line_of(node))
        except InputError as error:
            raise self._fault(error.problem.message, node) from None

    def _entities(self, node: Node) -> list[Annotation]:
        if not isinstance(node, MappingNode):
            return [Annotation(self._bare_name(node), "")]
        entry = fields(node, self.path)
        role, group = (self._optional(entry.pop(key, None)) for key in ("role", "group"))
        return [
            Annotation(name, "" if is_null(value) else self._value(value), role=role, group=group)
            for name, value in entry.items()
        ]

    def _slots(self, step: dict[str, Node]) -> Iterator[StoryEvent]:
        for node in self.listed(step, "slot_was_set"):
            if not isinstance(node, MappingNode):
                yield StoryEvent("slot", self._bare_name(node), line=line_of(node), bare=True)
            for name, value in fields(node, self.path).items():
                yield StoryEvent("slot", name, self._value(value), line_of(node))

    def _loop(self, step: dict[str, Node], node: Node) -> StoryEvent:
        name = None if is_null(step["active_loop"]) else self._name(step, "active_loop")
        return StoryEvent("active_loop", name, line=line_of(node))

    def _name(self, step: dict[str, Node], key: str) -> str:
        if not isinstance(step[key], ScalarNode):
            raise self._fault(f"{key}: must hold plain text. Put it in quotes.", step[key])
        if not (text := self._text(step[key])):
            raise self._fault(f"{key}: is empty. Fill it in, or remove it.", step[key])
        return text

    def _bare_name(self, node: Node) -> str:
        if not (name := self._text(node)):
            raise self._fault("this item has no name. Write '- name: value'.", node)
        return name

    def _optional(self, node: Node | None) -> str | None:
        return None if node is None or is_null(node) else self._text(node)

    def _text(self, node: Node | None) -> str:
        text = scalar(node).strip()
        return unescape(text) if self._decode_escapes else text

    def _value(self, node: Node | None) -> Json:
        return to_json(node, self.path)

    def _fault(self, message: str, node: Node) -> InputError:
        return InputError(message, self.path, line_of(node))
