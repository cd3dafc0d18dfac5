"""Cross-validating and comparing, as jobs: plan, work through the cells, report."""

from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

from mtt_tui.config.layers import with_early_defaults
from mtt_tui.config.options import RunOptions
from mtt_tui.config.spec import EngineSpec
from mtt_tui.engines.pipelines import RasaAccess
from mtt_tui.engines.rasa.installation import find_rasa
from mtt_tui.engines.registry import abilities_of
from mtt_tui.engines.training import trainer_of
from mtt_tui.experiments.cell_runner import CellRunner, connect_cluster, default_jobs
from mtt_tui.experiments.cells import CellHandler
from mtt_tui.experiments.core.plan import CoreRequest, plan_core_comparison
from mtt_tui.experiments.core.study import CoreCells, CoreStudy
from mtt_tui.experiments.experiment import Experiment
from mtt_tui.experiments.manifest import ExperimentRequest, ExperimentStatus, Kind, Manifest
from mtt_tui.experiments.nlu.plan import plan_experiment, rasa_access, refuse_gates, with_its_engine
from mtt_tui.experiments.nlu.pooling import discard_pooled_run
from mtt_tui.experiments.nlu.study import NluCells, NluStudy
from mtt_tui.experiments.report import ExperimentResult, Study, conclude, load_study
from mtt_tui.formats.reading import read_as
from mtt_tui.model.errors import InputError, Problem
from mtt_tui.runs.history import new_run_folder
from mtt_tui.runs.lock import writing_lock
from mtt_tui.runs.log import run_log
from mtt_tui.workflows.gates import Gates
from mtt_tui.workflows.job import Job, Listener
from mtt_tui.workflows.run import command_line
from mtt_tui.workflows.trust import NOT_TRUSTED, SetUp


class ExperimentJob(Job):
    result: ExperimentResult | None = None
    _cells: CellRunner | None = None

    def pause(self, paused: bool) -> None:
        if self._cells:
            self._cells.pause(paused)

    async def begin(
        self,
        manifest: Manifest,
        study: Study,
        subject: CellHandler,
        cluster: Any,
        gates: Gates,
        listener: Listener,
    ) -> None:
        folder = new_run_folder(manifest.data)
        with writing_lock(folder):
            study.save(folder)
            manifest.save(folder)
            with suppress(InputError):
                set_up_of(Manifest.load(folder), study).trust()
            await self.conduct(folder, manifest, subject, cluster, listener)
            listener.progressed("Writing the reports", None)
            self.result = conclude(folder, manifest, study, gates)

    async def conduct(
        self, folder: Path, manifest: Manifest, subject: CellHandler, cluster: Any, listener: Listener
    ) -> None:
        """The caller holds the folder's lock."""
        self.folder = folder
        activity = "Training and testing" if manifest.subject == "nlu" else "Testing"
        self._cells = runner = CellRunner(folder, manifest.cells, subject, listener.progressed, activity)
        jobs = manifest.jobs or default_jobs(subject, cluster)
        with run_log(folder):
            listener.opened(folder)
            try:
                await runner.run(jobs, cluster)
            finally:
                listener.found_problems([Problem("warning", text) for text in runner.warnings])


class _NewExperiment(ExperimentJob):
    kind: ClassVar[Kind]

    def __init__(self, request: ExperimentRequest) -> None:
        super().__init__()
        self.request, self.command = request, command_line()

    async def perform(self, listener: Listener) -> None:
        listener.progressed("Reading the data", None)
        refuse_gates(self.kind, self.request.options)
        options = with_early_defaults(replace(self.request.options, truth=self.request.data))
        if self.kind == "comparison":
            # The gates of mtt.toml are for whatever has one result.
            options = replace(options, fail_under=None, fail_over=None, baseline=None, fail_if_worse=None)
        gates = Gates.read(options)
        request = replace(
            self.request,
            options=replace(
                options, baseline=gates.baseline_folders, fail_if_worse=gates.folders_of("fail_if_worse")
            ),
        )
        with read_as(options):
            plan = plan_experiment(self.kind, request, self.command)
        manifest, study = plan.manifest, plan.study
        listener.found_problems(study.record.problems)
        gates.require_comparable(study.data.cases)
        access = rasa_access(request.options, request.swap_server_model)
        subject = _ready_subject(study, manifest, ExperimentStatus(), access, request.scheduler)
        with ExitStack() as stack:
            cluster = await connect_cluster(request.scheduler, stack, listener)
            await self.begin(manifest, study, subject, cluster, gates, listener)


