"""The engine on which changes to the training data are judged."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from mtt_tui.config.options import RunOptions
from mtt_tui.config.spec import RunSpec
from mtt_tui.engines.pipelines import DEFAULT_PIPELINE, RasaAccess
from mtt_tui.engines.registry import nlu_abilities
from mtt_tui.engines.training import ConfigTrainer, Trainer, trainer_class, trainer_of
from mtt_tui.fixes.lesson import Lesson
from mtt_tui.fixes.training_files import TrainingFiles
from mtt_tui.improving.folds import Fold, TrialCases
from mtt_tui.improving.trainings import Trainings
from mtt_tui.model.dataset import Dataset
from mtt_tui.model.errors import InputError
from mtt_tui.reports.trial import Verdicts
from mtt_tui.runs.history import experiment_of
from mtt_tui.runs.runner import gathered
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.workflows.prompting import without_cases
from mtt_tui.workflows.reopening import respecified

BASELINE = "built-in baseline"
NO_LESSON = Lesson("")
_CANNOT_TRAIN = "mtt cannot train this engine."


def baseline_trainer() -> Trainer:
    return trainer_of(DEFAULT_PIPELINE, RasaAccess())


def why_not_trained(run: ScoredRun) -> str | None:
    if run.unasked or run.live:
        return "The run is not finished. Resume it first."
    if experiment_of(run.folder):
        return "Each fold had a model of its own. Cross-validate again to test a change."
    if not trainer_class(run.record.spec.nlu):
        return _CANNOT_TRAIN
    return None if run.record.spec.train else "The run names no training data to retrain on."


def set_up_again(run: ScoredRun, flags: RunOptions) -> tuple[RunSpec, Trainer]:
    """The run's spec and its engine's trainer. Raises `InputError`, with the reason, if there is none."""
    if objection := why_not_trained(run):
        raise InputError(objection)
    spec = respecified(run.record, flags, speech=False)[0]
    if not (trainer := trainer_class(spec.nlu)):
        raise InputError(_CANNOT_TRAIN)
    return spec, trainer.of_run(spec)


class Learner:
    trainings: Trainings
    """Set while its answers are asked for."""

    def __init__(self, cases: TrialCases, trainer: Trainer, *, is_own: bool = True) -> None:
        """Unless it `is_own`, the baseline stands in for the run's engine."""
        self.cases, self.trainer, self.is_own = cases, trainer, is_own
        self._spec = cases.run.record.spec
        self.files = TrainingFiles.of(cases.run)

    @property
    def is_baseline(self) -> bool:
        return self.trainer.pipeline.kind == DEFAULT_PIPELINE.kind

    @property
    def title(self) -> str:
        return BASELINE if self.is_baseline or not self._spec.nlu else self._spec.nlu.title

    @property
    def makes_requests(self) -> bool:
        """A config's model answers on this machine, which costs nothing."""
        return not isinstance(self.trainer, ConfigTrainer)

    @cached_property
    def data(self) -> Dataset:
        return self.taught(NO_LESSON)

    def taught(self, lesson: Lesson) -> Dataset:
        data = self.files.taught(lesson)
        if self.is_own and nlu_abilities(self._spec).is_prompted:
            texts = {new.text for _, new in lesson.rows}
            data = without_cases(self._spec, data, self.cases.run.as_run_cases, texts)
        return replace(data, language=self._spec.scoring.language or data.language)

    async def verdicts(
        self, data: Dataset, positions: Sequence[int], trainer: Trainer | None = None
    ) -> Verdicts:
        texts = list(map(self.cases.nlu_text, positions))
        return self.cases.understood(
            positions, await self.trainings.answers(trainer or self.trainer, data, texts)
        )

    async def by_folds(
        self, lesson: Lesson, folds: Iterable[Fold], untaught: Verdicts | None = None
    ) -> Verdicts:
        """Each fold's verdicts under what its sources alone lead to. `untaught` spares a training."""

        async def of(fold: Fold) -> Verdicts:
            if not (own := lesson.made_from(fold.sources)) and untaught:
                return {at: untaught[at] for at in fold.tested}
            return await self.verdicts(self.taught(own), fold.tested)

        return {at: verdict for part in await gathered(map(of, folds)) for at, verdict in part.items()}
