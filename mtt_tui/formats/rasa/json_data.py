"""Rasa's JSON NLU data."""

import json
import re
from collections.abc import Iterator

from mtt_tui.formats.entity_offsets import cut_word
from mtt_tui.formats.files import check_row_length
from mtt_tui.formats.rasa.data import RasaData
from mtt_tui.formats.rasa.markup import entity_at
from mtt_tui.formats.rasa.yaml_writer import lexicon_sections
from mtt_tui.formats.syntax.strict_json import parse_json, with_lines
from mtt_tui.formats.vendors.unread import WHAT_IS_READ
from mtt_tui.model.annotations import Annotation, Json
from mtt_tui.model.dataset import Dataset, Original
from mtt_tui.model.errors import InputError

_TEXT_KEY = re.compile(r'"text"\s*:\s*("(?:[^"\\]++|\\.)*+")')
_LISTS = (
    ("entity_synonyms", "synonym", "value", "synonyms"),
    ("regex_features", "regex", "name", "pattern"),
    ("lookup_tables", "lookup", "name", "elements"),
)


def read_json(text: str, data: RasaData) -> None:
    content = _content(text, data)
    lines = _lines_by_text(text)
    for number, example in enumerate(_entries(content, "common_examples", data), 1):
        words = example.get("text") if isinstance(example, dict) else None
        places = lines.get(words) if isinstance(words, str) else None
        line = places.pop() if places else 0
        try:
            _add_example(example, line, data)
        except InputError as error:
            data.report("error", f"example {number}: {error.problem.message}", line)
    for key, kind, name_key, items_key in _LISTS:
        for entry in _entries(content, key, data):
            if isinstance(entry, dict) and name_key in entry and items_key in entry:
                _add_list(kind, str(entry[name_key]), entry[items_key], data)
            else:
                data.report("error", f'an entry of {key} lacks "{name_key}" or "{items_key}". Add it.', 0)
    for key in ("intent_examples", "entity_examples"):
        if content.get(key):
            data.report("warning", f"{key} is skipped, as in Rasa. Move it into common_examples.", 0)


def _content(text: str, data: RasaData) -> dict[str, Json]:
    document = parse_json(text, data.file)
    content = document.get("rasa_nlu_data") if isinstance(document, dict) else None
    if content is None:
        raise InputError(f"this JSON is in no layout that mtt knows. {WHAT_IS_READ}", data.file)
    if not isinstance(content, dict):
        raise InputError(
            '"rasa_nlu_data" must be an object, with the examples under "common_examples".', data.file
        )
    return content


def _entries(content: dict[str, Json], key: str, data: RasaData) -> Iterator[Json]:
    entries = content.get(key) or []
    if not isinstance(entries, list):
        raise InputError(f'"{key}" is not a list. Put its entries in square brackets.', data.file)
    return iter(entries)


def _lines_by_text(text: str) -> dict[str, list[int]]:
    """The lines on which each example's text appears, last first."""
    lines: dict[str, list[int]] = {}
    for line, quoted in with_lines(_TEXT_KEY.finditer(text), group=1):
        lines.setdefault(parse_json(quoted), []).append(line)
    return {words: places[::-1] for words, places in lines.items()}


def _add_example(example: Json, line: int, data: RasaData) -> None:
    text = example.get("text") if isinstance(example, dict) else None
    if not isinstance(text, str) or not text.strip():
        raise InputError('it has no words. Add "text".')
    check_row_length([text])
    intent, entities = example.get("intent") or "", example.get("entities") or []
    if not isinstance(intent, str) or not isinstance(entities, list):
        raise InputError('"intent" must be text and "entities" a list. Correct them.')
    annotations = tuple(entity_of(text, details) for details in entities)
    for entity in annotations:
        value, words = str(entity.canonical or ""), entity.literal or ""
        if len(value) == len(words) and value.casefold() != words.casefold() and value in text:
            message = f"the offsets of {entity.name} mark {words!r}, not its value {value!r}, which starts at"
            data.report("warning", f"{message} {text.index(value)}. Count them in code points.", line)
        elif cut := cut_word(entity, text):
            data.report("warning", cut, line)
    data.add_example(text, intent.strip() or None, annotations, line, _original(example))


def _original(example: dict[str, Json]) -> Original:
    """Rasa nests both kinds of metadata under one key, as `example` and `intent`."""
    metadata = example.get("metadata")
    if isinstance(metadata, dict) and metadata.keys() <= {"example", "intent"}:
        return Original(example, metadata.get("example"), metadata.get("intent"))
    return Original(example, metadata)


def entity_of(text: str, details: Json) -> Annotation:
    start, end = _offset(details, "start"), _offset(details, "end")
    if start >= min(end, len(text)):
        raise InputError(f'an entity\'s "start" and "end" mark no words of {text!r}. Correct them.')
    # This format repeats the words as the value even where the author means no value.
    if details.get("value") == text[start:end]:
        details = {**details, "value": None}
    return entity_at(text, start, min(end, len(text)), details)


def _offset(details: Json, key: str) -> int:
    found = (
        re.fullmatch(r"([0-9]{1,9})(?:\.0)?", str(details.get(key))) if isinstance(details, dict) else None
    )
    if not found:
        raise InputError(f'an entity\'s "{key}" is not a whole number. Give a character offset, from 0.')
    return int(found[1])


def _add_list(kind: str, name: str, entries: Json, data: RasaData) -> None:
    if kind == "lookup" and isinstance(entries, str):
        data.add_lookup_file(name, entries, 0)
        return
    for entry in entries if isinstance(entries, list) else [entries]:
        data.add_item(kind, name, str(entry), 0)


def format_rasa_json(dataset: Dataset) -> str:
    """Data that was read from JSON, with each example as it was written."""
    synonyms: list[Json] = []
    regexes: list[Json] = []
    lookups: list[Json] = []
    for kind, name, items in lexicon_sections(dataset.lexicon):
        if kind == "synonym":
            synonyms.append({"value": name, "synonyms": items})
        elif kind == "regex":
            regexes += ({"name": name, "pattern": pattern} for pattern in items)
        else:
            lookups.append({"name": name, "elements": items})
    content = {
        "common_examples": [dataset.originals[case.key].written for case in dataset.cases],
        "entity_synonyms": synonyms,
        "regex_features": regexes,
        "lookup_tables": lookups,
    }
    return json.dumps({"rasa_nlu_data": content}, indent=2, ensure_ascii=False) + "\n"
