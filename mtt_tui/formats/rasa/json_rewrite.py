"""Changing examples of Rasa's JSON, and no other byte of it."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from mtt_tui.formats.changes import Splice, spliced
from mtt_tui.formats.decoding import TextFile
from mtt_tui.formats.rasa.json_data import entity_of
from mtt_tui.model.annotations import Annotation, Json
from mtt_tui.model.cases import Case
from mtt_tui.model.errors import InputError

_NEXT = re.compile(r"\s*[\[{,:]\s*(?![\s\]}])")
_decode = json.JSONDecoder().raw_decode


class _Value(NamedTuple):
    value: Json
    start: int
    end: int


def rewrite_json(file: TextFile, wanted: Mapping[tuple[str, str | None, str], Case]) -> str:
    """`wanted` is by an example's text, its intent, and the `repr` of its entities."""
    raw, examples = file.raw, _examples(file)
    changes = [wanted.get(identity) if (identity := _identity(each.value)) else None for each in examples]
    splices: list[Splice] = []
    any_kept = False
    for index, (example, new) in enumerate(zip(examples, changes, strict=True)):
        if not (new and new.deleted):
            any_kept = True
            splices += _changed(raw, example, new, file.newline) if new else ()
        elif any_kept:
            splices.append((examples[index - 1].end, example.end, ""))
        else:
            splices.append(
                (example.start, examples[index + 1].start if examples[index + 1 :] else example.end, "")
            )
    return spliced(raw, splices)


def append_json(file: TextFile, cases: Iterable[Case]) -> str:
    """After the last example, and laid out as it is."""
    raw, last = file.raw, _examples(file)[-1]
    before = raw[: last.start]
    outside, inside = before[len(before.rstrip()) :], raw[last.start + 1 : last.end].partition('"')[0]
    closing = raw[last.start : last.end - 1]
    closing = closing[len(closing.rstrip()) :]
    added, comma = "", f",{inside or ' '}"
    for case in cases:
        values = {
            "text": case.text,
            "intent": case.intent,
            "entities": [*map(_entity_json, case.entities or ())],
        }
        members = (
            f'"{key}": {_written(value, raw, last, inside, file.newline)}' for key, value in values.items()
        )
        added += f",{outside}{{{inside}{comma.join(members)}{closing}}}"
    return spliced(raw, [(last.end, last.end, added)])


def _examples(file: TextFile) -> list[_Value]:
    try:
        listed = _members(file.raw, _members(file.raw, 0)["rasa_nlu_data"].start).get("common_examples")
        return list(_values(file.raw, listed.start)) if listed else []
    except (ValueError, KeyError):
        raise InputError("it has comments or quotes that strict JSON does not allow.", file.path) from None


def _values(raw: str, start: int) -> Iterator[_Value]:
    """Of the array at `start`; of an object, its keys and values in turn."""
    while found := _NEXT.match(raw, start):
        value, start = _decode(raw, found.end())
        yield _Value(value, found.end(), start)


def _members(raw: str, start: int) -> dict[str, _Value]:
    values = list(_values(raw, start))
    return {key.value: value for key, value in zip(values[::2], values[1::2], strict=True)}


def _identity(example: Json) -> tuple[str, str | None, str] | None:
    with suppress(InputError, AttributeError, KeyError, TypeError):
        entities = tuple(entity_of(example["text"], each) for each in example.get("entities") or ())
        return example["text"], (example.get("intent") or "").strip() or None, repr(entities)
    return None


def _changed(raw: str, example: _Value, new: Case, newline: str) -> Iterator[Splice]:
    members, old = _members(raw, example.start), example.value
    kept = {repr(entity_of(old["text"], each)): each for each in old.get("entities") or ()}
    entities = [kept.get(repr(each)) or _entity_json(each) for each in new.entities or ()]
    gap = raw[example.start + 1 : example.end].partition('"')[0]
    for key, value in (("text", new.text), ("intent", new.intent or ""), ("entities", entities)):
        if value != (old.get(key) or type(value)()):
            written = _written(value, raw, example, gap, newline)
            if key in members:
                yield members[key].start, members[key].end, written
            else:
                end = max(member.end for member in members.values())
                yield end, end, f',{gap or " "}"{key}": {written}'


def _written(value: Json, raw: str, example: _Value, gap: str, newline: str) -> str:
    """Indented as the example is, where it has a line for each member."""
    escaped = "\\u" in raw and raw.isascii()
    if "\n" not in gap:
        return json.dumps(value, ensure_ascii=escaped)
    indent = gap.rpartition("\n")[2]
    outer = raw[example.start : example.end - 1].rpartition("\n")[2]
    step = indent.removeprefix(outer) if outer.isspace() or not outer else "  "
    return json.dumps(value, ensure_ascii=escaped, indent=step or "  ").replace("\n", newline + indent)


def _entity_json(entity: Annotation) -> dict[str, Json]:
    given = {
        "start": entity.start,
        "end": entity.end,
        "value": entity.value_or_literal,
        "entity": entity.name,
    }
    return given | {key: value for key, value in (("role", entity.role), ("group", entity.group)) if value}
