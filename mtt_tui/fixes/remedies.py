"""The changes to the training data that follow from failures, with no person needed."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from mtt_tui.diagnosis.asked import with_places
from mtt_tui.diagnosis.root_causes.copies import Copy
from mtt_tui.diagnosis.root_causes.explanation import RootCause
from mtt_tui.diagnosis.root_causes.kind import Teaching
from mtt_tui.diagnosis.root_causes.kinds import KINDS
from mtt_tui.diagnosis.root_causes.knowledge import Knowledge, Value
from mtt_tui.fixes.change_list import Lesson
from mtt_tui.model.cases import Case
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.text.display import counted
from mtt_tui.text.words import plain_words

SENTENCES_PER_VALUE = 2
MOST_REMEDIES = sum(bool(kind.teaching) for kind in KINDS.values()) + 1
"""Unseen values can be two root causes, a proven and a likely one."""


def remedy_for(knowledge: Knowledge, cause: RootCause) -> Lesson | None:
    if cause.kind.teaching is Teaching.VALUES:
        return teach_values(knowledge, {position: each.values for position, each in cause.findings.items()})
    # What failed only as ASR wrote it passes as it stands in the truth.
    failing = [
        at for at in cause.positions if at in knowledge.verdicts and not knowledge.verdicts[at].is_pass
    ]
    return add_as_samples(knowledge.run, failing) if cause.kind.teaching is Teaching.CASES else None


def add_as_samples(run: ScoredRun, positions: Iterable[int]) -> Lesson | None:
    """An excluded sample of the training file itself is taken back into training."""
    spec, added, changed = run.record.spec, [], []
    for position in positions:
        case, as_run = with_places(run, position), run.as_run_cases[position]
        if as_run.excluded and spec.truth in (spec.train, *spec.more_train):
            changed.append((as_run, replace(run.cases[position], excluded=False)))
        elif case.text.strip() and (case.intent or case.entities):
            added.append(Case(case.text, case.intent, case.entities))
    title = f"{counted(len(added) + len(changed), 'case')} added to training"
    return Lesson(title, tuple(added), tuple(changed)) if added or changed else None


def teach_values(knowledge: Knowledge, values: Mapping[int, Sequence[int]]) -> Lesson | None:
    """Each value goes into sentences that training has already. `values` are entities' indexes, by case."""
    run, carriers = knowledge.run, _Carriers(knowledge.samples)
    taught: dict[tuple[str, str], list[Case]] = {}
    for position, indexes in values.items():
        case = Copy.of(with_places(run, position), run.rules.language)
        for index, entity, words in case.values:
            if index in indexes and (key := (entity.label, run.rules.value_text(words))) not in taught:
                taught[key] = carriers.sentences(case, index, (entity, words))
    added = tuple({case.text: case for cases in taught.values() for case in cases}.values())
    title = f"{counted(sum(map(bool, taught.values())), 'value')} taught in {counted(len(added), 'sample')}"
    return Lesson(title, added) if added else None


def _as_sample(copy: Copy) -> Case:
    entities = tuple(
        replace(entity, start=span[0], end=span[1]) if span else entity
        for entity, span in zip(copy.case.entities or (), copy.spans, strict=True)
    )
    return Case(copy.text, copy.case.intent, entities)


class _Carriers:
    """Training sentences that can carry a value."""

    def __init__(self, samples: Sequence[Copy]) -> None:
        self._places: defaultdict[str, list[tuple[Copy, int]]] = defaultdict(list)
        self._used: Counter[str] = Counter()
        for sample in samples:
            for index, entity, _ in sample.values if None not in sample.spans else ():
                if sample.can_swap(index):
                    self._places[entity.label].append((sample, index))

    def sentences(self, case: Copy, index: int, value: Value) -> list[Case]:
        """From samples of the same intent, and with the same words round the value, where there are such."""
        around, words = _around(case, index), {token.text for token in case.free_words}

        def likeness(place: tuple[Copy, int]) -> tuple[float, ...]:
            sample, at = place
            own = {token.text for token in sample.free_words}
            sides = sum(mine == theirs for mine, theirs in zip(around, _around(sample, at), strict=True))
            return sample.case.intent == case.case.intent, sides + len(own & words) / (
                len(own | words) or 1
            ) - self._used[sample.text]

        made: dict[str, Case] = {}
        for sample, at in sorted(self._places[value[0].label], key=likeness, reverse=True):
            copy = sample.with_value(at, *value)
            # The case itself would test nothing once it is a sample.
            if plain_words(copy.text) != plain_words(case.text) and copy.text not in made:
                made[copy.text] = _as_sample(copy)
                self._used[sample.text] += 1
            if len(made) == SENTENCES_PER_VALUE:
                break
        return list(made.values())


def _around(copy: Copy, index: int) -> tuple[str, str]:
    start, end = copy.spans[index] or (0, 0)
    before = [token.text for token in copy.tokens if token.end <= start]
    return "".join(before[-1:]), next((token.text for token in copy.tokens if token.start >= end), "")
