"""Looking for the root cause of each failure of a run."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from random import Random
from typing import TypeVar

from mtt_tui.formats.audio.flaws import WORDINGS, Flaw, flaw_sentence
from mtt_tui.model.answers import Prediction, Transcript
from mtt_tui.model.cases import Json
from mtt_tui.model.outcomes import Outcome
from mtt_tui.runs import codec
from mtt_tui.runs.probes import Prober, Unanswered
from mtt_tui.runs.runner import run_workers
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.triage.asked import asked
from mtt_tui.triage.causes.wording import quoted
from mtt_tui.triage.nearest import Nearest
from mtt_tui.triage.recordings import flaw_of
from mtt_tui.triage.roots.examination import CONTROLS, Examination, Examined, withdrawn
from mtt_tui.triage.roots.finding import FORMAT, Evidence, Finding, Root
from mtt_tui.triage.roots.knowledge import Knowledge
from mtt_tui.triage.roots.likely import Likely
from mtt_tui.triage.suspects import find_suspects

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
        self._failures = sampled(wrong_answers(self._run), budget)
        on_text = knowledge.verdicts
        self._examinations = {
            position: Examination(knowledge, position)
            for position in self._failures
            if position in on_text
            and not on_text[position].is_pass
            and self._run.cases[position].text.strip()
        }

    @property
    def most_probes(self) -> int:
        return sum(each.most_probes for each in self._examinations.values())

    async def perform(self, prober: Prober, report: Report) -> Json:
        """The explanation, as a run stores it."""
        run, probes = self._run, set[str]()

        async def ask(text: str) -> Prediction:
            answer = await prober.ask(text)
            probes.add(text)
            return answer

        examinations = self._examinations
        examined = await for_each([*examinations], lambda p: examinations[p].perform(ask), prober, report)
        found = {p: self._of_speech(p) for p in self._failures if p not in examinations} | _proven(examined)
        unexplained = {p: each.cleared for p, each in examined.items() if not found[p].kind}
        for position, finding in self._likely(unexplained).items():
            found[position] = replace(finding, passes_as=found[position].passes_as)
        cases = {
            position: replace(each, answer=run.wrong_answer(position)) for position, each in found.items()
        }
        return json.loads(codec.encode({"format": FORMAT, "probes": len(probes), "cases": cases}))

    def _likely(self, unexplained: dict[int, frozenset[int]]) -> dict[int, Finding]:
        nearest = Nearest(self._run)
        suspects = {
            position: Finding(Root.SUSPECT_TRUTH, "likely", first.reason, (first.kind.value,))
            for position, (first, *_) in (find_suspects(self._run, nearest) if unexplained else {}).items()
            if position in unexplained
        }
        return Likely(self._knowledge, nearest).findings(unexplained) | suspects

    def _of_speech(self, position: int) -> Finding:
        """For a case that passes on its transcription."""
        run = self._run
        case, verdict, heard = run.cases[position], run.verdicts[position], run.answers[position].asr
        on_text = self._knowledge.verdicts.get(position)
        if not (on_text and on_text.is_pass and verdict and isinstance(heard, Transcript)):
            return Finding(None)
        if verdict.words and verdict.words.total and (flaw := flaw_of(run, position)):
            evidence: Evidence = "likely" if flaw is Flaw.OTHER_WORDS else "proven"
            reason = f"It passes on the transcription. {flaw_sentence(flaw)}"
            return Finding(Root.AUDIO, evidence, reason, (WORDINGS[flaw].state,), case.text)
        if verdict.words and not verdict.words.total:
            reason = f"ASR heard the right words, and NLU trips on how it wrote them: {quoted(heard.text)}."
            return Finding(
                Root.SURFACE_FORM, "proven", reason, ("as the transcription is written",), case.text
            )
        reason = (
            f"It passes on the transcription. ASR heard {quoted(heard.text) if heard.text else 'nothing'}."
        )
        return Finding(Root.MISHEARD, "proven", reason, (case.speaker,), case.text)


def _proven(examined: dict[int, Examined]) -> dict[int, Finding]:
    """With an engine that errs at random, some failure will pass any test. Its controls give it away."""
    noisy = sum(each.controls_passed for each in examined.values()) > _NOISY * CONTROLS * len(examined)
    return {
        position: withdrawn(finding) if noisy and passed and finding.kind is not Root.FRAGILE else finding
        for position, (finding, passed, _) in examined.items()
    }
