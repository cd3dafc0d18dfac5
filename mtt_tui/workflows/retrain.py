"""Trying a fix: training on changed data, and running the same cases again."""

from collections.abc import AsyncIterator, Collection, Iterator
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import datetime
from itertools import count
from pathlib import Path

from mtt_tui.config.options import RunOptions
from mtt_tui.config.rasa_project import RASA_CONFIG, find_rasa_project
from mtt_tui.config.spec import RunSpec
from mtt_tui.engines.base import EngineContext, EngineInfo, NluEngine, Progress
from mtt_tui.engines.llm.engine import LlmNlu
from mtt_tui.engines.pipelines import Pipeline, RasaAccess, load_pipeline, require_rasa
from mtt_tui.engines.rasa.nlu import RasaNlu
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
from mtt_tui.triage.teaching.lessons import Lesson
from mtt_tui.triage.teaching.training_files import training_with
from mtt_tui.workflows.engines import open_engines, opened
from mtt_tui.workflows.job import Listener
from mtt_tui.workflows.plan import positions_among
from mtt_tui.workflows.prompting import is_prompted, without_cases
from mtt_tui.workflows.reopening import respecified
from mtt_tui.workflows.run import AskingJob

TRIES = "tries"
_TRAINED = ("local", "rasa", "llm")


class Retrain(AskingJob):
    """Its run goes inside the first one's folder, since its model is not one that the user's files give."""

    def __init__(self, folder: Path, flags: RunOptions, lesson: Lesson) -> None:
        super().__init__()
        self.run_folder, self.flags, self.lesson = folder, flags, lesson

    async def perform(self, listener: Listener) -> None:
        listener.progressed("Reading the training data", None)
        base = ScoredRun.load(self.run_folder)
        trainer = Trainer(base, self.flags)
        data = training_with(base, self.lesson)
        taught = {new.text for _, new in self.lesson.rows if not new.deleted}
        if is_prompted(trainer.spec):
            data = without_cases(trainer.spec, data, base.as_run_cases, taught)
        if requests := requests_of_a_try(base):
            listener.progressed(f"The try makes {counted(requests, 'request')} to the NLU engine.", None)
        async with trainer.engine(data, listener.progressed, taught) as engine:
            if is_prompted(trainer.spec):
                data = replace(data, cases=tuple(engine.training_samples or data.cases))
            folder = next(_new_folders(base.folder / TRIES))
            with writing_lock(folder):
                self._create(RunStore(folder), base, data, engine.info)
                # What ASR heard stays, so that NLU is all that differs.
                tasks = [
                    Task(position, case, Answers(answers.asr))
                    for position, (case, answers) in enumerate(zip(base.cases, base.answers, strict=True))
                ]
                await self.ask_and_report(Runner(trainer.spec, engine, None), tasks, folder, listener)

    def _create(self, store: RunStore, base: ScoredRun, data: Dataset, info: EngineInfo) -> None:
        ungated = dict.fromkeys(
            ("fail_under", "fail_over", "baseline", "fail_if_worse", "explain", "perturb", "repeat", "budget")
        )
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
    if not is_prompted(run.record.spec):
        return 0
    # On the transcription too, where ASR heard something else.
    return sum(bool(answers.nlu) + bool(answers.nlu_on_text) for answers in run.answers)


def why_not_trained(run: ScoredRun) -> str | None:
    if run.unasked or run.live:
        return "The run is not finished. Resume it first."
    if experiment_of(run.folder):
        return "Each fold had a model of its own. Cross-validate again to test a change."
    engine = run.record.spec.nlu
    if not engine or engine.kind not in _TRAINED or (engine.kind == "local" and engine.target):
        return "mtt cannot train this engine."
    return None if run.record.spec.train else "The run names no training data to retrain on."


class Trainer:
    """Raises `InputError`, with the reason, for an engine that mtt cannot train."""

    def __init__(self, run: ScoredRun, flags: RunOptions) -> None:
        if objection := why_not_trained(run):
            raise InputError(objection)
        self.spec = respecified(run.record, flags, speech=False)[0]
        self._rasa = _rasa_training(self.spec) if self.spec.nlu and self.spec.nlu.kind == "rasa" else None

    @asynccontextmanager
    async def engine(
        self, data: Dataset, progress: Progress, taught: Collection[str] = ()
    ) -> AsyncIterator[NluEngine]:
        assert self.spec.nlu
        if is_prompted(self.spec):
            prompted = LlmNlu(self.spec.nlu, EngineContext(self.spec.scoring.language, data, progress))
            prompted.taught = taught
            async with opened(prompted):
                yield prompted
            return
        if self._rasa is None:
            async with open_engines(self.spec, data, progress) as engines:
                assert engines.nlu
                yield engines.nlu
            return
        from mtt_tui.engines.rasa.nlu_training import train_nlu
        from mtt_tui.engines.rasa.trainer import RasaTrainer

        pipeline, access = self._rasa
        async with RasaTrainer(access, progress) as trainer:
            # It is never entered: it asks the server that has just trained its model.
            engine = RasaNlu(self.spec.nlu, EngineContext())
            archive, engine.info = await train_nlu(trainer, pipeline, data)
            await trainer.load(archive)
            engine.client = trainer.client
            yield engine


def _rasa_training(spec: RunSpec) -> tuple[Pipeline, RasaAccess]:
    """Always in a private Rasa: a server that the run asked keeps its model."""
    project = find_rasa_project(spec.truth)
    if not (project and (project / RASA_CONFIG).is_file()):
        raise InputError(f"There is no Rasa project with a {RASA_CONFIG} here to retrain.")
    access = RasaAccess(spec.nlu.settings.get("rasa") if spec.nlu else None)
    try:
        require_rasa(str(RASA_CONFIG), access)
    except InputError:
        raise InputError(
            "There is no Rasa here to retrain with. Put one on PATH, or run with --rasa PATH."
        ) from None
    return load_pipeline(project / RASA_CONFIG), access


def _new_folders(parent: Path) -> Iterator[Path]:
    parent.mkdir(exist_ok=True)
    for number in count(1):
        try:
            (folder := parent / str(number)).mkdir()
        except FileExistsError:
            continue
        yield folder
