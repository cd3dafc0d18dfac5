"""A whole run: plan, start the engines, ask, report."""

import logging
import shlex
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from mtt_tui.config.layers import layered, with_early_defaults
from mtt_tui.config.options import RunOptions
from mtt_tui.config.rasa_project import require_meant_model
from mtt_tui.diagnosis.nearest import store_nearest
from mtt_tui.engines.meter import Budget
from mtt_tui.fixes.known import store_known
from mtt_tui.fixes.stranded import stranded_edits
from mtt_tui.formats.stories.lint import unknown_names
from mtt_tui.model.answers import Prediction
from mtt_tui.model.dataset import Dataset
from mtt_tui.model.errors import InputError, Problem
from mtt_tui.model.modes import Mode
from mtt_tui.reports.overview import Findings, findings
from mtt_tui.reports.rasa.of_run import write_requested_files
from mtt_tui.runs.effort import Spent, spending_recorded
from mtt_tui.runs.history import new_run_folder
from mtt_tui.runs.lock import writing_lock
from mtt_tui.runs.log import log_problems, run_log
from mtt_tui.runs.record import RunRecord, Training
from mtt_tui.runs.repeats import REPEATS
from mtt_tui.runs.runner import Runner, Task
from mtt_tui.runs.scored import NOT_RUN, InMemory, ScoredRun
from mtt_tui.runs.store import RunStore, answer_rows
from mtt_tui.text.display import counted, shown_path
from mtt_tui.text.secrets import redact, register_url_secrets
from mtt_tui.version import __version__
from mtt_tui.workflows.after_fix import store_after_fix, store_last_run
from mtt_tui.workflows.engines import Engines, open_engines
from mtt_tui.workflows.gates import Gates
from mtt_tui.workflows.job import Job, Listener
from mtt_tui.workflows.not_run import TestFile, tests_in
from mtt_tui.workflows.plan import RunPlan, plan_run, refuse_taken_folder
from mtt_tui.workflows.probing import Probing, require_probeable
from mtt_tui.workflows.report import write_reports
from mtt_tui.workflows.speaking import speak
from mtt_tui.workflows.stories import store_names, write_requested_story_files
from mtt_tui.workflows.trust import SetUp

log = logging.getLogger(__name__)

UNSAVED = "from an earlier run had no part in this one"


class AskingJob(Job):
    """A job that puts answers into a run."""

    gates = Gates()
    result: Findings | None = None
    in_memory = InMemory()
    spent_before = Spent()

    async def ask_and_report(
        self,
        runner: Runner,
        tasks: Sequence[Task],
        folder: Path,
        listener: Listener,
        engines: Engines | None = None,
        problems: Sequence[Problem] = (),
        options: RunOptions | None = None,
    ) -> None:
        """The caller holds the run's lock. The reports are written however the asking ends."""
        self.runner, self.folder = runner, folder
        with run_log(folder):
            log_problems(problems)
            log.info("asking about %d cases", len(tasks))
            listener.opened(folder)
            try:
                with spending_recorded(RunStore(folder), self.spent_before):
                    await self._ask(
                        runner, tasks, RunStore(folder), listener, engines, options or RunOptions()
                    )
            except Exception as error:
                log.error("stopped: %s", error)
                raise
            finally:
                self.runner = None
                self.report(folder, listener)

    async def _ask(
        self,
        runner: Runner,
        tasks: Sequence[Task],
        store: RunStore,
        listener: Listener,
        engines: Engines | None,
        options: RunOptions,
    ) -> None:
        budget, probes = Budget(options.budget), [options.explain, options.perturb].count(True)
        async with (engines or Engines(None, None)).watched() as changes:
            await runner.run(tasks, store.folder)
            if (times := options.repeat or 1) > 1:
                with budget.in_force(sharers=1 + probes):
                    await _repeat(runner, tasks, times, store, listener)
        if changes:
            log.warning("%s", " ".join(changes))
            store.save("model_changes", [*(store.load("model_changes") or ()), *changes])
        elif engines and runner.nlu_gate and probes:
            self.runner = None
            probing = Probing(ScoredRun.load(store.folder, ended=True), options, budget)
            probing.announce(listener)
            await probing.perform(engines, runner, listener, is_fresh=True)

    def report(self, folder: Path, listener: Listener) -> None:
        listener.progressed("Writing the reports", None)
        run = ScoredRun.load(folder, ended=True, in_memory=self.in_memory)
        self.in_memory.answers.clear()
        store_known(run)
        # Whoever sent a signal is waiting, and `mtt report` can make the analysis later.
        analyse = not self.stopped_by
        if analyse:
            store_nearest(run)
        if analyse and isinstance(self, NewRun):
            store_after_fix(run)
            store_last_run(run)
        self.result = findings(run, self.gates.results, analyse=analyse)
        run.store.save("summary", self.result.overview)
        write_reports(self.result, folder)
        # Rasa's files cannot say that they cover only part of the data, so an unfinished run writes none.
        if not run.unasked:
            view = self.result.rasa
            out = write_requested_files(run.store, view) if view else write_requested_story_files(run)
            self.result = replace(self.result, rasa_folder=out)
        log.info("ended: %s", self.result.overview["outcomes"])


