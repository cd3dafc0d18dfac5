"""Moves a mention's edges onto the dictionary entry or date that it overlaps.

A tagger trained on few samples often takes a word too many or too few.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from mtt_tui.engines.local_nlu.phrases import Candidate, Words
from mtt_tui.engines.local_nlu.tagger import Mention, TaggedSample

_AGREEMENT = 0.8


@dataclass(frozen=True, slots=True)
class Edges:
    anchors: Mapping[str, Sequence[str]]
    """Chain to the names of the marks whose edges its mentions share."""
    inside: Mapping[str, frozenset[str]]
    """Chain to the words that its mentions hold beyond those marks."""
    outside: frozenset[str]
    """Words that samples have outside all mentions. Others may belong: "Cleveland Heights"."""

    def adjust(self, mentions: Sequence[Mention], words: Words, marks: Sequence[Candidate]) -> list[Mention]:
        adjusted: list[Mention] = []
        for index, mention in enumerate(mentions):
            free_from = adjusted[-1].end if adjusted else 0
            if mention.end <= free_from:
                continue
            if extent := _extent(mention, marks, self.anchors.get(mention.slot.chain, ())):
                start, end = extent
                # A later piece of the same entry is no obstacle: it is swallowed.
                later = (m.start for m in mentions[index + 1 :] if m.slot != mention.slot or m.end > end)
                if start < free_from or not self._are_spare(words[mention.start : start], mention):
                    start = mention.start
                if end > next(later, end) or not self._are_spare(words[end : mention.end], mention):
                    end = mention.end
                mention = Mention(start, end, mention.slot)
            adjusted.append(mention)
        return adjusted

    def _are_spare(self, words: Words, mention: Mention) -> bool:
        return self.outside.issuperset(words) and self.inside[mention.slot.chain].isdisjoint(words)


def learn_edges(examples: Iterable[TaggedSample], candidates: Mapping[str, Sequence[str]]) -> Edges:
    """Keep each chain's `candidates` as its anchors, unless its samples often end inside those marks."""
    inside: defaultdict[str, set[str]] = defaultdict(set)
    outside: set[str] = set()
    marked: Counter[str] = Counter()
    whole: Counter[str] = Counter()
    for sentence, _, mentions in examples:
        covered = {index for mention in mentions for index in range(mention.start, mention.end)}
        outside.update(word for index, word in enumerate(sentence.words) if index not in covered)
        for mention in mentions:
            chain = mention.slot.chain
            if extent := _extent(mention, sentence.marks, candidates[chain]):
                start, end = extent
                inside[chain].update(sentence.words[mention.start : start], sentence.words[end : mention.end])
                marked[chain] += 1
                whole[chain] += mention.start <= start and end <= mention.end
    anchors = {c: names for c, names in candidates.items() if whole[c] >= _AGREEMENT * marked[c]}
    return Edges(anchors, {chain: frozenset(inside[chain]) for chain in anchors}, frozenset(outside))


def _extent(mention: Mention, marks: Iterable[Candidate], names: Sequence[str]) -> tuple[int, int] | None:
    near = [mark for mark in marks if mark.name in names and mark.overlaps(mention.start, mention.end)]
    return (min(mark.start for mark in near), max(mark.end for mark in near)) if near else None
