"""Looking for the root cause of each failure of a run."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from random import Random
from typing import TypeVar

from mtt_tui.diagnosis.asked import asked
from mtt_tui.diagnosis.root_causes.examination import CONTROLS, Examination, Unproven
from mtt_tui.diagnosis.root_causes.finding import Finding, as_stored, probed_finding
from mtt_tui.diagnosis.root_causes.kinds import KINDS, Fragile
from mtt_tui.diagnosis.root_causes.knowledge import Knowledge, verdict_on_text
from mtt_tui.diagnosis.root_causes.survey import Survey
from mtt_tui.model.annotations import Json
from mtt_tui.model.answers import Prediction, Transcript
from mtt_tui.model.outcomes import Outcome, Status
from mtt_tui.runs.probes import Prober, Unanswered
from mtt_tui.runs.runner import run_workers
from mtt_tui.runs.scored import ScoredRun

T = TypeVar("T")
Report = Callable[[float], None]
_Mended = Mapping[int, tuple[int, ...]]
_OF_SET_UP = [kind for kind in KINDS.values() if vars(kind).keys() & {"of_intent", "of_entities"}]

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


def plain_finding(run: ScoredRun, position: int) -> Finding | None:
    """What is wrong with the set-up, if that is why the case, or a story's first wrong turn, fails."""
    whole = run.verdicts[position]
    if run.live or whole is None or whole.status is not Status.FAILED:
        return None
    step = whole.first_wrong_step if whole.steps else None
    verdict = step.nlu if step else verdict_on_text(run, position, whole)
    if verdict is None or (verdict is not whole and verdict.is_pass):
        return None
    survey, fold = Survey.of(run), run.parts[position]
    if verdict.intent_right is not False:
        return next(filter(None, (kind.of_entities(survey, verdict, fold) for kind in _OF_SET_UP)), None)
    # The wrong intents of a large run come to a few pairs.
    if (key := (fold, verdict.intent_classes, verdict.intent)) not in survey.by_intents:
        found = (kind.of_intent(survey, verdict, fold) for kind in _OF_SET_UP)
        survey.by_intents[key] = next(filter(None, found), None)
    return survey.by_intents[key]


def finding_of(run: ScoredRun, position: int) -> Finding | None:
    """`None` for a case that has no plain root cause, and was not probed."""
    return plain_finding(run, position) or probed_finding(run, position)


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
        self._failures = sampled(
            (p for p in wrong_answers(self._run) if not plain_finding(self._run, p)), budget
        )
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
        probes = set[str]()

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
        mended = {position: failure.mended for position, (_, failure) in examined.items()}
        return self._concluded(_unless_noise(examined), mended, len(probes))

    def without_probes(self) -> Json:
        """As `perform`, where there is no engine to ask."""
        positions = self._wrong_on_text
        return self._concluded(dict.fromkeys(positions, Finding(None)), dict.fromkeys(positions, ()), 0)

    def _concluded(self, probed: dict[int, Finding], mended: _Mended, probes: int) -> Json:
        run, on_text = self._run, set(self._wrong_on_text)
        found = {p: self._of_speech(p) for p in self._failures if p not in on_text} | probed
        for position, finding in self._likely({p: mended[p] for p in probed if not found[p].kind}).items():
            found[position] = replace(finding, passes_as=found[position].passes_as)
        cases = {
            position: replace(each, answer=run.wrong_answer(position)) for position, each in found.items()
        }
        return as_stored(cases, probes)

    def _likely(self, mended: _Mended) -> dict[int, Finding]:
        if not mended:
            return {}
        unproven, found = Unproven(self._knowledge, mended), dict[int, Finding]()
        suggestions = [each for kind in self._kinds for each in kind.suggest(unproven)]
        for _, explain in sorted(suggestions, key=lambda each: each.rank):
            found |= {at: finding for at in mended if at not in found and (finding := explain(at))}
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
