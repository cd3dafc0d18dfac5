"""Telling by its answers whether an engine still has the model that answered a run."""

import asyncio
import math
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from itertools import cycle, islice
from random import Random

from mtt_tui.engines.base import Engine
from mtt_tui.model.answers import Answer, Answers, NoAnswer, Prediction, Stage
from mtt_tui.runs.repeats import said
from mtt_tui.runs.runner import Runner, Task
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.scoring.judge import passes_nlu
from mtt_tui.text.display import counted

MIXED = " (mixed)"
"""Ends the label of an engine whose model changed in the middle of the run."""
SAMPLE = 8
_FEWEST_TRIES, _MOST_TRIES = 20, 200
_CHANGES_EXPECTED = 5
"""An unsteady engine is asked often enough to show so many, so it shows none less than once in 100 checks."""
_ENOUGH = 0.25
"""Of the changes that chance would have to produce, the share that acquits the engine."""

_Question = tuple[int, Stage]


def needs_check(run: ScoredRun, engine: Engine) -> bool:
    return not engine.names_its_model or any(i.label.endswith(MIXED) for i in run.record.engines.values())


def most_requests(run: ScoredRun) -> int:
    return min(SAMPLE, len(run.cases)) + _tries(1 / len(run.cases))


class ModelCheck:
    """An answer that differs from the stored one has two explanations, which asking again tells apart.

    An unsteady engine goes on changing its answers, about as often as it differs from the run. A changed
    model repeats its new ones, and `on_change` is then told so in a sentence.
    """

    def __init__(
        self, run: ScoredRun, runner: Runner, stage: Stage, on_change: Callable[[str], None]
    ) -> None:
        """`stage` stands for the engine. `Stage.NLU` covers its answers to the transcriptions too."""
        self._run, self._runner, self._stage, self._on_change = run, runner, stage, on_change
        self._stages = (stage, Stage.NLU_ON_TEXT) if stage is Stage.NLU else (stage,)
        self._asked: set[int] = set()
        self._differing: dict[_Question, Hashable] = {}
        self._is_unsteady = False
        self._change: str | None = None
        self._deciding = asyncio.Lock()

    async def ask_some(self, first: Sequence[int] = (), most: int = SAMPLE) -> None:
        """About the cases in `first`, else mostly failures, which a new model is likeliest to answer anew."""
        failures, passes = self._groups
        chosen = [at for at in first[:most] if self._stored(at, self._stage)]
        chosen += [*failures[: math.ceil(most * 2 / 3)], *passes[:most], *failures[:most]]
        for position in islice(dict.fromkeys(chosen), most):
            question = (position, self._stage)
            self._note(question, await self._ask(question))
        await self._decide()

    async def notice(self, position: int, stage: Stage, answer: Answer) -> None:
        """Of an answer that was asked for anyway."""
        if stage in self._stages and self._note((position, stage), answer):
            await self._decide()

    async def notice_text(self, answer: Prediction) -> None:
        if question := self._by_text.get(answer.text):
            await self.notice(*question, answer)

    def _note(self, question: _Question, answer: Answer) -> bool:
        """Whether it differs from the stored answer to the same question."""
        stored = self._stored(*question)
        if not stored or isinstance(answer, NoAnswer):
            return False
        if isinstance(stored, Prediction) and isinstance(answer, Prediction) and stored.text != answer.text:
            return False
        self._asked.add(question[0])
        if differs := (gist := self._gist(question, answer)) != self._gist(question, stored):
            self._differing[question] = gist
        return differs

    async def _decide(self) -> None:
        async with self._deciding:
            if self._differing and not (self._is_unsteady or self._change):
                await self._ask_again()
        if self._change:
            self._on_change(self._change)

    async def _ask_again(self) -> None:
        share, asked = self._share_that_differs(), len(self._asked)
        given = {question: Counter([gist]) for question, gist in self._differing.items()}
        tries, answered = _tries(share), 0
        for question in islice(cycle(given), tries):
            if not isinstance(answer := await self._ask(question), NoAnswer):
                answered += 1
                given[question][self._gist(question, answer)] += 1
            changes = sum(counts.total() - max(counts.values()) for counts in given.values())
            if changes >= max(1, _ENOUGH * share * tries):
                self._is_unsteady = True
                return
        if answered:
            self._change = (
                f"It now answers {len(given):,} of {counted(asked, 'stored case')} otherwise, and kept to its"
                f" new answers over {counted(answered, 'more request')}."
            )

    def _share_that_differs(self) -> float:
        """Of the whole run. Failures and passes are weighed apart, since more failures are asked about."""
        differing = {position for position, _ in self._differing}
        estimate = sum(
            len(group) * len(differing.intersection(group)) / len(asked)
            for group in self._groups
            if (asked := self._asked.intersection(group))
        )
        return max(estimate, 1) / len(self._run.cases)

    @cached_property
    def _groups(self) -> tuple[list[int], list[int]]:
        """The failures and the passes that have an answer of this engine, in a random order."""
        verdicts = self._run.verdicts
        answered = [at for at in range(len(verdicts)) if self._stored(at, self._stage)]
        Random(0).shuffle(answered)
        passes = {at for at in answered if (verdict := verdicts[at]) and verdict.is_pass}
        return [at for at in answered if at not in passes], [at for at in answered if at in passes]

    @cached_property
    def _by_text(self) -> dict[str, _Question]:
        return {
            answer.text: (position, stage)
            for position in range(len(self._run.cases))
            for stage in self._stages
            if isinstance(answer := self._stored(position, stage), Prediction)
        }

    def _stored(self, position: int, stage: Stage) -> Answer | None:
        answer: Answer | None = getattr(self._run.answers[position], stage)
        was_not_asked = isinstance(answer, Prediction) and not answer.text.strip()
        return None if isinstance(answer, NoAnswer) or was_not_asked else answer

    async def _ask(self, question: _Question) -> Answer:
        position, stage = question
        heard = Answers(self._run.answers[position].asr)
        return await self._runner.ask(stage, Task(position, self._run.as_run_cases[position]), heard)

    def _gist(self, question: _Question, answer: Answer) -> Hashable:
        """Values count only through the verdict: "tomorrow" has another one each day."""
        case = self._run.as_run_cases[question[0]]
        passes = isinstance(answer, Prediction) and passes_nlu(case, answer, self._run.rules)
        return said(answer, with_values=False), passes


def _tries(share: float) -> int:
    return min(max(math.ceil(_CHANGES_EXPECTED / share), _FEWEST_TRIES), _MOST_TRIES)
