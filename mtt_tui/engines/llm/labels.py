"""What the training data tells a chat model: the names that it may answer with, and worked examples."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mtt_tui.engines.local_nlu.training import located_samples, usable_samples
from mtt_tui.engines.local_nlu.values import Values
from mtt_tui.model.annotations import Annotation, Json
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Dataset
from mtt_tui.model.rejecting import DEFAULT_REJECT_INTENT, reject_intent_among

_WORDS_SHOWN = 3


class PromptExample(NamedTuple):
    sample: Case
    answer: str
    """As the model should write it."""
    entities: frozenset[str]
    """The labels in the answer."""
    is_whole: bool
    """Whether the words of all its entities are known. If not, it would teach the model to miss them."""


@dataclass(frozen=True, slots=True)
class Labels:
    intents: tuple[str, ...]
    """Empty where the data has none. Otherwise the reject intent is the last."""
    entities: dict[str, Annotation]
    """By label: a mention, which gives the chain, role and group."""
    usual_words: dict[str, list[str]]
    values: Values
    examples: tuple[PromptExample, ...]

    @property
    def schema(self) -> Json:
        """With only those keywords that every server takes. The intent comes first, as answers keep order."""
        mention = _object(name=_one_of(list(self.entities)), text={"type": "string"})
        return _object(
            intent=self.intents and _one_of(self.intents),
            entities=self.entities and {"type": "array", "items": mention},
        )


def read_labels(dataset: Dataset, language: str, reject: str | None, *, with_entities: bool) -> Labels:
    samples = usable_samples(dataset)
    intents = sorted({sample.intent for sample in samples if sample.intent})
    if intents:
        reject = reject or dataset.reject_intent or reject_intent_among(intents) or DEFAULT_REJECT_INTENT
        intents = [*(name for name in intents if name != reject), reject]
    mentions = (each for sample in samples for each in sample.entities or ())
    entities = {each.label: each for each in mentions} if with_entities or not intents else {}
    located, values = located_samples(dataset, samples if entities else (), language)
    found = {
        id(sample): sorted(
            (tokens[span[0]].start, tokens[span[1] - 1].end, entity.label)
            for entity, span in zip(sample.entities or (), spans, strict=True)
            if span
        )
        for sample, tokens, spans in located
    }
    words: defaultdict[str, Counter[str]] = defaultdict(Counter)
    examples = []
    for sample in (sample for sample in samples if sample.intent or not intents):
        marked = [{"name": name, "text": sample.text[at:end]} for at, end, name in found.get(id(sample), ())]
        for each in marked:
            words[each["name"]][each["text"]] += 1
        answer = ({"intent": sample.intent} if intents else {}) | ({"entities": marked} if entities else {})
        is_whole = not entities or (sample.entities is not None and len(marked) == len(sample.entities))
        names = frozenset(each["name"] for each in marked)
        examples.append(PromptExample(sample, json.dumps(answer, ensure_ascii=False), names, is_whole))
    usual = {name: [text for text, _ in counts.most_common(_WORDS_SHOWN)] for name, counts in words.items()}
    return Labels(tuple(intents), dict(sorted(entities.items())), usual, values, tuple(examples))


def _one_of(names: Sequence[str]) -> Json:
    return {"type": "string", "enum": list(names)}


def _object(**given: Json) -> Json:
    parts = {name: part for name, part in given.items() if part}
    return {"type": "object", "properties": parts, "required": list(parts), "additionalProperties": False}
