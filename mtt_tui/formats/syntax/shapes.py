"""Checks a YAML document against the shape that it should have, and names the line of each misfit."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Protocol

from yaml import MappingNode, Node, ScalarNode, SequenceNode

from mtt_tui.formats.syntax.yaml_nodes import fields, is_null, line_of, scalar
from mtt_tui.model.errors import Problem


@dataclass(frozen=True, slots=True)
class Value:
    """A scalar, which may be empty."""

    tags: tuple[str, ...]
    wanted: str


@dataclass(frozen=True, slots=True)
class Items:
    each: "Shape"
    may_be_empty: bool = True


@dataclass(frozen=True, slots=True)
class Keys:
    known: Mapping[str, "Shape"] = field(default_factory=dict)
    others: "Shape | None" = None
    """`None` refuses any other key."""
    required: tuple[str, ...] = ()


class Chooser(Protocol):
    """Looks at the node, and gives its shape, a complaint, or `None` if it fits."""

    def __call__(self, node: Node, /) -> "Shape | str | None": ...


Shape = Value | Items | Keys | Chooser

TEXT = Value(("str",), "text. Put it in quotes")
SWITCH = Value(("bool",), "true or false. Correct it")
NUMBER = Value(("int", "float"), "a number. Correct it")


def anything(_: Node) -> None:
    return None


def keys_of(node: Node | None) -> dict[str, Node]:
    """For choosing a shape. A repeated key is left for `misfits` to refuse."""
    return {scalar(key): value for key, value in node.value} if isinstance(node, MappingNode) else {}


def misfits(node: Node, shape: Shape, path: Path, name: str = "the file") -> Iterator[Problem]:
    """Raises `InputError` at a key that is given twice."""

    def problem(message: str, place: Node = node) -> Problem:
        return Problem("error", message, str(path), line_of(place))

    if isinstance(shape, Value):
        if not is_null(node) and not (isinstance(node, ScalarNode) and node.tag.endswith(shape.tags)):
            yield problem(f"{name} must be {shape.wanted}.")
    elif isinstance(shape, Items):
        if isinstance(node, SequenceNode):
            for item in node.value:
                yield from misfits(item, shape.each, path, f"an item of {name}")
        elif not is_null(node):
            yield problem(f"{name} must hold a list. Start each item with '- '.")
        elif not shape.may_be_empty:
            yield problem(f"{name} is empty. Fill it in, or remove it.")
    elif not isinstance(shape, Keys):
        if isinstance(found := shape(node), str):
            yield problem(found)
        elif found:
            yield from misfits(node, found, path, name)
    elif not isinstance(node, MappingNode):
        remedy = "Fill it in, or remove it." if is_null(node) else "Write each as 'key: value'."
        yield problem(f"{name} must hold keys with values. {remedy}")
    else:
        given = fields(node, path)
        for key in shape.required:
            if key not in given or is_null(given[key]):
                yield problem(f"{name} needs {key}:. Add it.")
        written = {scalar(key): key for key, _ in node.value}
        for key, value in given.items():
            if inner := shape.known.get(key, shape.others):
                yield from misfits(value, inner, path, f"{key}:")
            else:
                near = get_close_matches(key, shape.known, 1)
                remedy = f"Did you mean {near[0]}:?" if near else "Check its spelling, and its '- '."
                yield problem(
                    f"{key}: does not belong in {name.rstrip(':')}. {remedy}", written.get(key, node)
                )
