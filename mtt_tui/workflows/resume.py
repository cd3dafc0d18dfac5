"""Asking again within a stored run: for what has no answer, or for chosen cases."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from mtt_tui.config.options import RunOptions
from mtt_tui.config.rasa_project import require_meant_model
from mtt_tui.engines.base import Engine, EngineInfo
from mtt_tui.engines.recorded import NOT_ASKABLE
from mtt_tui.engines.registry import nlu_abilities
from mtt_tui.model.answers import Answers, NoAnswer, Prediction, Stage
from mtt_tui.model.errors import EngineChanged, InputError
from mtt_tui.model.modes import Mode
from mtt_tui.model.outcomes import Status
from mtt_tui.model.summary import MAY_HAVE_CHANGED, MIXES_MODELS
from mtt_tui.reports.own_files import require_own_reports
from mtt_tui.runs.effort import spending_recorded
from mtt_tui.runs.lock import writing_lock
from mtt_tui.runs.model_check import MIXED, ModelCheck
from mtt_tui.runs.probes import forget_probes
from mtt_tui.runs.runner import Runner, Task
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.runs.stages import next_stage
from mtt_tui.workflows.gates import Gates
from mtt_tui.workflows.job import Listener
from mtt_tui.workflows.reopening import reopened, require_same, respecified
from mtt_tui.workflows.run import AskingJob
from mtt_tui.workflows.speaking import speak

_REMEDY = "Start a new run to compare them, or mix their answers in this one with --force."

Selection = Literal["unanswered", "errors", "failures"] | tuple[int, ...]
"""What has no answer; only what ended in an error; the wrong answers; or the cases at these positions."""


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
            if not nlu_abilities(record.spec).answers:
                raise InputError(f"{NOT_ASKABLE} Correct the file, and run it again.", folder)
            spec, options = respecified(record, self.flags)
            await speak(spec, options, (task.case for task in tasks), listener)
            async with reopened(record, spec, self.flags, listener, run.as_run_cases) as engines:
                runner = engines.runner(spec)
                with spending_recorded(run.store, run.spent):
                    for role, engine in (("nlu", engines.nlu_or_bot), ("asr", engines.asr)):
                        if engine:
                            await self._require_same(run, role, engine, runner, tasks, listener)
                self.spent_before = run.spent
                del run
                await self.ask_and_report(runner, tasks, folder, listener, engines, options=record.options)

    async def _require_same(
        self, run: ScoredRun, role: str, engine: Engine, runner: Runner, tasks: list[Task], listener: Listener
    ) -> None:
        """By its name, and where that proves nothing, by its answers."""
        store, mode, before = run.store, run.rules.mode, getattr(run.record, role)
        title, is_mixed = "dialogue" if mode.uses_bot else role.upper(), False

        def name_it(info: EngineInfo) -> None:
            named: dict[str, Any] = {role: info}
            store.save("record", replace(store.record(), **named))

        def mix(which: str) -> None:
            nonlocal is_mixed
            if not is_mixed:
                is_mixed, now = True, engine.info
                forget_probes(store.folder)
                note = f"This run {MIXES_MODELS} of two {title} models{which}"
                name_it(replace(now, label=now.label + MIXED, notes=(note, *before.notes)))

        def answers_changed(evidence: str) -> None:
            if not self.force:
                raise EngineChanged(f"The {title} model has changed since this run. {evidence} {_REMEDY}")
            mix(", which have one name.")

        if before is None:
            return
        try:
            require_same(title, before, engine, _REMEDY)
        except EngineChanged:
            if not self.force:
                raise
            mix(f": {before.full_name}, then {engine.info.full_name}.")
            return
        name_it(replace(before, notes=tuple(dict.fromkeys(before.notes + engine.info.notes))))
        if not engine.names_its_model and mode is Mode.CHAT:
            # To ask about finished cases again would repeat their real effects.
            note = f"Some cases were asked later, and the bot {MAY_HAVE_CHANGED}: it does not name its model."
            name_it(replace(before, notes=tuple(dict.fromkeys((note, *before.notes)))))
        elif not engine.names_its_model:
            stage = Stage.ACTION if mode.uses_bot else Stage(role)
            check = ModelCheck(run, runner, stage, answers_changed)
            listener.progressed("Checking that the model is the same", None)
            await check.ask_some([task.position for task in tasks])
            runner.before_storing.append(check.notice)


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
