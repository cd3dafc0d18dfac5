"""Words that are an entity wherever else they are used, but not in this row."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from mtt_tui.model.cases import Annotation
from mtt_tui.model.verdicts import Kind
from mtt_tui.text.tokens import tokenize
from mtt_tui.triage.plain_words import Words, plain_words
from mtt_tui.triage.suspects.suspicion import Evidence, Finding, Suspicion, SuspicionKind

_RATIO = 3
"""Annotated uses for each bare one, unless the engine finds the entity too."""
_LONGEST_PHRASE = 6

_phrase = lru_cache(maxsize=1 << 16)(plain_words)


@dataclass(frozen=True, slots=True)
class _Bare:
    row: int
    start: int
    phrase: Words
    labels: list[str]
    """The entities that the phrase is elsewhere, of those that the row's intent takes."""


def unannotated(evidence: Evidence) -> Iterator[Finding]:
    usage = _Usage(evidence)
    if not usage.labels_of:
        return
    bare = [found for row in range(len(evidence.rows)) for found in usage.bare_phrases(row)]
    times_bare = Counter(found.phrase for found in bare)
    for found in bare:
        if found.row >= len(evidence.cases):
            break
        ratio = usage.times_annotated[found.phrase] / times_bare[found.phrase]
        if ratio < 1:
            continue
        label = _engines_label(evidence, found) or (usage.cued_label(found) if ratio >= _RATIO else None)
        if label:
            place = evidence.place(usage.labels_of[found.phrase][label], found.row)
            written = _as_written(evidence.rows[found.row].text, found.phrase)
            reason = f'"{written}" is annotated elsewhere, as {label} {place}, but not here.'
            yield found.row, Suspicion(SuspicionKind.UNANNOTATED, reason)


class _Usage:
    """How the truth and the training data annotate."""

    def __init__(self, evidence: Evidence) -> None:
        self._rows, self._words = evidence.rows, evidence.words
        self.labels_of: defaultdict[Words, dict[str, int]] = defaultdict(dict)
        """Each annotated phrase's entities, with the first row that has it so."""
        self.times_annotated: Counter[Words] = Counter()
        self._taken: defaultdict[str | None, set[str]] = defaultdict(set)
        self._cues: Counter[tuple[Words, str]] = Counter()
        """How often each entity follows each word."""
        self._covered: dict[int, set[int]] = {}
        self._unplaced: defaultdict[int, list[Annotation]] = defaultdict(list)
        for row, case in enumerate(self._rows):
            for annotation in case.entities or ():
                self._learn(row, annotation)
        lengths = defaultdict(set)
        for phrase in self.labels_of:
            lengths[phrase[0]].add(len(phrase))
        self._lengths = {first: sorted(found, reverse=True) for first, found in lengths.items()}

    def bare_phrases(self, row: int) -> Iterator[_Bare]:
        case, words = self._rows[row], self._words[row]
        taken = self._taken.get(case.intent)
        if case.entities is None or not taken:
            return
        covered, end = self._covered.get(row, ()), 0
        for start in [i for i, word in enumerate(words) if word in self._lengths and i not in covered]:
            if start >= end and (phrase := self._longest_at(words, start)):
                end = start + len(phrase)
                labels = [label for label in self.labels_of[phrase] if label in taken]
                if labels and not any(i in covered for i in range(start, end)):
                    if not self._may_be_meant(row, phrase):
                        yield _Bare(row, start, phrase, labels)

    def cued_label(self, found: _Bare) -> str | None:
        """The entity that the word before the phrase usually brings: "from" a departure city."""
        cue = self._words[found.row][found.start - 1 : found.start]
        label = max(found.labels, key=lambda label: self._cues[cue, label])
        return label if self._cues[cue, label] else None

    def _learn(self, row: int, annotation: Annotation) -> None:
        words, label = self._words[row], annotation.label
        self._taken[self._rows[row].intent].add(label)
        said = annotation.literal or annotation.value
        phrase = _phrase(said) if isinstance(said, str) else ()
        starts = _starts(phrase, words)
        if not starts:
            self._unplaced[row].append(annotation)
            return
        covered = self._covered.setdefault(row, set())
        for start in starts:
            covered.update(range(start, start + len(phrase)))
        if len(phrase) <= _LONGEST_PHRASE:
            self.labels_of[phrase].setdefault(label, row)
            self.times_annotated[phrase] += 1
            self._cues[words[starts[0] - 1 : starts[0]], label] += 1

    def _longest_at(self, words: Words, start: int) -> Words:
        for length in self._lengths[words[start]]:
            if (phrase := words[start : start + length]) in self.labels_of:
                return phrase
        return ()

    def _may_be_meant(self, row: int, phrase: Words) -> bool:
        """Whether an annotation that quotes no words (a canonical value, a date) may stand for the phrase."""
        return any(
            annotation.label in self.labels_of[phrase]
            or isinstance(annotation.value, str)
            or annotation.canonical
            for annotation in self._unplaced.get(row, ())
        )


def _starts(phrase: Words, words: Words) -> list[int]:
    if not phrase or phrase[0] not in words:
        return []
    first, length = phrase[0], len(phrase)
    if words.count(first) == 1:
        start = words.index(first)
        return [start] if words[start : start + length] == phrase else []
    return [i for i in range(len(words)) if words[i : i + length] == phrase]


def _engines_label(evidence: Evidence, found: _Bare) -> str | None:
    verdict = evidence.verdicts.get(found.row)
    for entity in verdict.entities if verdict else ():
        if entity.kind is Kind.EXTRA and entity.got and _phrase(entity.got.literal) == found.phrase:
            return entity.name if entity.name in found.labels else None
    return None


def _as_written(text: str, phrase: Words) -> str:
    tokens = tokenize(text)
    for start in _starts(phrase, tuple(token.text for token in tokens)):
        return text[tokens[start].start : tokens[start + len(phrase) - 1].end]
    return " ".join(phrase)
