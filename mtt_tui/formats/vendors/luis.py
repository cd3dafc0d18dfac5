"""LUIS: an app's JSON export, or a batch test."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from mtt_tui.formats.decoding import TextFile
from mtt_tui.formats.vendors.collector import Collector, from_utf16, label
from mtt_tui.formats.vendors.json_records import Record, document
from mtt_tui.model.annotations import Annotation
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Dataset
from mtt_tui.model.errors import InputError

_BY_RULE = ("closedLists", "regex_entities", "prebuiltEntities", "bing_entities", "patternAnyEntities")
_Composites = Mapping[str, Sequence[str]] | None
"""Each parent entity's children. `None` for a batch test, which does not declare them."""


class _Node(NamedTuple):
    own: Annotation
    children: list["_Node"]


def read_luis(file: TextFile) -> Dataset:
    data, app = Collector(file.path), document(file)
    if isinstance(app.value, list) or not app.has("luis_schema_version"):
        utterances = app.entries() if isinstance(app.value, list) else app.records("LabeledTestSetUtterances")
        data.each(utterances, partial(_add_utterance, data, None))
        data.warn(
            "a batch test seldom labels list, regex and prebuilt entities, and an engine that finds one is "
            "then counted wrong. Name the app's export with --train, which tells which they are."
        )
        return data.dataset("luis", file.digest)
    if str(app.fields["luis_schema_version"]).startswith(("0.", "1.")):
        message = "LUIS schemas before 2.0 are not read. Name a later export of the app."
        raise InputError(message, file.path)
    composites = {each.name("name"): _names(each, "children") for each in app.records("composites")}
    data.is_a = {name: children[0] for name, children in composites.items() if len(children) == 1}
    trees = [family for entity in app.records("entities") for family in _families(entity)]
    parents = composites | {
        name: [c for own, listed in trees if own == name for c in listed] for name, _ in trees
    }
    data.each(app.records("utterances"), partial(_add_utterance, data, parents))
    data.each(app.records("closedLists"), partial(_add_list, data))
    data.each(app.records("regex_entities"), lambda e: data.add_regex(e.name("name"), e.name("regexPattern")))
    data.leave_unscored(name for key in _BY_RULE for name in _names(app, key))
    return data.dataset("luis", file.digest, app.text("culture"))


def _names(record: Record, key: str) -> list[str]:
    """Older schemas list bare names, and later ones objects."""
    return [each.value if isinstance(each.value, str) else each.name("name") for each in record.records(key)]


def _families(entity: Record) -> Iterator[tuple[str, list[str]]]:
    """From schema 6.0 on, an entity may have children, and they theirs."""
    if not isinstance(entity.value, str) and (children := _names(entity, "children")):
        yield entity.name("name"), children
        for child in entity.records("children"):
            yield from _families(child)


def _add_list(data: Collector, entity: Record) -> None:
    for sublist in entity.records("subLists"):
        value = sublist.name("canonicalForm")
        data.add_entry(entity.name("name"), value, (*sublist.texts("list"), value))


def _add_utterance(data: Collector, composites: _Composites, utterance: Record) -> None:
    text = utterance.text("text")
    outermost = _nested([_node(entity, text) for entity in utterance.records("entities")], composites)
    entities = tuple(leaf for node in outermost for leaf in _leaves(node, data.is_a))
    intent = utterance.text("intent").strip() or None
    data.add(Case(text, intent, entities, line=utterance.line), mentions=len(outermost))


def _node(entity: Record, text: str) -> _Node:
    start, end = from_utf16(text, entity.whole("startPos")), from_utf16(text, entity.whole("endPos") + 1)
    # LUIS itself replaced a hierarchical `Parent::Child` by an entity with a role.
    name, _, child = entity.name("entity").partition("::")
    own = label(name or child, text, start, end, entity.text("role").strip() or child)
    return _Node(own, [_node(each, text) for each in entity.records("children")])


def _nested(nodes: list[_Node], composites: _Composites) -> list[_Node]:
    """Schemas before 7.0 list a parent and its children side by side."""
    outermost: list[_Node] = []
    placed: list[_Node] = []
    for node in sorted(
        nodes, key=lambda n: (-len(n.own.literal or ""), -_height(n.own.name, composites or {}))
    ):
        # A batch test declares no tree, so there the outermost parent is the only sure one.
        candidates = outermost if composites is None else reversed(placed)
        parent = next((each for each in candidates if _is_child(node.own, each.own, composites)), None)
        (parent.children if parent else outermost).append(node)
        placed.append(node)
    return outermost


def _height(name: str, parents: Mapping[str, Sequence[str]]) -> int:
    """How many levels lie below it. On the same words, a parent must come before its child."""
    level, seen, height = {name}, {name}, 0
    while level := {child for each in level for child in parents.get(each, ())} - seen:
        seen, height = seen | level, height + 1
    return height


def _is_child(inner: Annotation, outer: Annotation, composites: _Composites) -> bool:
    if (inner.start or 0) < (outer.start or 0) or (inner.end or 0) > (outer.end or 0):
        return False
    if composites is None:
        return inner.literal != outer.literal
    return inner.name in (child.partition(":")[0] for child in composites.get(outer.name, ()))


def _leaves(node: _Node, is_a: Mapping[str, str], above: str = "") -> Iterator[Annotation]:
    """Named by their paths, as in a TRSX. A composite that only wraps one entity keeps its own name."""
    own, children = node
    if not children:
        yield replace(own, name=above + own.name)
    elif own.name in is_a and [child.own.literal for child in children] == [own.literal]:
        yield replace(own, name=above + own.name, chain=f"{above}{own.name}:{children[0].own.name}")
    else:
        for child in children:
            inner = replace(child.own, role=child.own.role or own.role)
            yield from _leaves(child._replace(own=inner), is_a, f"{above}{own.name}:")
