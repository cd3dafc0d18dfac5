"""Asking again within a stored run: for what has no answer, or for chosen cases."""

import os
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path
from typing import Literal

from mtt_tui.config.engine_choice import choose_engine
from mtt_tui.config.layers import layered
from mtt_tui.config.option_table import OPTIONS
from mtt_tui.config.options import RunOptions
from mtt_tui.config.rasa_project import require_meant_model
from mtt_tui.config.spec import RunSpec
from mtt_tui.engines.base import Engine, EngineInfo
from mtt_tui.formats.reading import read_as
from mtt_tui.model.answers import Answers, NoAnswer, Prediction, Stage
from mtt_tui.model.cases import Case
from mtt_tui.model.errors import InputError
from mtt_tui.model.verdicts import Status
from mtt_tui.reports.own_files import require_own_reports
from mtt_tui.runs.lock import writing_lock
from mtt_tui.runs.probes import forget_probes
from mtt_tui.runs.record import RunRecord
from mtt_tui.runs.runner import Task
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.runs.stages import next_stage
from mtt_tui.text.secrets import MASK
from mtt_tui.workflows.engines import Engines, open_engines
from mtt_tui.workflows.gates import Gates
from mtt_tui.workflows.job import Listener
from mtt_tui.workflows.plan import load_training
from mtt_tui.workflows.prompting import is_prompted, without_cases
from mtt_tui.workflows.run import AskingJob
from mtt_tui.workflows.speaking import speak
from mtt_tui.workflows.stories import load_training_bot

_MAY_HOLD_SECRETS = [name for name, option in OPTIONS.items() if option.secret]

Selection = Literal["unanswered", "errors", "failures"] | tuple[int, ...]
"""What has no answer; only what ended in an error; the wrong answers; or the cases at these positions."""


class EngineChanged(InputError):
    """Going on would mix the answers of two engines or models in one run."""


class Resume(AskingJob):
    def __init__(
        self, folder: Path, flags: RunOptions, selection: Selection = "unanswered", *, force: bool = False
    ) -> None:
        super().__init__()
        self.run_folder, self.flags, self.selection, self.force = folder, flags, selection, force

    async def perform(self, listener: Listener) -> None:
        folder = self.run_folder
        if not os.access(folder, os.W_OK):
            raise InputError("This folder is read-only. Resume a copy that you can write to.", folder)
        listener.progressed("Reading the run", None)
        with writing_lock(folder):
            run = ScoredRun.load(folder, ended=True)
            record, tasks = run.record, select_tasks(run, self.selection)
            self.gates = Gates.read(self.flags) if self.flags.has_gates else Gates.stored(record.options)
            self.gates.require_comparable(run.cases, folder)
            if self.flags.has_gates:
                require_meant_model(record.options)
            require_own_reports(folder)
            if not tasks:
                listener.progressed("There is nothing to ask for", None)
                self.report(folder, listener)
                return
            spec = respecified(record, self.flags)
            await speak(
                spec, layered(self.flags.over(record.options)).options, (t.case for t in tasks), listener
            )
            async with reopened(record, spec, self.flags, listener, run.as_run_cases) as engines:
                nlu, asr = (
                    self._same("dialogue" if engines.bot else "NLU", record.nlu, engines.nlu_or_bot),
                    self._same("ASR", record.asr, engines.asr),
                )
                run.store.save("record", replace(record, nlu=nlu, asr=asr))
                del run
                await self.ask_and_report(
                    engines.runner(spec), tasks, folder, listener, engines, options=record.options
                )

    def _same(self, role: str, before: EngineInfo | None, engine: Engine | None) -> EngineInfo | None:
        """How the run names this engine from here on."""
        if before is None or engine is None:
            return before
        now = engine.info
        try:
            require_same(
                role,
                before,
                engine,
                "Start a new run to compare them, or mix their answers in this one with --force.",
            )
        except EngineChanged:
            if not self.force:
                raise
        else:
            return replace(before, notes=tuple(dict.fromkeys(before.notes + now.notes)))
        forget_probes(self.run_folder)
        old, new = before.full_name, now.full_name
        mixed = f"This run mixes the answers of two {role} models: {old}, then {new}."
        return replace(now, label=f"{now.label} (mixed)", notes=(mixed, *before.notes))


