"""Reads and checks everything that a comparison of dialogue models needs, before any is loaded."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mtt_tui.config.options import RunOptions
from mtt_tui.experiments.core.folder import (
    SIZES_NAME,
    Place,
    files_by_place,
    model_files,
    read_ledger,
    read_sizes,
)
from mtt_tui.experiments.core.study import SCORE_NAME, CoreStudy, ModelFile
from mtt_tui.experiments.designs import comparison_cells
from mtt_tui.experiments.manifest import Cell, Manifest
from mtt_tui.experiments.nlu.plan import refuse_gates, shared_record
from mtt_tui.formats.rasa.project import find_test_stories
from mtt_tui.formats.stories.load import load_stories, story_cases
from mtt_tui.model.dataset import StorySet
from mtt_tui.model.errors import InputError
from mtt_tui.reports.rasa.folder import require_results_folder
from mtt_tui.runs.record import RunRecord
from mtt_tui.text.display import counted
from mtt_tui.workflows.plan import listed_errors


@dataclass(frozen=True, slots=True)
class CoreRequest:
    models: tuple[Path, ...]
    """Model files; or, `by_directory`, one folder from `train core`."""
    by_directory: bool
    options: RunOptions
    """With the stories as `truth`, and where Rasa's files go as `out`."""
    plot: bool = True
    jobs: int | None = None


@dataclass(frozen=True, slots=True)
class _Layout:
    models: dict[Cell, ModelFile]
    size_unit: str | None = None
    notes: tuple[str, ...] = ()


def plan_core_comparison(request: CoreRequest, command: str) -> tuple[Manifest, CoreStudy]:
    options = replace(request.options, out=request.options.out and request.options.out.absolute())
    _refuse_what_cannot_apply(options)
    layout = _of_directory(request.models) if request.by_directory else _of_files(request.models)
    stories = _test_stories(options.truth)
    cases = story_cases(stories)[: options.limit]
    options = replace(options, truth=stories.path)
    record = _record(stories, options, command)
    manifest = Manifest(
        kind="comparison",
        subject="core",
        title=f"Comparison of {', '.join(dict.fromkeys(cell.config for cell in layout.models))}",
        data=stories.path.absolute(),
        started=record.started,
        seed=None,
        score_name=SCORE_NAME,
        cells=tuple(layout.models),
        options=options.for_storing(),
        notes=(*layout.notes, *_story_notes(stories, len(cases), record)),
        skipped_rows=record.skipped_rows,
        file_options={"plot": request.plot},
        jobs=request.jobs,
    )
    models = {cell.name: model for cell, model in layout.models.items()}
    return manifest, CoreStudy(cases, models, record, layout.size_unit)


def _refuse_what_cannot_apply(options: RunOptions) -> None:
    for flag, given in (("--nlu-engine or --url", options.nlu_engine), ("--train", options.train)):
        if given:
            raise InputError(
                f"Each model of a comparison is run by the engine that made it. Leave out {flag}."
            )
    refuse_gates("comparison", options)
    if options.out:
        require_results_folder(options.out)


def _test_stories(path: Path | None) -> StorySet:
    stories = load_stories(path or find_test_stories(Path()))
    if not stories.stories:
        broken = listed_errors(stories.problems)
        raise InputError(f"holds no story to test. Name them with --stories.{broken}", stories.path)
    return stories


def _record(stories: StorySet, options: RunOptions, command: str) -> RunRecord:
    record = shared_record(stories, options, command)
    spec = replace(record.spec, limit=options.limit)
    return replace(record, spec=spec, options=replace(record.options, rasa_view=None))


def _story_notes(stories: StorySet, tested: int, record: RunRecord) -> Iterator[str]:
    if tested < len(stories.stories):
        yield f"Only the first {tested:,} of {len(stories.stories):,} stories were tested."
    if record.skipped_rows:
        yield f"Left out {counted(record.skipped_rows, 'unreadable story', 'unreadable stories')}."


def _of_files(paths: Sequence[Path]) -> _Layout:
    for path in paths:
        if not path.is_file():
            raise InputError(
                "no such model file. For a folder of runs, add --evaluate-model-directory.", path
            )
    paths = list(dict.fromkeys(paths))
    names = [path.name for path in paths]
    names = names if len(set(names)) == len(names) else list(map(str, paths))
    cells = [replace(cell, label=cell.config) for cell in comparison_cells(names, [{0: 0}])]
    return _Layout({cell: ModelFile.at(path) for cell, path in zip(cells, paths, strict=True)})


def _of_directory(paths: Sequence[Path]) -> _Layout:
    if len(paths) != 1:
        raise InputError("--evaluate-model-directory takes one folder. Name it with -m.")
    folder = paths[0]
    if not model_files(folder):
        raise InputError(
            "holds no model such as run_1/NAME__percentage__0.tar.gz. Make them with"
            " `mtt train core -c a.yml b.yml --out FOLDER`.",
            folder,
        )
    files, ledger = files_by_place(folder), read_ledger(folder)
    runs, percentages = sorted({each.run for each in files}), sorted({each.percentage for each in files})
    sizes, unit = read_sizes(folder, percentages), "stories"
    notes: tuple[str, ...] = ()
    if sizes is None:
        sizes, unit = {each: 100 - each for each in percentages}, "stories, in % of all"
        notes = (
            f"{SIZES_NAME} is missing or does not fit the models, so sizes are percentages of the stories.",
        )
    models = {}
    # A run or a percentage that a config lacks is a failed cell, so that the others keep their places.
    for cell in comparison_cells(sorted({each.config for each in files}), [sizes] * runs[-1]):
        place = Place(cell.config, cell.round, cell.percentage)
        name = files.get(place, place.file(".tar.gz"))
        failure = ledger[name].failure if name in ledger else ""
        absence = (
            f"It could not be trained. {failure}"
            if failure
            else f"It is not in {folder}: finish the training."
        )
        models[cell] = ModelFile.at(folder / name, absence)
    return _Layout(models, unit, notes)
