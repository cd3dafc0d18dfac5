"""Reads and checks everything that an NLU experiment needs, before any training starts."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from datetime import datetime

from mtt_tui.config.engine_choice import choose_engine
from mtt_tui.config.layers import Layers, layered
from mtt_tui.config.options import RunOptions
from mtt_tui.config.resolve import resolve, resolve_stories
from mtt_tui.config.spec import EngineSpec
from mtt_tui.engines.pipelines import Pipeline, RasaAccess, choose_pipelines
from mtt_tui.engines.registry import abilities_of
from mtt_tui.engines.settings import read_settings
from mtt_tui.engines.training import trainer_class
from mtt_tui.experiments import designs
from mtt_tui.experiments.manifest import ExperimentRequest, Kind, Manifest
from mtt_tui.experiments.nlu.study import SCORE_NAME, NluStudy
from mtt_tui.formats.load import load_dataset
from mtt_tui.model.dataset import Dataset, StorySet
from mtt_tui.model.errors import InputError
from mtt_tui.model.modes import Mode
from mtt_tui.reports.rasa.folder import require_results_folder
from mtt_tui.runs.record import RunRecord
from mtt_tui.text.display import counted
from mtt_tui.text.language import language_code
from mtt_tui.text.secrets import MASK
from mtt_tui.version import __version__
from mtt_tui.workflows.plan import adjmap_warnings, as_the_project_says, listed_errors
from mtt_tui.workflows.run import git_commit


@dataclass(frozen=True, slots=True)
class ExperimentPlan:
    manifest: Manifest
    study: NluStudy


def plan_experiment(kind: Kind, request: ExperimentRequest, command: str) -> ExperimentPlan:
    options = replace(request.options, truth=request.data, out=request.out and request.out.absolute())
    _refuse_what_cannot_apply(kind, options)
    pipelines = _pipelines(kind, request, _chosen_engine(options))
    whole = load_dataset(request.data)
    record = shared_record(whole, options, command)
    data = replace(
        whole,
        path=whole.path.absolute(),
        cases=tuple(case for case in whole.cases if not case.excluded),
        language=record.spec.scoring.language,
    )
    design, title = _design(kind, request, data, [pipeline.name for pipeline in pipelines])
    manifest = Manifest(
        kind=kind,
        title=title,
        data=data.path,
        started=record.started,
        seed=request.seed,
        score_name=SCORE_NAME,
        cells=design.cells,
        options=options.for_storing(),
        notes=(*design.notes, *_data_notes(whole, data, record)),
        left_out=design.left_out,
        skipped_rows=record.skipped_rows,
        file_options=asdict(request.files) if request.files else {},
        jobs=request.jobs,
    )
    return ExperimentPlan(manifest, NluStudy(data, tuple(pipelines), design.rounds, record))


def rasa_access(options: RunOptions, allow_swap: bool) -> RasaAccess:
    if MASK in (options.nlu_engine or ""):
        raise InputError("This experiment's --nlu-engine held a secret, which was not stored. Give it again.")
    engine = _chosen_engine(options)
    if not engine or engine.kind != "rasa":
        engine = choose_engine("nlu", _layers(replace(options, nlu_engine="rasa")))
        # A server that mtt.toml merely calls "rasa" was not asked for.
        return RasaAccess(engine.settings.get("rasa"))
    from mtt_tui.engines.rasa.connection import RasaEngine

    settings = read_settings(engine, RasaEngine.SETTINGS, RasaEngine.TARGET)
    return RasaAccess(settings["rasa"], settings["url"], allow_swap, settings)


def with_its_engine(study: NluStudy, options: RunOptions) -> NluStudy:
    """A stored study names an engine that takes no config, but does not hold its settings."""
    first = study.pipelines[0]
    if first.is_config:
        return study
    engine = _chosen_engine(options)
    if not engine or (named := Pipeline.of_engine(engine)) != first:
        raise InputError(f"This experiment trains {first.text}. Name that with --nlu-engine.")
    return replace(study, pipelines=(named,))


def refuse_gates(kind: Kind, options: RunOptions) -> None:
    if kind == "comparison" and options.has_gates:
        raise InputError("A comparison has no single result for a gate to check. Leave the gates out.")


def _layers(options: RunOptions) -> Layers:
    """A config file lends its scoring options and named engines. What is trained, the experiment says."""
    layers = layered(replace(options, mode=Mode.NLU, nlu_engine=options.nlu_engine or "local"))
    unused = replace(layers.options, train=None, model=None, limit=None, excluded_only=None)
    return replace(layers, options=unused)


def _chosen_engine(options: RunOptions) -> EngineSpec | None:
    engine = choose_engine("nlu", _layers(options)) if options.nlu_engine else None
    # A chat model's requests cost money, which an experiment does not count.
    if engine and (
        not trainer_class(replace(engine, target=None)) or abilities_of("nlu", engine).is_prompted
    ):
        raise InputError(
            f'mtt cannot train the engine "{engine.title}". Use --nlu-engine local for the built-in baseline,'
            " or give a Rasa config with -c."
        )
    return engine


def _refuse_what_cannot_apply(kind: Kind, options: RunOptions) -> None:
    given = {"--train": options.train, "--limit": options.limit, "-eo": options.excluded_only}
    for flag in filter(given.get, given):
        raise InputError(f"A {kind} makes its own training and test sets from the data. Leave out {flag}.")
    refuse_gates(kind, options)
    if options.out:
        require_results_folder(options.out)


def _pipelines(kind: Kind, request: ExperimentRequest, engine: EngineSpec | None) -> list[Pipeline]:
    pipelines = choose_pipelines(request.configs, engine)
    if kind == "cross-validation" and len(pipelines) > 1:
        raise InputError(f"A cross-validation takes one config, not {len(pipelines)}. Compare them instead.")
    return pipelines


def shared_record(data: Dataset | StorySet, options: RunOptions, command: str) -> RunRecord:
    layers = _layers(options)
    spec = (
        as_the_project_says(resolve(layers, data), data)
        if isinstance(data, Dataset)
        else resolve_stories(layers, data)
    )
    spec = replace(spec, nlu=EngineSpec("experiment"), train=None)
    return RunRecord(
        spec=spec,
        started=datetime.now().astimezone().isoformat(),
        command=command,
        # Without an engine, so that no other model's answers can be put into a cell's run.
        options=replace(options, nlu_engine=None, model=None, out=None, rasa_view=True).for_storing(),
        mtt_version=__version__,
        git_commit=git_commit(spec.truth.parent),
        truth_digest=data.digest,
        problems=data.problems + layers.problems + adjmap_warnings(spec),
    )


def _design(
    kind: Kind, request: ExperimentRequest, data: Dataset, configs: Sequence[str]
) -> tuple[designs.Design, str]:
    language = language_code(data.language)
    try:
        if kind == "cross-validation":
            design = designs.cross_validation(data.cases, configs[0], request.folds, request.seed, language)
            return design, f"{request.folds}-fold cross-validation of {configs[0]}"
        design = designs.comparison(
            data.cases, configs, request.runs, request.percentages, request.seed, language
        )
        return design, f"Comparison of {', '.join(configs)}"
    except InputError as error:
        raise InputError(f"{error}{listed_errors(data.problems)}", request.data) from None


def _data_notes(whole: Dataset, used: Dataset, record: RunRecord) -> list[str]:
    counts = {
        "excluded sample": len(whole.cases) - len(used.cases),
        "exact duplicate": whole.duplicates_dropped,
        "unreadable row": record.skipped_rows,
    }
    return [f"Left out {counted(count, noun)}." for noun, count in counts.items() if count]
