"""Changing a `test_cases` file. All that is not changed keeps its bytes."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from yaml import SequenceNode

from mtt_tui.formats.decoding import TextFile
from mtt_tui.formats.stories.live_tests import read_test_cases
from mtt_tui.formats.syntax.yaml_nodes import compose_yaml, fields, is_null
from mtt_tui.model.annotations import Json
from mtt_tui.model.errors import InputError
from mtt_tui.model.stories import Expectation, Step, Story, UserTurn

_PLAIN = re.compile(r"(?!(?:true|false|null|yes|no|on|off)$)[^\W\d][\w .!?'/-]*(?<! )", re.IGNORECASE)


def with_changed_cases(file: TextFile, changes: Sequence[tuple[Story, Story]]) -> str:
    """Each pair is a case as the file has it, and with other words or names in its expectations."""
    written, edits = list(read_test_cases(file, [])), []
    wanted = [_meaning(each.story) for each in written]
    for old, new in changes:
        alike = [at for at, meaning in enumerate(wanted) if meaning == _meaning(old)]
        if not alike and _meaning(new) not in wanted:
            message = f"{old.name!r} is no longer what the run read, so nothing was saved."
            raise InputError(f"{message} Undo its edit, or run again.", file.path, old.line)
        for at in sorted(alike, key=lambda at: abs(written[at].story.line - old.line))[:1]:
            wanted[at] = _meaning(new)
            for (index, part), node in written[at].scalars.items():
                if (text := getattr(new.steps[index], part)) != getattr(old.steps[index], part):
                    start = node.start_mark.index
                    edits.append((start, start + len(file.raw[start : node.end_mark.index].rstrip()), text))
    raw = file.raw
    for start, end, text in sorted(edits, reverse=True):
        raw = raw[:start] + _scalar(text) + raw[end:]
    return _verified(file, raw, wanted)


def with_new_case(path: Path, file: TextFile | None, story: Story) -> str:
    """`file` is what `path` holds, if it exists."""
    file = file or TextFile(path, "", "utf-8", b"", "")
    raw, end = file.raw, "\r\n" if "\r\n" in file.raw else "\n"
    listed = fields(compose_yaml(raw, path), path).get("test_cases")
    if listed is None and raw.strip():
        raise InputError("this file has no test_cases:. Name one that has, or a new file.", path)
    at, indent, head = len(raw), 2, "" if listed else f"test_cases:{end}"
    if isinstance(listed, SequenceNode):
        at, indent = listed.end_mark.index, listed.start_mark.column
    elif listed and is_null(listed):
        at = listed.end_mark.index + len(raw[listed.end_mark.index :].partition("\n")[0]) + 1
    head += end * bool(raw[:at] and not raw[:at].endswith("\n"))
    text = head + "".join(" " * indent + line + end for line in _lines(story))
    before = [_meaning(each.story) for each in read_test_cases(file, [])]
    return _verified(file, raw[:at] + text + raw[at:], [*before, _meaning(story)])


def _lines(story: Story) -> Iterator[str]:
    yield from (f"- test_case: {_scalar(story.name)}", "  steps:")
    for step in story.steps:
        if isinstance(step, UserTurn):
            yield f"    - user: {_scalar(step.text)}"
        elif isinstance(step, Expectation) and step.kind == "slot":
            yield from ("    - slot_was_set:", f"        - {_scalar(step.name)}: {_scalar(step.values[0])}")
        elif isinstance(step, Expectation):
            yield f"    - utter: {_scalar(step.name)}" if step.name else f"    - bot: {_scalar(step.text)}"


def _scalar(value: Json) -> str:
    if isinstance(value, str) and _PLAIN.fullmatch(value):
        return value
    text = json.dumps(value, ensure_ascii=False)
    return text if text.isprintable() else "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in text)


def _meaning(story: Story) -> tuple[str, list[Step]]:
    """Without lines, and without the stubs of its file."""
    steps = (step for step in story.steps if not (isinstance(step, Expectation) and step.kind == "other"))
    return story.name, [replace(step, line=0) for step in steps]


def _verified(file: TextFile, raw: str, wanted: list[tuple[str, list[Step]]]) -> str:
    try:
        found = [_meaning(each.story) for each in read_test_cases(replace(file, raw=raw), [])]
    except InputError:
        found = []
    if found != wanted:
        cause = "mtt cannot make this change alone, as with a YAML alias or [brackets], so nothing was saved."
        raise InputError(f"{cause} Change the file by hand.", file.path)
    return raw
