"""Putting probes to an engine that is open, and storing what they show."""

import os
from functools import partial

from mtt_tui.config.options import RunOptions
from mtt_tui.engines.base import NluEngine
from mtt_tui.model.answers import Mode
from mtt_tui.model.errors import EngineUnusable, InputError, Problem
from mtt_tui.runs.gate import Gate
from mtt_tui.runs.probes import Prober, forget_probes
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.text.display import counted
from mtt_tui.triage.roots.knowledge import Knowledge
from mtt_tui.triage.roots.robustness import Perturbation
from mtt_tui.triage.roots.search import Search
from mtt_tui.workflows.engines import Engines
from mtt_tui.workflows.job import Listener

_ACTIVITIES = {"explanation": "Probing the failures", "robustness": "Changing the cases that pass"}


def require_probeable(mode: Mode) -> None:
    if not mode.uses_nlu:
        raise InputError(f"Probes are for NLU on utterances, and this run is of the kind {mode.title_text}.")


def runs_here(run: ScoredRun) -> bool:
    """Whether its engine is the built-in one, whose requests cost nobody anything."""
    return bool(run.record.spec.nlu and run.record.spec.nlu.kind == "local")


class Probing:
    def __init__(self, run: ScoredRun, options: RunOptions) -> None:
        self._run, self._budget, knowledge = run, options.budget, Knowledge(run)
        self._searches: dict[str, Search | Perturbation] = {}
        if options.explain:
            self._searches["explanation"] = Search(knowledge, options.budget)
        if options.perturb:
            self._searches["robustness"] = Perturbation(knowledge, options.budget)

    @property
    def notice(self) -> str:
        most = sum(search.most_probes for search in self._searches.values())
        return f"This makes up to {counted(min(most, self._budget or most), 'request')} to the NLU engine."

    async def perform(self, engines: Engines, gate: Gate[NluEngine], listener: Listener) -> bool:
        """Whether every probe was answered."""
        run, found = self._run, {}
        if not runs_here(run):
            listener.progressed(self.notice + " --budget N bounds them." * (not self._budget), None)
        with Prober(run.store, gate) as prober:
            left = self._budget
            for turn, (name, search) in enumerate(self._searches.items()):
                # Each gets an equal share of the budget, and what the one before left over.
                share = prober.requests_left = left and -(-left // (len(self._searches) - turn))
                found[name] = await search.perform(prober, partial(listener.progressed, _ACTIVITIES[name]))
                left = left and left - (share or 0) + (prober.requests_left or 0)
        if changes := await engines.model_changes():
            forget_probes(run.folder)
            raise EngineUnusable(f"{changes[0]} The probes were thrown away.")
        if prober.error:
            message = f"Some probes got no answer, and `mtt explain` asks for them again: {prober.error}"
            listener.found_problems([Problem("warning", message)])
        for name, result in found.items() if os.access(run.folder, os.W_OK) else ():
            run.store.save(name, result)
        run.take_probed(found)
        return not prober.error
