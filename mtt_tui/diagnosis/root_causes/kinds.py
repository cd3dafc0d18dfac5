"""The kinds of root cause. Each is one class, with its test, its words and its remedy."""

from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from functools import cache, cached_property, partial
from itertools import groupby, islice
from typing import ClassVar, NamedTuple

from mtt_tui.diagnosis.markings import BARE, Markings, Use, mark_at, tally, words_in
from mtt_tui.diagnosis.nearest import Neighbour
from mtt_tui.diagnosis.recordings import flaw_of
from mtt_tui.diagnosis.root_causes.copies import Copy, different
from mtt_tui.diagnosis.root_causes.examination import CONTROLS, Examination, Unproven
from mtt_tui.diagnosis.root_causes.finding import Evidence, Finding
from mtt_tui.diagnosis.root_causes.knowledge import Knowledge
from mtt_tui.diagnosis.suspects.find import find_suspects
from mtt_tui.diagnosis.symptoms.wording import quoted
from mtt_tui.formats.audio.flaws import WORDINGS, Flaw, flaw_sentence
from mtt_tui.model.answers import Transcript
from mtt_tui.model.cases import covers
from mtt_tui.model.verdicts import Verdict
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.text.words import Words


class Teaching(Enum):
    """The changes to the training data that mtt can make with no person."""

    VALUES = auto()
    CASES = auto()


class Suggestion(NamedTuple):
    rank: int
    """Where several fit a failure, the lowest is taken."""
    explain: Callable[[int], Finding | None]


class RootCauseKind:
    """A subclass overrides any of the three tests, and is listed in `KINDS`."""

    key: ClassVar[str]
    """Stored with runs, and shown in JSON."""
    sentence: ClassVar[str]
    remedy: ClassVar[str]
    heading: ClassVar[str]
    """Of the list of its findings' subjects."""
    teaching: ClassVar[Teaching | None] = None
    """The remedy as mtt tries it."""

    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge, self.run = knowledge, knowledge.run

    async def prove(self, failure: Examination) -> Finding | None:
        """The test by probes, for a case that fails on its text."""
        return None

    def most_probes(self, position: int) -> int:
        """That `prove` may ask."""
        return 0

    def of_speech(self, position: int, heard: Transcript, verdict: Verdict) -> Finding | None:
        """The test for a case that passes on its transcription, and fails on what ASR heard."""
        return None

    def suggest(self, unproven: Unproven) -> Iterator[Suggestion]:
        """The test without probes, which can only make a root cause likely."""
        yield from ()

    @classmethod
    def sentence_for(cls, run: ScoredRun, evidence: Evidence) -> str:
        return cls.sentence

    @classmethod
    def shown(cls, subject: str) -> str:
        return subject


class Fragile(RootCauseKind):
    key = "fragile"
    sentence = "Near a boundary: most harmless changes put it right"
    remedy = "Add samples like these, or reject weak answers with a threshold."
    heading = "Of"
    teaching = Teaching.CASES

    def most_probes(self, position: int) -> int:
        return 2 + CONTROLS

    async def prove(self, failure: Examination) -> Finding | None:
        """Its probes are also the controls of the kinds after it."""
        if await failure.passes(failure.copy):
            failure.controls_passed = CONTROLS
            reason = "It passes when it is asked again, unchanged."
            return Finding(self.key, "proven", reason, ("asked again",), failure.copy.text)
        fillers = failure.copy.with_fillers()
        passed = failure.controls_passed = await failure.count_passes(fillers[:CONTROLS])
        tried = CONTROLS + 1 if 2 * passed == CONTROLS else CONTROLS
        if 2 * (passed + await failure.count_passes(fillers[CONTROLS:tried])) > tried:
            return self.found(failure, f"{len(failure.passing)} of {tried} filler words put it right")
        return None

    @classmethod
    def found(cls, failure: Examination, evidence: str) -> Finding:
        reason = f"{evidence}, so no word is to blame."
        return Finding(cls.key, "proven", reason, (failure.copy.case.intent or "",), failure.least_changed)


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
        return Finding(self.key, evidence, reason, (WORDINGS[flaw].state,), self.run.cases[position].text)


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
                return Finding(self.key, "proven", f"It passes {name}.", (name,), copy.text)
            return None
        return None

    def of_speech(self, position: int, heard: Transcript, verdict: Verdict) -> Finding | None:
        if not verdict.words or verdict.words.total:
            return None
        reason = f"ASR heard the right words, and NLU trips on how it wrote them: {quoted(heard.text)}."
        text = self.run.cases[position].text
        return Finding(self.key, "proven", reason, ("as the transcription is written",), text)

    @staticmethod
    def _rewritten(copy: Copy) -> list[tuple[str, Copy]]:
        return different([(name, change(copy)) for name, change in _SURFACE_FORMS.items()], copy)


