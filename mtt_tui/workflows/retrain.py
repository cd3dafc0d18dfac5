"""Trying a fix: training on changed data, and running the same cases again."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from itertools import count
from pathlib import Path

from mtt_tui.config.options import RunOptions, options_of
from mtt_tui.config.spec import RunSpec
from mtt_tui.engines.base import EngineContext, EngineInfo
from mtt_tui.engines.registry import nlu_abilities, opened
from mtt_tui.engines.training import Trainer, trainer_class
from mtt_tui.fixes.change_list import Lesson
from mtt_tui.fixes.training_files import training_with
from mtt_tui.model.answers import Answers, Stage
from mtt_tui.model.dataset import Dataset
from mtt_tui.model.errors import InputError
from mtt_tui.runs.history import experiment_of
from mtt_tui.runs.lock import writing_lock
from mtt_tui.runs.record import Training
from mtt_tui.runs.runner import Runner, Task
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.runs.store import RunStore
from mtt_tui.text.display import counted
from mtt_tui.workflows.job import Listener
from mtt_tui.workflows.plan import positions_among
from mtt_tui.workflows.prompting import without_cases
from mtt_tui.workflows.reopening import respecified
from mtt_tui.workflows.run import AskingJob

TRIES = "tries"
_CANNOT_TRAIN = "mtt cannot train this engine."


class Retrain(AskingJob):
    """Its run goes inside the first one's folder, since its model is not one that the user's files give."""

    def __init__(self, folder: Path, flags: RunOptions, lesson: Lesson) -> None:
        super().__init__()
        self.run_folder, self.flags, self.lesson = folder, flags, lesson

    async def perform(self, listener: Listener) -> None:
        listener.progressed("Reading the training data", None)
        base = ScoredRun.load(self.run_folder)
        spec, trainer = set_up_again(base, self.flags)
        data = training_with(base, self.lesson)
        taught = {new.text for _, new in self.lesson.rows if not new.deleted}
        if is_prompted := nlu_abilities(spec).is_prompted:
            data = without_cases(spec, data, base.as_run_cases, taught)
        if requests := requests_of_a_try(base):
            listener.progressed(f"The try makes {counted(requests, 'request')} to the NLU engine.", None)
        engine = trainer.engine(
            EngineContext(spec.scoring.language, data, listener.progressed, taught=taught)
        )
        async with opened(engine):
            if is_prompted:
                data = replace(data, cases=tuple(engine.training_samples or data.cases))
            folder = next(_new_folders(base.folder / TRIES))
            with writing_lock(folder):
                self._create(RunStore(folder), base, data, engine.info)
                # What ASR heard stays, so that NLU is all that differs.
                tasks = [
                    Task(position, case, Answers(answers.asr))
                    for position, (case, answers) in enumerate(zip(base.cases, base.answers, strict=True))
                ]
                await self.ask_and_report(Runner(spec, engine, None), tasks, folder, listener)

    def _create(self, store: RunStore, base: ScoredRun, data: Dataset, info: EngineInfo) -> None:
        ungated = dict.fromkeys(each.name for each in (*options_of("gates"), *options_of("probes")))
        record = replace(
            base.record,
            started=datetime.now().astimezone().isoformat(),
            options=replace(base.record.options, **ungated),
            nlu=replace(info, label=f"{info.label}, retrained with {self.lesson.title}"),
            in_training=positions_among(base.cases, data.cases, base.rules.language),
        )
        store.create(record, base.cases, answers=(r for r in base.store.answer_rows() if r[1] == Stage.ASR))
        store.save("training", Training(data.cases, tuple(sorted(data.lexicon.listed()))))


def requests_of_a_try(run: ScoredRun) -> int:
    """To the run's own engine. A model that mtt trains answers on this machine, and so takes none."""
    if not nlu_abilities(run.record.spec).is_prompted:
        return 0
    # On the transcription too, where ASR heard something else.
    return sum(bool(answers.nlu) + bool(answers.nlu_on_text) for answers in run.answers)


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


def _new_folders(parent: Path) -> Iterator[Path]:
    parent.mkdir(exist_ok=True)
    for number in count(1):
        try:
            (folder := parent / str(number)).mkdir()
        except FileExistsError:
            continue
        yield folder
