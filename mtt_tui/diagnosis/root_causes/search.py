"""Looking for the root cause of each failure of a run."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from random import Random
from typing import TypeVar

from mtt_tui.diagnosis.asked import asked
from mtt_tui.diagnosis.root_causes.examination import CONTROLS, Examination, Unproven
from mtt_tui.diagnosis.root_causes.finding import FORMAT, Finding
from mtt_tui.diagnosis.root_causes.kinds import KINDS, Fragile
from mtt_tui.diagnosis.root_causes.knowledge import Knowledge
from mtt_tui.model.annotations import Json
from mtt_tui.model.answers import Prediction, Transcript
from mtt_tui.model.outcomes import Outcome
from mtt_tui.runs import codec
from mtt_tui.runs.probes import Prober, Unanswered
from mtt_tui.runs.runner import run_workers
from mtt_tui.runs.scored import ScoredRun

T = TypeVar("T")
Report = Callable[[float], None]

MOST_CASES = 2000
"""Without a budget, a sample of so many stands for more."""
_NOISY = 0.25
"""Where this share of all controls pass, one that does is no accident."""


def wrong_answers(run: ScoredRun) -> list[int]:
    """The failures that can have a root cause: an engine that gave no answer needs none."""
    return [
        position
        for position, verdict in asked(run)
        if verdict.is_answered and verdict.outcome in (Outcome.FAILED, Outcome.ASR_FALLBACK)
    ]


def sampled(positions: Iterable[int], budget: int | None) -> list[int]:
    """In a random order, so that wherever a budget ends, those before are a fair sample."""
    shuffled = list(positions)
    Random(0).shuffle(shuffled)
    return shuffled[: budget or MOST_CASES]


async def for_each(
    positions: list[int], probe: Callable[[int], Awaitable[T]], prober: Prober, report: Report
) -> dict[int, T]:
    """Leaves out those for which an answer is missing."""
    done: dict[int, T] = {}
    queue = enumerate(positions)

    async def work() -> None:
        for count, position in queue:
            if not count % 10:
                report(count / len(positions))
            # An engine that answers without awaiting would otherwise starve signals.
            await asyncio.sleep(0)
            with suppress(Unanswered):
                done[position] = await probe(position)

    await run_workers(work, prober.concurrency)
    return {position: done[position] for position in positions if position in done}


class Search:
    def __init__(self, knowledge: Knowledge, budget: int | None = None) -> None:
        self._knowledge, self._run = knowledge, knowledge.run
        self._kinds = [kind(knowledge) for kind in KINDS.values()]
        self._failures = sampled(wrong_answers(self._run), budget)
        on_text = knowledge.verdicts
        self._wrong_on_text = [
            position
            for position in self._failures
            if position in on_text
            and not on_text[position].is_pass
            and self._run.cases[position].text.strip()
        ]

    @property
    def most_probes(self) -> int:
        return sum(kind.most_probes(position) for kind in self._kinds for position in self._wrong_on_text)

    async def perform(self, prober: Prober, report: Report) -> Json:
        """The explanation, as a run stores it."""
        run, probes = self._run, set[str]()

        async def ask(text: str) -> Prediction:
            answer = await prober.ask(text)
            probes.add(text)
            return answer

        async def examine(position: int) -> tuple[Finding, Examination]:
            failure = Examination(self._knowledge, position, ask)
            for kind in self._kinds:
                if finding := await kind.prove(failure):
                    return finding, failure
            return Finding(None, passes_as=failure.least_changed), failure

        examined = await for_each(self._wrong_on_text, examine, prober, report)
        probed = set(self._wrong_on_text)
        found = {p: self._of_speech(p) for p in self._failures if p not in probed} | _unless_noise(examined)
        cleared = {p: failure.cleared for p, (_, failure) in examined.items() if not found[p].kind}
        for position, finding in self._likely(cleared).items():
            found[position] = replace(finding, passes_as=found[position].passes_as)
        cases = {
            position: replace(each, answer=run.wrong_answer(position)) for position, each in found.items()
        }
        return json.loads(codec.encode({"format": FORMAT, "probes": len(probes), "cases": cases}))

    def _likely(self, cleared: dict[int, frozenset[int]]) -> dict[int, Finding]:
        if not cleared:
            return {}
        unproven, found = Unproven(self._knowledge, cleared), dict[int, Finding]()
        suggestions = [each for kind in self._kinds for each in kind.suggest(unproven)]
        for _, explain in sorted(suggestions, key=lambda each: each.rank):
            found |= {at: finding for at in cleared if at not in found and (finding := explain(at))}
        return found

    def _of_speech(self, position: int) -> Finding:
        verdict, heard = self._run.verdicts[position], self._run.answers[position].asr
        on_text = self._knowledge.verdicts.get(position)
        if on_text and on_text.is_pass and verdict and isinstance(heard, Transcript):
            for kind in self._kinds:
                if finding := kind.of_speech(position, heard, verdict):
                    return finding
        return Finding(None)


def _unless_noise(examined: dict[int, tuple[Finding, Examination]]) -> dict[int, Finding]:
    """With an engine that errs at random, some failure will pass any test. Its controls give it away."""
    passed = sum(failure.controls_passed for _, failure in examined.values())
    is_noisy = passed > _NOISY * CONTROLS * len(examined)
    return {
        position: Finding(None, passes_as=finding.passes_as)
        if is_noisy and failure.controls_passed and finding.kind != Fragile.key
        else finding
        for position, (finding, failure) in examined.items()
    }