@dataclass(frozen=True, slots=True)
class Prepared:
    plan: RunPlan
    gates: Gates


def prepare(options: RunOptions, listener: Listener, truth: Dataset | None = None) -> Prepared:
    """Plans the run, raising any error that can be found before an engine starts."""
    listener.progressed("Reading the truth file", None)
    # Probes that only a file asks for are passed over where they do not apply.
    flags, options = options, with_early_defaults(options)
    gates = Gates.read(options)
    options = replace(
        options, baseline=gates.baseline_folders, fail_if_worse=gates.folders_of("fail_if_worse")
    )
    if any(gate.metric.startswith("rasa.") for gate in gates.thresholds):
        options = replace(options, rasa_view=True)
    if any(gate.metric.startswith("robustness.") for gate in gates.thresholds):
        options = replace(options, perturb=True)
    if any(gate.metric.startswith("repeats.") for gate in gates.thresholds) and (options.repeat or 1) == 1:
        raise InputError("A gate on repeats needs them. Add --repeat 3.")
    plan = plan_run(options, truth)
    if flags.explain or flags.perturb:
        require_probeable(plan.spec.mode, flags)
    if options.has_gates:
        require_meant_model(plan.options)
    if stranded := stranded_edits(plan.spec.truth):
        folder, count = stranded
        command = f"mtt open {shlex.quote(shown_path(folder))}"
        message = f"{counted(count, 'unsaved edit')} {UNSAVED}. To save, press s in: {command}"
        plan = replace(
            plan, problems=(Problem("warning", message, shown_path(plan.spec.truth)), *plan.problems)
        )
    listener.found_problems(plan.problems)
    gates.require_comparable(plan.cases)
    return Prepared(plan, gates)


