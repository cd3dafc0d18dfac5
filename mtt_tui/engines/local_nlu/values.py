"""From an entity's words to its canonical value."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from copy import deepcopy
from dataclasses import dataclass

from mtt_tui.engines.local_nlu.amounts import AMOUNT, NUMBER, UNIT, amount_value, nested_amount_value
from mtt_tui.engines.local_nlu.dates import calendar_value
from mtt_tui.engines.local_nlu.phrases import Words, phrase_of
from mtt_tui.model.annotations import Annotation, Json
from mtt_tui.model.dataset import Dataset, lineage

_YES = frozenset(
    {"yes", "yeah", "yep", "yup", "sure", "ok", "okay", "correct", "right", "true", "absolutely"}
)
_NO = frozenset({"no", "nope", "nah", "incorrect", "wrong", "false"})
_COURTESIES = frozenset({"please", "thanks", "thank", "you", "that's"})
_NUMBER = re.compile(r"-?[0-9]{1,15}(\.[0-9]{1,15})?")


def number_value(words: Words) -> Json:
    match = _NUMBER.fullmatch(" ".join(words))
    if match is None:
        return None
    return float(match[0]) if match[1] else int(match[0])


def boolean_value(words: Words) -> Json:
    said = set(words) - _COURTESIES
    if said and (said <= _YES or said <= _NO):
        return said <= _YES
    return None


GRAMMARS: dict[str, Callable[[Words], Json]] = {
    "calendar": calendar_value,
    "amount": amount_value,
    "nested amount": nested_amount_value,
    "number": number_value,
    "boolean": boolean_value,
}
AMOUNT_GRAMMARS = ("amount", "nested amount")

GRAMMAR_OF_ENTITY = {
    "nuance_CALENDARX": "calendar",
    "DATE": "calendar",
    "TIME": "calendar",
    "nuance_CARDINAL_NUMBER": "number",
    "nuance_DOUBLE": "number",
    "nuance_NUMBER": "number",
    "nuance_BOOLEAN": "boolean",
    "YES_NO": "boolean",
}


def grammar_of_value(value: Json) -> str | None:
    """The grammar that gives values like this one, which a training sample states."""
    if isinstance(value, dict) and value.keys() == {NUMBER, UNIT}:
        return "nested amount" if isinstance(value[NUMBER], dict) else "amount"
    if isinstance(value, dict):
        return "calendar" if any(key.startswith("nuance_CALENDAR") for key in value) else None
    if isinstance(value, bool):
        return "boolean"
    return "number" if isinstance(value, int | float) else None


def stated_value(annotation: Annotation) -> Json:
    """The value that a sample gives, with a structure's dotted fields nested; `None` if it gives none."""
    return None if annotation.stated_value == "" else _nested(annotation.stated_value)


def _nested(value: Json) -> Json:
    if not isinstance(value, dict):
        return value
    result: dict[str, Json] = {}
    for path, field in value.items():
        *parents, leaf = str(path).split(".")
        node = result
        for parent in parents:
            if not isinstance(node.get(parent), dict):
                node[parent] = {}
            node = node[parent]
        node[leaf] = _nested(field)
    return result


@dataclass(frozen=True, slots=True)
class Values:
    """Every field is plain JSON, as the model file stores it."""

    is_a: dict[str, str]
    by_phrase: dict[str, dict[str, Json]]
    """Entity, then phrase, to value: from dictionaries and from what samples state."""
    by_spelling: dict[str, dict[str, str]]
    """Dictionary entries that share a phrase with another but not its value: `US` and `us`."""
    synonyms: dict[str, str]
    grammars: dict[str, str]
    """Entity to the key in `GRAMMARS` that reads its words."""
    literal_by_default: bool
    """Rasa gives the literal as the value where Mix gives none."""

    def value_of(self, chain: str, literal: str, words: Words) -> Json:
        phrase = " ".join(words)
        for name in self._sources(chain):
            if literal in self.by_spelling.get(name, ()):
                return self.by_spelling[name][literal]
            if phrase in self.by_phrase.get(name, ()):
                return deepcopy(self.by_phrase[name][phrase])
        if phrase in self.synonyms:
            return self.synonyms[phrase]
        grammar = self.grammar_of(chain)
        value = GRAMMARS[grammar](words) if grammar else None
        return literal if value is None and self.literal_by_default else value

    def grammar_of(self, chain: str) -> str | None:
        return next((self.grammars[name] for name in self._sources(chain) if name in self.grammars), None)

    def _sources(self, chain: str) -> list[str]:
        """`lineage`, after any outer entity that is one of the innermost and may have entries of its own."""
        *outer, innermost = chain.split(":")
        kinds = [name for name in outer if innermost in lineage(name, self.is_a)]
        return kinds + lineage(innermost, self.is_a)


def learn_values(dataset: Dataset, mentions: Iterable[tuple[Annotation, str]], language: str) -> Values:
    """Gather the lexicon's values, and those stated for `mentions`, each an annotation with its phrase."""
    lexicon = dataset.lexicon
    stated, grammars = _stated_values(mentions)
    names = {each.chain or each.name for case in dataset.cases for each in case.entities or ()}
    by_phrase: dict[str, dict[str, Json]] = {}
    by_spelling: dict[str, dict[str, str]] = {}
    for name, entries in lexicon.dictionaries.items():
        table = by_phrase[name] = {}
        for literal, value in entries.items():
            if value and table.setdefault(phrase_of(literal, language), value) != value:
                by_spelling.setdefault(name, {})[literal] = value
    for (name, phrase), value in stated.items():
        by_phrase.setdefault(name, {}).setdefault(phrase, value)
    # Only where it is used, so that any other model keeps the hash that names it.
    if AMOUNT in {*lexicon.is_a.values(), *(link for each in names for link in each.split(":"))}:
        grammars.setdefault(AMOUNT, "amount")
    is_rasa = dataset.format.startswith("rasa")
    return Values(
        is_a=dict(lexicon.is_a),
        by_phrase=by_phrase,
        by_spelling=by_spelling,
        synonyms={phrase_of(literal, language): value for literal, value in lexicon.synonyms.items()},
        # In Rasa data `DATE` is a name like any other.
        grammars=grammars if is_rasa else grammars | GRAMMAR_OF_ENTITY,
        literal_by_default=is_rasa,
    )


def _stated_values(
    mentions: Iterable[tuple[Annotation, str]],
) -> tuple[dict[tuple[str, str], Json], dict[str, str]]:
    """The commonest value of each entity and phrase, and the grammars that the values call for."""
    votes: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    grammars = {}
    for annotation, phrase in mentions:
        value = stated_value(annotation)
        name = (annotation.chain or annotation.name).rpartition(":")[2]
        if grammar := grammar_of_value(value):
            grammars[name] = grammar
        if value is not None and phrase:
            votes[name, phrase][json.dumps(value)] += 1
    return {key: json.loads(counts.most_common(1)[0][0]) for key, counts in votes.items()}, grammars
