"""Root causes that the training data suggests. One counts only where cases with its trait fail more often."""

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache, cached_property
from itertools import groupby
from random import Random

from mtt_tui.model.cases import Annotation, Case, covers
from mtt_tui.text.spans import Locator
from mtt_tui.text.words import Words
from mtt_tui.triage.causes.ranking import chance_of_excess
from mtt_tui.triage.causes.wording import quoted
from mtt_tui.triage.markings import BARE, Markings, Use, mark_at, tally, words_in
from mtt_tui.triage.nearest import Nearest, Neighbour
from mtt_tui.triage.roots.copies import Copy
from mtt_tui.triage.roots.finding import Finding, Root
from mtt_tui.triage.roots.knowledge import Knowledge

SIGNIFICANCE = 0.01
LEAST_RATIO = 1.5
MOST_COMPARED = 4000
_DISSENT = 0.25
_ALIKE = 0.35
_MOST_NAMED = 3

Trait = Callable[[int], object]
"""Of a case and the training data alone, whatever the engine answered."""
Link = Callable[[int], Finding | None]
"""Ties the trait to what is wrong in this case."""


class Likely:
    def __init__(self, knowledge: Knowledge, nearest: Nearest) -> None:
        self._knowledge, self._nearest, self._run = knowledge, nearest, knowledge.run
        self._copy = cache(lambda position: Copy.at(knowledge.run, position))
        self._cleared: Mapping[int, Collection[int]] = {}

    def findings(self, cleared: Mapping[int, Collection[int]]) -> dict[int, Finding]:
        """`cleared` has the failures with no proven cause, each with the values that probes cleared."""
        if not self._run.training:
            return {}
        self._cleared, verdicts = cleared, self._knowledge.verdicts
        share = min(1, MOST_COMPARED / (len(verdicts) or 1))
        failures = [position for position, verdict in verdicts.items() if not verdict.is_pass]
        passes, every = (
            Random(0).sample(each, round(len(each) * share)) for each in (self._knowledge.passes, failures)
        )
        # Failures with a proven cause would lend weight to any trait that goes with that cause. So they
        # count only for new values, which is what most of them have proven.
        rest = list(cleared)[: len(every)]
        self._nearest.prepare([*passes, *cleared])
        rules: list[tuple[Trait, Link, list[int]]] = [
            (self._has_disputed_words, self._marked_otherwise, rest),
            (self._new_values, self._unseen_value, every),
            (self._rivals, self._shared_sentences, [at for at in rest if verdicts[at].intent_right is False]),
            (self._lacking_words, self._missing_wording, rest),
        ]
        found: dict[int, Finding] = {}
        for trait, link, failed in rules:
            if _goes_with_failure(trait, failed, passes):
                found |= {p: each for p in cleared if p not in found and trait(p) and (each := link(p))}
        return found

    @cached_property
    def markings(self) -> Markings:
        return Markings(self._knowledge.samples)

    def disputes(self, position: int) -> Iterator[tuple[Words, tuple[str, str], list[Use]]]:
        """Words that the engine marked otherwise than the truth, as training often does too."""
        copy, found = self._copy(position), self._as_found(position)
        marks = [(mark_at(copy, (t.start, t.end)), mark_at(found, (t.start, t.end))) for t in copy.tokens]
        for pair, run in groupby(zip(marks, copy.tokens, strict=True), key=lambda each: each[0]):
            words = tuple(token.text for _, token in run)
            for phrase in dict.fromkeys((words, *zip(words))) if pair[0] != pair[1] else ():
                uses = self.markings.disputed(phrase, pair, copy.case.intent)
                if _dissents(uses, pair[1]):
                    yield phrase, pair, uses
                if uses:
                    break

    def _as_found(self, position: int) -> Copy:
        text, language = self._run.cases[position].text, self._run.rules.language
        locator, verdict = Locator(text, text, language), self._knowledge.verdicts[position]
        got = [(e.name if e.got_name == e.name and e.expected else e.got_name, e) for e in verdict.entities]
        placed = [
            (Annotation(each.expected.name if each.expected and name == each.name else name or ""), spans[0])
            for name, each in got
            if each.got and (spans := locator.found(each.got))
        ]
        entities, spans_of = tuple(entity for entity, _ in placed), tuple(span for _, span in placed)
        return Copy(Case(text, entities=entities), spans_of, language)

    def _has_disputed_words(self, position: int) -> bool:
        """Whether training often marks one of its values, or another of its words, in another way."""
        copy = self._copy(position)
        values = ((words_in(copy, span), mark_at(copy, span)) for span in copy.spans if span)
        units = (*values, *(((token.text,), BARE) for token in copy.free_words))
        return copy.case.entities is not None and any(
            self._is_disputed(*unit, copy.case.intent) for unit in units
        )

    @cached_property
    def _is_disputed(self) -> Callable[[Words, str, str | None], bool]:
        def is_disputed(phrase: Words, mark: str, intent: str | None) -> bool:
            others = {use.mark for use in self.markings.uses(phrase)} - {mark}
            return any(
                _dissents(self.markings.disputed(phrase, (mark, other), intent), other) for other in others
            )

        return cache(is_disputed)

    def _marked_otherwise(self, position: int) -> Finding | None:
        for phrase, _, uses in self.disputes(position):
            words = " ".join(phrase)
            reason = f"Training marks {quoted(words)} {tally(uses)}."
            return Finding(Root.TRAINING_CONFLICT, "likely", reason, (words,))
        return None

    def _new_values(self, position: int) -> list[int]:
        return self._knowledge.new_values(self._copy(position))

    def _unseen_value(self, position: int) -> Finding | None:
        wrong = [each.expected for each in self._knowledge.verdicts[position].entities if each.kind.is_error]
        new = set(self._new_values(position)) - set(self._cleared[position])
        values = [value for value in self._copy(position).values if value[0] in new and value[1] in wrong]
        if not values:
            return None
        indexes, entities, words = zip(*values, strict=True)
        reason = (
            f"Training never has {' or '.join(map(quoted, words))}, but known values alone do not mend it."
        )
        return Finding(Root.UNSEEN_VALUE, "likely", reason, tuple(e.name for e in entities), values=indexes)

    def _rivals(self, position: int) -> list[Neighbour]:
        intent = self._run.cases[position].intent or ""
        return [
            each
            for each in (self._nearest.of(position) if intent else ())
            if each.similarity >= _ALIKE and not covers(intent, each.sample.intent or intent)
        ]

    def _shared_sentences(self, position: int) -> Finding | None:
        verdict, intent = self._knowledge.verdicts[position], self._run.cases[position].intent
        got = verdict.intent or ""
        for each in self._rivals(position) if verdict.intent_right is False else ():
            if covers(got, each.sample.intent or "") and not covers(got, intent or ""):
                reason = f"Training has {quoted(each.sample.text)}, which is much like it, as {got}."
                return Finding(Root.TRAINING_CONFLICT, "likely", reason, (f"{intent} / {got}",))
        return None

    def _lacking_words(self, position: int) -> list[str]:
        copy = self._copy(position)
        words = dict.fromkeys(token.text for token in copy.free_words) if copy.case.intent else ()
        return [word for word in words if not self._knowledge.share(word, copy.case.intent)]

    def _missing_wording(self, position: int) -> Finding | None:
        """For a wrong entity, the word must be in the wrong answer or next to it."""
        copy, lacking = self._copy(position), self._lacking_words(position)
        if self._knowledge.verdicts[position].intent_right is not False:
            found, tokens = self._as_found(position), copy.tokens
            wrong = [mark_at(copy, (t.start, t.end)) != mark_at(found, (t.start, t.end)) for t in tokens]
            near = {token.text for at, token in enumerate(tokens) if any(wrong[max(at - 1, 0) : at + 2])}
            lacking = [word for word in lacking if word in near]
        reason = f"No sample of {copy.case.intent} has {' or '.join(map(quoted, lacking[:_MOST_NAMED]))}."
        return Finding(Root.MISSING_WORDING, "likely", reason, (copy.case.intent or "",)) if lacking else None


def _dissents(uses: list[Use], mark: str) -> bool:
    return bool(uses) and sum(use.mark == mark for use in uses) >= _DISSENT * len(uses)


def _goes_with_failure(trait: Trait, failed: Collection[int], passed: Collection[int]) -> bool:
    failed_with, passed_with = (sum(bool(trait(at)) for at in cases) for cases in (failed, passed))
    having, total = failed_with + passed_with, len(failed) + len(passed)
    clearly = failed_with * (total - having) >= LEAST_RATIO * (len(failed) - failed_with) * having
    return clearly and chance_of_excess(failed_with, having, len(failed), total) < SIGNIFICANCE
