"""Rasa's YAML and Markdown as lines, in which examples can be reworded, removed and added."""

import json
import re
from abc import ABC, abstractmethod
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field

from yaml import Node, ScalarNode

from mtt_tui.formats.decoding import TextFile
from mtt_tui.formats.rasa.markdown import HEADER, without_comments
from mtt_tui.formats.rasa.markup import parse_markup
from mtt_tui.formats.rasa.yaml_reader import unescape
from mtt_tui.formats.rasa.yaml_writer import UNPRINTABLE, yaml_flow, yaml_name
from mtt_tui.formats.stories.markdown_reader import story_lines
from mtt_tui.formats.syntax.yaml_nodes import compose_yaml, fields, items, scalar, to_python
from mtt_tui.model.annotations import Annotation, Json
from mtt_tui.model.errors import InputError

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_BULLET = re.compile(r"(\s*[-*+][ \t]*)(.*?)((?:\s*<!--.*)?\s*)", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Example:
    intent: str
    written: str
    text: str
    entities: tuple[Annotation, ...]
    first: int
    last: int
    """Its lines, from 0."""
    metadata: Json = None
    comment: str = ""


@dataclass(slots=True)
class _Block:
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
    added: list[str] = field(default_factory=list)


class Document(ABC):
    """Line numbers stay those of the file as it was read, whatever is done to it."""

    def __init__(self, file: TextFile) -> None:
        self.file = file
        self.examples: list[Example] = []
        self._lines: list[str] = _LINE.findall(file.raw)
        self._blocks: list[_Block] = []
        self._new_blocks: list[_Block] = []
        self._read()

    def takes(self, intent: str, example: Example) -> bool:
        return self._block_for(intent, example) is not None

    def remove(self, example: Example) -> None:
        self._lines[example.first : example.last + 1] = [""] * (example.last + 1 - example.first)

    def reword(self, example: Example, written: str) -> None:
        found = _BULLET.fullmatch(self._lines[example.first])
        assert found
        tail = found[3] if example.comment else found[0][len(found[0].rstrip()) :]
        self._lines[example.first] = found[1] + self._on_a_line(written, example) + tail

    def add(self, example: Example) -> None:
        if (block := self._block_for(example.intent, example)) is None:
            self._new_blocks.append(block := self._new_block(example))
        block.added.append(self._line_for(example, block))

    def raw(self) -> str:
        after: defaultdict[int, str] = defaultdict(str)
        for block in (*self._blocks, *self._new_blocks):
            after[block.last] += "".join(block.added).replace("\n", self.file.newline)
        pieces: list[str] = []
        for number, line in enumerate(self._lines):
            unended = line and after[number] and line[-1] not in "\r\n"
            pieces += [line, self.file.newline if unended else "", after[number]]
        return "".join(pieces)

    @abstractmethod
    def _read(self) -> None: ...

    @abstractmethod
    def _new_block(self, example: Example) -> _Block: ...

    def _line_for(self, example: Example, block: _Block) -> str:
        return f"{block.bullet}{self._on_a_line(example.written, example)}{example.comment}\n"

    def _on_a_line(self, written: str, example: Example) -> str:
        if UNPRINTABLE.search(written):
            raise InputError("an example cannot hold a line break or a control character.", self.file.path)
        return written

    def _block_for(self, intent: str, example: Example) -> _Block | None:
        blocks = (*self._blocks, *self._new_blocks)
        return next(
            (b for b in blocks if b.intent == intent and (b.has_entries or not example.metadata)), None
        )

    def _found(self, written: str, first: int, last: int, metadata: Json = None, comment: str = "") -> None:
        block = self._blocks[-1]
        block.last = last
        with suppress(InputError):
            self.examples.append(
                Example(block.intent, written, *parse_markup(written), first, last, metadata, comment)
            )


class MarkdownDocument(Document):
    def _read(self) -> None:
        text, in_intent = self.file.text, False
        stories = story_lines(text) if "*" in text else set()
        for number, line in enumerate(without_comments(text).split("\n")):
            if header := HEADER.match(entry := line.strip()):
                if in_intent := header[1].strip().lower() == "intent":
                    self._blocks.append(_Block(header[2].strip(), number, number, "- "))
            elif number + 1 in stories:
                in_intent = False
            elif (
                in_intent and entry[:1] in tuple("-*+") and (found := _BULLET.fullmatch(self._lines[number]))
            ):
                self._blocks[-1].bullet = found[1]
                self._found(entry[1:].strip(), number, number, comment=found[3].rstrip())

    def _new_block(self, example: Example) -> _Block:
        last = self._blocks[-1]
        return _Block(example.intent, 0, last.last, last.bullet, added=[f"\n## intent:{example.intent}\n"])


class YamlDocument(Document):
    def reword(self, example: Example, written: str) -> None:
        block = next(each for each in reversed(self._blocks) if each.first <= example.first)
        if block.has_entries:
            self.remove(example)
            self._lines[example.first] = self._entry(written, example, block).replace("\n", self.file.newline)
        else:
            super().reword(example, written)

    def raw(self) -> str:
        for block in self._blocks:
            own = [each for each in self.examples if block.first <= each.first <= block.last]
            if own and not block.added and not any(self._lines[each.first] for each in own):
                self._drop(block)
        return super().raw()

    def _drop(self, block: _Block) -> None:
        """Rasa refuses a block with no examples. One that still has a line that cannot be read stays."""
        lines = range(block.first, block.end)
        if not any(self._lines[n].startswith(block.bullet) for n in lines[1:]):
            for number in lines:
                self._lines[number] *= self._lines[number].lstrip().startswith("#")

    def _read(self) -> None:
        path, text = self.file.path, self.file.text
        # Rasa decodes escapes only in a file that is all ASCII, so such a file must stay so.
        self._escapes = text.isascii() and "\\u" in text
        for node in items(fields(compose_yaml(text, path), path).get("nlu")):
            keys = fields(node, path)
            examples = keys.get("examples")
            # Examples in quotes or in [ ] are left unfound, which the check after writing reports.
            if "intent" in keys and examples and not getattr(examples, "flow_style", False):
                name, first = self._decoded(scalar(keys["intent"]).strip()), node.start_mark.line
                if not isinstance(examples, ScalarNode):
                    self._blocks.append(_Block(name, first, first, "", self._end_of(node), True))
                    self._read_entries(examples)
                elif examples.style == "|" and scalar(examples).strip():
                    self._blocks.append(_Block(name, first, first, "", self._end_of(node)))
                    self._read_lines(examples)
                if self._blocks and not self._blocks[-1].bullet:
                    self._blocks.pop()

    def _read_lines(self, examples: Node) -> None:
        for number, line in enumerate(scalar(examples).split("\n"), examples.start_mark.line + 1):
            if line.strip().startswith("-"):
                self._blocks[-1].bullet = self._lines[number].partition("-")[0] + "- "
                self._found(self._decoded(line.strip()[1:].strip()), number, number)

    def _read_entries(self, examples: Node) -> None:
        for entry in items(examples):
            keys, first = fields(entry, self.file.path), entry.start_mark.line
            self._blocks[-1].bullet = self._lines[first].partition("-")[0] + "- "
            metadata = to_python(keys.get("metadata"), self.file.path)
            self._found(
                self._decoded(scalar(keys.get("text")).strip()), first, self._last_of(entry), metadata
            )

    def _end_of(self, node: Node) -> int:
        """A node ends where the next thing starts, or else on its own last line."""
        line, column = node.end_mark.line, node.end_mark.column
        return int(line + (line < len(self._lines) and bool(self._lines[line][:column].strip())))

    def _last_of(self, node: Node) -> int:
        lines = range(node.start_mark.line, self._end_of(node))
        return next(n for n in reversed(lines) if self._is_content(n))

    def _new_block(self, example: Example) -> _Block:
        last = self._blocks[-1]
        indent = _LINE.findall(self.file.raw)[last.first].partition("-")[0]
        end = max(n for n in range(last.last, last.end) if n == last.last or self._is_content(n))
        entries = bool(example.metadata)
        heading = (
            f"\n{indent}- intent: {yaml_name(example.intent)}\n{indent}  examples:{'' if entries else ' |'}\n"
        )
        bullet = f"{indent}  - " if entries else f"{indent}    - "
        return _Block(example.intent, 0, end, bullet, has_entries=entries, added=[self._encoded(heading)])

    def _is_content(self, number: int) -> bool:
        return self._lines[number].strip()[:1] not in ("", "#")

    def _line_for(self, example: Example, block: _Block) -> str:
        if block.has_entries:
            return self._entry(example.written, example, block)
        return f"{block.bullet}{self._on_a_line(example.written, example)}\n"

    def _entry(self, written: str, example: Example, block: _Block) -> str:
        indent = " " * len(block.bullet)
        metadata = f"{indent}metadata: {yaml_flow(example.metadata)}\n" if example.metadata else ""
        return self._encoded(f"{block.bullet}text: {yaml_flow(written)}\n{metadata}")

    def _on_a_line(self, written: str, example: Example) -> str:
        return self._encoded(super()._on_a_line(written, example))

    def _decoded(self, text: str) -> str:
        return unescape(text) if self._escapes else text

    def _encoded(self, text: str) -> str:
        return "".join(c if c.isascii() else json.dumps(c)[1:-1] for c in text) if self._escapes else text
