"""Root causes in an experiment, whose models were not kept."""

from pathlib import Path

from mtt_tui.config.options import RunOptions
from mtt_tui.diagnosis.root_causes.finding import as_stored, stored
from mtt_tui.engines.base import EngineContext
from mtt_tui.engines.pipelines import DEFAULT_PIPELINE, RasaAccess
from mtt_tui.engines.registry import opened
from mtt_tui.engines.training import trainer_of
from mtt_tui.experiments.manifest import Cell, Manifest
from mtt_tui.experiments.nlu.study import NluStudy
from mtt_tui.model.annotations import Json
from mtt_tui.runs.history import POOLED_NAME, experiment_of, run_within
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.workflows.engines import Engines
from mtt_tui.workflows.explain import Explain
from mtt_tui.workflows.job import Listener
from mtt_tui.workflows.probing import Probing, keep_probed


def explaining(folder: Path, flags: RunOptions, *, tries: bool = False) -> Explain:
    """The job that explains this run, of whichever kind it is."""
    return (
        ExplainCells(run_within(folder), flags)
        if experiment_of(folder)
        else Explain(folder, flags, tries=tries)
    )


class ExplainCells(Explain):
    """Only the baseline trains the same model again, so only its folds are probed."""

    async def probe(self, run: ScoredRun, wanted: RunOptions, listener: Listener) -> None:
        folder, explain_only = run.folder.absolute().parent, RunOptions(explain=True, budget=wanted.budget)
        study, cells = NluStudy.load(folder), Manifest.load(folder).cells
        if run.folder.name != POOLED_NAME:
            cell = next(cell for cell in cells if cell.name == run.folder.name)
            await self._probe_cell(run, study, cell, wanted, listener)
            return
        findings, probes = dict[int, Json](), 0
        place = {
            at: index for index, at in enumerate(sorted(at for each in study.rounds for at in each.test))
        }
        for cell in cells:
            await self._probe_cell(
                fold := ScoredRun.load(folder / cell.name), study, cell, explain_only, listener
            )
            explanation, tested = stored(fold, "explanation"), study.rounds[cell.round - 1].test
            findings |= {place[tested[int(at)]]: each for at, each in explanation["cases"].items()}
            probes += explanation["probes"]
        keep_probed(run, {"explanation": as_stored(findings, probes)})

    async def _probe_cell(
        self, run: ScoredRun, study: NluStudy, cell: Cell, wanted: RunOptions, listener: Listener
    ) -> None:
        probing, pipeline, data = (
            Probing(run, wanted, self.budget),
            study.pipeline(cell),
            study.training(cell),
        )
        if pipeline.kind != DEFAULT_PIPELINE.kind:
            probing.conclude_without_probes()
            return
        listener.progressed(f"Training {cell.label} again", None)
        engine = trainer_of(pipeline, RasaAccess()).engine(EngineContext(data.language, data))
        async with opened(engine):
            if not run.record.nlu or engine.info.model != run.record.nlu.model:
                probing.conclude_without_probes()
                return
            engines = Engines(engine, None)
            await probing.perform(engines, engines.runner(run.record.spec), listener, is_fresh=False)
