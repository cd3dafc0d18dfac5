"""Probing one failure. Harmless changes are the controls: a cause is named only where they do not help."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from mtt_tui.model.answers import Prediction
from mtt_tui.model.verdicts import Verdict
from mtt_tui.scoring.readings import chosen_reading
from mtt_tui.triage.causes.wording import quoted
from mtt_tui.triage.roots.copies import Copy, different
from mtt_tui.triage.roots.finding import Finding, Root
from mtt_tui.triage.roots.knowledge import Knowledge

Ask = Callable[[str], Awaitable[Prediction]]

CONTROLS = 4
SWAPS = 3
FEWEST_DROPS, MOST_DROPS = 3, 6
MOST_ACCUSED = 2
HOSTS = 5
CONFIRMATIONS = 2


class Examined(NamedTuple):
    finding: Finding
    controls_passed: int = 0
    cleared: frozenset[int] = frozenset()
    """The indexes of the entities with new values that are just as wrong with known ones."""


class Examination:
    def __init__(self, knowledge: Knowledge, position: int) -> None:
        self._knowledge, self._rules = knowledge, knowledge.run.rules
        self._copy, self._verdict = Copy.at(knowledge.run, position), knowledge.verdicts[position]
        self._passing: list[str] = []
        self._cleared: frozenset[int] = frozenset()

    @property
    def most_probes(self) -> int:
        surface = len(self._surface_forms)
        values = (SWAPS + 1) * bool(self._new_values)
        words = len(self._suspect_words) + 2 * HOSTS * MOST_ACCUSED * bool(self._suspect_words)
        return 2 + CONTROLS + surface + (2 + CONFIRMATIONS) * bool(surface) + values + words

    async def perform(self, ask: Ask) -> Examined:
        self._ask = ask
        if await self._passes(self._copy):
            reason = "It passes when it is asked again, unchanged."
            return Examined(
                Finding(Root.FRAGILE, "proven", reason, ("asked again",), self._copy.text), CONTROLS
            )
        fillers = self._copy.with_fillers()
        passed = await self._count(fillers[:CONTROLS])
        tried = CONTROLS + (2 * passed == CONTROLS)
        if 2 * (passed + await self._count(fillers[CONTROLS:tried])) > tried:
            return Examined(
                self._fragile(f"{len(self._passing)} of {tried} filler words put it right"), passed
            )
        found = None
        if passed <= 1:
            found = await self._surface_form() or await self._unseen_value()
        found = found or await self._trigger_word(passed)
        return Examined(found or Finding(None, passes_as=self._least_changed()), passed, self._cleared)

    async def _judged(self, copy: Copy) -> Verdict:
        verdict = chosen_reading(copy.case, await self._ask(copy.text), self._rules).verdict()
        if verdict.is_pass:
            self._passing.append(copy.text)
        return verdict

    async def _passes(self, copy: Copy) -> bool:
        return (await self._judged(copy)).is_pass

    async def _count(self, copies: Iterable[Copy]) -> int:
        return sum([await self._passes(copy) for copy in copies])

    def _least_changed(self) -> str:
        return min(self._passing, key=lambda text: abs(len(text) - len(self._copy.text)), default="")

    def _fragile(self, evidence: str) -> Finding:
        reason = f"{evidence}, so no word is to blame."
        return Finding(Root.FRAGILE, "proven", reason, (self._copy.case.intent or "",), self._least_changed())

    @cached_property
    def _surface_forms(self) -> list[tuple[str, Copy]]:
        return different([(name, change(self._copy)) for name, change in _SURFACE_FORMS.items()], self._copy)

    async def _surface_form(self) -> Finding | None:
        for name, copy in self._surface_forms:
            if not await self._passes(copy):
                continue
            for part, narrower in different(
                [(n, c(self._copy)) for n, c in _PARTS.get(name, ())], self._copy
            ):
                if await self._passes(narrower):
                    name, copy = part, narrower
                    break
            # The change must also put right the controls, or the pass may be luck.
            if await self._count(copy.with_fillers()[:CONFIRMATIONS]) == CONFIRMATIONS:
                return Finding(Root.SURFACE_FORM, "proven", f"It passes {name}.", (name,), copy.text)
            return None
        return None

    @cached_property
    def _new_values(self) -> list[int]:
        return self._knowledge.new_values(self._copy)

    async def _unseen_value(self) -> Finding | None:
        """Only the values at fault are swapped, if that is enough."""
        at_fault = [index for index in self._new_values if self._is_wrong(self._verdict, self._copy, index)]
        swapped = self._new_values
        if at_fault and at_fault != swapped and await self._passes(self._swapped(at_fault)[0]):
            swapped = at_fault
        copies = self._swapped(swapped) if swapped else []
        verdicts = [await self._judged(copy) for copy in copies]
        passing = [copy for copy, verdict in zip(copies, verdicts, strict=True) if verdict.is_pass]
        if 2 * len(passing) > len(copies):
            values = [(entity.name, words) for index, entity, words in self._copy.values if index in swapped]
            listed = " and ".join(quoted(words) for _, words in values)
            reason = f"It passes with {len(passing)} of {len(copies)} known values in place of {listed}."
            names = tuple(name for name, _ in values)
            return Finding(Root.UNSEEN_VALUE, "proven", reason, names, passing[0].text, tuple(swapped))
        self._cleared = frozenset(
            index
            for index in at_fault
            if 2 * sum(self._is_wrong(v, c, index) for v, c in zip(verdicts, copies, strict=True))
            > len(copies)
        )
        return None

    @staticmethod
    def _is_wrong(verdict: Verdict, copy: Copy, index: int) -> bool:
        entity = (copy.case.entities or ())[index]
        return any(each.kind.is_error and each.expected == entity for each in verdict.entities)

    def _swapped(self, indexes: Sequence[int]) -> list[Copy]:
        copies = [self._copy] * SWAPS
        for turn, index in enumerate(indexes):
            if values := self._knowledge.known_values(self._copy, index, SWAPS):
                # Two entities of one name get different values.
                copies = [
                    c.with_value(index, *values[(n + turn) % len(values)]) for n, c in enumerate(copies)
                ]
        return [copy for _, copy in different([("", copy) for copy in copies], self._copy)] or [self._copy]

    @cached_property
    def _suspect_words(self) -> list[str]:
        copy, got = self._copy, self._verdict.intent
        words = dict.fromkeys(token.text for token in copy.free_words)
        if self._verdict.intent_right is not False or len({token.text for token in copy.tokens}) < 2:
            return []
        return sorted(words, key=lambda word: -self._knowledge.pull(word, got, copy.case.intent))[:MOST_DROPS]

    async def _trigger_word(self, controls_passed: int) -> Finding | None:
        words, helping, cleared = self._suspect_words, list[str](), 0
        for tried, word in enumerate(words, 1):
            helping += [word] * await self._passes(self._copy.without(word))
            # Without words that do not help, there is nothing to tell one that does from.
            stands_out = tried >= min(FEWEST_DROPS, len(words)) and 2 * len(helping) <= max(tried, 2)
            for suspect in helping[cleared:MOST_ACCUSED] if stands_out and controls_passed <= 1 else ():
                if found := await self._accused(suspect):
                    return found
                cleared += 1
        if len(words) >= FEWEST_DROPS and 2 * len(helping) > len(words):
            return self._fragile(
                f"It passes without any one of {len(helping)} of the {len(words)} words tried"
            )
        return None

    async def _accused(self, word: str) -> Finding | None:
        """Puts the word and its neighbours before cases that pass. The neighbours alone are the control."""
        knowledge, copy, got = self._knowledge, self._copy, self._verdict.intent
        at = next(index for index, token in enumerate(copy.tokens) if token.text == word)
        written = {i: copy.text[t.start : t.end] for i, t in enumerate(copy.tokens) if abs(i - at) <= 1}
        phrase, neighbours = " ".join(written.values()), " ".join(written[i] for i in written if i != at)
        hosts = (Copy.at(knowledge.run, position) for position in knowledge.hosts(copy.case.intent, got))
        for host in islice(
            (host for host in hosts if all(token.text != word for token in host.tokens)), HOSTS
        ):
            if await self._is_misread(host.after(phrase)) and not await self._is_misread(
                host.after(neighbours)
            ):
                reason = (
                    f"It passes without {quoted(word)}. {quoted(phrase)} also pulls {quoted(host.text)}"
                    f" to {got or 'no intent'}, and {quoted(neighbours)} does not."
                )
                return Finding(Root.TRIGGER_WORD, "proven", reason, (word,), copy.without(word).text)
        return None

    async def _is_misread(self, copy: Copy) -> bool:
        reading = chosen_reading(copy.case, await self._ask(copy.text), self._rules)
        return reading.intent_right is False and reading.intent == self._verdict.intent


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


def withdrawn(finding: Finding) -> Finding:
    return replace(Finding(None), passes_as=finding.passes_as)
