"""Trying a fix: training on changed data, running the same cases again, and judging it fairly."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from itertools import count
from pathlib import Path
from random import Random

from mtt_tui.config.options import RunOptions, options_of
from mtt_tui.engines.base import EngineContext, EngineInfo
from mtt_tui.engines.registry import nlu_abilities, opened
from mtt_tui.fixes.lesson import Lesson
from mtt_tui.fixes.taught import taught_cases
from mtt_tui.improving.folds import TrialCases
from mtt_tui.improving.learner import Learner, set_up_again
from mtt_tui.improving.trainings import Trainings
from mtt_tui.model.annotations import Json
from mtt_tui.model.answers import Answers, Stage
from mtt_tui.model.dataset import Dataset
from mtt_tui.reports.diff import TRIAL, p_words
from mtt_tui.runs.effort import SPENT, spending_recorded
from mtt_tui.runs.lock import writing_lock
from mtt_tui.runs.record import Training
from mtt_tui.runs.runner import Runner, Task
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.runs.store import RunStore
from mtt_tui.text.display import counted
from mtt_tui.workflows.job import Listener
from mtt_tui.workflows.plan import positions_among
from mtt_tui.workflows.probing import requests_of_a_try
from mtt_tui.workflows.prompting import without_cases
from mtt_tui.workflows.run import AskingJob

TRIES = "tries"


class Retrain(AskingJob):
    """Its run goes inside the first one's folder, since its model is not one that the user's files give."""

    def __init__(self, folder: Path, flags: RunOptions, lesson: Lesson) -> None:
        super().__init__()
        self.run_folder, self.flags, self.lesson = folder, flags, lesson

    async def perform(self, listener: Listener) -> None:
        listener.progressed("Reading the training data", None)
        base = ScoredRun.load(self.run_folder)
        spec, trainer = set_up_again(base, self.flags)
        learner = Learner(TrialCases(base), trainer)
        data = learner.files.as_saved(self.lesson)
        taught = {new.text for _, new in self.lesson.rows if not new.deleted}
        if is_prompted := nlu_abilities(spec).is_prompted:
            data = without_cases(spec, data, base.as_run_cases, taught)
        if requests := requests_of_a_try(base, by_folds=self.lesson.is_made_by_rule):
            listener.noted(f"The try makes up to {counted(requests, 'request')} to the NLU engine.")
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
        assert self.result
        tried = self.result.run
        listener.progressed("Judging it on cases that it never saw", None)
        with spending_recorded(tried.store, tried.spent):
            async with Trainings(base, trainer) as learner.trainings:
                if self.lesson.is_made_by_rule:
                    trial = await self._by_folds(learner)
                else:
                    trial = None if is_prompted else await self._against_noise(learner, tried)
        tried.store.save(TRIAL, trial)
        tried.take_probed({SPENT: tried.store.load(SPENT)})

    async def _by_folds(self, learner: Learner) -> Json:
        cases = learner.cases
        trial = cases.trial(cases.before, await learner.by_folds(self.lesson, cases.folds(), cases.before))
        sentence = f"{trial.sentence} {trial.scope_words}".strip()
        return {"method": "folds", "sentence": sentence, **trial.as_json(cases.run)} if trial.cases else None

    async def _against_noise(self, learner: Learner, tried: ScoredRun) -> Json:
        """A person saw the cases, so no fold is new to the change, and it can only be cleared of harm.

        The failures were picked by the run's own model. Beside that model any other would seem worse on the
        rest, so they are judged beside one that learned the same samples in another order.
        """
        cases, lesson = learner.cases, self.lesson
        aimed = taught_cases(cases.run, tried).union(lesson.aimed_at, *lesson.origins.values())
        after = cases.judged({at: tried.answers[at] for at in cases.positions})
        others = [at for at in cases.positions if at not in aimed]
        if not others:
            return None
        samples = Random(0).sample(learner.data.cases, len(learner.data.cases))
        noise = await learner.verdicts(replace(learner.data, cases=tuple(samples)), others)
        own = cases.trial(cases.before, {at: after[at] for at in aimed & after.keys()})
        rest, luck = (
            cases.trial(cases.before, {at: after[at] for at in others}),
            cases.trial(cases.before, noise),
        )
        harm = cases.trial(noise, after)
        verdict = {"better": "they gain", "worse": "it harms them"}.get(harm.verdict, "no sign of harm")
        sentence = (
            f"Of the {counted(own.cases, 'case')} that it was made for, {len(own.fixed):,} fixed and"
            f" {len(own.broken):,} broken. Of the {rest.cases:,} others, {len(rest.fixed):,} and"
            f" {len(rest.broken):,}, where retraining alone gives {len(luck.fixed):,} and"
            f" {len(luck.broken):,}: {verdict} ({p_words(harm.p_value)})."
        )
        return {"method": "retraining", "sentence": sentence, **harm.as_json(cases.run)}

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


def _new_folders(parent: Path) -> Iterator[Path]:
    parent.mkdir(exist_ok=True)
    for number in count(1):
        try:
            (folder := parent / str(number)).mkdir()
        except FileExistsError:
            continue
        yield folder
