"""What triage needs to know of a pooled run's training, although each fold's model had its own."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Lexicon
from mtt_tui.runs.record import Training
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.triage.nearest import FORMAT, NEIGHBOURS

# Every case is searched for at once, which takes time by the square of their number.
MOST_CASES = 20_000


def store_training(run: ScoredRun, lexicon: Lexicon) -> None:
    """A case must never meet itself as a sample, nor an entity value that only its own fold has."""
    if len(run.cases) > MOST_CASES:
        return
    run.store.save("nearest", {"format": FORMAT, "texts": dict(_nearest(run.cases, run.parts))})
    samples = tuple(replace(case, entities=None) for case in run.cases)
    listed = lexicon.listed() | _values_of_several_folds(run)
    run.store.save("training", Training(samples, tuple(sorted(listed))))


def _nearest(cases: Sequence[Case], folds: Sequence[str]) -> Iterator[tuple[str, list[tuple[int, float]]]]:
    from mtt_tui.triage.text_index import TextIndex

    for fold in dict.fromkeys(folds):
        trained = [position for position, each in enumerate(folds) if each != fold]
        texts = [case.text for case, each in zip(cases, folds, strict=True) if each == fold]
        found = TextIndex([cases[position].text for position in trained]).search(texts, NEIGHBOURS)
        for text, matches in zip(texts, found, strict=True):
            yield text, [(trained[index], similarity) for index, similarity in matches]


def _values_of_several_folds(run: ScoredRun) -> set[str]:
    """Whichever fold tests one of these, its model has met it in another."""
    forms = [(form, fold) for case, fold in zip(run.cases, run.parts, strict=True) for form in _forms(case)]
    folds: defaultdict[str, set[str]] = defaultdict(set)
    for form, fold in forms:
        folds[run.rules.value_text(form)].add(fold)
    return {form for form, _ in forms if len(folds[run.rules.value_text(form)]) > 1}


def _forms(case: Case) -> Iterator[str]:
    for each in case.entities or ():
        facets = (each.literal, each.formatted_literal, each.value, each.canonical)
        yield from (str(form) for form in facets if isinstance(form, str | int | float))
