"""A lesson in the run's training files: what they would then hold, and saving that."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple, Self

from mtt_tui.config.options import RunOptions
from mtt_tui.engines.registry import nlu_abilities
from mtt_tui.fixes.lesson import Lesson, SampleChange
from mtt_tui.fixes.set_up_files import set_up_changes
from mtt_tui.fixes.taught import identity
from mtt_tui.fixes.truth_file import local_copy, local_truth
from mtt_tui.fixes.workspace import FileChange, SavePart, SavePlan, content_change, file_change, free_name
from mtt_tui.formats.load import load_dataset
from mtt_tui.formats.mix.rewrite import format_samples
from mtt_tui.formats.rasa.yaml_writer import format_rasa_yaml, is_writable
from mtt_tui.formats.reading import read_as
from mtt_tui.formats.registry import format_of
from mtt_tui.formats.rewriting import NewContent, Revision, as_held, rewritten
from mtt_tui.model.annotations import Annotation
from mtt_tui.model.cases import Case, numbered
from mtt_tui.model.dataset import Dataset, Entry, Lexicon, combined
from mtt_tui.model.errors import InputError
from mtt_tui.runs.scored import ScoredRun

_MOST_ODD = 20


class _Changes(NamedTuple):
    """What a lesson comes to in one set of training data, as its format can hold it."""

    dataset: Dataset
    changed: dict[int, SampleChange]
    added: list[Case]
    entries: list[Entry]
    losses: list[str]

    @property
    def rows(self) -> list[SampleChange]:
        return Lesson("", tuple(self.added), tuple(self.changed.values())).rows

    @property
    def in_memory(self) -> Dataset:
        data = self.dataset
        cases = (*(self.changed.get(at, (case, case))[1] for at, case in enumerate(data.cases)), *self.added)
        kept = numbered(case for case in cases if not case.deleted)
        return replace(data, cases=kept, lexicon=data.lexicon.plus(self.entries))

    def written(self) -> Revision:
        """Raises `InputError` if the files cannot take them."""
        if not (self.rows or self.entries):
            return Revision([], [], self.dataset)
        return rewritten(self.dataset, self.changed, self.added, self.entries)

    def as_far_as_written(self) -> tuple["_Changes", list[NewContent]]:
        """A few odd texts, which the format would read as markup, do not keep the other new samples out."""
        try:
            return self, self.written().contents
        except InputError:
            odd = list(islice(self._unwritable(self.added), _MOST_ODD + 1))
            if not 0 < len(odd) < min(len(self.added), _MOST_ODD + 1):
                raise
        losses = [
            f"{format_of(self.dataset).title} cannot hold {case.text[:60]!r}: it is left out." for case in odd
        ]
        rest = self._replace(
            added=[case for case in self.added if case not in odd], losses=losses + self.losses
        )
        return rest, rest.written().contents

    def _unwritable(self, cases: list[Case]) -> Iterator[Case]:
        try:
            rewritten(self.dataset, {}, cases)
        except InputError:
            if len(cases) < 2:
                yield from cases
            else:
                yield from self._unwritable(cases[: len(cases) // 2])
                yield from self._unwritable(cases[len(cases) // 2 :])


class Elsewhere(NamedTuple):
    """Where samples go that no training file can take: a new file to import."""

    beside: Path
    for_mix: bool
    language: str | None


class TrainingFiles:
    """Training data as it is now."""

    def __init__(self, paths: Iterable[Path], options: RunOptions, elsewhere: Elsewhere) -> None:
        self._options, self._elsewhere = options, elsewhere
        with read_as(options):
            self.datasets = list(map(load_dataset, dict.fromkeys(paths)))

    @classmethod
    def of(cls, run: ScoredRun) -> Self:
        spec = run.record.spec
        paths = (local_copy(run, path) for path in filter(None, (spec.train, *spec.more_train)))
        elsewhere = Elsewhere(local_truth(run), nlu_abilities(spec).takes_trsx, spec.scoring.language)
        return cls(paths, run.record.options, elsewhere)

    def taught(self, lesson: Lesson) -> Dataset:
        """Quick, since new samples simply go last."""
        return _for_training([each.in_memory for each in self._changes(lesson)])

    def as_saved(self, lesson: Lesson) -> Dataset:
        """Ordered as the saved files will be, so that the next run gets the model that was tried."""
        datasets = []
        for each in self._changes(lesson):
            try:
                with read_as(self._options):
                    datasets.append(each.written().dataset)
            except InputError:
                datasets.append(each.in_memory)
        return _for_training(datasets)

    def plan(self, lesson: Lesson) -> SavePlan:
        """What the training files cannot take, or all if there are none, goes to a new file to import."""
        files, losses, notes = list[FileChange](), list[str](), list[str]()
        left = [] if self.datasets else lesson.rows
        for whole in self._changes(lesson):
            try:
                each, contents = whole.as_far_as_written()
            except InputError as error:
                left += whole.rows
                losses.append(f"{whole.dataset.path.name} cannot take these changes: {error}")
                continue
            files += [content_change(new, () if at else each.rows) for at, new in enumerate(contents)]
            losses += each.losses
            notes += _notes(each)
        if left:
            files.append(_to_import(self._elsewhere, left))
            notes.append(f"Import {files[-1].path.name} into the engine's training data.")
            if any(not old.deleted for old, _ in left):
                notes.append("It holds samples as they should be: take their old forms out yourself.")
        return SavePlan(files, " ".join(notes), [SavePart(change, {}) for change in files], tuple(losses))

    def _changes(self, lesson: Lesson) -> Iterator[_Changes]:
        unfound = {identity(old): old for old, _ in lesson.changed}
        wanted = {(identity(old), old.excluded): new for old, new in lesson.changed}
        for number, dataset in enumerate(self.datasets):
            # An edit of the truth may have given an excluded sample its new labels already.
            wanted |= {
                (identity(as_held(new, dataset)[0]), True): new
                for old, new in lesson.changed
                if old.excluded and not new.excluded
            }
            changes = {
                index: (case, replace(case, **{name: getattr(new, name) for name in _TAUGHT_FIELDS}))
                for index, case in enumerate(dataset.cases if wanted else ())
                if (new := wanted.get((identity(case), case.excluded)))
            }
            # A save that was cut short may have made a change already.
            present = set(map(identity, dataset.cases)) if wanted else set()
            for old, new in lesson.changed:
                if new.deleted or not present.isdisjoint((identity(old), identity(as_held(new, dataset)[0]))):
                    unfound.pop(identity(old), None)
            yield _as_held(dataset, changes, Lesson("") if number else lesson)
        for old in unfound.values() if self.datasets else ():
            remedy = "Take that change back, or run again."
            raise InputError(
                f"the sample {old.text[:60]!r} is no longer in the training data. {remedy}",
                self.datasets[0].path,
            )


def plan_saving(run: ScoredRun, lesson: Lesson, truth: Path) -> SavePlan:
    plan = TrainingFiles.of(run).plan(lesson) if lesson.rows or lesson.entries else SavePlan([], "", [])
    set_up = set_up_changes(run, truth, lesson)
    parts = [*plan.parts, *(SavePart(change, {}) for change in set_up)]
    return replace(plan, files=plan.files + set_up, parts=[*parts, SavePart(None, {"kind": "lessons_saved"})])


def listing_lexicon(run: ScoredRun) -> Lexicon:
    """That of the file which takes new samples, if mtt can add to its dictionaries."""
    with suppress(InputError):
        if run.training and run.training.listed and (datasets := TrainingFiles.of(run).datasets):
            return _listing(datasets[0])
    return Lexicon()


def _listing(dataset: Dataset) -> Lexicon:
    return dataset.lexicon if format_of(dataset).append_entries else Lexicon()


def _for_training(datasets: list[Dataset]) -> Dataset:
    data = combined(datasets)
    return replace(data, cases=tuple(case for case in data.cases if not case.excluded))


_TAUGHT_FIELDS = ("text", "intent", "entities", "excluded", "deleted")


def _as_held(dataset: Dataset, changes: dict[int, SampleChange], new: Lesson) -> _Changes:
    """A sample's new value of a list entity goes into that list too, as it would in Mix."""
    lexicon, marks_only = _listing(dataset), format_of(dataset).markup == "words"
    wanted = [(Annotation(name, canonical=value), literal) for name, literal, value in new.entries]
    wanted += [
        (e, case.text[e.start : e.end])
        for case in new.added
        for e in case.entities or ()
        if e.end is not None
    ]
    entries = {(e.dictionary, e.literal.casefold()): e for w in wanted[::-1] if (e := lexicon.entry_for(*w))}
    samples = [_without_known_values(case, lexicon) if marks_only else case for case in new.added]
    held = [as_held(case, dataset) for case in (*(case for _, case in changes.values()), *samples)]
    changes = {at: (old, case) for (at, (old, _)), (case, _) in zip(changes.items(), held, strict=False)}
    texts = {case.text for case, _ in held}
    present = {identity(case) for case in dataset.cases if case.text in texts and not case.excluded}
    distinct = {identity(case): case for case, _ in held[len(changes) :]}
    added = [case for key, case in distinct.items() if key not in present]
    losses = (f"{format_of(dataset).title} cannot hold {what}." for _, lost in held for what in lost)
    return _Changes(dataset, changes, added, sorted(entries.values()), list(dict.fromkeys(losses)))


