"""A cross-validation's folds as one run, and its figures: as the mean of the folds, and pooled."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean, pstdev

from mtt_tui.diagnosis.nearest import FORMAT, NEIGHBOURS
from mtt_tui.engines.base import EngineInfo
from mtt_tui.experiments.manifest import Cell
from mtt_tui.experiments.nlu.study import NluStudy, intent_evaluation, rasa_figures
from mtt_tui.model.annotations import Json
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Lexicon
from mtt_tui.runs.database import FILE_NAME, holds_run
from mtt_tui.runs.history import POOLED_NAME
from mtt_tui.runs.record import Training
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.runs.store import AnswerRow, RunStore
from mtt_tui.scoring.tally import Tally

# Every case is searched for at once, which takes time by the square of their number.
MOST_CASES = 20_000


def pooled_run(folder: Path, study: NluStudy, cells: Sequence[Cell]) -> ScoredRun:
    """One that exists is kept, with whatever triage has stored in it."""
    if holds_run(folder / POOLED_NAME):
        return ScoredRun.load(folder / POOLED_NAME)
    _pool(folder, study, cells)
    run = ScoredRun.load(folder / POOLED_NAME)
    store_training(run, study.data.lexicon)
    return run


def discard_pooled_run(folder: Path) -> None:
    """For when a fold is about to be done again."""
    (folder / POOLED_NAME / FILE_NAME).unlink(missing_ok=True)


def _pool(folder: Path, study: NluStudy, cells: Sequence[Cell]) -> None:
    """In the data's order."""
    tested = sorted(position for each in study.rounds for position in each.test)
    place = {position: index for index, position in enumerate(tested)}
    parts, seen, engines = [""] * len(tested), list[int](), list[EngineInfo]()
    rows: list[AnswerRow] = []
    for cell in cells:
        fold = RunStore(folder / cell.name)
        record, places = fold.record(), [place[position] for position in study.rounds[cell.round - 1].test]
        for index in places:
            parts[index] = cell.label
        seen += [places[position] for position in record.in_training or ()]
        rows += [(places[position], stage, data, raw) for position, stage, data, raw in fold.answer_rows()]
        engines += [record.nlu] if record.nlu else []
    store = RunStore(folder / POOLED_NAME)
    store.folder.mkdir(exist_ok=True)
    record = replace(study.record, nlu=_as_one(engines), in_training=tuple(sorted(seen)))
    store.create(record, study.cases(tested), parts, rows)


def fold_figures(run: ScoredRun, cells: Sequence[Cell]) -> dict[str, Json]:
    folds = [_figures(run, [p for p, part in enumerate(run.parts) if part == cell.label]) for cell in cells]
    pooled = _figures(run, range(len(run.cases)))
    values = {key: [fold[key] for fold in folds if fold[key] is not None] for key in pooled}
    return {
        "folds": folds,
        "fold_mean": {key: fmean(each) if each else None for key, each in values.items()},
        "fold_sd": {key: pstdev(each) if each else None for key, each in values.items()},
        "pooled": pooled,
    }


def _figures(run: ScoredRun, positions: Sequence[int]) -> dict[str, Json]:
    tally = Tally()
    for position in positions:
        if verdict := run.verdicts[position]:
            tally.add(run.cases[position], verdict)
    own = tally.summary()
    rasa = rasa_figures(intent_evaluation((run.cases[p], run.answers[p].nlu) for p in positions))
    return {
        "pass_rate": own["pass_rate"],
        "intent_accuracy": own["intent"]["accuracy"],
        "intent_weighted_f1": own["intent"]["weighted_f1"],
        "entity_f1": own["entities"]["f1"],
        **{f"rasa_intent_{name}": value for name, value in rasa.items()},
    }


def _as_one(engines: Sequence[EngineInfo]) -> EngineInfo:
    notes = tuple(dict.fromkeys(note for engine in engines for note in engine.notes))
    labels = " / ".join(dict.fromkeys(engine.label for engine in engines))
    return EngineInfo(
        f"{labels}; one model for each of {len(engines)} folds", None, engines[0].version, notes
    )


def store_training(run: ScoredRun, lexicon: Lexicon) -> None:
    """A case must never meet itself as a sample, nor an entity value that only its own fold has."""
    if len(run.cases) > MOST_CASES:
        return
    run.store.save("nearest", {"format": FORMAT, "texts": dict(_nearest(run.cases, run.parts))})
    samples = tuple(replace(case, entities=None) for case in run.cases)
    listed = lexicon.listed() | _values_of_several_folds(run)
    run.store.save("training", Training(samples, tuple(sorted(listed))))


def _nearest(cases: Sequence[Case], folds: Sequence[str]) -> Iterator[tuple[str, list[tuple[int, float]]]]:
    from mtt_tui.text.text_index import TextIndex

    for fold in dict.fromkeys(folds):
        trained = [position for position, each in enumerate(folds) if each != fold]
        texts = [case.text for case, each in zip(cases, folds, strict=True) if each == fold]
        found = TextIndex([cases[position].text for position in trained]).search(texts, NEIGHBOURS)
        for text, matches in zip(texts, found, strict=True):
            yield text, [(trained[index], similarity) for index, similarity in matches]


def _values_of_several_folds(run: ScoredRun) -> set[str]:
    """Whichever fold tests one of these, its model has met it in another."""
    forms = [
        (form, fold)
        for case, fold in zip(run.cases, run.parts, strict=True)
        for entity in case.entities or ()
        for form in entity.spellings
    ]
    folds: defaultdict[str, set[str]] = defaultdict(set)
    for form, fold in forms:
        folds[run.rules.value_text(form)].add(fold)
    return {form for form, _ in forms if len(folds[run.rules.value_text(form)]) > 1}
