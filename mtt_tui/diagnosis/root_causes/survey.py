"""What a whole run's answers and training data show of its set-up, with no probe."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from statistics import median

from mtt_tui.diagnosis.asked import rated
from mtt_tui.diagnosis.root_causes.copies import Copy
from mtt_tui.diagnosis.root_causes.finding import Finding
from mtt_tui.model.annotations import entity_root
from mtt_tui.model.answers import Prediction, Replay
from mtt_tui.model.cases import Case, base_intent
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.scoring.rules import utterances_of
from mtt_tui.text.spans import overlap, starts_of
from mtt_tui.text.words import plain_words


class Survey:
    """A `fold` is that of the case in question, whose model never saw that fold's other cases."""

    def __init__(self, run: ScoredRun) -> None:
        self.run, self.rules = run, run.rules
        self.is_pooled = any(run.parts)
        training = run.training.samples if run.training else ()
        self._samples: Sequence[Case] = run.as_run_cases if self.is_pooled else training
        self.has_training = bool(self._samples)
        self.unlearned = (run.unlearned_label() or {}).get("name")
        self.edges = cache(self._edges)
        self.by_intents: dict[object, Finding | None] = {}
        """What was found for each wrong intent, so that it is worked out once."""

    @classmethod
    def of(cls, run: ScoredRun) -> "Survey":
        survey = run.derived.get(cls)
        if not isinstance(survey, cls) or survey.rules is not run.rules:
            survey = run.derived[cls] = cls(run)
        return survey

    def samples_of(self, intent: str, fold: str) -> int:
        return self._sample_counts[intent, None] - (self._sample_counts[intent, fold] if fold else 0)

    @cached_property
    def usual_samples(self) -> float:
        """Of an intent."""
        return median([n for (_, fold), n in self._sample_counts.items() if fold is None] or [0])

    @cached_property
    def _sample_counts(self) -> Counter[tuple[str, str | None]]:
        counts: Counter[tuple[str, str | None]] = Counter()
        for sample, fold in zip(self._samples, self._folds, strict=True):
            if sample.intent:
                name = self.rules.intent_name(sample.intent)
                counts.update((each, part) for each in {name, base_intent(name)} for part in (None, fold))
        return counts

    @cached_property
    def _folds(self) -> list[str]:
        return self.run.parts if self.is_pooled else [""] * len(self._samples)

    def error_rates(self, intent: str) -> tuple[float, float]:
        """Of that intent's cases, and of the other cases in scope."""
        own, every = self._outcomes[intent], self._outcomes[None]
        rest = every - own
        return own[False] / (own.total() or 1), rest[False] / (rest.total() or 1)

    @cached_property
    def _outcomes(self) -> defaultdict[str | None, Counter[bool]]:
        outcomes: defaultdict[str | None, Counter[bool]] = defaultdict(Counter)
        pairs = Counter(v.intent_classes for _, v in rated(self.run) if not v.is_out_of_scope)
        for pair, count in pairs.items():
            if pair and pair[0] != self.unlearned:
                for name in (pair[0], None):
                    outcomes[name][pair[0] == pair[1]] += count
        return outcomes

    @cached_property
    def answered_intents(self) -> set[str]:
        """With their bases."""
        given = {answer.intent for answer in self._predictions()}
        names = {self.rules.intent_name(intent) for intent in given if intent}
        return names | set(map(base_intent, names))

    @cached_property
    def selects_responses(self) -> bool:
        return any("/" in intent for intent in self.answered_intents)

    @cached_property
    def returned_entities(self) -> set[str]:
        names = {entity.name for answer in self._predictions() for entity in answer.entities}
        return {entity_root(link) for name in names for link in name.split(":")}

    @cached_property
    def expected_entities(self) -> Counter[str]:
        mentions = (each for case in utterances_of(self.run.cases) for each in case.entities or ())
        return Counter(entity_root(each.name) for each in mentions)

    @cached_property
    def trained_entities(self) -> set[str]:
        return {entity_root(each.name) for sample in self._samples for each in sample.entities or ()}

    def _predictions(self) -> Iterator[Prediction]:
        for answers in self.run.answers:
            turns = (step.nlu for step in answers.action.steps) if isinstance(answers.action, Replay) else ()
            for answer in (answers.nlu, answers.nlu_on_text, *turns):
                if isinstance(answer, Prediction):
                    yield answer

    def _edges(self, entity: str, pair: tuple[str, str], kept: int, fold: str) -> tuple[int, int]:
        """In how many samples a value with one word of the pair, `pair[kept]`, has the other; and has not."""
        inside = outside = 0
        for index in self._having.get(pair[0], set()) & self._having.get(pair[1], set()):
            if fold and self._folds[index] == fold:
                continue
            sample = Copy.of(self._samples[index], self.rules.language)
            values = [sample.spans[at] for at, each, _ in sample.values if entity_root(each.name) == entity]
            sides = set()
            for start in starts_of(pair, tuple(token.text for token in sample.tokens)):
                own, other = (sample.tokens[start + at][1:] for at in (kept, 1 - kept))
                sides |= {overlap(span, other) for span in values if span and overlap(span, own)}
            inside, outside = inside + (True in sides), outside + (False in sides)
        return inside, outside

    @cached_property
    def _having(self) -> dict[str, set[int]]:
        having = defaultdict(set)
        for index, sample in enumerate(self._samples):
            for word in plain_words(sample.text) if sample.entities else ():
                having[word].add(index)
        return having
