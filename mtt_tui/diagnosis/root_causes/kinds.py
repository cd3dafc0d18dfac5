"""The kinds of root cause that probes and the training data show, and the list of all kinds."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property, partial
from itertools import groupby, islice

from mtt_tui.diagnosis.markings import BARE, Markings, Use, mark_at, tally, words_in
from mtt_tui.diagnosis.recordings import flaw_of
from mtt_tui.diagnosis.root_causes.copies import Copy, different
from mtt_tui.diagnosis.root_causes.examination import CONTROLS, Examination, Unproven
from mtt_tui.diagnosis.root_causes.finding import Evidence, Finding
from mtt_tui.diagnosis.root_causes.kind import RootCauseKind, Suggestion, Teaching
from mtt_tui.diagnosis.root_causes.set_up_kinds import (
    EdgeConflict,
    MissingComponent,
    OutOfScope,
    TooFewSamples,
    UnreadValue,
)
from mtt_tui.diagnosis.speech import responsible, shared_words, slips_in
from mtt_tui.diagnosis.suspects.suspicion import Suspicion
from mtt_tui.diagnosis.symptoms.wording import VOCABULARY_ADVICE, instead, quoted
from mtt_tui.formats.audio.flaws import WORDINGS, Flaw, flaw_sentence
from mtt_tui.model.answers import Transcript
from mtt_tui.model.cases import covers
from mtt_tui.model.verdicts import Verdict
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.text.normalise import tokenize
from mtt_tui.text.words import Words, plain_words


class Fragile(RootCauseKind):
    key = "fragile"
    sentence = "Close calls, which a filler word puts right"
    remedy = "Add samples like these, or reject weak answers with a threshold."
    heading = "Of"
    teaching = Teaching.CASES

    def most_probes(self, position: int) -> int:
        return 3 + CONTROLS

    async def prove(self, failure: Examination) -> Finding | None:
        """Its probes are also the controls of the kinds after it."""
        if await failure.passes(failure.copy):
            failure.controls_passed = CONTROLS
            reason = "It passes when it is asked again, unchanged."
            headline = "The engine answers otherwise when it is asked again"
            remedy = "Make the engine repeatable, and measure it with --repeat 3."
            return Finding(
                self.key, "proven", reason, (), failure.copy.text, headline=headline, remedy=remedy
            )
        fillers = failure.copy.with_fillers()
        passed = failure.controls_passed = await failure.count_passes(fillers[:CONTROLS])
        tried = CONTROLS + 1 if 2 * passed == CONTROLS else CONTROLS
        if 2 * (passed + await failure.count_passes(fillers[CONTROLS:tried])) > tried:
            # Fillers can also upset whatever makes much of a final "?", which the other cases then show.
            if self.knowledge.fails_by_its_ending(failure.copy) and await failure.passes(
                failure.copy.unpunctuated()
            ):
                failure.controls_passed = 0
                return None
            reason = f"{len(failure.passing)} of {tried} filler words put it right, so no word is to blame."
            return Finding(self.key, "proven", reason, self._at_stake(failure.verdict), failure.least_changed)
        return None

    @staticmethod
    def _at_stake(verdict: Verdict) -> tuple[str, ...]:
        if verdict.intent_right is False and verdict.intent_classes:
            return (verdict.intent_classes[0],)
        return tuple(each.name for each in verdict.entities if each.kind.is_error)


class BadRecording(RootCauseKind):
    key = "audio"
    sentence = "The recording is at fault"
    remedy = "Listen to the clips, and replace them."
    heading = "They are"

    def of_speech(self, position: int, heard: Transcript, verdict: Verdict) -> Finding | None:
        if not (verdict.words and verdict.words.total and (flaw := flaw_of(self.run, position))):
            return None
        evidence: Evidence = "likely" if flaw is Flaw.OTHER_WORDS else "proven"
        reason = f"It passes on the transcription. {flaw_sentence(flaw)}"
        text, headline = self.run.cases[position].text, flaw_sentence(flaw).rstrip(".")
        return Finding(self.key, evidence, reason, (WORDINGS[flaw].state,), text, headline=headline)


def _capitalised(copy: Copy) -> Copy:
    return (copy.in_lower_case() if copy.text.isupper() else copy).capitalised()


_PLAIN, _WRITTEN = "in lower case and without punctuation", "with capitals and a full stop"
_SURFACE_FORMS: dict[str, Callable[[Copy], Copy]] = {
    _PLAIN: lambda copy: copy.in_lower_case().unpunctuated(),
    _WRITTEN: lambda copy: _capitalised(copy).punctuated(),
    "without the 's after a value": Copy.without_possessives,
    "with numbers in digits": Copy.with_digits,
    "with numbers in words": Copy.with_number_words,
}
_PARTS = {
    _PLAIN: (("in lower case", Copy.in_lower_case), ("without punctuation", Copy.unpunctuated)),
    _WRITTEN: (
        ("with capitals", _capitalised),
        ("with a full stop", Copy.punctuated),
    ),
}


class SurfaceForm(RootCauseKind):
    key = "surface_form"
    sentence = "Case, punctuation or the spelling of numbers trips it"
    remedy = "Normalise the text before NLU, or train on both writings."
    heading = "They pass"
    teaching = Teaching.CASES
    CONFIRMATIONS = 2

    def most_probes(self, position: int) -> int:
        forms = self._rewritten(self.knowledge.copy(position))
        return len(forms) + 2 + self.CONFIRMATIONS if forms else 0

    async def prove(self, failure: Examination) -> Finding | None:
        original = failure.copy
        for name, copy in self._rewritten(original) if failure.is_steady else ():
            if not await failure.passes(copy):
                continue
            parts = [(part, change(original)) for part, change in _PARTS.get(name, ())]
            for part, narrower in different(parts, original):
                if await failure.passes(narrower):
                    name, copy = part, narrower
                    break
            # The change must also put right the controls, or the pass may be luck.
            if await failure.count_passes(copy.with_fillers()[: self.CONFIRMATIONS]) == self.CONFIRMATIONS:
                headline = f"The writing trips it: these pass {name}"
                return Finding(
                    self.key, "proven", f"It passes {name}.", (name,), copy.text, headline=headline
                )
            return None
        return None

    def of_speech(self, position: int, heard: Transcript, verdict: Verdict) -> Finding | None:
        if not verdict.words or verdict.words.total:
            return None
        reason = f"ASR heard the right words, and NLU trips on how it wrote them: {quoted(heard.text)}."
        text = self.run.cases[position].text
        headline = "NLU trips on how ASR writes the right words"
        return Finding(
            self.key, "proven", reason, ("as the transcription is written",), text, headline=headline
        )

    @staticmethod
    def _rewritten(copy: Copy) -> list[tuple[str, Copy]]:
        return different([(name, change(copy)) for name, change in _SURFACE_FORMS.items()], copy)


class Misheard(RootCauseKind):
    key = "misheard"
    sentence = "ASR mishears words that matter"
    remedy = f"Add the words to {VOCABULARY_ADVICE}."
    heading = "Heard"

    def of_speech(self, position: int, heard: Transcript, verdict: Verdict) -> Finding | None:
        case, words = self.run.cases[position], quoted(heard.text) if heard.text else "nothing"
        reason = f"It passes on the transcription. ASR heard {words}."
        slips = responsible(
            slips_in(self.run, position), verdict.entities, verdict.intent_right, self.run.rules
        )
        (said, _), *others = slips or [("", "")]
        subjects = tuple(instead(heard or None, said or None) for said, heard in slips)
        said = shared_words(self.run).get(said, said)
        headline = f"ASR mishears {quoted(said)}" if said and not others else ""
        return Finding(self.key, "proven", reason, subjects, case.text, headline=headline)


class UnseenValue(RootCauseKind):
    key = "unseen_value"
    sentence = "Values that no sample marks as such"
    remedy = "Teach the values in training sentences."
    heading = "Entities"
    teaching = Teaching.VALUES
    SWAPS = 3

    @classmethod
    def sentence_for(cls, run: ScoredRun, evidence: Evidence) -> str:
        if evidence == "likely":
            return "Unseen values, beside another fault"
        return cls.sentence if run.training else "Values that the engine does not know"

    def most_probes(self, position: int) -> int:
        return self.SWAPS + 1 if self._new_values(position) else 0

    async def prove(self, failure: Examination) -> Finding | None:
        """Swaps in known values: only for those at fault, if that is enough."""
        if not failure.is_steady:
            return None
        original, swapped = failure.copy, self._new_values(failure.position)
        at_fault = [index for index in swapped if self._is_wrong(failure.verdict, original, index)]
        if at_fault and at_fault != swapped and await failure.passes(self._swapped(failure, at_fault)[0]):
            swapped = at_fault
        copies = self._swapped(failure, swapped) if swapped else []
        judged = [(await failure.judged(copy), copy) for copy in copies]
        passing = [copy for verdict, copy in judged if verdict.is_pass]
        if 2 * len(passing) > len(copies):
            values = [(entity.name, words) for index, entity, words in original.values if index in swapped]
            listed = " and ".join(quoted(words) for _, words in values)
            reason = f"It passes with {len(passing)} of {len(copies)} known values in place of {listed}."
            names = tuple(name for name, _ in values)
            return Finding(self.key, "proven", reason, names, passing[0].text, tuple(swapped))
        failure.mended = tuple(
            index
            for index in at_fault
            if 2 * sum(self._is_wrong(*each, index) for each in judged) < len(copies)
        )
        return None

    def suggest(self, unproven: Unproven) -> Iterator[Suggestion]:
        yield Suggestion(2, partial(self._beside_another_fault, unproven))

    def _beside_another_fault(self, unproven: Unproven, position: int) -> Finding | None:
        mended = unproven.mended[position]
        if not (values := [value for value in self.knowledge.copy(position).values if value[0] in mended]):
            return None
        indexes, entities, words = zip(*values, strict=True)
        names, listed = tuple(entity.name for entity in entities), " and ".join(map(quoted, words))
        reason = f"Known values in place of {listed} come out right, but the case has another fault too."
        return Finding(self.key, "likely", reason, names, values=indexes)

    def _new_values(self, position: int) -> list[int]:
        return self.knowledge.new_values(self.knowledge.copy(position))

    def _swapped(self, failure: Examination, indexes: Sequence[int]) -> list[Copy]:
        original, verdict = failure.copy, failure.verdict
        copies = [original] * self.SWAPS
        for turn, index in enumerate(indexes):
            # A value that was found rightly is accused of the wrong intent alone.
            neutral = verdict.intent_right is False and not self._is_wrong(verdict, original, index)
            if values := self.knowledge.known_values(original, index, self.SWAPS, neutral=neutral):
                # Two entities of one name get different values.
                copies = [
                    c.with_value(index, *values[(n + turn) % len(values)]) for n, c in enumerate(copies)
                ]
        return [copy for _, copy in different([("", copy) for copy in copies], original)] or [original]

    @staticmethod
    def _is_wrong(verdict: Verdict, copy: Copy, index: int) -> bool:
        entity = (copy.case.entities or ())[index]
        return any(each.kind.is_error and each.expected == entity for each in verdict.entities)


class TriggerWord(RootCauseKind):
    key = "trigger_word"
    sentence = "One word pulls to another intent"
    remedy = "Add samples that have the word under the right intent."
    heading = "Words"
    teaching = Teaching.CASES
    MOST_ACCUSED = 2
    CONTROL_WORDS = 2

    @classmethod
    def shown(cls, subject: str) -> str:
        return quoted(subject)

    def most_probes(self, position: int) -> int:
        return len(self._accused(position)) * 2 + self.CONTROL_WORDS if self._accused(position) else 0

    async def prove(self, failure: Examination) -> Finding | None:
        """Only a word that the data ties to the wrong intent is dropped. Its other words are the controls."""
        copy, accused = failure.copy, self._accused(failure.position)
        for word, tie in accused.items() if failure.is_steady else ():
            without = copy.without(word)
            if not (await failure.passes(without) and await failure.passes(without.with_fillers()[0])):
                continue
            others = dict.fromkeys(token.text for token in copy.free_words if token.text not in accused)
            sayable = (each for each in map(copy.without, others) if self.knowledge.is_sayable(each, copy))
            controls = list(islice(sayable, self.CONTROL_WORDS))
            if await failure.count_passes(controls) == self.CONTROL_WORDS:
                return None
            reason = f"It passes without {quoted(word)}. {tie}"
            headline = f"{quoted(word)} pulls to {failure.verdict.intent}"
            return Finding(self.key, "proven", reason, (word,), without.text, headline=headline)
        return None

    def _accused(self, position: int) -> dict[str, str]:
        """The words that go most with the wrong intent, each with a sentence that shows it."""
        copy, verdict = self.knowledge.copy(position), self.knowledge.verdicts[position]
        got, words = verdict.intent, dict.fromkeys(token.text for token in copy.free_words)
        if verdict.intent_right is not False or verdict.is_rejected or not got:
            return {}
        if len({token.text for token in copy.tokens}) < 2:
            return {}
        ranked = sorted(words, key=lambda word: -self.knowledge.pull(word, got, copy.case.intent))
        ties = ((word, self._tie(copy, word, got)) for word in ranked)
        return dict(islice(((word, tie) for word, tie in ties if tie), self.MOST_ACCUSED))

    def _tie(self, copy: Copy, word: str, got: str) -> str | None:
        """A word that marks an intent often carries the sentence, which is nonsense without it."""
        if in_samples := self.knowledge.tie_in_samples(word, got, copy.case.intent or ""):
            return in_samples if self.knowledge.is_sayable(copy.without(word), copy) else None
        return self.knowledge.tie_in_cases(word, got)


class TrainingConflict(RootCauseKind):
    key = "training_conflict"
    sentence = "Training labels the same words another way"
    remedy = "Look at the samples on both sides, and settle on one way."
    heading = "In dispute"
    LEAST_DISSENT, FEWEST_DISSENTING = 0.25, 2

    @classmethod
    def shown(cls, subject: str) -> str:
        """A subject is some words, or a pair of intents."""
        return subject if " / " in subject else quoted(subject)

    def suggest(self, unproven: Unproven) -> Iterator[Suggestion]:
        if unproven.fail_more_with(self._has_disputed_words):
            yield Suggestion(1, self._marked_otherwise)
        if self.run.training:
            yield Suggestion(0, self._same_sentence)

    def disputes(self, position: int) -> Iterator[tuple[Words, tuple[str, str], list[Use]]]:
        """Words that the engine marked otherwise than the truth, as training often does too."""
        copy, found = self.knowledge.copy(position), self.knowledge.as_answered(position)
        marks = [(mark_at(copy, (t.start, t.end)), mark_at(found, (t.start, t.end))) for t in copy.tokens]
        for pair, run in groupby(zip(marks, copy.tokens, strict=True), key=lambda each: each[0]):
            words = tuple(token.text for _, token in run)
            for phrase in dict.fromkeys((words, *zip(words))) if pair[0] != pair[1] else ():
                uses = self._markings.disputed(phrase, pair, copy.case.intent)
                if self._dissents(uses, pair[1]):
                    yield phrase, pair, uses
                if uses:
                    break

    @cached_property
    def _markings(self) -> Markings:
        return Markings(self.knowledge.samples)

    def _has_disputed_words(self, position: int) -> bool:
        """Whether training often marks one of its values, or another of its words, in another way."""
        copy = self.knowledge.copy(position)
        values = ((words_in(copy, span), mark_at(copy, span)) for span in copy.spans if span)
        units = (*values, *(((token.text,), BARE) for token in copy.free_words))
        return copy.case.entities is not None and any(
            self._is_disputed(*unit, copy.case.intent) for unit in units
        )

    @cached_property
    def _is_disputed(self) -> Callable[[Words, str, str | None], bool]:
        def is_disputed(phrase: Words, mark: str, intent: str | None) -> bool:
            others = {use.mark for use in self._markings.uses(phrase)} - {mark}
            return any(
                self._dissents(self._markings.disputed(phrase, (mark, other), intent), other)
                for other in others
            )

        return cache(is_disputed)

    def _dissents(self, uses: list[Use], mark: str) -> bool:
        return bool(uses) and sum(use.mark == mark for use in uses) >= self.LEAST_DISSENT * len(uses)

    def _marked_otherwise(self, position: int) -> Finding | None:
        """Only for a case's one fault, and by samples in which the words are a whole value, or in none."""
        verdict, samples = self.knowledge.verdicts[position], self.knowledge.samples
        wrong = [each for each in verdict.entities if each.kind.is_error]
        if verdict.intent_right is False or len(wrong) > 1 or not self._has_disputed_words(position):
            return None
        values = (each.expected.words if each.expected else each.got and each.got.literal for each in wrong)
        at_fault = {
            tuple(token.text for token in tokenize(value, self.run.rules.language))
            for value in values
            if value
        }
        for phrase, (truths, engines), uses in self.disputes(position):
            whole = [use for use in uses if not use.mark or use.span in samples[use.sample].spans]
            with_engine = sum(use.mark == engines for use in whole)
            if (
                phrase in at_fault
                and with_engine >= self.FEWEST_DISSENTING
                and self._dissents(whole, engines)
            ):
                words = " ".join(phrase)
                headline = f"Training marks {quoted(words)} {tally(whole)}"
                reason = f"{headline}, and the truth here as {truths or 'no entity'}."
                return Finding(self.key, "likely", reason, (words,), headline=headline)
        return None

    def _same_sentence(self, position: int) -> Finding | None:
        """A sample that is only like the case may rightly have another intent."""
        verdict, case = self.knowledge.verdicts[position], self.run.cases[position]
        twins = self._intents_by_words[plain_words(case.text)] if verdict.intent_right is False else ()
        got, intent = verdict.intent or "", case.intent or ""
        if any(covers(got, each) for each in twins) and not covers(got, intent):
            headline = f"Training has the same sentence as {got}, and the truth as {intent}"
            return Finding(self.key, "likely", f"{headline}.", (f"{intent} / {got}",), headline=headline)
        return None

    @cached_property
    def _intents_by_words(self) -> defaultdict[Words, set[str]]:
        intents = defaultdict(set)
        for sample in self.knowledge.samples:
            intents[plain_words(sample.text)].add(sample.case.intent or "")
        return intents


class SuspectTruth(RootCauseKind):
    key = "suspect_truth"
    sentence = "The truth may be wrong"
    remedy = "Review the rows: they pass with the change that is proposed."
    heading = "Proposed"

    @classmethod
    def among(cls, run: ScoredRun, position: int, suspicions: Sequence[Suspicion]) -> Finding | None:
        """A doubt about a row explains its failure only if the row would pass with it settled."""
        for each in suspicions:
            if each.fix and not each.is_hint and run.judge_as(position, each.fix).is_pass:
                change = f"{each.label} → {each.proposed}"
                return Finding(
                    cls.key, "likely", each.reason, (change,), headline=f"{cls.sentence}: {change}"
                )
        return None


KINDS: dict[str, type[RootCauseKind]] = {
    kind.key: kind
    for kind in (
        OutOfScope,
        MissingComponent,
        TooFewSamples,
        UnreadValue,
        EdgeConflict,
        Fragile,
        BadRecording,
        SurfaceForm,
        Misheard,
        UnseenValue,
        TriggerWord,
        TrainingConflict,
        SuspectTruth,
    )
}
"""In the order in which they are tested. The first finding holds."""
