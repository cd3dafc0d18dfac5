"""Warnings about cases that can be read, but may not test what their author meant."""

import json
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator

import regex

from mtt_tui.formats.registry import format_of
from mtt_tui.formats.table.annotation import annotation_value
from mtt_tui.formats.table.rows import ANNOTATION_COLUMN, NO_INTENT
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Dataset
from mtt_tui.model.errors import Problem
from mtt_tui.text.display import counted
from mtt_tui.text.labels import difference, likeness

_Finding = tuple[Case, str]
_QUOTES = "\"'“”‘’`"
# Persian and Indic spellings need the two joiners, but only between their own letters.
_INVISIBLE = regex.compile(
    r"(?!(?<=[^\0-\u052f])[\u200c\u200d]| )[\p{Cf}\p{Cc}\p{Z}\p{Default_Ignorable_Code_Point}]"
)


def lint(dataset: Dataset) -> list[Problem]:
    cases = dataset.cases
    findings = (
        *_duplicates(cases),
        *_two_labels(cases),
        *_two_transcriptions(cases),
        *_intent_spellings(cases),
        *_odd_names(cases),
        *_unscored(dataset),
    )
    path, problems = str(dataset.path), _warnings(findings, dataset)
    if dataset.duplicates_dropped:
        dropped = counted(dataset.duplicates_dropped, "exact duplicate")
        problems.append(Problem("warning", f"{dropped} left out, as in Rasa. Remove the repeats.", path))
    return problems


def lookalike_intents(dataset: Dataset) -> list[Problem]:
    return _warnings(_intent_spellings(dataset.cases), dataset)


def _warnings(findings: Iterable[_Finding], dataset: Dataset) -> list[Problem]:
    path = str(dataset.path)
    return [Problem("warning", message, case.source or path, case.line or None) for case, message in findings]


def _duplicates(cases: tuple[Case, ...]) -> Iterator[_Finding]:
    for group in _groups(cases, lambda case: (case.text, case.audio, case.speaker)):
        firsts: dict[Hashable, Case] = {}
        for case in group:
            first = firsts.setdefault((case.intent, _entity_labels(case)), case)
            if first is not case:
                yield case, f"duplicate of {_place(first, case)}, so it counts twice. Remove one."


def _two_labels(cases: tuple[Case, ...]) -> Iterator[_Finding]:
    for group in _groups(cases, lambda case: " ".join(case.text.casefold().split())):
        for case, first in _disagreeing(group, lambda case: case.intent):
            labels = f"{case.intent} here but {first.intent} on {_place(first, case)}"
            yield case, f"the same text has two labels: {labels}. Choose one."
        for case, first in _disagreeing(group, _entity_labels):
            if case.intent == first.intent:
                yield case, f"the same text has other entities on {_place(first, case)}. Choose one."


def _two_transcriptions(cases: tuple[Case, ...]) -> Iterator[_Finding]:
    for group in _groups(cases, lambda case: case.audio):
        for case, first in _disagreeing(group, lambda case: case.text.casefold().split()):
            yield case, f"{case.audio} has another transcription on {_place(first, case)}. Check the name."


def _intent_spellings(cases: tuple[Case, ...]) -> Iterator[_Finding]:
    first_uses = tuple({case.intent: case for case in reversed(cases) if case.intent}.values())
    for group in _groups(first_uses, lambda case: likeness(case.intent or "")):
        first, *others = sorted(group, key=lambda case: (case.source, case.line))
        for case in others:
            yield case, f"{difference(case.intent or '', first.intent or '')}. Choose one."


def _odd_names(cases: tuple[Case, ...]) -> Iterator[_Finding]:
    """Names that look like another, and are not."""
    first_uses: dict[tuple[str, str], Case] = {}
    for case in cases:
        first_uses.setdefault(("intent", case.intent or ""), case)
        for entity in case.entities or ():
            first_uses.setdefault(("entity", entity.label), case)
    for (kind, name), case in first_uses.items():
        if hidden := _INVISIBLE.search(name):
            sign, plain = f"U+{ord(hidden[0]):04X}", _INVISIBLE.sub("", name)
            yield case, f"the {kind} {name!r} holds the invisible {sign}, so it is not {plain}. Retype it."
        elif (bare := name.strip(_QUOTES + " ")) != name and (kind == "entity" or name[0] in _QUOTES):
            marks = "spaces" if name.strip() == bare else "quotes"
            yield case, f"the {kind} {name} is not {bare}: the {marks} are part of its name. Remove them."


def _unscored(dataset: Dataset) -> Iterator[_Finding]:
    cases = dataset.cases
    told = " ".join(problem.message for problem in dataset.problems if problem.level == "warning")

    def is_news(found: list[Case], readers_words: str) -> bool:
        is_usual = format_of(dataset).is_partly_labelled and len(found) == len(cases)
        return bool(found) and not is_usual and readers_words not in told

    if is_news(found := [case for case in cases if case.intent is None], NO_INTENT):
        yield found[0], f"no intent in {_which(found)}: the intent is not scored there. Fill it in."
    if is_news(found := [case for case in cases if case.entities is None], ANNOTATION_COLUMN):
        remedy = "Write {} to expect none."
        yield found[0], f"empty annotation in {_which(found)}: entities are not scored there. {remedy}"
    if found := [case for case in cases for entity in case.entities or () if entity.value == ""]:
        mentions = counted(len(found), "entity mention")
        yield found[0], f'"" is expected of {mentions}, starting here: any value passes. Give one to test it.'


def _groups(cases: tuple[Case, ...], key: Callable[[Case], Hashable]) -> list[list[Case]]:
    """The cases that share a non-empty key with another."""
    groups: defaultdict[Hashable, list[Case]] = defaultdict(list)
    for case in cases:
        groups[key(case)].append(case)
    return [group for shared, group in groups.items() if shared and len(group) > 1]


def _disagreeing(group: list[Case], label: Callable[[Case], object]) -> Iterator[tuple[Case, Case]]:
    """Each case whose label is not that of the first labelled case, with that first case."""
    labelled = [(case, value) for case in group if (value := label(case)) is not None]
    return ((case, labelled[0][0]) for case, value in labelled if value != labelled[0][1])


def _entity_labels(case: Case) -> tuple[tuple[str, str], ...] | None:
    if case.entities is None:
        return None
    labels = ((e.label, json.dumps(annotation_value(e), sort_keys=True).casefold()) for e in case.entities)
    return tuple(sorted(labels))


def _place(other: Case, seen_from: Case) -> str:
    return f"line {other.line}" if other.source == seen_from.source else f"{other.source}:{other.line}"


def _which(cases: list[Case]) -> str:
    lines = ", ".join(str(case.line) for case in cases[:5]) + (", ..." if len(cases) > 5 else "")
    return f"{counted(len(cases), 'case')} ({'line' if len(cases) == 1 else 'lines'} {lines})"
