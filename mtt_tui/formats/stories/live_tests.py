"""Rasa's `test_cases` files: messages for a running bot, and what it should do in answer."""

import hashlib
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

import regex
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from mtt_tui.formats.decoding import TextFile, read_text
from mtt_tui.formats.files import files_below
from mtt_tui.formats.stories.blocks import skipped
from mtt_tui.formats.syntax.faults import refuse_merge_conflict
from mtt_tui.formats.syntax.yaml_nodes import compose_yaml, fields, is_null, items, line_of, scalar, to_json
from mtt_tui.formats.vendors.unread import holds_test_cases
from mtt_tui.model.annotations import Json
from mtt_tui.model.dataset import StorySet
from mtt_tui.model.errors import InputError, Problem
from mtt_tui.model.stories import Button, Expectation, Step, Story, StoryEvent, UserTurn

_YAML = (".yml", ".yaml")
_UNCHECKABLE = {
    **dict.fromkeys(
        ("flow_started", "flow_completed", "flow_cancelled", "pattern_clarification_contains", "commands"),
        "only Rasa Pro can check flows",
    ),
    **dict.fromkeys(
        ("generative_response_is_relevant", "generative_response_is_grounded"), "it needs a judging model"
    ),
}
_SLOT_CHECKS = ("slot_was_set", "slot_was_not_set")
_STEP_CHECKS = ("bot", "utter", *_SLOT_CHECKS)
_ASSERTIONS = ("action_executed", "bot_uttered", "bot_did_not_utter", *_SLOT_CHECKS, *_UNCHECKABLE)
_OF_A_MESSAGE = ("user", "metadata", "assertions", "assertion_order_enabled")
_STUBS = "mtt cannot stub actions, so the real ones ran"


class WrittenCase(NamedTuple):
    story: Story
    scalars: dict[tuple[int, str], Node]
    """Where each expectation's parts are written, by its step's index and the part's name."""


def live_test_files(path: Path) -> list[TextFile]:
    """Those of a file or a folder that hold test cases."""
    paths = (
        files_below(path, _YAML)
        if path.is_dir()
        else [path] * (path.suffix.lower() in _YAML and path.is_file())
    )
    return list(filter(holds_test_cases, map(read_text, paths)))


def load_test_cases(path: Path) -> StorySet:
    """A broken case is skipped, as an error in `problems`; any wider fault raises `InputError`."""
    if not (files := live_test_files(path)):
        where = "any YAML file in this folder" if path.is_dir() else "this file"
        fault = f"no 'test_cases:' were found in {where}" if path.exists() else "no such file or folder"
        raise InputError(f"{fault}. Name a file of Rasa's end-to-end test cases.", path)
    problems = [warning for file in files for warning in file.warnings]
    stories = tuple(each.story for file in files for each in read_test_cases(file, problems))
    digest = hashlib.sha256("".join(file.digest for file in files).encode()).hexdigest()
    return StorySet(path, "test_cases", stories, problems=tuple(problems), digest=digest)


def read_test_cases(file: TextFile, problems: list[Problem]) -> Iterator[WrittenCase]:
    document = _document(file)
    reader = _Reader(file.path)
    for shared in _conftests(file.path):
        reader.take_definitions(_document(read_text(shared)), shared)
    reader.take_definitions(document, file.path)
    listed = document.get("test_cases")
    if listed and not isinstance(listed, SequenceNode) and not is_null(listed):
        raise InputError(
            "test_cases: must hold a list. Start each item with '- '.", file.path, line_of(listed)
        )
    for node in items(listed):
        name = "this test case"
        try:
            name = scalar(fields(node, file.path).get("test_case")).strip() or name
            yield reader.case(name, node)
        except InputError as error:
            problems.append(skipped(name, error, str(file.path), error.problem.line or line_of(node)))


def _document(file: TextFile) -> dict[str, Node]:
    refuse_merge_conflict(file)
    return fields(compose_yaml(file.raw, file.path), file.path)


