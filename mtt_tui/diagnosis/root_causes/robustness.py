"""Changing the cases that pass, as users and recognisers will, to see which then fail."""

from collections.abc import Callable
from random import Random
from typing import NamedTuple

from mtt_tui.diagnosis.root_causes.copies import Copy
from mtt_tui.diagnosis.root_causes.finding import FORMAT, stored
from mtt_tui.diagnosis.root_causes.knowledge import Knowledge
from mtt_tui.diagnosis.root_causes.search import Report, for_each, sampled
from mtt_tui.model.annotations import Json
from mtt_tui.runs.probes import Prober
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.scoring.explain import mismatch_summary
from mtt_tui.scoring.readings import chosen_reading
from mtt_tui.scoring.tally import rate


class TextChange(NamedTuple):
    title: str
    make: Callable[[Copy, Knowledge, Random], Copy]
    """The copy itself, where the change does not apply."""


def _either(copy: Copy, first: Copy, second: Copy) -> Copy:
    return second if first.text == copy.text else first


def _other_value(copy: Copy, knowledge: Knowledge, chance: Random) -> Copy:
    swappable = [index for index, _, _ in copy.values if copy.can_swap(index)]
    index = chance.choice(swappable) if swappable else None
    values = [] if index is None else knowledge.known_values(copy, index, 1)
    return copy.with_value(index, *values[0]) if index is not None and values else copy


def _as_asr_writes(copy: Copy, *_: object) -> Copy:
    """As a classic recogniser does; or, for text that is like that already, as Whisper does."""
    spoken = copy.in_lower_case().unpunctuated().with_number_words()
    return _either(copy, spoken, copy.with_digits().capitalised().punctuated())


CHANGES = {
    "typo": TextChange("a typo", lambda copy, _, chance: copy.with_typo(chance)),
    "case": TextChange(
        "other case", lambda copy, *_: _either(copy, copy.in_lower_case(), copy.capitalised())
    ),
    "punctuation": TextChange(
        "other punctuation", lambda copy, *_: _either(copy, copy.unpunctuated(), copy.punctuated())
    ),
    "filler": TextChange("a filler word", lambda copy, _, chance: chance.choice(copy.with_fillers())),
    "value": TextChange("another known value", _other_value),
    "asr": TextChange("text as ASR writes it", _as_asr_writes),
}

_Tried = dict[str, list[str]]
"""By change: nothing if the case survived it, else the changed text and what was wrong."""


class Perturbation:
    def __init__(self, knowledge: Knowledge, budget: int | None = None) -> None:
        self._knowledge, self._run = knowledge, knowledge.run
        self._positions = sampled((p for p in knowledge.passes if self._run.cases[p].text.strip()), budget)

    @property
    def most_probes(self) -> int:
        return len(self._positions) * len(CHANGES)

    async def perform(self, prober: Prober, report: Report) -> Json:
        """The result, as a run stores it."""
        tried = await for_each(self._positions, lambda position: self._try(position, prober), prober, report)
        cases = {str(position): tried[position] for position in sorted(tried)}
        return {"format": FORMAT, "passes": len(self._knowledge.passes), "cases": cases}

    async def _try(self, position: int, prober: Prober) -> _Tried:
        original, tried = Copy.at(self._run, position), _Tried()
        for name, change in CHANGES.items():
            copy = change.make(original, self._knowledge, Random(f"{name} {original.text!a}"))
            if copy.text != original.text:
                verdict = chosen_reading(copy.case, await prober.ask(copy.text), self._run.rules).verdict()
                tried[name] = [] if verdict.is_pass else [copy.text, mismatch_summary(copy.case, verdict)]
        return tried


def broken_by(run: ScoredRun, name: str) -> dict[int, list[str]]:
    """By position, the changed text and what was wrong with its answer."""
    cases = (stored(run, "robustness") or {"cases": {}})["cases"]
    return {int(position): tried[name] for position, tried in cases.items() if tried.get(name)}


def robustness_json(data: Json) -> dict[str, Json]:
    """From what a run stores. With `None`, the keys alone."""
    cases = list(data["cases"].values()) if data else []

    def figures(results: list[list[str]]) -> dict[str, Json]:
        broke = sum(map(bool, results))
        return {"count": len(results), "broke": broke, "survived": rate(len(results) - broke, len(results))}

    return {
        "cases": len(cases),
        "passes": data["passes"] if data else 0,
        **figures([result for tried in cases for result in tried.values()]),
        **{name: figures([tried[name] for tried in cases if name in tried]) for name in CHANGES},
    }


def robustness_facts(run: ScoredRun, position: int) -> list[tuple[str, str]]:
    if not (data := stored(run, "robustness")):
        return []
    tried: _Tried = data["cases"].get(str(position), {})
    broken = dict.fromkeys(": ".join(result) for result in tried.values() if result)
    return [("fails", text) for text in broken]
