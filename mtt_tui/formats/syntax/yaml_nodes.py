"""YAML 1.2, as Rasa reads it (`no` is a string), on libyaml's fast parser and with line numbers."""

import json
import re
from pathlib import Path

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from mtt_tui.formats.syntax.faults import paste_remedy
from mtt_tui.model.annotations import Json
from mtt_tui.model.errors import InputError

MAX_DEPTH = 64
MAX_ALIASED_SIZE = 10_000_000
_TAG = "tag:yaml.org,2002:"
_CORE_SCHEMA = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?[0-9]{1,100}",
    "float": r"[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?",
    "merge": r"<<",
}


class _Loader(yaml.CSafeLoader):
    """PyYAML's own rules for plain scalars are YAML 1.1's."""


_Loader.yaml_implicit_resolvers = {
    None: [(_TAG + name, re.compile(rf"(?:{pattern})\Z")) for name, pattern in _CORE_SCHEMA.items()]
}
_Loader.add_constructor(_TAG + "int", lambda _, node: int(node.value))


def compose_yaml(text: str, path: Path) -> Node | None:
    """The document as nodes, whose scalars are all still text. `None` for an empty one."""
    try:
        _check_limits(text, path)
        root: Node | None = yaml.compose(text, _Loader)
    except yaml.YAMLError as error:
        raise _broken(error, path, text) from None
    return root


def to_python(node: Node | None, path: Path) -> Json:
    try:
        return None if node is None else _Loader("").construct_document(node)
    except (yaml.YAMLError, ValueError, KeyError) as error:
        raise _broken(error, path) from None


def to_json(node: Node | None, path: Path) -> Json:
    """Like `to_python`, but refuses what JSON cannot hold."""
    value = to_python(node, path)
    try:
        return json.loads(json.dumps(value, allow_nan=False))
    except (TypeError, ValueError):
        message = "a value here is not text, a number, a list or a mapping. Put it in quotes."
        raise InputError(message, path, line_of(node) if node else None) from None


def is_null(node: Node) -> bool:
    return bool(node.tag == _TAG + "null")


def fields(node: Node | None, path: Path) -> dict[str, Node]:
    """A mapping's values by key; empty for any other node. A repeated key hides data, so is refused."""
    result: dict[str, Node] = {}
    for key, value in node.value if isinstance(node, MappingNode) else ():
        name = scalar(key)
        if name in result:
            raise InputError(f"the key {name!r} is given twice. Merge the two.", path, line_of(key))
        result[name] = value
    merged = result.pop("<<", None)
    for base in items(merged) or ([merged] if merged else []):
        result = fields(base, path) | result
    return result


def items(node: Node | None) -> list[Node]:
    """A sequence's items; empty for any other node."""
    return list(node.value) if isinstance(node, SequenceNode) else []


def scalar(node: Node | None) -> str:
    """A scalar as it is written (`007`, `null`); empty for any other node."""
    return str(node.value) if isinstance(node, ScalarNode) else ""


def line_of(node: Node) -> int:
    return int(node.start_mark.line) + 1


def _check_limits(text: str, path: Path) -> None:
    """Deep nesting would overflow libyaml's stack, and aliases of aliases grow exponentially."""
    open_nodes: list[tuple[str | None, int]] = []
    anchored: dict[str | None, int] = {}
    size = aliased = 0
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append((event.anchor, size))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, size_before = open_nodes.pop()
            size += 1
            anchored[anchor] = size - size_before
        elif isinstance(event, yaml.ScalarEvent):
            anchored[event.anchor] = len(event.value) + 1
            size += anchored[event.anchor]
        elif isinstance(event, yaml.AliasEvent):
            endless = any(anchor == event.anchor for anchor, _ in open_nodes)
            copied = MAX_ALIASED_SIZE + 1 if endless else anchored.get(event.anchor, 0)
            size, aliased = size + copied, aliased + copied
        if len(open_nodes) > MAX_DEPTH or aliased > MAX_ALIASED_SIZE:
            message = "the YAML is nested too deeply, or its aliases expand too far. Simplify it."
            raise InputError(message, path, event.start_mark.line + 1 if event.start_mark else None)


def _broken(error: Exception, path: Path, text: str = "") -> InputError:
    if isinstance(error, yaml.MarkedYAMLError) and (mark := error.problem_mark):
        remedy = (
            paste_remedy(text, mark.line + 1) or "Check the quotes and the indentation (spaces, not tabs)."
        )
        cause = " ".join(filter(None, (error.problem, error.context)))
        return InputError(f"broken YAML: {cause}. {remedy}", path, mark.line + 1, mark.column + 1)
    return InputError(f"broken YAML: {' '.join(str(error).split())}. Correct it.", path)
