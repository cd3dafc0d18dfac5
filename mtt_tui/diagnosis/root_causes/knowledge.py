"""What the engine can be taken to know: its training samples, or else the cases that it got right."""

import math
from collections import Counter, defaultdict
from functools import cache, cached_property
from itertools import chain, islice, pairwise
from random import Random

from mtt_tui.diagnosis.asked import asked
from mtt_tui.diagnosis.markings import mark_at
from mtt_tui.diagnosis.nearest import Nearest
from mtt_tui.diagnosis.root_causes.copies import Copy
from mtt_tui.diagnosis.symptoms.ranking import chance_of_excess
from mtt_tui.model.annotations import Annotation
from mtt_tui.model.answers import Prediction
from mtt_tui.model.cases import Case, base_intent
from mtt_tui.model.verdicts import Verdict
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.scoring.readings import chosen_reading
from mtt_tui.text.spans import Locator
from mtt_tui.text.words import plain_words

MOST_PASSES_READ = 20_000
SIGNIFICANCE = 0.01
_COMMONEST = 8
_FEWEST_TIES = 2
_TELLING_RATIO = 2
_ENDING_RATIO = 5

Value = tuple[Annotation, str]
"""An annotation, and the words that it is on."""


class Knowledge:
    def __init__(self, run: ScoredRun, nearest: Nearest | None = None) -> None:
        self.run, self.nearest = run, nearest or Nearest(run)
        self.copy = cache(lambda position: Copy.at(run, position))
        """A case, by its position, in the form that can be changed."""
        self.verdicts = {
            position: on_text
            for position, verdict in asked(run)
            if not verdict.unscored and (on_text := verdict_on_text(run, position, verdict))
        }
        """By position, what NLU made of the text as it is written."""
        self.passes = [position for position, verdict in self.verdicts.items() if verdict.is_pass]

    @cached_property
    def samples(self) -> list[Copy]:
        run = self.run
        if run.training:
            return [Copy.of(sample, run.rules.language) for sample in run.training.samples]
        return [Copy.at(run, position) for position in self.passes[:MOST_PASSES_READ]]

    def as_answered(self, position: int) -> Copy:
        """A case with the entities that the engine found."""
        text, language = self.run.cases[position].text, self.run.rules.language
        locator, verdict = Locator(text, text, language), self.verdicts[position]
        got = [(e.name if e.got_name == e.name and e.expected else e.got_name, e) for e in verdict.entities]
        placed = [
            (Annotation(each.expected.name if each.expected and name == each.name else name or ""), spans[0])
            for name, each in got
            if each.got and (spans := locator.found(each.got))
        ]
        entities, spans_of = tuple(entity for entity, _ in placed), tuple(span for _, span in placed)
        return Copy(Case(text, entities=entities), spans_of, language)

    def is_new(self, entity: Annotation, words: str) -> bool:
        """Whether no sample has the words in a value of that entity, and no list has them."""
        compared = self.run.rules.value_text(words)
        return f" {compared} " not in self._all_values[entity.name] and compared not in self._listed

    def new_values(self, copy: Copy) -> list[int]:
        """The indexes of its entities that are new, and for which a known value could stand."""
        return [
            index
            for index, entity, words in copy.values
            if self._values[entity.name] and self.is_new(entity, words) and copy.can_swap(index)
        ]

    def known_values(self, copy: Copy, index: int, count: int, *, neutral: bool = False) -> list[Value]:
        """Common values that could replace one entity's, from samples of its intent if there are enough.

        Those may give the intent away. `neutral` ones are in none of its samples, if there are any such.
        """
        entities, compared = copy.case.entities or (), self.run.rules.value_text
        name, own = entities[index].name, {compared(words) for _, _, words in copy.values}
        texts = self._commonest(name, copy.case.intent)
        if neutral:
            of_intent = self._counts[name, copy.case.intent]
            others = (text for text, _ in self._counts[name, None].most_common() if text not in of_intent)
            texts = list(islice(others, _COMMONEST)) or texts
        ranked = [text for text in texts if text not in own][: count + 2]
        chosen = Random(ascii(copy.text)).sample(ranked, min(count, len(ranked)))
        return [self._values[name][text] for text in chosen]

    def pull(self, word: str, got: str | None, expected: str | None) -> float:
        """How much more the word goes with one intent than with the other, in samples and in answers."""
        for_got, for_expected = (self.share(word, intent) for intent in (got, expected))
        together = self._misread[word, got] - 1
        return math.log((for_got + 0.01) / (for_expected + 0.01)) + 4 * together / (self._uses[word] + 1)

    def share(self, word: str, intent: str | None) -> float:
        """Of the intent's samples, those that have the word."""
        counts = self._words[intent or ""]
        return counts[word] / (counts[""] or 1)

    def tie_in_samples(self, word: str, got: str, expected: str) -> str | None:
        """A sentence on how training ties the word to the wrong intent, if it does so beyond chance."""
        wrong, right = self._words[got], self._words[expected]
        chance = chance_of_excess(wrong[word], wrong[""], wrong[word] + right[word], wrong[""] + right[""])
        is_telling = self.share(word, got) >= _TELLING_RATIO * self.share(word, expected)
        if not (self.run.training and is_telling and chance < SIGNIFICANCE):
            return None
        return (
            f"{wrong[word]:,} of the {wrong['']:,} samples of {got} have that word,"
            f" and {right[word]:,} of the {right['']:,} of {expected}."
        )

    def tie_in_cases(self, word: str, got: str) -> str | None:
        """The same, among the other cases that should not get that intent."""
        misread, having = self._misread[word, got] - 1, self._uses[word] - self._rightly[word, got] - 1
        all_misread, total = self._misread["", got] - 1, self._uses[""] - self._rightly["", got] - 1
        is_usual = misread >= max(_FEWEST_TIES, having / 2)
        if not is_usual or chance_of_excess(misread, having, all_misread, total) >= SIGNIFICANCE:
            return None
        return f"{misread:,} of the {having:,} other cases with that word are also wrongly taken for {got}."

    def fails_by_its_ending(self, copy: Copy) -> bool:
        """Whether the other cases that end in its punctuation mark fail far more often than the rest."""
        mark, counts = copy.text.rstrip()[-1:], self._by_ending
        failed, having = counts[mark, False] - 1, counts[mark, False] + counts[mark, True] - 1
        all_failed, total = len(self.verdicts) - len(self.passes) - 1, len(self.verdicts) - 1
        is_clear = failed * (total - having) >= _ENDING_RATIO * (all_failed - failed) * having
        return (
            not mark.isalnum()
            and is_clear
            and chance_of_excess(failed, having, all_failed, total) < SIGNIFICANCE
        )

    @cached_property
    def _by_ending(self) -> Counter[tuple[str, bool]]:
        return Counter(
            (self.run.cases[at].text.rstrip()[-1:], each.is_pass) for at, each in self.verdicts.items()
        )

    def is_sayable(self, changed: Copy, original: Copy) -> bool:
        """Whether any words that a change brings together stand together in some real sentence."""
        return _neighbours(changed) - _neighbours(original) <= self._real_neighbours

    @cached_property
    def _real_neighbours(self) -> set[tuple[str, str]]:
        cases = map(self.copy, islice(self.verdicts, MOST_PASSES_READ))
        return {pair for sentence in chain(self.samples, cases) for pair in _neighbours(sentence)}

    @cached_property
    def _values(self) -> defaultdict[str, dict[str, Value]]:
        values: defaultdict[str, dict[str, Value]] = defaultdict(dict)
        for sample in self.samples:
            for _, entity, words in sample.values:
                values[entity.name].setdefault(self.run.rules.value_text(words), (entity, words))
        return values

    @cached_property
    def _all_values(self) -> defaultdict[str, str]:
        """Each entity's values as one text, in which whole words can be looked for."""
        return defaultdict(str, {name: f" {' | '.join(values)} " for name, values in self._values.items()})

    @cached_property
    def _counts(self) -> defaultdict[tuple[str, str | None], Counter[str]]:
        counts: defaultdict[tuple[str, str | None], Counter[str]] = defaultdict(Counter)
        for sample in self.samples:
            for _, entity, words in sample.values:
                for intent in {sample.case.intent, None}:
                    counts[entity.name, intent][self.run.rules.value_text(words)] += 1
        return counts

    def _commonest(self, name: str, intent: str | None) -> list[str]:
        own, every = (self._counts[name, each].most_common(2 * _COMMONEST) for each in (intent, None))
        return list(dict.fromkeys(text for text, _ in (own if len(own) > _COMMONEST // 2 else own + every)))

    @cached_property
    def _listed(self) -> set[str]:
        return set(map(self.run.rules.value_text, self.run.training.listed if self.run.training else ()))

    @cached_property
    def _words(self) -> defaultdict[str, Counter[str]]:
        """By intent, how many samples have each word; under `""`, how many there are."""
        words: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for sample in self.samples:
            for name in {intent := sample.case.intent or "", base_intent(intent)}:
                words[name].update({"", *(token.text for token in sample.tokens)})
        return words

    @cached_property
    def _uses(self) -> Counter[str]:
        """How many cases have each word; under `""`, how many there are."""
        return Counter(word for at in self.verdicts for word in {"", *plain_words(self.run.cases[at].text)})

    @cached_property
    def _misread(self) -> Counter[tuple[str, str | None]]:
        return self._by_word_and_answer(right=False)

    @cached_property
    def _rightly(self) -> Counter[tuple[str, str | None]]:
        return self._by_word_and_answer(right=True)

    def _by_word_and_answer(self, *, right: bool) -> Counter[tuple[str, str | None]]:
        return Counter(
            (word, verdict.intent)
            for position, verdict in self.verdicts.items()
            if verdict.intent_right is right
            for word in {"", *plain_words(self.run.cases[position].text)}
        )


def _neighbours(sentence: Copy) -> set[tuple[str, str]]:
    """Its pairs of words, with its two ends as words, and any value as its entity."""
    words = (mark_at(sentence, (token.start, token.end)) or token.text for token in sentence.tokens)
    return set(pairwise(("", *words, "")))


def verdict_on_text(run: ScoredRun, position: int, verdict: Verdict) -> Verdict | None:
    case, answers = run.cases[position], run.answers[position]
    if not run.rules.mode.uses_asr:
        return verdict if verdict.is_answered else None
    for answer in (answers.nlu_on_text, answers.nlu):
        if isinstance(answer, Prediction) and (answer is answers.nlu_on_text or answer.text == case.text):
            return chosen_reading(case, answer, run.rules).verdict()
    return None
