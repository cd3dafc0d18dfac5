"""Finds the words of each annotation in a training sample, also where the file gives no offsets."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations_with_replacement

from mtt_tui.engines.local_nlu.dates import find_dates
from mtt_tui.engines.local_nlu.phrases import Words, covering, phrase_of
from mtt_tui.engines.local_nlu.values import GRAMMARS, Values, grammar_of_value, stated_value
from mtt_tui.model.annotations import Annotation, Json
from mtt_tui.model.dataset import lineage
from mtt_tui.text.spans import starts_of
from mtt_tui.text.words import Token

Range = tuple[int, int]

_SHORT_PHRASE = 3
_LONG_PHRASE = 12


class MentionFinder:
    """Tries what the annotation says outright, and only then what it suggests."""

    def __init__(self, values: Values, language: str) -> None:
        self._values = values
        self._language = language
        self._synonyms: defaultdict[str, list[str]] = defaultdict(list)
        for table in (*values.by_phrase.values(), values.synonyms):
            for phrase, value in table.items():
                if isinstance(value, str):
                    self._synonyms[value].append(phrase)

    def locate(self, annotations: Sequence[Annotation], tokens: Sequence[Token]) -> list[Range | None]:
        """Each annotation's range of tokens, or `None`. No two ranges overlap."""
        words = [token.text for token in tokens]
        found: list[Range | None] = [None] * len(annotations)
        taken: set[int] = set()
        for search in (self._stated, self._suggested):
            options = {
                index: list(search(annotation, tokens, words))
                for index, annotation in enumerate(annotations)
                if found[index] is None
            }
            # Longest first, so that "2" does not take a word out of "May 2".
            for index in sorted(options, key=lambda index: -_first_length(options[index])):
                for start, end in options[index]:
                    if taken.isdisjoint(range(start, end)):
                        taken.update(range(start, end))
                        found[index] = (start, end)
                        break
        return found

    def _stated(self, annotation: Annotation, tokens: Sequence[Token], words: Words) -> Iterator[Range]:
        if annotation.start is not None and annotation.end is not None:
            if span := covering(tokens, annotation.start, annotation.end):
                yield span
            return
        value = stated_value(annotation)
        for text in (annotation.literal, annotation.formatted_literal, value):
            if isinstance(text, str):
                yield from _occurrences(phrase_of(text, self._language), words)
        if isinstance(value, str):
            for phrase in sorted(self._synonyms.get(value, ()), key=len, reverse=True):
                yield from _occurrences(phrase, words)
        elif grammar := grammar_of_value(value):
            yield from _reading_as(value, GRAMMARS[grammar], words)

    def _suggested(self, annotation: Annotation, tokens: Sequence[Token], words: Words) -> Iterator[Range]:
        if annotation.start is not None:
            return
        chain = annotation.chain or annotation.name
        value = stated_value(annotation)
        if "calendar" in (grammar_of_value(value), self._values.grammar_of(chain)):
            yield from _if_alone([(date.start, date.end) for date in find_dates(words)])
        elif isinstance(value, str):
            yield from _shortened(phrase_of(value, self._language), words)
        elif value is None:
            tables = [self._values.by_phrase.get(name, {}) for name in lineage(chain, self._values.is_a)]
            known = [
                s
                for s in _ranges(words, _LONG_PHRASE)
                if any(" ".join(words[slice(*s)]) in t for t in tables)
            ]
            yield from _if_alone([s for s in known if not any(_splits(s, other) for other in known)])


def _reading_as(value: Json, grammar: Callable[[Words], Json], words: Words) -> list[Range]:
    """Where `grammar` gives `value`, preferring words that are not a piece of some longer date."""
    dates = [(date.start, date.end) for date in find_dates(words)]
    joined = [(first[0], last[1]) for first, last in combinations_with_replacement(dates, 2)]
    spans = [s for s in (*joined, *_ranges(words, _SHORT_PHRASE)) if grammar(words[slice(*s)]) == value]
    return [span for span in spans if not any(_splits(span, date) for date in dates)] or spans


def _first_length(options: list[Range]) -> int:
    return options[0][1] - options[0][0] if options else 0


def _if_alone(options: list[Range]) -> list[Range]:
    """With two candidates and no value to tell them apart, a choice would teach a guess."""
    return options if len(options) == 1 else []


def _splits(span: Range, other: Range) -> bool:
    """Whether `span` holds some of the words of `other`, but not all."""
    return other[0] < span[0] < other[1] or other[0] < span[1] < other[1]


def _ranges(words: Words, longest: int) -> Iterator[Range]:
    for length in range(1, min(len(words), longest) + 1):
        for start in range(len(words) - length + 1):
            yield start, start + length


def _occurrences(phrase: str, words: Words) -> list[Range]:
    wanted = phrase.split(" ")
    return [(start, start + len(wanted)) for start in starts_of(wanted, words)]


def _shortened(phrase: str, words: Words) -> Iterator[Range]:
    """People drop the end of a long name: "New York" for `New York City`."""
    whole = phrase.split(" ")
    for length in range(len(whole) - 1, len(whole) // 2, -1):
        yield from _occurrences(" ".join(whole[:length]), words)
