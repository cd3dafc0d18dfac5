"""Rasa's YAML NLU data (2.x and 3.x)."""

import json
import re
from collections.abc import Iterator

from yaml import Node, ScalarNode, SequenceNode

from mtt_tui.formats.rasa.data import SECTION_KINDS, RasaData
from mtt_tui.formats.syntax.yaml_nodes import compose_yaml, fields, items, line_of, scalar, to_python
from mtt_tui.model.annotations import Json
from mtt_tui.model.errors import InputError

NEWEST_VERSION = (3, 1)
# A surrogate pair, or any other character that is neither a surrogate nor a control.
_ESCAPE = re.compile(
    r"\\ud[89ab][\da-f]{2}\\ud[c-f][\da-f]{2}|\\u(?!d[89a-f]|00[01])[\da-f]{4}", re.IGNORECASE
)


def read_yaml(text: str, data: RasaData) -> None:
    document = fields(compose_yaml(text, data.file), data.file)
    if "nlu" not in document:
        raise InputError("this YAML has no top-level nlu: key. Name a file of Rasa NLU data.", data.file)
    _check_version(document.get("version"), data)
    nlu = document["nlu"]
    if not isinstance(nlu, SequenceNode) and nlu.value:
        raise InputError("nlu: must hold a list. Start each block with '- intent:'.", data.file, line_of(nlu))
    for block in items(nlu):
        # Rasa decodes escapes throughout an all-ASCII file, even in block text.
        _read_block(block, data, decode_escapes=text.isascii())
    _read_responses(document.get("responses"), data)


def read_yaml_responses(text: str, data: RasaData) -> None:
    _read_responses(fields(compose_yaml(text, data.file), data.file).get("responses"), data)


def _read_responses(node: Node | None, data: RasaData) -> None:
    responses = to_python(node, data.file)
    if isinstance(responses, dict):
        data.responses.update((str(name), variations) for name, variations in responses.items())


def _check_version(node: Node | None, data: RasaData) -> None:
    found = re.match(r"(\d{1,9})\.(\d{1,9})", scalar(node))
    if node and found and (int(found[1]), int(found[2])) > NEWEST_VERSION:
        newest = ".".join(map(str, NEWEST_VERSION))
        message = f'format {found[0]} is newer than {newest}, and Rasa skips such a file. Write "{newest}".'
        data.report("warning", message, line_of(node))


def _read_block(node: Node, data: RasaData, decode_escapes: bool) -> None:
    block = fields(node, data.file)
    kind = next((kind for kind in SECTION_KINDS if kind in block), "")
    name = scalar(block.get(kind)).strip()
    if not kind or not name:
        message = "this block names no intent, synonym, regex or lookup. Start it with '- intent: NAME'."
        data.report("error", message, line_of(node))
    elif block.keys() <= {kind, "metadata"}:
        data.report("warning", f"{kind} {name} has no examples, and is skipped as in Rasa.", line_of(node))
    elif "examples" not in block:
        data.report("error", f"{kind} {name} has no examples: key. Check its spelling.", line_of(node))
    else:
        shared = _metadata(block, data)
        name = unescape(name) if decode_escapes else name
        for item, line, own in _examples(block["examples"], data):
            data.add_item(kind, name, unescape(item) if decode_escapes else item, line, own, shared)


def _examples(node: Node, data: RasaData) -> Iterator[tuple[str, int, Json]]:
    """Each example with its line and its metadata."""
    if isinstance(node, ScalarNode):
        yield from _block_examples(node, data)
        return
    for item in items(node) if isinstance(node, SequenceNode) else [node]:
        entry = fields(item, data.file)
        if text := scalar(entry.get("text")).strip():
            yield text, line_of(item), _metadata(entry, data)
        else:
            message = "this example is not a text: entry. Write 'examples: |' above a list of plain lines."
            data.report("error", message, line_of(item))


def _block_examples(node: ScalarNode, data: RasaData) -> Iterator[tuple[str, int, None]]:
    if node.style == ">":
        data.report("error", "'examples: >' runs the examples together. Write 'examples: |'.", line_of(node))
        return
    is_block = node.style == "|"
    for index, written in enumerate(scalar(node).split("\n"), 1):
        line, entry = line_of(node) + (index if is_block else 0), written.strip()
        if entry.startswith("-"):
            yield entry[1:].strip(), line, None
        elif entry and not entry.startswith("#"):
            data.report("warning", "this line is skipped, as in Rasa. Start an example with '- '.", line)


def _metadata(entry: dict[str, Node], data: RasaData) -> Json:
    return to_python(entry.get("metadata"), data.file)


def unescape(text: str) -> str:
    return _ESCAPE.sub(lambda found: json.loads(f'"{found[0].lower()}"'), text) if "\\u" in text else text