class Misheard(RootCauseKind):
    key = "misheard"
    sentence = "ASR mishears words that matter"
    remedy = "Add the words to the recogniser's vocabulary."
    heading = "Speakers"

    def of_speech(self, position: int, heard: Transcript, verdict: Verdict) -> Finding | None:
        case, words = self.run.cases[position], quoted(heard.text) if heard.text else "nothing"
        reason = f"It passes on the transcription. ASR heard {words}."
        return Finding(self.key, "proven", reason, (case.speaker,), case.text)


class UnseenValue(RootCauseKind):
    key = "unseen_value"
    sentence = "Entity values that training never saw"
    remedy = "Teach the values in training sentences."
    heading = "Entities"
    teaching = Teaching.VALUES
    SWAPS = 3

    @classmethod
    def sentence_for(cls, run: ScoredRun, evidence: Evidence) -> str:
        if evidence == "likely":
            return "Unseen entity values, beside another fault"
        return cls.sentence if run.training else "Entity values that the engine does not know"

    def most_probes(self, position: int) -> int:
        return self.SWAPS + 1 if self._new_values(position) else 0

    async def prove(self, failure: Examination) -> Finding | None:
        """Swaps in known values: only for those at fault, if that is enough."""
        if not failure.is_steady:
            return None
        original, swapped = failure.copy, self._new_values(failure.position)
        at_fault = [index for index in swapped if self._is_wrong(failure.verdict, original, index)]
        if at_fault and at_fault != swapped and await failure.passes(self._swapped(original, at_fault)[0]):
            swapped = at_fault
        copies = self._swapped(original, swapped) if swapped else []
        judged = [(await failure.judged(copy), copy) for copy in copies]
        passing = [copy for verdict, copy in judged if verdict.is_pass]
        if 2 * len(passing) > len(copies):
            values = [(entity.name, words) for index, entity, words in original.values if index in swapped]
            listed = " and ".join(quoted(words) for _, words in values)
            reason = f"It passes with {len(passing)} of {len(copies)} known values in place of {listed}."
            names = tuple(name for name, _ in values)
            return Finding(self.key, "proven", reason, names, passing[0].text, tuple(swapped))
        failure.cleared = frozenset(
            index
            for index in at_fault
            if 2 * sum(self._is_wrong(*each, index) for each in judged) > len(copies)
        )
        return None

    def suggest(self, unproven: Unproven) -> Iterator[Suggestion]:
        # The proven failures count here, since new values are what most of them have proven.
        if unproven.fail_more_with(self._new_values, unproven.all_failures):
            yield Suggestion(2, partial(self._beside_another_fault, unproven))

    def _beside_another_fault(self, unproven: Unproven, position: int) -> Finding | None:
        wrong = [each.expected for each in self.knowledge.verdicts[position].entities if each.kind.is_error]
        new = set(self._new_values(position)) - set(unproven.cleared[position])
        values = [
            value for value in self.knowledge.copy(position).values if value[0] in new and value[1] in wrong
        ]
        if not values:
            return None
        indexes, entities, words = zip(*values, strict=True)
        reason = (
            f"Training never has {' or '.join(map(quoted, words))}, but known values alone do not mend it."
        )
        return Finding(self.key, "likely", reason, tuple(e.name for e in entities), values=indexes)

    def _new_values(self, position: int) -> list[int]:
        return self.knowledge.new_values(self.knowledge.copy(position))

    def _swapped(self, original: Copy, indexes: Sequence[int]) -> list[Copy]:
        copies = [original] * self.SWAPS
        for turn, index in enumerate(indexes):
            if values := self.knowledge.known_values(original, index, self.SWAPS):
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
    remedy = "Check the samples that tie it to that intent, and add samples that have it under the right one."
    heading = "Words"
    teaching = Teaching.CASES
    FEWEST_DROPS, MOST_DROPS = 3, 6
    MOST_ACCUSED = 2
    HOSTS = 5

    @classmethod
    def shown(cls, subject: str) -> str:
        return quoted(subject)

    def most_probes(self, position: int) -> int:
        words = self._words_to_drop(position)
        return len(words) + 2 * self.HOSTS * self.MOST_ACCUSED if words else 0

    async def prove(self, failure: Examination) -> Finding | None:
        words, helping, cleared = self._words_to_drop(failure.position), list[str](), 0
        for tried, word in enumerate(words, 1):
            if await failure.passes(failure.copy.without(word)):
                helping.append(word)
            # It needs control words, whose removal does not help, to compare a suspect word with.
            stands_out = tried >= min(self.FEWEST_DROPS, len(words)) and 2 * len(helping) <= max(tried, 2)
            for suspect in helping[cleared : self.MOST_ACCUSED] if stands_out and failure.is_steady else ():
                if found := await self._breaks_other_cases(failure, suspect):
                    return found
                cleared += 1
        if len(words) >= self.FEWEST_DROPS and 2 * len(helping) > len(words):
            return Fragile.found(
                failure, f"It passes without any one of {len(helping)} of the {len(words)} words tried"
            )
        return None

    def _words_to_drop(self, position: int) -> list[str]:
        """Those that go most with the wrong intent come first."""
        copy, verdict = self.knowledge.copy(position), self.knowledge.verdicts[position]
        if verdict.intent_right is not False or len({token.text for token in copy.tokens}) < 2:
            return []
        words = dict.fromkeys(token.text for token in copy.free_words)
        ranked = sorted(words, key=lambda word: -self.knowledge.pull(word, verdict.intent, copy.case.intent))
        return ranked[: self.MOST_DROPS]

    async def _breaks_other_cases(self, failure: Examination, word: str) -> Finding | None:
        """Puts the word and its neighbours before cases that pass. The neighbours alone are the control."""
        copy, got, is_misread = failure.copy, failure.verdict.intent, failure.gets_same_wrong_intent
        at = next(index for index, token in enumerate(copy.tokens) if token.text == word)
        written = {i: copy.text[t.start : t.end] for i, t in enumerate(copy.tokens) if abs(i - at) <= 1}
        phrase, neighbours = " ".join(written.values()), " ".join(written[i] for i in written if i != at)
        hosts = map(self.knowledge.copy, self.knowledge.hosts(copy.case.intent, got))
        without_it = (host for host in hosts if all(token.text != word for token in host.tokens))
        for host in islice(without_it, self.HOSTS):
            if await is_misread(host.after(phrase)) and not await is_misread(host.after(neighbours)):
                reason = (
                    f"It passes without {quoted(word)}. {quoted(phrase)} also pulls {quoted(host.text)}"
                    f" to {got or 'no intent'}, and {quoted(neighbours)} does not."
                )
                return Finding(self.key, "proven", reason, (word,), copy.without(word).text)
        return None


