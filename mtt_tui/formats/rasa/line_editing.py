"""Rasa's YAML and Markdown as lines, in which examples can be reworded, removed and added."""

import json
import re
import textwrap
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import pairwise

from yaml import Node, ScalarNode

from mtt_tui.formats.decoding import TextFile
from mtt_tui.formats.rasa.markdown import HEADER, without_comments
from mtt_tui.formats.rasa.markup import parse_markup
from mtt_tui.formats.rasa.yaml_reader import unescape
from mtt_tui.formats.rasa.yaml_writer import UNPRINTABLE, yaml_flow, yaml_name
from mtt_tui.formats.stories.markdown_reader import story_lines
from mtt_tui.formats.syntax.yaml_nodes import compose_yaml, fields, items, scalar
from mtt_tui.model.annotations import Annotation
from mtt_tui.model.errors import InputError

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_ANCHOR = re.compile(r"[:,\[-] *[&*]\w")
_BULLET = re.compile(r"(\s*[-*+][ \t]*)(.*?)((?:\s*<!--.*)?\s*)", re.DOTALL)


@dataclass(frozen=True, slots=True)
class ExampleLines:
    intent: str
    written: str
    text: str
    entities: tuple[Annotation, ...]
    first: int = 0
    last: int = 0
    """Its lines, from 0."""
    extras: str = ""
    """What must go with it. In Markdown, its comment. In YAML, its whole entry as written and unindented,
    if that holds more than the text."""


@dataclass(slots=True)
class IntentBlock:
    intent: str
    first: int
    last: int
    """The lines of its heading and of its last example."""
    bullet: str
    """What an example's line starts with."""
    end: int = 0
    """In YAML, the line after all its keys."""
    has_entries: bool = False
    """In YAML, whether its examples are `- text:` entries."""
    is_open: bool = True
    """Whether examples may be added."""
    size: int = 0
    """How many of the examples that it was read with are left, the unreadable ones too."""
    examples: list[ExampleLines] = field(default_factory=list)
    added: list[str] = field(default_factory=list)


class Document(ABC):
    """Line numbers stay those of the file as it was read, whatever is done to it."""

    def __init__(self, file: TextFile) -> None:
        self.file = file
        self.blocks: list[IntentBlock] = []
        self._as_read: tuple[str, ...] = tuple(_LINE.findall(file.raw))
        self._lines = list(self._as_read)
        self._new_blocks: list[IntentBlock] = []
        self._read()

    def takes(self, example: ExampleLines, source: "Document | None" = None) -> bool:
        """Whether it has a block for the example. One from another file needs a block that was there."""
        if source in (None, self):
            return self._block_for(example, (*self.blocks, *self._new_blocks)) is not None
        return (not example.extras or self._reads_like(source)) and bool(
            self._block_for(example, self.blocks)
        )

    def remove(self, example: ExampleLines, block: IntentBlock) -> None:
        self._replace(example, "")
        block.size -= 1

    def reword(self, example: ExampleLines, written: str) -> None:
        found = _BULLET.fullmatch(self._lines[example.first])
        assert found
        tail = found[3] if example.extras else found[0][len(found[0].rstrip()) :]
        self._lines[example.first] = found[1] + self._on_a_line(written) + tail

    def relabelled(self, example: ExampleLines, intent: str, written: str) -> ExampleLines:
        """As it is to be added elsewhere."""
        return replace(example, intent=intent, written=written)

    def add(self, example: ExampleLines) -> None:
        if (block := self._block_for(example, (*self.blocks, *self._new_blocks))) is None:
            self._new_blocks.append(block := self._new_block(example))
        block.added.append(self._line_for(example, block))

    def hand_over(self, block: IntentBlock, intent: str) -> None:
        """For a block that all its examples are leaving: gives it that intent, if it has metadata."""
        return

    def raw(self) -> str:
        after: defaultdict[int, str] = defaultdict(str)
        for block in (*self.blocks, *self._new_blocks):
            after[block.last] += "".join(block.added).replace("\n", self.file.newline)
        pieces: list[str] = []
        for number, line in enumerate(self._lines):
            pieces += filter(None, [line])
            if after[number]:
                is_unended = pieces and pieces[-1][-1] not in "\r\n"
                pieces.append((self.file.newline if is_unended else "") + after[number])
        return "".join(pieces)

    @abstractmethod
    def _read(self) -> None: ...

    @abstractmethod
    def _new_block(self, example: ExampleLines) -> IntentBlock: ...

    @abstractmethod
    def _line_for(self, example: ExampleLines, block: IntentBlock) -> str: ...

    def _reads_like(self, other: "Document | None") -> bool:
        return type(other) is type(self)

    def _fits(self, example: ExampleLines, block: IntentBlock) -> bool:
        return block.is_open and block.intent == example.intent

    def _block_for(self, example: ExampleLines, blocks: Iterable[IntentBlock]) -> IntentBlock | None:
        return next((block for block in blocks if self._fits(example, block)), None)

    def _replace(self, example: ExampleLines, text: str) -> None:
        self._lines[example.first : example.last + 1] = [text, *[""] * (example.last - example.first)]

    def _on_a_line(self, written: str) -> str:
        if UNPRINTABLE.search(written):
            raise InputError("an example cannot hold a line break or a control character.", self.file.path)
        return written

    def _found(self, written: str, first: int, last: int, extras: str = "") -> None:
        block = self.blocks[-1]
        block.last, block.size = last, block.size + 1
        with suppress(InputError):
            block.examples.append(
                ExampleLines(block.intent, written, *parse_markup(written), first, last, extras)
            )


