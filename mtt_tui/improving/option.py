"""What a kind of improvement is, and what all of them are tried with."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar, Self

from mtt_tui.config.options import RunOptions
from mtt_tui.engines.training import Trainer
from mtt_tui.fixes.lesson import Lesson
from mtt_tui.improving.folds import TrialCases
from mtt_tui.improving.learner import Learner, baseline_trainer, set_up_again
from mtt_tui.improving.results import Improvement, Overlap
from mtt_tui.model.errors import InputError
from mtt_tui.reports.trial import Trial, Verdicts
from mtt_tui.runs.history import experiment_of
from mtt_tui.runs.runner import gathered
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.workflows.job import Listener


class NotTried(Exception):
    """Its message says why an option has nothing to try."""


class Setting:
    """One run, ready for changes to be tried on it."""

    def __init__(self, run: ScoredRun, flags: RunOptions, configs: Sequence[Path] = ()) -> None:
        self.run, self.flags, self.configs = run, flags, configs
        self.cases, self.listener = TrialCases(run), Listener()
        self.overlaps: list[Overlap] = []
        self._learner: Learner | None = None
        self._control: asyncio.Task[Verdicts] | None = None

    @property
    def learner(self) -> Learner:
        """Raises `NotTried` if there is nothing to train on."""
        if experiment_of(self.run.folder):
            raise NotTried("Each fold had training data of its own. Improve a run of a truth file instead.")
        if not self.run.record.spec.train:
            raise NotTried("The run names no training data. Give it with --train FILE.")
        self._learner = self._learner or self._new_learner()
        return self._learner

    def _new_learner(self) -> Learner:
        try:
            trainer, objection = set_up_again(self.run, self.flags)[1], None
        except InputError as error:
            trainer, objection = baseline_trainer(), error.problem.message
        try:
            learner = Learner(self.cases, trainer, is_own=not objection)
            learned = self.cases.learned_by(learner.data.cases)
        except InputError as error:
            raise NotTried(f"The training data cannot be read: {error}") from None
        if learned:
            raise NotTried(
                f"The training data now holds {learned:,} of these cases, which would pass from memory."
                " Run the truth file again, and improve that run."
            )
        if objection:
            instead = "So changes to the data are judged on the built-in baseline, whose figures are its own."
            self.cases.notes.append(f"{objection} {instead}")
        return learner

    async def control(self) -> Verdicts:
        """Of the data as it is, trained afresh, since the run's model may have come from something else."""
        learner = self.learner
        self._control = self._control or asyncio.create_task(
            learner.verdicts(learner.data, self.cases.positions)
        )
        # One option that fails must not take it from the others.
        return await asyncio.shield(self._control)

    def stop(self) -> None:
        if self._control:
            self._control.cancel()

    async def trial_of(self, lesson: Lesson, trainer: Trainer | None = None) -> Trial:
        """For a change that was made without a look at the cases, so that one training serves them all."""
        changed = self.learner.verdicts(self.learner.taught(lesson), self.cases.positions, trainer)
        return self.cases.trial(*await gathered([self.control(), changed]))


class Option(ABC):
    """A subclass is listed in `OPTIONS`."""

    kind: ClassVar[str]
    trainings = 0
    """The most that it takes, of the learner."""
    rounds = 0
    """The most times that it asks the learner about every case."""

    def __init__(self, setting: Setting) -> None:
        self.setting, self.run, self.cases = setting, setting.run, setting.cases

    @classmethod
    def offered(cls, setting: Setting) -> list[Self]:
        """Raises `NotTried` if it would apply, but for something that the person can supply."""
        return [cls(setting)] if setting.run.rules.mode.uses_nlu and setting.learner else []

    @property
    def requests(self) -> int:
        """The most that it makes to an engine that may charge for them."""
        is_paid = self.rounds and self.setting.learner.makes_requests
        return self.rounds * len(self.cases.positions) if is_paid else 0

    @abstractmethod
    async def tried(self) -> Improvement: ...