@asynccontextmanager
async def reopened(
    record: RunRecord, spec: RunSpec, flags: RunOptions, listener: Listener, cases: Sequence[Case] = ()
) -> AsyncIterator[Engines]:
    """`cases` are the run's, which a prompt must not hold."""
    with read_as(flags.over(record.options)):
        bot = load_training_bot(spec) if spec.mode.uses_bot else None
        training = load_training(spec) if _learns(spec) or is_prompted(spec) else None
    if training and is_prompted(spec):
        training = without_cases(spec, training, cases)
    async with open_engines(spec, training, listener.progressed, bot) as engines:
        yield engines


def require_same(role: str, before: EngineInfo | None, engine: Engine, remedy: str) -> None:
    now = engine.info
    if before and (now.model or now.label) != (before.model or before.label):
        raise EngineChanged(
            f"The {role} engine or its model has changed, from {before.full_name} to {now.full_name}."
            f" {remedy}"
        )


def select_tasks(run: ScoredRun, selection: Selection) -> list[Task]:
    if isinstance(selection, tuple):
        return [Task(position, run.cases[position]) for position in selection]
    if selection == "failures":
        failed = (p for p, verdict in enumerate(run.verdicts) if verdict and verdict.status is Status.FAILED)
        return [Task(position, run.cases[position]) for position in failed]
    tasks = []
    for position, (case, answers) in enumerate(zip(run.cases, run.answers, strict=True)):
        kept = _without_errors(answers)
        if next_stage(case, kept, run.record.spec) and (selection == "unanswered" or kept != answers):
            tasks.append(Task(position, case, kept, _fallback_answer(run, position)))
    return tasks


def respecified(record: RunRecord, flags: RunOptions) -> RunSpec:
    """The run's spec with its engines set up anew, since their settings and secrets were not stored."""
    stored = record.options
    if flags.nlu_engine or flags.model:
        stored = replace(stored, nlu_engine=None, model=None, train=None if flags.model else stored.train)
    options = flags.over(replace(stored, mode=record.spec.mode))
    for name in _MAY_HOLD_SECRETS:
        if MASK in (getattr(options, name) or ""):
            flag = OPTIONS[name].flags[-1]
            raise InputError(f"This run's {flag} held a secret, which was not stored. Give {flag} again.")
    layers, spec = layered(options), record.spec
    return replace(
        spec,
        nlu=spec.nlu and choose_engine("nlu", layers),
        asr=spec.asr and choose_engine("asr", layers),
        train=flags.train or spec.train,
        more_train=(flags.more_train or ()) if flags.train else spec.more_train,
        audio=spec.audio if spec.voice else flags.audio or spec.audio,
    )


def unstored_secrets(record: RunRecord, flags: RunOptions) -> RunOptions:
    """Those of `flags` that the run was started with, and which it holds only in masked form."""
    masked = flags.for_storing()
    same = [n for n in _MAY_HOLD_SECRETS if MASK in (getattr(masked, n) or "") == getattr(record.options, n)]
    return RunOptions(**{name: getattr(flags, name) for name in same})


def _learns(spec: RunSpec) -> bool:
    return not spec.mode.uses_bot and any(each and each.kind == "local" for each in (spec.nlu, spec.asr))


def _without_errors(answers: Answers) -> Answers:
    if isinstance(answers.asr, NoAnswer) or isinstance(answers.action, NoAnswer):
        return Answers()
    nlu, on_text = (None if isinstance(a, NoAnswer) else a for a in (answers.nlu, answers.nlu_on_text))
    return Answers(answers.asr, nlu, on_text, answers.action)


def _fallback_answer(run: ScoredRun, position: int) -> Prediction | None:
    """What NLU made of the transcription when ASR failed, which need not be asked for twice."""
    answers = run.answers[position]
    if isinstance(answers.asr, NoAnswer) and isinstance(answers.nlu, Prediction):
        return replace(answers.nlu, raw=run.store.raw_answers(position)[Stage.NLU])
    return None
