"""A trained model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from sys import intern

from mtt_tui.engines.local_nlu.edges import Edges
from mtt_tui.engines.local_nlu.intents import IntentClassifier
from mtt_tui.engines.local_nlu.sentences import Reader, Sentence
from mtt_tui.engines.local_nlu.tagger import Mention, Tagger
from mtt_tui.engines.local_nlu.values import Values
from mtt_tui.model.answers import Entity, Prediction, Reading
from mtt_tui.model.cases import Case

EXTRACTOR = "LocalCRF"
# A large run holds all its answers, and so shares their few distinct spans.
_span = lru_cache(maxsize=1 << 12)(lambda start, end: (start, end))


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