class TrainingConflict(RootCauseKind):
    key = "training_conflict"
    sentence = "Training labels the same words another way"
    remedy = "Look at the samples on both sides, and settle on one way."
    heading = "In dispute"
    LEAST_DISSENT = 0.25
    LEAST_SIMILARITY = 0.35

    @classmethod
    def shown(cls, subject: str) -> str:
        """A subject is some words, or a pair of intents."""
        return subject if " / " in subject else quoted(subject)

    def suggest(self, unproven: Unproven) -> Iterator[Suggestion]:
        if unproven.fail_more_with(self._has_disputed_words):
            yield Suggestion(1, self._marked_otherwise)
        wrong_intents = [at for at in unproven.failures if self.knowledge.verdicts[at].intent_right is False]
        if self.run.training:
            self.knowledge.nearest.prepare([*unproven.passes, *unproven.cleared])
        if unproven.fail_more_with(self._rivals, wrong_intents):
            yield Suggestion(3, self._shared_sentences)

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
        for phrase, _, uses in self.disputes(position) if self._has_disputed_words(position) else ():
            words = " ".join(phrase)
            return Finding(self.key, "likely", f"Training marks {quoted(words)} {tally(uses)}.", (words,))
        return None

    def _rivals(self, position: int) -> list[Neighbour]:
        """The samples that are much like a case, and have another intent."""
        intent = self.run.cases[position].intent or ""
        return [
            each
            for each in (self.knowledge.nearest.of(position) if intent else ())
            if each.similarity >= self.LEAST_SIMILARITY and not covers(intent, each.sample.intent or intent)
        ]

    def _shared_sentences(self, position: int) -> Finding | None:
        verdict, intent = self.knowledge.verdicts[position], self.run.cases[position].intent
        got = verdict.intent or ""
        for each in self._rivals(position) if verdict.intent_right is False else ():
            if covers(got, each.sample.intent or "") and not covers(got, intent or ""):
                reason = f"Training has {quoted(each.sample.text)}, which is much like it, as {got}."
                return Finding(self.key, "likely", reason, (f"{intent} / {got}",))
        return None


