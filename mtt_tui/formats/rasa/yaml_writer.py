"""Writing Rasa's YAML NLU data."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from mtt_tui.formats.canonical import with_canonical_values
from mtt_tui.formats.rasa.markup import marks_in, parse_markup
from mtt_tui.model.annotations import Annotation, Json
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Dataset, Lexicon, Original
from mtt_tui.model.errors import InputError
from mtt_tui.text.language import language_code

_VERSION = 'version: "3.1"\n\n'
_NO_LEXICON = Lexicon()
_NO_ORIGINAL = Original()
_KEEP_ESCAPES = "# Rasa decodes escapes in a file that is all ASCII. This é keeps them as written.\n"
_PLAIN_NAME = re.compile(r"(?!(?:y|n|yes|no|on|off|true|false|null)$)[a-z_][\w/.-]*", re.I | re.ASCII)
# Line breaks, and the characters that YAML takes only as escapes.
UNPRINTABLE = re.compile(r"[\x00-\x08\n-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")


def rasa_training_data(dataset: Dataset) -> str:
    """Data of any format as one file for Rasa to train on, without the excluded samples."""
    from mtt_tui.formats.entity_offsets import with_offsets

    if dataset.lexicon.dictionaries:
        dataset = with_canonical_values(dataset)
    language = language_code(dataset.language)
    cases = [with_offsets(case, language) for case in dataset.cases if not case.excluded]
    retrieval = sorted({case.intent for case in cases if case.intent and "/" in case.intent})
    # Responses often sit in the domain. A selector learns their names, so any text can stand in.
    responses = {
        f"utter_{name}": dataset.responses.get(f"utter_{name}") or [{"text": name}] for name in retrieval
    }
    return format_rasa_yaml(cases, with_dictionaries(dataset.lexicon), dataset.originals, responses)


def format_rasa_yaml(
    cases: Iterable[Case],
    lexicon: Lexicon = _NO_LEXICON,
    originals: Mapping[str, Original] | None = None,
    responses: Mapping[str, Json] | None = None,
) -> str:
    """Marks the entities that have offsets. Cases that are not `is_writable` are left out."""
    nlu = _nlu(cases, lexicon, originals or {})
    return yaml_document(f"{nlu}\n{_responses(responses)}" if responses else nlu)


def format_responses(responses: Mapping[str, Json]) -> str:
    """Empty if there are none, as Rasa's own file is."""
    return yaml_document(_responses(responses)) if responses else ""


def is_writable(case: Case) -> bool:
    """Whether it has an intent, and words that Rasa would not take for markup."""
    return bool(case.intent and marked_up(case))


def lexicon_sections(lexicon: Lexicon) -> Iterator[tuple[str, str, Sequence[str]]]:
    """The kind, name and items of each synonym, regex and lookup."""
    synonyms: dict[str, list[str]] = {}
    for literal, value in lexicon.synonyms.items():
        synonyms.setdefault(value, []).append(literal)
    for kind, named in (("synonym", synonyms), ("regex", lexicon.regexes), ("lookup", lexicon.lookups)):
        for name, items in named.items():
            yield kind, name, items


def with_dictionaries(lexicon: Lexicon) -> Lexicon:
    """Rasa's nearest to a Mix dictionary is a lookup table with synonyms."""
    tables = {name: table for name, table in lexicon.dictionaries.items() if table}
    pairs = (pair for table in tables.values() for pair in table.items())
    synonyms = {literal: value for literal, value in pairs if value and value != literal}
    lookups = {name: tuple(table) for name, table in tables.items()}
    return replace(lexicon, synonyms={**synonyms, **lexicon.synonyms}, lookups={**lookups, **lexicon.lookups})


def yaml_document(body: str) -> str:
    return (_KEEP_ESCAPES if "\\u" in body.lower() and body.isascii() else "") + _VERSION + body


