"""Putting probes to an engine that is open, and storing what they show."""

import asyncio
import os
from collections.abc import Mapping
from functools import partial

from mtt_tui.config.options import RunOptions
from mtt_tui.diagnosis.root_causes.knowledge import Knowledge
from mtt_tui.diagnosis.root_causes.robustness import Perturbation
from mtt_tui.diagnosis.root_causes.search import Search
from mtt_tui.diagnosis.root_causes.turns import Turns
from mtt_tui.engines.meter import Budget, BudgetSpent
from mtt_tui.engines.registry import nlu_abilities
from mtt_tui.model.annotations import Json
from mtt_tui.model.answers import Prediction, Stage
from mtt_tui.model.errors import EngineChanged, InputError, Problem
from mtt_tui.model.modes import Mode
from mtt_tui.runs.model_check import SAMPLE, ModelCheck, most_requests, needs_check
from mtt_tui.runs.probes import Prober
from mtt_tui.runs.runner import Runner
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.text.display import counted
from mtt_tui.workflows.engines import Engines
from mtt_tui.workflows.job import Listener

_ACTIVITIES = {"explanation": "Probing the failures", "robustness": "Changing the cases that pass"}
_CHECK_SHARE = 5
"""The first look at the model takes at most a fifth of a budget."""
RUN_AGAIN = "Run again, and explain that run."


def require_probeable(mode: Mode, options: RunOptions) -> None:
    if not (mode.uses_nlu or (mode is Mode.STORIES and not options.perturb)):
        raise InputError(f"Probes are for NLU on utterances, and this run is of the kind {mode.title_text}.")


def can_be_probed(run: ScoredRun) -> bool:
    mode, spec = run.rules.mode, run.record.spec
    return (mode.uses_nlu or (mode.uses_bot and spec.e2e)) and nlu_abilities(spec).answers


def runs_here(run: ScoredRun) -> bool:
    """Whether its engine's requests cost nobody anything."""
    return nlu_abilities(run.record.spec).runs_here


def requests_of_a_try(run: ScoredRun, *, by_folds: bool = True) -> int:
    """To the run's own engine. A model that mtt trains answers on this machine, and so takes none."""
    if not nlu_abilities(run.record.spec).is_prompted:
        return 0
    # On the transcription too, where ASR heard something else.
    return sum((1 + by_folds) * bool(answers.nlu) + bool(answers.nlu_on_text) for answers in run.answers)


class Probing:
    def __init__(self, run: ScoredRun, options: RunOptions, budget: Budget) -> None:
        self._run, self._budget = run, budget
        self._turns = Turns(run) if run.rules.mode.uses_bot else None
        knowledge = Knowledge(self._turns.run if self._turns else run)
        self._searches: dict[str, Search | Perturbation] = {}
        if options.explain:
            self._searches["explanation"] = Search(knowledge, options.budget)
        if options.perturb and not self._turns and can_be_probed(run):
            self._searches["robustness"] = Perturbation(knowledge, options.budget)

    def notice(self, then: int = 0) -> str:
        """`then` is the most requests that will follow the probes."""
        most = sum(each.most_probes for each in self._searches.values()) + most_requests(self._run) + then
        if (left := self._budget.left) is not None and left <= most:
            return f"This makes up to {counted(left, 'request')} to the NLU engine."
        return f"This makes up to {counted(most, 'request')} to the NLU engine, besides retries."

    def announce(self, listener: Listener, then: int = 0) -> None:
        if not runs_here(self._run):
            advice = " --budget N bounds them." if self._budget.left is None else ""
            listener.noted(self.notice(then) + advice)

    async def perform(self, engines: Engines, runner: Runner, listener: Listener, *, is_fresh: bool) -> bool:
        """Whether every probe was answered. `is_fresh` says that this engine has just answered the run."""
        assert engines.nlu_or_bot and runner.nlu_gate
        run, found = self._run, {}
        if not nlu_abilities(run.record.spec).answers:
            self.conclude_without_probes()
            return True
        watch = _Watch(run, runner, self._budget, is_fresh) if needs_check(run, engines.nlu_or_bot) else None
        with Prober(run.store, runner.nlu_gate, watch) as prober:
            async with engines.watched() as changes:
                for turn, (name, search) in enumerate(self._searches.items()):
                    report = partial(listener.progressed, _ACTIVITIES[name])
                    with self._budget.in_force(sharers=len(self._searches) - turn):
                        found[name] = await search.perform(prober, report)
            if changes:
                raise EngineChanged(f"{changes[0]} The probes were thrown away.")
        if prober.error:
            message = f"Some probes got no answer, and `mtt explain` asks for them again: {prober.error}"
            listener.found_problems([Problem("warning", message)])
        if self._turns and found:
            found["explanation"] = self._turns.of_stories(found["explanation"])
        keep_probed(run, found)
        return not prober.error

    def conclude_without_probes(self) -> None:
        """For a model that cannot be asked again."""
        if isinstance(search := self._searches.get("explanation"), Search):
            keep_probed(self._run, {"explanation": search.without_probes()})


def keep_probed(run: ScoredRun, found: Mapping[str, Json]) -> None:
    for name, result in found.items() if os.access(run.folder, os.W_OK) else ():
        run.store.save(name, result)
    run.take_probed(found)


class _Watch:
    """Keeps the probes to the model that answered the run."""

    def __init__(self, run: ScoredRun, runner: Runner, budget: Budget, is_fresh: bool) -> None:
        stage = Stage.ACTION if run.rules.mode.uses_bot else Stage.NLU
        self._check, self._budget = ModelCheck(run, runner, stage, self._refuse), budget
        self._has_looked, self._looking = is_fresh, asyncio.Lock()

    async def before_asking(self) -> None:
        async with self._looking:
            if self._has_looked:
                return
            left = self._budget.left
            try:
                await self._check.ask_some(most=SAMPLE if left is None else min(SAMPLE, left // _CHECK_SHARE))
            except BudgetSpent:
                raise InputError(
                    "The budget ended before it was clear whether the model has changed since this run."
                    " Raise --budget, or run again."
                ) from None
            self._has_looked = True

    async def look_at(self, answer: Prediction) -> None:
        await self._check.notice_text(answer)

    def _refuse(self, evidence: str) -> None:
        raise EngineChanged(f"The NLU model has changed since this run. {evidence} {RUN_AGAIN}")