class MissingWording(RootCauseKind):
    key = "missing_wording"
    sentence = "Wording that the intent's samples lack"
    remedy = "Add samples in these words."
    heading = "Intents"
    teaching = Teaching.CASES
    MOST_NAMED = 3

    def suggest(self, unproven: Unproven) -> Iterator[Suggestion]:
        if unproven.fail_more_with(self._lacking_words):
            yield Suggestion(4, self._explain)

    def _lacking_words(self, position: int) -> list[str]:
        copy = self.knowledge.copy(position)
        words = dict.fromkeys(token.text for token in copy.free_words) if copy.case.intent else ()
        return [word for word in words if not self.knowledge.share(word, copy.case.intent)]

    def _explain(self, position: int) -> Finding | None:
        """For a wrong entity, the word must be in the wrong answer or next to it."""
        copy, lacking = self.knowledge.copy(position), self._lacking_words(position)
        if lacking and self.knowledge.verdicts[position].intent_right is not False:
            found, tokens = self.knowledge.as_answered(position), copy.tokens
            wrong = [mark_at(copy, (t.start, t.end)) != mark_at(found, (t.start, t.end)) for t in tokens]
            near = {token.text for at, token in enumerate(tokens) if any(wrong[max(at - 1, 0) : at + 2])}
            lacking = [word for word in lacking if word in near]
        reason = (
            f"No sample of {copy.case.intent} has {' or '.join(map(quoted, lacking[: self.MOST_NAMED]))}."
        )
        return Finding(self.key, "likely", reason, (copy.case.intent or "",)) if lacking else None


class SuspectTruth(RootCauseKind):
    key = "suspect_truth"
    sentence = "The truth is probably wrong"
    remedy = "Review the rows."
    heading = "Rules"

    def suggest(self, unproven: Unproven) -> Iterator[Suggestion]:
        findings = {
            position: Finding(self.key, "likely", first.reason, (first.kind.value,))
            for position, (first, *_) in find_suspects(self.run, self.knowledge.nearest).items()
        }
        yield Suggestion(0, findings.get)


KINDS: dict[str, type[RootCauseKind]] = {
    kind.key: kind
    for kind in (
        Fragile,
        BadRecording,
        SurfaceForm,
        Misheard,
        UnseenValue,
        TriggerWord,
        TrainingConflict,
        MissingWording,
        SuspectTruth,
    )
}
"""In the order in which they are tested. The first finding holds."""
