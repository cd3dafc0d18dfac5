"""The text that tells Whisper which words to expect. It comes from training data alone."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest

from mtt_tui.model.cases import OPERATORS, Annotation, Case
from mtt_tui.model.dataset import Dataset

MAX_TOKENS = 200
"""Whisper reads at most 223, and shares its 448 positions between the prompt and the answer."""

_MAX_PHRASE_TOKENS = 40
_MAX_PHRASES_TRIED = 1000


def build_prompt(training: Dataset | None, count_tokens: Callable[[str], int]) -> str:
    """Whole entity values, the commonest first; or whole sentences, if the data has no entity."""
    if training is None:
        return ""
    samples = [sample for sample in training.cases if not sample.excluded]
    listed = chain(*training.lexicon.dictionaries.values(), *training.lexicon.lookups.values())
    if values := _fitting(chain(_annotated_values(samples), listed), count_tokens):
        return ", ".join(values) + "."
    return " ".join(_fitting(_sentences(samples), count_tokens))


def _annotated_values(samples: Sequence[Case]) -> list[str]:
    counts = Counter(
        _spoken(entity)
        for sample in samples
        for entity in sample.entities or ()
        if entity.name not in OPERATORS
    )
    return [value for value, _ in counts.most_common()]


def _spoken(entity: Annotation) -> str:
    """A truth TSV may state only the canonical value, which is the best guess at the words."""
    return entity.literal or (entity.value if isinstance(entity.value, str) else "")


def _sentences(samples: Sequence[Case]) -> Iterator[str]:
    """One from each intent in turn, so that the first intent does not fill the prompt."""
    by_intent: defaultdict[str | None, list[str]] = defaultdict(list)
    for sample in samples:
        by_intent[sample.intent].append(sample.text.strip())
    for text in filter(None, chain.from_iterable(zip_longest(*by_intent.values()))):
        yield f"{text}." if text[-1].isalnum() else text


def _fitting(phrases: Iterable[str], count_tokens: Callable[[str], int]) -> list[str]:
    chosen: dict[str, str] = {}
    room = MAX_TOKENS
    for written in islice(phrases, _MAX_PHRASES_TRIED):
        phrase = " ".join(written.split())
        # The tokenizer would take `<|endoftext|>` for the control token.
        if not phrase or phrase.casefold() in chosen or "<|" in phrase:
            continue
        cost = count_tokens(f" {phrase},")
        if cost <= min(room, _MAX_PHRASE_TOKENS):
            chosen[phrase.casefold()] = phrase
            room -= cost
    return list(chosen.values())
