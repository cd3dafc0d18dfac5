"""Words that are an entity wherever else they are used, but not in this row."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from mtt_tui.diagnosis.suspects.suspicion import Evidence, Finding, Suspicion, SuspicionKind
from mtt_tui.formats.marking import new_entity
from mtt_tui.model.annotations import Annotation
from mtt_tui.model.verdicts import Kind
from mtt_tui.text.spans import Locator, starts_of
from mtt_tui.text.words import Words, plain_words

# Annotated uses needed for each bare one: of the phrase, of the entity, and of the entity after that word.
_PHRASE_RATIO = 2
_LABEL_RATIO = 4
_CUE_RATIO = 8
_FEW_OMISSIONS = 2
_LONGEST_PHRASE = 6

_phrase = lru_cache(maxsize=1 << 16)(plain_words)


@dataclass(frozen=True, slots=True)
class _Bare:
    row: int
    cue: Words
    """The word before, if any: "from" brings a departure city."""
    phrase: Words
    labels: list[str]
    """The entities that the phrase is elsewhere, of those that the row's intent takes."""


class _Counts:
    def __init__(self) -> None:
        self.phrases: Counter[Words] = Counter()
        self.labels: Counter[str] = Counter()
        self.cues: Counter[tuple[Words, str]] = Counter()

    def add(self, phrase: Words, cue: Words, labels: list[str]) -> None:
        self.phrases[phrase] += 1
        for label in labels:
            self.labels[label] += 1
            self.cues[cue, label] += 1


def unannotated(evidence: Evidence) -> Iterator[Finding]:
    if all(case.entities is None for case in evidence.cases):
        return
    usage = _Usage(evidence)
    bare = [found for row in range(len(evidence.rows)) for found in usage.bare_phrases(row)]
    omitted = _Counts()
    for found in bare:
        omitted.add(found.phrase, found.cue, found.labels)
    for found in bare:
        if found.row < len(evidence.cases) and (
            label := _forgotten(evidence, found, usage.annotated, omitted)
        ):
            place = evidence.place(usage.labels_of[found.phrase][label], found.row)
            written = _as_written(evidence.rows[found.row].text, found.phrase)
            reason = f'"{written}" is annotated elsewhere, as {label} {place}, but not here.'
            case = evidence.rows[found.row]
            start = case.text.find(written)
            entity = new_entity(label, case.text, (start, start + len(written)), evidence.cases)
            fix = replace(case, entities=(*(case.entities or ()), entity)) if start >= 0 else None
            yield found.row, Suspicion(SuspicionKind.UNANNOTATED, reason, f"“{written}” bare", label, fix)


def _forgotten(evidence: Evidence, found: _Bare, annotated: _Counts, omitted: _Counts) -> str | None:
    """The entity that the row should have. Where a file often leaves one out, one more time says little."""
    ratio = annotated.phrases[found.phrase] / omitted.phrases[found.phrase]
    if ratio < 1 or _is_accounted_for(evidence, found):
        return None
    # A weak engine has often learned from little, and then neither it nor a few samples show much.
    confirmed = None if evidence.errs_often else _engines_label(evidence, found)
    if not confirmed and ratio < (_LABEL_RATIO if evidence.errs_often else _PHRASE_RATIO):
        return None
    label = confirmed or max(found.labels, key=lambda label: annotated.cues[found.cue, label])
    cued = annotated.cues[found.cue, label]
    if omitted.labels[label] <= _FEW_OMISSIONS:
        return label if confirmed or cued else None
    if omitted.phrases[found.phrase] > 1:
        return None
    consistent = annotated.labels[label] >= _LABEL_RATIO * omitted.labels[label]
    return label if consistent and cued >= _CUE_RATIO * omitted.cues[found.cue, label] else None


class _Usage:
    """How the truth and the training data annotate."""

    def __init__(self, evidence: Evidence) -> None:
        self._rows, self._words = evidence.rows, evidence.words
        self.labels_of: defaultdict[Words, dict[str, int]] = defaultdict(dict)
        """Each annotated phrase's entities, with the first row that has it so."""
        self.annotated = _Counts()
        self._taken: defaultdict[str | None, set[str]] = defaultdict(set)
        self._covered: dict[int, set[int]] = {}
        self._unplaced: defaultdict[int, list[Annotation]] = defaultdict(list)
        for row, case in enumerate(self._rows):
            if case.entities:
                self._learn(row, case.entities)
        lengths = defaultdict(set)
        for phrase in self.labels_of:
            lengths[phrase[0]].add(len(phrase))
        self._lengths = {first: sorted(found, reverse=True) for first, found in lengths.items()}

    def bare_phrases(self, row: int) -> Iterator[_Bare]:
        case, words = self._rows[row], self._words[row]
        taken = self._taken.get(case.intent)
        if case.entities is None or not taken:
            return
        covered, end = self._covered.get(row, set()), 0
        for start in [i for i, word in enumerate(words) if word in self._lengths and i not in covered]:
            if start >= end and (phrase := self._longest_at(words, start)):
                end = start + len(phrase)
                labels = [label for label in self.labels_of[phrase] if label in taken]
                if labels and covered.isdisjoint(range(start, end)) and not self._may_be_meant(row, phrase):
                    yield _Bare(row, words[start - 1 : start], phrase, labels)

    def _learn(self, row: int, annotations: Sequence[Annotation]) -> None:
        words, covered = self._words[row], self._covered.setdefault(row, set())
        # Indexed, since searching a long row for each of its many entities takes quadratic time.
        places, starts_by_phrase = defaultdict(list), dict[Words, list[int]]()
        for at, word in enumerate(words):
            places[word].append(at)
        for annotation in annotations:
            self._taken[self._rows[row].intent].add(label := annotation.label)
            said = annotation.literal or annotation.value
            phrase = _phrase(said) if isinstance(said, str) else ()
            if phrase and phrase not in starts_by_phrase:
                starts_by_phrase[phrase] = [
                    i for i in places[phrase[0]] if words[i : i + len(phrase)] == phrase
                ]
                covered.update(i + n for i in starts_by_phrase[phrase] for n in range(len(phrase)))
            if not (starts := starts_by_phrase.get(phrase)):
                self._unplaced[row].append(annotation)
            elif len(phrase) <= _LONGEST_PHRASE:
                self.labels_of[phrase].setdefault(label, row)
                self.annotated.add(phrase, words[starts[0] - 1 : starts[0]], [label])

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


def _is_accounted_for(evidence: Evidence, found: _Bare) -> bool:
    """Whether the engine found the phrase in an entity that the row does expect."""
    verdict = evidence.verdicts.get(found.row)
    paired = (
        entity.got for entity in (verdict.entities if verdict else ()) if entity.expected and entity.got
    )
    return any(starts_of(found.phrase, _phrase(got.literal)) for got in paired)


def _engines_label(evidence: Evidence, found: _Bare) -> str | None:
    verdict = evidence.verdicts.get(found.row)
    for entity in verdict.entities if verdict else ():
        if entity.kind is Kind.EXTRA and entity.got and _phrase(entity.got.literal) == found.phrase:
            return entity.name if entity.name in found.labels else None
    return None


def _as_written(text: str, phrase: Words) -> str:
    words = " ".join(phrase)
    return next((text[start:end] for start, end in Locator(text, text, "en").occurrences(words)), words)