def _without_known_values(case: Case, lexicon: Lexicon) -> Case:
    """A dictionary or a grammar gives these, so a sample that cannot state them loses nothing."""

    def bare(entity: Annotation) -> Annotation:
        is_known = lexicon.dictionary_of(entity) or isinstance(entity.stated_value, dict)
        if entity.end is None or not is_known:
            return entity
        return replace(entity, value=None, canonical=None, literal=case.text[entity.start : entity.end])

    return replace(case, entities=case.entities and tuple(map(bare, case.entities)))


def _notes(changes: _Changes) -> Iterator[str]:
    for name, entries in groupby(changes.entries, lambda entry: entry.dictionary):
        yield f"The dictionary {name} gains {', '.join(entry.literal for entry in entries)}."
    known = {None, *(case.intent for case in changes.dataset.cases)}
    if new := [name for name in dict.fromkeys(case.intent for case in changes.added) if name not in known]:
        yield f"New to the training data: {', '.join(map(str, new))}."


def _to_import(elsewhere: Elsewhere, rows: list[SampleChange]) -> FileChange:
    (beside, for_mix, language), cases = elsewhere, [new for _, new in rows if not new.deleted]
    path = free_name(beside, ".trsx" if for_mix else ".yml", "new-samples", plain_first=False)
    if for_mix:
        placed = (as_held(case, Dataset(Path(), "trsx", (), language=language))[0] for case in cases)
        text = format_samples(placed, language or "en-US")
    else:
        text = format_rasa_yaml(cases)
        rows = [(old, new) for old, new in rows if is_writable(new)]
    change = file_change(path, None, text)
    assert change
    return replace(change, rows=tuple(rows), like=beside)
