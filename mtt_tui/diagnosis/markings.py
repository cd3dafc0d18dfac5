"""How a set of samples marks each run of words: as which entity, or as none."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from mtt_tui.diagnosis.root_causes.copies import Copy
from mtt_tui.model.cases import Case
from mtt_tui.text.spans import Span, overlap, starts_of
from mtt_tui.text.words import Words

BARE = ""
PART = "partly "
_FEWEST_A_SIDE = 2
_LEAST_SHARE = 0.25


class Use(NamedTuple):
    """One occurrence of some words in a sample."""

    sample: int
    span: Span
    mark: str
    """The name of the entity that they are in, or `BARE`."""


class Markings:
    def __init__(self, samples: Sequence[Copy]) -> None:
        self.samples = samples
        self._words = [tuple(token.text for token in sample.tokens) for sample in samples]
        self._having: defaultdict[str, list[int]] = defaultdict(list)
        self._takes: defaultdict[str | None, set[str]] = defaultdict(set)
        for index, sample in enumerate(samples):
            if sample.case.entities is not None and None not in sample.spans:
                self._takes[sample.case.intent].update(entity.name for entity in sample.case.entities)
                for word in set(self._words[index]):
                    self._having[word].append(index)
        self.uses = cache(self._uses)

    def disputed(self, phrase: Words, marks: tuple[str, str], intent: str | None) -> list[Use]:
        """Its uses with either mark: in the intent's samples if they have two, else where either could be."""
        uses = [use for use in self.uses(phrase) if use.mark in marks]
        own = [use for use in uses if self.samples[use.sample].case.intent == intent]
        takes = (
            use for use in uses if not self._takes[self.samples[use.sample].case.intent].isdisjoint(marks)
        )
        return own if len(own) >= _FEWEST_A_SIDE else list(takes)

    def both_ways(self) -> Iterator[tuple[Case, Words, list[Use]]]:
        """Each value that an intent's samples often mark in two ways, with its first sample."""
        values: dict[tuple[Words, str | None], int] = {}
        for index, sample in enumerate(self.samples):
            for span in filter(None, sample.spans):
                values.setdefault((words_in(sample, span), sample.case.intent), index)
        for (phrase, intent), first in values.items():
            uses = [use for use in self.uses(phrase) if self.samples[use.sample].case.intent == intent]
            # Inside a longer value, words may rightly be another entity.
            uses = [use for use in uses if not use.mark or use.span in self.samples[use.sample].spans]
            counts = sorted(Counter(use.mark for use in uses).values(), reverse=True)
            is_often = counts[1:] and counts[1] >= max(_FEWEST_A_SIDE, _LEAST_SHARE * len(uses))
            if is_often and not self._are_roles(uses):
                yield self.samples[first].case, phrase, uses

    def _are_roles(self, uses: Sequence[Use]) -> bool:
        """As "from Boston" and "to Boston": the word before decides, and one sample can have both."""
        cases = [self.samples[use.sample].case for use in uses]
        cues = {(words_in(self.samples[use.sample], (0, use.span[0]))[-1:], use.mark) for use in uses}
        marks = {mark for _, mark in cues}
        return len(dict(cues)) == len(cues) and any(
            marks <= {entity.name for entity in case.entities or ()} for case in cases
        )

    def _uses(self, phrase: Words) -> list[Use]:
        uses = []
        for index in min((self._having.get(word, []) for word in phrase), key=len, default=[]):
            sample = self.samples[index]
            for start in starts_of(phrase, self._words[index]):
                tokens = sample.tokens[start : start + len(phrase)]
                marks = {mark_at(sample, (token.start, token.end)) for token in tokens}
                if len(marks) == 1:
                    uses.append(Use(index, (tokens[0].start, tokens[-1].end), marks.pop()))
        return uses


def mark_at(sample: Copy, span: Span) -> str:
    """A word of which only a part is marked, as "Emma" in "Emma's", is told from one that is marked whole."""
    for entity, own in zip(sample.case.entities or (), sample.spans, strict=True):
        if own and overlap(own, span):
            return entity.name if own[0] <= span[0] and span[1] <= own[1] else PART + entity.name
    return BARE


def words_in(sample: Copy, span: Span) -> Words:
    return tuple(token.text for token in sample.tokens if overlap(span, (token.start, token.end)))


def tally(uses: Sequence[Use]) -> str:
    """`as city 3 times, as no entity once`."""
    counts = Counter(use.mark or "no entity" for use in uses).most_common()
    return ", ".join(f"as {mark} {'once' if n == 1 else f'{n:,} times'}" for mark, n in counts)
