"""A lesson in the run's training files: what they would then hold, and saving that."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from mtt_tui.engines.registry import nlu_abilities
from mtt_tui.fixes.change_list import Lesson, SampleChange
from mtt_tui.fixes.taught import identity
from mtt_tui.fixes.truth_file import local_copy, local_truth
from mtt_tui.fixes.truth_saving import free_name
from mtt_tui.fixes.workspace import FileChange, SavePart, SavePlan, content_change, file_change
from mtt_tui.formats.load import load_dataset
from mtt_tui.formats.mix.rewrite import format_samples
from mtt_tui.formats.rasa.yaml_writer import format_rasa_yaml, is_writable
from mtt_tui.formats.reading import read_as
from mtt_tui.formats.registry import format_of
from mtt_tui.formats.rewriting import NewContent, as_held, rewritten
from mtt_tui.model.cases import Case, numbered
from mtt_tui.model.dataset import Dataset, combined
from mtt_tui.model.errors import InputError
from mtt_tui.runs.scored import ScoredRun


class _Taught(NamedTuple):
    dataset: Dataset
    rows: list[SampleChange]
    contents: list[NewContent] | None
    """`None` where its files cannot take the rows."""
    losses: list[str]


def training_with(run: ScoredRun, lesson: Lesson) -> Dataset:
    """Ordered as the saved files will be, so that the next run gets the model that was tried."""
    data = combined([each.dataset for each in _taught(run, lesson)])
    return replace(data, cases=tuple(case for case in data.cases if not case.excluded))


def plan_saving(run: ScoredRun, lesson: Lesson) -> SavePlan:
    """What the training files cannot take, or all if there are none, goes to a new file to import."""
    taught = list(_taught(run, lesson))
    files = [
        content_change(content, each.rows if not number else ())
        for each in taught
        for number, content in enumerate(each.contents or ())
    ]
    left = [row for each in taught if each.contents is None for row in each.rows] if taught else lesson.rows
    note = ""
    if left:
        files.append(_to_import(run, left))
        note = f"Import {files[-1].path.name} into the engine's training data."
        if any(not old.deleted for old, _ in left):
            note += " It holds samples as they should be: take their old forms out yourself."
    parts = [*(SavePart(change, {}) for change in files), SavePart(None, {"kind": "lessons_saved"})]
    return SavePlan(files, note, parts, tuple(loss for each in taught for loss in each.losses))


def _taught(run: ScoredRun, lesson: Lesson) -> Iterator[_Taught]:
    spec, unfound = run.record.spec, {identity(old): old for old, _ in lesson.changed}
    wanted = {(identity(old), old.excluded): new for old, new in lesson.changed}
    paths = dict.fromkeys(local_copy(run, path) for path in filter(None, (spec.train, *spec.more_train)))
    for number, path in enumerate(paths):
        with read_as(run.record.options):
            dataset = load_dataset(path)
            # An edit of the truth may have given an excluded sample its new labels already.
            wanted |= {
                (identity(as_held(new, dataset)[0]), True): new
                for old, new in lesson.changed
                if old.excluded and not new.excluded
            }
            changes = {
                index: (case, replace(case, **{name: getattr(new, name) for name in _TAUGHT_FIELDS}))
                for index, case in enumerate(dataset.cases)
                if (new := wanted.get((identity(case), case.excluded)))
            }
            # A save that was cut short may have made a change already.
            present = set(map(identity, dataset.cases))
            for old, new in lesson.changed:
                if new.deleted or not present.isdisjoint((identity(old), identity(as_held(new, dataset)[0]))):
                    unfound.pop(identity(old), None)
            yield _revised(dataset, changes, lesson.added if not number else ())
    for old in unfound.values() if paths else ():
        remedy = "Take that change back, or run again."
        raise InputError(
            f"the sample {old.text[:60]!r} is no longer in the training data. {remedy}", next(iter(paths))
        )


_TAUGHT_FIELDS = ("text", "intent", "entities", "excluded", "deleted")


def _revised(dataset: Dataset, changes: dict[int, SampleChange], new_cases: tuple[Case, ...]) -> _Taught:
    present = {identity(case) for case in dataset.cases if not case.excluded}
    held = [as_held(case, dataset) for case in (*(new for _, new in changes.values()), *new_cases)]
    changes = {at: (old, new) for (at, (old, _)), (new, _) in zip(changes.items(), held, strict=False)}
    added = [case for case, _ in held[len(changes) :] if identity(case) not in present]
    rows = Lesson("", tuple(added), tuple(changes.values())).rows
    losses = [f"{format_of(dataset).title} cannot hold {what}." for _, lost in held for what in lost]
    try:
        contents, _, read = rewritten(dataset, changes, added) if rows else ([], [], dataset)
    except InputError as error:
        cases = (*(changes.get(index, (case, case))[1] for index, case in enumerate(dataset.cases)), *added)
        in_memory = replace(dataset, cases=numbered(case for case in cases if not case.deleted))
        return _Taught(in_memory, rows, None, [f"{dataset.path.name} cannot take these changes: {error}"])
    return _Taught(read, rows, contents, list(dict.fromkeys(losses)))


def _to_import(run: ScoredRun, rows: list[SampleChange]) -> FileChange:
    spec, cases = run.record.spec, [new for _, new in rows if not new.deleted]
    for_mix = nlu_abilities(spec).takes_trsx
    path = free_name(local_truth(run), ".trsx" if for_mix else ".yml", "new-samples", plain_first=False)
    if for_mix:
        placed = (
            as_held(case, Dataset(Path(), "trsx", (), language=spec.scoring.language))[0] for case in cases
        )
        text = format_samples(placed, spec.scoring.language or "en-US")
    else:
        text = format_rasa_yaml(cases)
        rows = [(old, new) for old, new in rows if is_writable(new)]
    change = file_change(path, None, text)
    assert change
    return replace(change, rows=tuple(rows), like=local_truth(run))
