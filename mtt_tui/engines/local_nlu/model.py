"""A trained model."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from sys import intern

from mtt_tui.engines.local_nlu.intents import IntentClassifier
from mtt_tui.engines.local_nlu.phrases import Candidate, Words
from mtt_tui.engines.local_nlu.sentences import Reader, Sentence
from mtt_tui.engines.local_nlu.tagger import Mention, TaggedSample, Tagger
from mtt_tui.engines.local_nlu.values import Values
from mtt_tui.model.answers import Entity, Prediction, Reading
from mtt_tui.model.cases import Case

_AGREEMENT = 0.8
EXTRACTOR = "LocalCRF"
# A large run holds all its answers, and so shares their few distinct spans.
_span = lru_cache(maxsize=1 << 12)(lambda start, end: (start, end))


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


@dataclass(frozen=True, slots=True, eq=False)
class NluModel:
    reader: Reader
    intents: IntentClassifier
    tagger: Tagger
    edges: Edges
    values: Values
    samples: tuple[Case, ...]
    """The text, intent and entities of what it learned from."""
    notes: tuple[str, ...]
    """What it could not learn from the data."""

    @property
    def title(self) -> str:
        return "built-in baseline with MiniLM" if self.intents.featuriser.embeddings else "built-in baseline"

    def predict(self, text: str) -> Prediction:
        sentence = self.reader.read(text)
        ranking = self.intents.rank(sentence)
        return self._prediction(sentence, ranking, self.tagger.mentions(sentence, _winner(ranking)))

    def predict_all(self, texts: Sequence[str]) -> list[Prediction]:
        sentences = list(map(self.reader.read, texts))
        rankings = self.intents.rank_all(sentences)
        mentions = self.tagger.mentions_in_all(sentences, list(map(_winner, rankings)))
        return list(map(self._prediction, sentences, rankings, mentions))

    def _prediction(
        self, sentence: Sentence, ranking: tuple[Reading, ...], tagged: list[Mention]
    ) -> Prediction:
        mentions = self.edges.adjust(tagged, sentence.words, sentence.marks)
        return Prediction(
            text=sentence.text,
            intent=_winner(ranking),
            confidence=ranking[0].confidence if ranking else None,
            entities=tuple(self._entity(sentence, mention) for mention in mentions),
            ranking=ranking,
            tokens=tuple([_span(start, end) for _, start, end in sentence.tokens]),
        )

    def _entity(self, sentence: Sentence, mention: Mention) -> Entity:
        start, end = sentence.tokens[mention.start].start, sentence.tokens[mention.end - 1].end
        literal = intern(sentence.text[start:end])
        chain, role, group = mention.slot
        value = self.values.value_of(chain, literal, sentence.words[mention.start : mention.end])
        return Entity(chain, literal, value, start, end, role=role, group=group, extractor=EXTRACTOR)


def _winner(ranking: Sequence[Reading]) -> str | None:
    return ranking[0].intent if ranking else None
