"""The changes to the training data that follow from failures, with no person needed."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache

from mtt_tui.diagnosis.asked import with_places
from mtt_tui.diagnosis.root_causes.copies import Copy
from mtt_tui.diagnosis.root_causes.explanation import RootCause
from mtt_tui.diagnosis.root_causes.kind import Teaching
from mtt_tui.diagnosis.root_causes.kinds import KINDS
from mtt_tui.diagnosis.root_causes.knowledge import Knowledge, Value
from mtt_tui.engines.local_nlu.dates import find_dates
from mtt_tui.engines.local_nlu.values import boolean_value
from mtt_tui.fixes.lesson import Lesson, merged
from mtt_tui.fixes.training_files import listing_lexicon
from mtt_tui.model.annotations import Annotation
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Entry
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.text.display import counted
from mtt_tui.text.normalise import tokenize
from mtt_tui.text.words import plain_words

SENTENCES_PER_VALUE = 2
MOST_REMEDIES = sum(bool(kind.teaching) for kind in KINDS.values()) + 1
"""Unseen values can be two root causes, a proven and a likely one."""
_NAME_PARTS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_UNSWAPPABLE_NAMES = frozenset(
    ("date", "time", "datetime", "timeofday", "calendarx", "duration", "amount", "money", "price", "number",
     "yes", "yesno", "bool", "boolean", "confirmation")
)  # fmt: skip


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
    spec, lessons = run.record.spec, []
    for position in positions:
        case, as_run = with_places(run, position), run.as_run_cases[position]
        made = Lesson("", origins={case.text: (position,)}, aimed_at=(position,))
        if as_run.excluded and spec.truth in (spec.train, *spec.more_train):
            lessons.append(replace(made, changed=((as_run, replace(run.cases[position], excluded=False)),)))
        elif case.text.strip() and (case.intent or case.entities):
            lessons.append(replace(made, added=(Case(case.text, case.intent, case.entities),)))
    lesson = merged(lessons)
    return replace(lesson, title=f"{counted(len(lesson.rows), 'case')} added to training") or None


def teach_values(knowledge: Knowledge, values: Mapping[int, Sequence[int]]) -> Lesson | None:
    """Each value goes into its dictionary, or else into sentences that training has already.

    `values` are entities' indexes, by case.
    """
    run, carriers, lexicon = knowledge.run, _Carriers(knowledge.samples), listing_lexicon(knowledge.run)
    taught: dict[tuple[str, str], Lesson] = {}
    sources = defaultdict(list)
    for position, indexes in values.items():
        case = Copy.of(with_places(run, position), run.rules.language)
        for index, entity, words in (value for value in case.values if value[0] in indexes):
            sources[key := (entity.label, run.rules.value_text(words))].append(position)
            if taught.get(key):
                continue
            if entry := lexicon.entry_for(entity, words):
                taught[key] = Lesson("", entries=(entry,))
            else:
                taught[key] = Lesson("", tuple(carriers.sentences(case, index, (entity, words))))
    lesson = merged(_coming_from(each, tuple(sources[key])) for key, each in taught.items())
    places = [counted(len(lesson.added), "sample")] if lesson.added else []
    places += ["the dictionaries"] if lesson.entries else []
    title = f"{counted(sum(map(bool, taught.values())), 'value')} taught in {' and '.join(places)}"
    return replace(lesson, title=title) or None


def _coming_from(lesson: Lesson, positions: tuple[int, ...]) -> Lesson:
    made: list[Case | Entry] = [*lesson.added, *lesson.entries]
    texts = (each.text if isinstance(each, Case) else each.literal for each in made)
    return replace(lesson, origins=dict.fromkeys(texts, positions))


def _as_sample(copy: Copy) -> Case:
    entities = tuple(
        replace(entity, start=span[0], end=span[1]) if span else entity
        for entity, span in zip(copy.case.entities or (), copy.spans, strict=True)
    )
    return Case(copy.text, copy.case.intent, entities)


class _Carriers:
    """Training sentences that can carry a value, and keep their meaning and their grammar."""

    def __init__(self, samples: Sequence[Copy]) -> None:
        self._places: defaultdict[str, list[tuple[Copy, int]]] = defaultdict(list)
        self._used: Counter[str] = Counter()
        self._takes_swaps = cache(self._is_mostly_swappable)
        for sample in samples:
            for index, entity, _ in sample.values if None not in sample.spans else ():
                if sample.can_swap(index):
                    self._places[entity.label].append((sample, index))

    def sentences(self, case: Copy, index: int, value: Value) -> list[Case]:
        """From samples of the same intent, with the same words round the value as the case has."""
        if not (_is_swappable(*value, case.language) and self._takes_swaps(value[0].label)):
            return []
        around, words = _around(case, index), {token.text for token in case.free_words}

        def likeness(place: tuple[Copy, int]) -> float:
            own = {token.text for token in place[0].free_words}
            return len(own & words) / (len(own | words) or 1) - self._used[place[0].text]

        fitting = [
            (sample, at)
            for sample, at in self._places[value[0].label]
            if sample.case.intent == case.case.intent and _fits(around, _around(sample, at))
        ]
        made: dict[str, Case] = {}
        for sample, at in sorted(fitting, key=likeness, reverse=True):
            copy = sample.with_value(at, *value)
            # The case itself would test nothing once it is a sample.
            if plain_words(copy.text) != plain_words(case.text) and copy.text not in made:
                made[copy.text] = _as_sample(copy)
                self._used[sample.text] += 1
            if len(made) == SENTENCES_PER_VALUE:
                break
        return list(made.values())

    def _is_mostly_swappable(self, label: str) -> bool:
        """An odd way to say yes, or a date, is told by the entity's other values."""
        known = [
            _is_swappable(entity, words, sample.language)
            for sample, at in self._places[label]
            for index, entity, words in sample.values
            if index == at
        ]
        return 3 * sum(known) > 2 * len(known)


def _is_swappable(entity: Annotation, words: str, language: str) -> bool:
    """Yes and no carry a sentence's meaning. Dates and amounts bring their own small words and plurals."""
    parts = {part.lower() for part in _NAME_PARTS.findall(entity.chain or entity.name)}
    tokens, value = tuple(token.text for token in tokenize(words, language)), entity.stated_value
    if parts & _UNSWAPPABLE_NAMES or not isinstance(value, str | None):
        return False
    is_yes_or_no = any(boolean_value(each) is not None for each in (tokens, plain_words(value or "")))
    return not (is_yes_or_no or find_dates(tokens) or re.search(r"(?<!\w)\d", " ".join(tokens)))


def _fits(own: tuple[str, str], other: tuple[str, str]) -> bool:
    """The word before must be the same. So must the word after, unless a sentence ends there."""
    return own[0] == other[0] and (own[1] == other[1] or bool(own[0] and not (own[1] and other[1])))


def _around(copy: Copy, index: int) -> tuple[str, str]:
    start, end = copy.spans[index] or (0, 0)
    before = [token.text for token in copy.tokens if token.end <= start]
    return "".join(before[-1:]), next((token.text for token in copy.tokens if token.start >= end), "")