def _conftests(path: Path) -> list[Path]:
    """The outermost first, from the project's folder down."""
    folders = list(path.absolute().parents)
    is_top = (any((each / name).exists() for name in ("domain.yml", "domain", ".git")) for each in folders)
    top = next((at for at, found in enumerate(is_top) if found), 1)
    named = (folder / f"conftest{suffix}" for folder in reversed(folders[: top + 1]) for suffix in _YAML)
    return [each for each in named if each.is_file()]


class _Reader:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._defined: dict[str, dict[str, Json]] = {"fixtures": {}, "metadata": {}}
        self._stubs: list[str] = []
        self._steps: list[Step] = []
        self._scalars: dict[tuple[int, str], Node] = {}

    def take_definitions(self, document: dict[str, Node], path: Path) -> None:
        for section, defined in self._defined.items():
            for entry in _one_or_many(document.get(section)):
                for name, node in fields(entry, path).items():
                    parts = [to_json(part, path) for part in _one_or_many(node)]
                    if not all(isinstance(part, dict) for part in parts):
                        raise InputError(f"{name}: must list 'name: value' pairs.", path, line_of(node))
                    defined[name] = {key: value for part in parts for key, value in part.items()}
        self._stubs += [
            name
            for entry in _one_or_many(document.get("stub_custom_actions"))
            for name in fields(entry, path)
        ]

    def case(self, name: str, node: Node) -> WrittenCase:
        entry, self._steps, self._scalars = fields(node, self._path), [], {}
        if "test_case" not in entry or not items(entry.get("steps")):
            raise self._fault(
                "it needs test_case: with a name, and steps: with a list. Check their spelling.", node
            )
        self._refuse_unknown(entry, ("test_case", "steps", "fixtures", "metadata"), only_near=True)
        for slot, value in self._named("fixtures", entry).items():
            self._steps.append(StoryEvent("slot", slot, value, line_of(entry["fixtures"])))
        if any(stub.rpartition("::")[0] in ("", name) for stub in self._stubs):
            self._steps.append(Expectation("other", _STUBS, line=line_of(node)))
        for step in items(entry["steps"]):
            self._step(step, self._named("metadata", entry))
        if not any(isinstance(step, UserTurn) for step in self._steps):
            raise self._fault("it has no message. Add a step '- user: TEXT'.", node)
        return WrittenCase(Story(name, tuple(self._steps), str(self._path), line_of(node)), self._scalars)

    def _named(self, section: str, entry: dict[str, Node]) -> dict[str, Json]:
        merged: dict[str, Json] = {}
        for node in _one_or_many(entry.get(section)):
            if section == "metadata" and isinstance(node, MappingNode):
                merged |= to_json(node, self._path)
            elif (name := scalar(node)) in self._defined[section]:
                merged |= self._defined[section][name]
            else:
                raise self._fault(f"{name!r} is not defined. Add it under {section}: at the top.", node)
        return merged

    def _step(self, node: Node, metadata: dict[str, Json]) -> None:
        step = self._mapping(node, "a step", (*_OF_A_MESSAGE, *_STEP_CHECKS, "commands"))
        if "user" in step:
            sent = metadata | self._named("metadata", step)
            self._steps.append(
                UserTurn(None, self._text(step["user"]), line=line_of(node), metadata=sent or None)
            )
        elif not any(isinstance(each, UserTurn) for each in self._steps):
            self._steps.append(Expectation("other", "it comes before the first message", line=line_of(node)))
            return
        for key, value in step.items():
            if key not in _OF_A_MESSAGE:
                self._check(key, value, is_assertion=False, in_order=False)
        in_order = to_json(step.get("assertion_order_enabled"), self._path) is True
        for assertion in _one_or_many(step.get("assertions")):
            for key, value in self._mapping(assertion, "an assertion", _ASSERTIONS).items():
                self._check(key, value, is_assertion=True, in_order=in_order)

    def _check(self, key: str, node: Node, *, is_assertion: bool, in_order: bool) -> None:
        negated, line = key in ("slot_was_not_set", "bot_did_not_utter"), line_of(node)
        if key in _UNCHECKABLE:
            self._steps.append(Expectation("other", f"{key}: {_UNCHECKABLE[key]}", line=line))
        elif key == "action_executed":
            self._steps.append(Expectation("action", self._text(node), in_order=in_order, line=line))
        elif key in _SLOT_CHECKS:
            for slot, values, line in self._slots(node, is_assertion):
                self._steps.append(
                    Expectation("slot", slot, values=values, negated=negated, in_order=in_order, line=line)
                )
        else:
            parts = {"bot": node} if key == "bot" else {"utter_name": node}
            if key not in ("bot", "utter"):
                parts = self._mapping(node, f"{key}:", ("utter_name", "text_matches", "buttons"))
            written = {"name": "utter_name", "text": "bot", "pattern": "text_matches"}
            nodes = {part: parts[own] for part, own in written.items() if own in parts}
            self._scalars |= {(len(self._steps), part): each for part, each in nodes.items()}
            name, text, pattern = (self._text(nodes[part]) if part in nodes else None for part in written)
            self._require_regex(pattern, nodes.get("pattern", node))
            buttons = tuple(map(self._button, _one_or_many(parts["buttons"]))) if "buttons" in parts else None
            self._steps.append(
                Expectation("reply", name, text, pattern, buttons, (), negated, in_order, line)
            )

    def _slots(self, node: Node, is_assertion: bool) -> Iterator[tuple[str, tuple[Json, ...], int]]:
        """In a step, `name: Ann` is a slot that is called name."""
        for item in _one_or_many(node) or [node]:
            entry = fields(item, self._path)
            if not entry:
                yield self._text(item), (), line_of(item)
            elif is_assertion and "name" in entry and entry.keys() <= {"name", "value"}:
                value = (to_json(entry["value"], self._path),) if "value" in entry else ()
                yield self._text(entry["name"]), value, line_of(item)
            else:
                yield from ((n, (to_json(value, self._path),), line_of(item)) for n, value in entry.items())

    def _button(self, node: Node) -> Button:
        entry = self._mapping(node, "a button", ("title", "payload"))
        title, payload = (self._text(entry[key]) if key in entry else None for key in ("title", "payload"))
        return title, payload

    def _require_regex(self, pattern: str | None, node: Node) -> None:
        try:
            regex.compile(pattern or "")
        except regex.error as error:
            raise self._fault(
                f"this is no regular expression: {error}. Put \\ before a literal sign.", node
            ) from None

    def _mapping(self, node: Node, what: str, keys: tuple[str, ...]) -> dict[str, Node]:
        if not (entry := fields(node, self._path)):
            raise self._fault(f"{what} needs a key, such as {keys[0]}:. Add one.", node)
        self._refuse_unknown(entry, keys)
        return entry

    def _refuse_unknown(
        self, entry: dict[str, Node], keys: Iterable[str], *, only_near: bool = False
    ) -> None:
        """A check that was passed over would let the case pass."""
        for key, node in entry.items():
            near = get_close_matches(key.lower(), list(keys), 1)
            if key not in keys and (near or not only_near):
                remedy = f"Did you mean {near[0]}:?" if near else f"Use one of: {', '.join(list(keys)[:8])}."
                raise self._fault(f"{key}: is not known here. {remedy}", node)

    def _text(self, node: Node) -> str:
        if not isinstance(node, ScalarNode):
            raise self._fault("this must be plain text. Put it in quotes.", node)
        if not (text := scalar(node).strip()):
            raise self._fault("this is empty. Fill it in, or remove it.", node)
        return text

    def _fault(self, message: str, node: Node) -> InputError:
        return InputError(message, self._path, line_of(node))


def _one_or_many(node: Node | None) -> list[Node]:
    return [] if node is None or is_null(node) else items(node) if isinstance(node, SequenceNode) else [node]
