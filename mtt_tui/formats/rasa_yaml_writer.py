"""Writing Rasa's YAML NLU data."""

import json
import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from mtt_tui.formats.rasa_markup import parse_markup
from mtt_tui.model.cases import Annotation, Case
from mtt_tui.model.dataset import Lexicon
from mtt_tui.model.errors import InputError

_NO_LEXICON = Lexicon()
_PLAIN_NAME = re.compile(r"(?!(?:y|n|yes|no|on|off|true|false|null)$)[a-z_][\w/.-]*", re.I | re.ASCII)
# Line breaks, and the characters that YAML takes only as escapes.
_UNPRINTABLE = re.compile(r"[\x00-\x08\n-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")


def format_rasa_yaml(cases: Iterable[Case], lexicon: Lexicon = _NO_LEXICON) -> str:
    """Marks the entities that have offsets. Cases that are not `is_writable` are left out."""
    examples: dict[str, list[str]] = {}
    for case in cases:
        if case.intent and (example := _example(case)):
            examples.setdefault(case.intent, []).append(example)
    synonyms: dict[str, list[str]] = {}
    for literal, value in lexicon.synonyms.items():
        synonyms.setdefault(value, []).append(literal)
    sections = {"intent": examples, "synonym": synonyms, "regex": lexicon.regexes, "lookup": lexicon.lookups}
    blocks = [_block(kind, name, items) for kind, named in sections.items() for name, items in named.items()]
    return 'version: "3.1"\n\nnlu:' + ("\n" + "\n".join(blocks) if blocks else " []\n")


def is_writable(case: Case) -> bool:
    """Whether it has an intent, and words that Rasa would not take for markup."""
    return bool(case.intent and _example(case))


def _block(kind: str, name: str, items: Sequence[str]) -> str:
    head = f"- {kind}: {name if _PLAIN_NAME.fullmatch(name) else _quoted(name)}\n"
    if any(_UNPRINTABLE.search(item) for item in items):
        return head + "  examples:\n" + "".join(f"  - text: {_quoted(item)}\n" for item in items)
    return head + "  examples: |\n" + "".join(f"    - {item}\n" for item in items)


def _quoted(text: str) -> str:
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(text, ensure_ascii=False))


def _example(case: Case) -> str | None:
    """The text with its markup; `None` if that would not read back as the same text."""
    marked = sorted((entity for entity in case.entities or () if entity.end is not None), key=_span)
    example, done = "", 0
    for (start, end), entities in groupby(marked, _span):
        # Rasa's markup cannot nest.
        if start >= done:
            example += f"{case.text[done:start]}[{case.text[start:end]}]{_label(list(entities))}"
            done = end
    example = (example + case.text[done:]).strip()
    try:
        return example if parse_markup(example)[0].strip() == case.text.strip() else None
    except InputError:
        return None


def _span(entity: Annotation) -> tuple[int, int]:
    return entity.start or 0, entity.end or 0


def _label(entities: list[Annotation]) -> str:
    details = []
    for entity in entities:
        given = {"entity": entity.name, "role": entity.role, "group": entity.group, "value": entity.canonical}
        details.append({key: value for key, value in given.items() if value is not None})
    if len(details) > 1:
        return json.dumps(details, ensure_ascii=False)
    if len(details[0]) == 1 and not re.search(r"[:)]", entities[0].name):
        return f"({entities[0].name})"
    return json.dumps(details[0], ensure_ascii=False)