class NewRun(AskingJob):
    training_stands_in = False
    """Whether the training stories were taken, unasked, for test stories that were not found."""

    def __init__(self, options: RunOptions) -> None:
        super().__init__()
        self.options = options
        self.command = command_line()

    async def perform(self, listener: Listener) -> None:
        prepared = prepare(self.options, listener)
        prepared = replace(prepared, plan=await _spoken(prepared.plan, listener))
        plan = self.adapted(prepared.plan)
        # The folder is made last, so that an engine that cannot start leaves no empty run behind.
        async with open_engines(plan.spec, plan.training, listener.progressed, plan.bot) as engines:
            await self.carry_out(prepared, engines, listener)

    async def carry_out(self, prepared: Prepared, engines: Engines, listener: Listener) -> None:
        plan, self.gates = prepared.plan, prepared.gates
        if plan.stories and engines.domain:
            # A bot answers as usual for a name that it does not know, so a typing mistake would go unseen.
            unknown = tuple(unknown_names(plan.stories, engines.domain))
            listener.found_problems(unknown)
            plan = replace(plan, problems=plan.problems + unknown)
        folder = plan.options.out.absolute() if plan.options.out else new_run_folder(plan.spec.truth)
        folder.mkdir(parents=True, exist_ok=True)
        with writing_lock(folder):
            refuse_taken_folder(folder)
            store, training = RunStore(folder), _training(plan, engines)
            store.create(
                self._record(plan, engines, training), plan.cases, answers=answer_rows(plan.recorded)
            )
            record = store.record()
            # A read-only home must not stop a run. Its engine then has to be named again to resume it.
            with suppress(InputError):
                SetUp.of_run(record.spec, record.options).trust()
            if training:
                store.save("training", training)
            if engines.bot:
                store_names(store, engines.bot.domain)
            files = [each.as_json() for each in self.not_run(plan)]
            store.save(NOT_RUN, {"files": files, "training_stands_in": self.training_stands_in})
            self.created(store, plan)
            runner = engines.runner(plan.spec)
            self.in_memory = InMemory(plan.cases, runner.batched)
            for position, answers in enumerate(plan.recorded):
                if isinstance(answers.nlu, Prediction) and not answers.asr:
                    runner.batched[position] = answers.nlu
            tasks = (
                [] if plan.recorded else [Task(position, case) for position, case in enumerate(plan.cases)]
            )
            await self.ask_and_report(runner, tasks, folder, listener, engines, plan.problems, plan.options)

    def adapted(self, plan: RunPlan) -> RunPlan:
        """The plan that the engines are started from."""
        return plan

    def not_run(self, plan: RunPlan) -> list[TestFile]:
        own = {Mode.STORIES: "stories", Mode.CHAT: "test_cases"}.get(plan.spec.mode, "NLU data")
        return [each for each in tests_in(plan.spec.truth) if each.kind != own]

    def created(self, store: RunStore, plan: RunPlan) -> None:
        """The run exists, and nothing has been asked yet."""

    def _record(self, plan: RunPlan, engines: Engines, training: Training | None) -> RunRecord:
        return RunRecord(
            spec=plan.spec,
            started=datetime.now().astimezone().isoformat(),
            command=redact(self.command),
            options=plan.options.for_storing(),
            mtt_version=__version__,
            git_commit=git_commit(plan.spec.truth.parent),
            truth_digest=plan.truth_digest,
            nlu=engines.nlu_or_bot.info if engines.nlu_or_bot else None,
            asr=engines.asr.info if engines.asr else None,
            problems=plan.problems,
            in_training=plan.also_in(training.samples) if training else None,
        )


async def _repeat(
    runner: Runner, asked: Sequence[Task], times: int, store: RunStore, listener: Listener
) -> None:
    run = ScoredRun.load(store.folder, ended=True)
    repeats = replace(run.repeats, times=times)
    for task in asked:
        repeats.forget(task.position)
    try:
        await repeats.ask(runner, run.cases, run.answers, listener.progressed)
    finally:
        store.save(REPEATS, repeats.as_stored())


async def _spoken(plan: RunPlan, listener: Listener) -> RunPlan:
    unspoken = await speak(plan.spec, layered(plan.options).options, plan.cases, listener)
    return replace(plan, problems=(*plan.problems, *unspoken))


def _training(plan: RunPlan, engines: Engines) -> Training | None:
    """The samples that the engine says it learned from, else those that came with the truth file."""
    if engines.nlu is None:
        return None
    samples = engines.nlu.training_samples or (plan.training.cases if plan.training else None)
    listed = sorted(plan.training.lexicon.listed()) if plan.training else []
    return Training(tuple(samples), tuple(listed)) if samples else None


def command_line() -> str:
    for argument in sys.argv[1:]:
        register_url_secrets(argument)
    return redact(shlex.join(["mtt", *map(redact, sys.argv[1:])]))


def git_commit(folder: Path) -> str | None:
    try:
        git = subprocess.run(
            ["git", "rev-parse", "HEAD"], cwd=folder, capture_output=True, text=True, timeout=5
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    return git.stdout.strip() if git.returncode == 0 else None