class MarkdownDocument(Document):
    def _read(self) -> None:
        text, in_intent = self.file.text, False
        stories = story_lines(text) if "*" in text else set()
        for number, line in enumerate(without_comments(text).split("\n")):
            if header := HEADER.match(entry := line.strip()):
                if in_intent := header[1].strip().lower() == "intent":
                    self.blocks.append(IntentBlock(header[2].strip(), number, number, "- "))
            elif number + 1 in stories:
                in_intent = False
            elif (
                in_intent and entry[:1] in tuple("-*+") and (found := _BULLET.fullmatch(self._lines[number]))
            ):
                self.blocks[-1].bullet = found[1]
                self._found(entry[1:].strip(), number, number, found[3].rstrip())

    def _new_block(self, example: ExampleLines) -> IntentBlock:
        last = self.blocks[-1]
        return IntentBlock(
            example.intent, 0, last.last, last.bullet, added=[f"\n## intent:{example.intent}\n"]
        )

    def _line_for(self, example: ExampleLines, block: IntentBlock) -> str:
        return f"{block.bullet}{self._on_a_line(example.written)}{example.extras}\n"


class YamlDocument(Document):
    """An entry is moved as it is written, never made anew, so its comments and metadata stay as they are."""

    def reword(self, example: ExampleLines, written: str) -> None:
        if example.first in self._texts:
            self._replace(example, self._entry(example, written))
        else:
            super().reword(example, written)

    def relabelled(self, example: ExampleLines, intent: str, written: str) -> ExampleLines:
        extras = example.extras and _unindented(self._entry(example, written))
        return replace(example, intent=intent, written=written, extras=extras)

    def hand_over(self, block: IntentBlock, intent: str) -> None:
        name = self._names_with_metadata.get(block.first)
        if name and block.size == len(block.examples) and name.start_mark.line == name.end_mark.line:
            line = self._lines[number := name.start_mark.line]
            before, after = line[: name.start_mark.column], line[name.end_mark.column :]
            self._lines[number] = before + self._encoded(yaml_name(intent)) + after
            block.intent, block.is_open = intent, False

    def raw(self) -> str:
        for block in self.blocks:
            if not (block.size or block.added):
                self._drop(block)
        return super().raw()

    def _drop(self, block: IntentBlock) -> None:
        """Rasa refuses a block with no examples. One that says more than its name becomes a comment."""
        numbers = [n for n in range(block.first, block.end) if self._lines[n].strip()]
        heading = [self._lines[n] for n in numbers if not _is_comment(self._lines[n])]
        is_bare = len(heading) <= 2 and not any("#" in line for line in heading)
        indent = _indent(self._as_read[block.first])
        # A deeper comment could become part of a text above it.
        is_below_text = any(_indent(line) > indent for line in self._lines[: block.first])
        for number in range(block.first, block.end):
            line = self._lines[number]
            if _is_comment(line):
                self._lines[number] = line[max(_indent(line) - indent, 0) :] if is_below_text else line
            else:
                self._lines[number] = (
                    "" if is_bare or not line.strip() else f"{' ' * indent}# {line[indent:]}"
                )

    def _read(self) -> None:
        path, text = self.file.path, self.file.text
        # Rasa decodes escapes only in a file that is all ASCII, so such a file must stay so.
        self._escapes = text.isascii() and "\\u" in text
        self._texts: dict[int, Node] = {}
        """By an entry's first line."""
        self._names_with_metadata: dict[int, Node] = {}
        for node in items(fields(compose_yaml(text, path), path).get("nlu")):
            keys = fields(node, path)
            examples = keys.get("examples")
            # Examples in quotes or in [ ] are left unfound, which the check after writing reports.
            if "intent" in keys and examples and not getattr(examples, "flow_style", False):
                name, first = self._decoded(scalar(keys["intent"]).strip()), self._dash_line(node)
                self.blocks.append(block := IntentBlock(name, first, first, "", self._end_of(node)))
                if not isinstance(examples, ScalarNode):
                    block.has_entries = True
                    self._read_entries(examples, block)
                elif examples.style == "|":
                    self._read_lines(examples, block)
                if not block.bullet:
                    self.blocks.pop()
                elif keys.keys() - {"intent", "examples"}:
                    self._names_with_metadata[first] = keys["intent"]

    def _read_lines(self, examples: Node, block: IntentBlock) -> None:
        for number, line in enumerate(scalar(examples).split("\n"), examples.start_mark.line + 1):
            if line.strip().startswith("-"):
                block.bullet = self._lines[number].partition("-")[0] + "- "
                self._found(self._decoded(line.strip()[1:].strip()), number, number)

    def _read_entries(self, examples: Node, block: IntentBlock) -> None:
        entries = list(items(examples))
        starts = [*map(self._dash_line, entries), self._end_of(examples)]
        for entry, (first, end) in zip(entries, pairwise(starts), strict=True):
            keys, last = fields(entry, self.file.path), self._last_below(first, end)
            block.bullet = " " * _indent(self._lines[first]) + "- "
            if (text := keys.get("text")) and first <= text.start_mark.line <= last:
                self._texts[first] = text
                whole = "".join(self._lines[first : last + 1])
                has_more = len(keys) > 1 or whole.count("#") > scalar(text).count("#")
                self._found(
                    self._decoded(scalar(text).strip()), first, last, _unindented(whole) if has_more else ""
                )
            else:
                block.last, block.size = last, block.size + 1

    def _dash_line(self, item: Node) -> int:
        """A list's dash may stand alone, above its item."""
        lines = range(item.start_mark.line, -1, -1)
        return next((n for n in lines if self._lines[n].lstrip().startswith("-")), lines[0])

    def _end_of(self, node: Node) -> int:
        """A node ends where the next thing starts, or else on its own last line."""
        line, column = node.end_mark.line, node.end_mark.column
        return int(line + (line < len(self._as_read) and bool(self._as_read[line][:column].strip())))

    def _last_below(self, first: int, end: int) -> int:
        """The last line of the item at `first`, with the comments that are indented under it."""
        depth, lines = _indent(self._as_read[first]), self._as_read
        own = (n for n in range(first, end) if lines[n].strip())
        return max((n for n in own if _indent(lines[n]) > depth or not _is_comment(lines[n])), default=first)

    def _entry(self, example: ExampleLines, written: str) -> str:
        """Its lines, with only the text changed."""
        lines, node = self._as_read, self._texts[example.first]
        if written == example.written:
            return "".join(lines[example.first : example.last + 1])
        start, end = node.start_mark, node.end_mark
        if getattr(node, "style", None) in ("|", ">"):
            inside = [n for n in range(start.line + 1, self._end_of(node)) if lines[n].strip()]
            before = "".join(lines[example.first : inside[0]]) + " " * _indent(lines[inside[0]])
            text, rest = self._on_a_line(written), inside[-1]
            column = len(lines[rest].rstrip("\r\n"))
        else:
            before = "".join(lines[example.first : start.line]) + lines[start.line][: start.column]
            text, rest, column = self._encoded(yaml_flow(written)), end.line, end.column
        return before + text + lines[rest][column:] + "".join(lines[rest + 1 : example.last + 1])

    def _reads_like(self, other: Document | None) -> bool:
        return isinstance(other, YamlDocument) and other._escapes == self._escapes

    def _fits(self, example: ExampleLines, block: IntentBlock) -> bool:
        has_room = not example.extras or (block.has_entries and not _ANCHOR.search(example.extras))
        return has_room and super()._fits(example, block)

    def _new_block(self, example: ExampleLines) -> IntentBlock:
        """After the last one; but an anchor must stay before its aliases, so such an entry stays near."""
        is_tied, above = _ANCHOR.search(example.extras), self.blocks[-1]
        if is_tied:
            above = next(each for each in reversed(self.blocks) if each.first <= example.first)
        indent, entries = " " * _indent(self._as_read[above.first]), bool(example.extras)
        heading = (
            f"\n{indent}- intent: {yaml_name(example.intent)}\n{indent}  examples:{'' if entries else ' |'}\n"
        )
        bullet = f"{indent}  - " if entries else f"{indent}    - "
        last = self._last_below(above.first, above.end)
        added = [self._encoded(heading)]
        return IntentBlock(
            example.intent, 0, last, bullet, has_entries=entries, is_open=not is_tied, added=added
        )

    def _line_for(self, example: ExampleLines, block: IntentBlock) -> str:
        if example.extras:
            return textwrap.indent(example.extras, block.bullet.removesuffix("- "))
        if block.has_entries:
            return self._encoded(f"{block.bullet}text: {yaml_flow(example.written)}\n")
        return f"{block.bullet}{self._on_a_line(example.written)}\n"

    def _on_a_line(self, written: str) -> str:
        return self._encoded(super()._on_a_line(written))

    def _decoded(self, text: str) -> str:
        return unescape(text) if self._escapes else text

    def _encoded(self, text: str) -> str:
        return "".join(c if c.isascii() else json.dumps(c)[1:-1] for c in text) if self._escapes else text


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith("#")


def _unindented(entry: str) -> str:
    """With its dash at the margin, and a line feed after each line."""
    lines = [line.rstrip("\r\n") for line in _LINE.findall(entry)]
    return "".join(f"{line[min(_indent(lines[0]), _indent(line)) :]}\n" for line in lines)