def _nlu(cases: Iterable[Case], lexicon: Lexicon, originals: Mapping[str, Original]) -> str:
    examples: dict[tuple[str, str], list[tuple[str, Json]]] = {}
    for case in cases:
        original = originals.get(case.key, _NO_ORIGINAL)
        if case.intent and (example := marked_up(case, original)):
            shared = (
                f"  metadata: {yaml_flow(original.intent_metadata)}\n" if original.intent_metadata else ""
            )
            examples.setdefault((case.intent, shared), []).append((example, original.metadata))
    blocks = [
        f"- intent: {yaml_name(name)}\n{shared}{_examples(items)}"
        for (name, shared), items in examples.items()
    ]
    blocks += [
        f"- {kind}: {yaml_name(name)}\n{_examples([(item, None) for item in items])}"
        for kind, name, items in lexicon_sections(lexicon)
    ]
    return "nlu:" + ("\n" + "\n".join(blocks) if blocks else " []\n")


def _examples(items: Sequence[tuple[str, Json]]) -> str:
    """Each item is a text and its metadata."""
    if not any(metadata or UNPRINTABLE.search(text) for text, metadata in items):
        return "  examples: |\n" + "".join(f"    - {text}\n" for text, _ in items)
    entries = (
        {"text": text, "metadata": metadata} if metadata else {"text": text} for text, metadata in items
    )
    return "  examples:\n" + "".join(map(_list_entry, entries))


def _responses(responses: Mapping[str, Json]) -> str:
    return "responses:\n" + "".join(
        f"  {yaml_name(name)}:\n" + "".join(map(_list_entry, variations))
        if variations and isinstance(variations, list)
        else f"  {yaml_name(name)}: {yaml_flow(variations)}\n"
        for name, variations in responses.items()
    )


def _list_entry(entry: Json) -> str:
    if not entry or not isinstance(entry, dict):
        return f"  - {yaml_flow(entry)}\n"
    return "  - " + "    ".join(
        f"{yaml_name(str(key))}: {yaml_flow(value)}\n" for key, value in entry.items()
    )


def yaml_name(name: str) -> str:
    return name if _PLAIN_NAME.fullmatch(name) else yaml_flow(name)


def yaml_flow(value: Json) -> str:
    """JSON means the same in YAML 1.1 and 1.2, which PyYAML's own output does not."""
    text = json.dumps(value, ensure_ascii=False, default=str)
    return UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def marked_up(case: Case, original: Original = _NO_ORIGINAL) -> str | None:
    """The text with its markup; `None` if that would not read back as the same text."""
    if isinstance(original.written, str) and parse_markup(original.written) == (case.text, case.entities):
        return original.written
    marked = sorted((entity for entity in case.entities or () if entity.end is not None), key=_span)
    example, done, marks = "", 0, marks_in(original.written) if isinstance(original.written, str) else {}
    for (start, end), entities in groupby(marked, _span):
        # Rasa's markup cannot nest.
        if start >= done:
            example += f"{case.text[done:start]}[{case.text[start:end]}]{_label(list(entities), marks)}"
            done = end
    example = (example + case.text[done:]).strip()
    try:
        return example if parse_markup(example)[0].strip() == case.text.strip() else None
    except InputError:
        return None


def _span(entity: Annotation) -> tuple[int, int]:
    return entity.start or 0, entity.end or 0


def _label(entities: list[Annotation], marks: Mapping[str, str]) -> str:
    """As the example had it, if it did."""
    details = []
    for entity in entities:
        given = {"entity": entity.name, "role": entity.role, "group": entity.group, "value": entity.canonical}
        details.append({key: value for key, value in given.items() if value is not None})
    if mark := marks.get(json.dumps(details, sort_keys=True)):
        return mark
    if len(details) > 1:
        return json.dumps(details, ensure_ascii=False)
    if len(details[0]) == 1 and not re.search(r"[:)]", entities[0].name):
        return f"({entities[0].name})"
    return json.dumps(details[0], ensure_ascii=False)