class CrossValidation(_NewExperiment):
    kind = "cross-validation"


class Comparison(_NewExperiment):
    kind = "comparison"


class CoreComparison(ExperimentJob):
    """Tests dialogue models that are already trained."""

    def __init__(self, request: CoreRequest) -> None:
        super().__init__()
        self.request, self.command = request, command_line()

    async def perform(self, listener: Listener) -> None:
        listener.progressed("Reading the stories", None)
        with read_as(with_early_defaults(self.request.options)):
            manifest, study = plan_core_comparison(self.request, self.command)
        listener.found_problems(study.record.problems)
        subject = _ready_subject(
            study, manifest, ExperimentStatus(), rasa_access(self.request.options, False), None
        )
        await self.begin(manifest, study, subject, None, Gates(), listener)


class ResumeExperiment(ExperimentJob):
    """Does the cells that are not finished. A cluster, and leave to swap a server's model, are given anew."""

    def __init__(
        self,
        folder: Path,
        flags: RunOptions | None = None,
        *,
        jobs: int | None = None,
        scheduler: str | None = None,
        swap_server_model: bool = False,
    ) -> None:
        super().__init__()
        self.experiment_folder, self.flags = folder, flags or RunOptions()
        self.jobs, self.scheduler, self.swap_server_model = jobs, scheduler, swap_server_model

    async def perform(self, listener: Listener) -> None:
        folder = self.experiment_folder
        listener.progressed("Reading the experiment", None)
        with writing_lock(folder), ExitStack() as stack:
            manifest = Manifest.load(folder)
            study = load_study(folder, manifest)
            manifest = replace(manifest, jobs=self.jobs or manifest.jobs)
            refuse_gates(manifest.kind, self.flags)
            gates = Gates.read(self.flags if self.flags.has_gates else manifest.options)
            set_up, is_named = set_up_of(manifest, study), self.flags.rasa or self.flags.nlu_engine
            has_work = not Experiment.load(folder, ended=True).finished
            if has_work and set_up.engines and not (set_up.is_trusted or is_named):
                raise InputError(
                    f"This experiment {NOT_TRUSTED}, so its engine is not started unasked. If you trust its"
                    " configs or models, name the engine again: --rasa rasa, or --nlu-engine NAME.",
                    folder,
                )
            options = self.flags.over(set_up.safe_options)
            access = rasa_access(options, self.swap_server_model)
            if has_work and isinstance(study, NluStudy):
                study = with_its_engine(study, options)
            subject = _ready_subject(study, manifest, ExperimentStatus.load(folder), access, self.scheduler)
            cluster = await connect_cluster(self.scheduler, stack, listener)
            if has_work:
                discard_pooled_run(folder)
            await self.conduct(folder, manifest, subject, cluster, listener)
            listener.progressed("Writing the reports", None)
            self.result = conclude(folder, manifest, study, gates)


def set_up_of(manifest: Manifest, study: Study) -> SetUp:
    """Rasa imports what a config names, and runs the code in a model."""
    if isinstance(study, CoreStudy):
        engines = {f"rasa, {name}": str(model.path) for name, model in study.models.items() if model.is_rasas}
    else:
        foreign = (
            each for each in study.pipelines if not abilities_of("nlu", EngineSpec(each.kind)).runs_here
        )
        engines = {f"{each.kind}, {each.name}": each.text for each in foreign}
    return SetUp(manifest.options, engines)


def _ready_subject(
    study: Study, manifest: Manifest, status: ExperimentStatus, access: RasaAccess, scheduler: str | None
) -> CellHandler:
    """Refuses, before any work, if a cell that is still to do lacks what it needs."""
    cells = [cell for cell in manifest.cells if not status.of(cell.name).finished]
    if isinstance(study, CoreStudy):
        if scheduler or access.url:
            raise InputError(
                "These models are tested on this machine. Leave out --scheduler and --nlu-engine."
            )
        if any(model.is_rasas and model.path.exists() for model in (study.models[c.name] for c in cells)):
            find_rasa(access.executable)
        return CoreCells(study, access)
    for pipeline in dict.fromkeys(map(study.pipeline, cells)):
        # What a cluster's workers have installed, only they can tell.
        if (trainer := trainer_of(pipeline, access)).shares_server or not scheduler:
            trainer.require_ready()
    return NluCells(study, access)
