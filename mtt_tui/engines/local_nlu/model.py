"""A trained model."""

from collections.abc import Sequence
from dataclasses import dataclass

from mtt_tui.engines.local_nlu.edges import Edges
from mtt_tui.engines.local_nlu.intents import IntentClassifier
from mtt_tui.engines.local_nlu.sentences import Reader, Sentence
from mtt_tui.engines.local_nlu.tagger import Mention, Tagger
from mtt_tui.engines.local_nlu.values import Values
from mtt_tui.model.answers import Entity, Prediction, Reading
from mtt_tui.model.cases import Case

EXTRACTOR = "LocalCRF"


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
        return self._prediction(sentence, self.intents.rank(sentence))

    def predict_all(self, texts: Sequence[str]) -> list[Prediction]:
        sentences = list(map(self.reader.read, texts))
        return list(map(self._prediction, sentences, self.intents.rank_all(sentences)))

    def _prediction(self, sentence: Sentence, ranking: tuple[Reading, ...]) -> Prediction:
        intent, confidence = (ranking[0].intent, ranking[0].confidence) if ranking else (None, None)
        mentions = self.edges.adjust(self.tagger.mentions(sentence, intent), sentence.words, sentence.marks)
        return Prediction(
            text=sentence.text,
            intent=intent,
            confidence=confidence,
            entities=tuple(self._entity(sentence, mention) for mention in mentions),
            ranking=ranking,
            tokens=tuple([token[1:] for token in sentence.tokens]),
        )

    def _entity(self, sentence: Sentence, mention: Mention) -> Entity:
        start, end = sentence.tokens[mention.start].start, sentence.tokens[mention.end - 1].end
        literal = sentence.text[start:end]
        chain, role, group = mention.slot
        value = self.values.value_of(chain, literal, sentence.words[mention.start : mention.end])
        return Entity(chain, literal, value, start, end, role=role, group=group, extractor=EXTRACTOR)
