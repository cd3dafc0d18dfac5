"""Intents, entity names and values that are one slip of the fingers from a known one."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from rapidfuzz.distance import OSA

from mtt_tui.diagnosis.suspects.suspicion import Evidence, Finding, Suspicion, SuspicionKind
from mtt_tui.model.annotations import Annotation

_SHORTEST = 5
"""Shorter words are often one letter apart by chance."""
_RARE_USES = 2
_USUAL_RATIO = 3
# Numbers and lone letters tell siblings apart: `option_1` and `option_2`, `planA` and `planB`.
_SERIAL = re.compile(r"\d+|(?<=[a-z])[A-Z](?![A-Za-z])|(?<=[\W_])[A-Za-z](?![^\W_])")

_Uses = Mapping[str, list[int]]


def typos(evidence: Evidence) -> Iterator[Finding]:
    intents, names, values = (defaultdict[str, list[int]](list) for _ in range(3))
    for position, case in enumerate(evidence.cases):
        if case.intent:
            intents[case.intent].append(position)
        for annotation in case.entities or ():
            names[annotation.label].append(position)
            if value := _value(annotation):
                values[value].append(position)
    known_intents, known_names, known_values = _known(evidence)
    for what, uses, known in (("intent", intents, known_intents), ("entity", names, known_names)):
        for name, meant in _slips(uses, known):
            yield from _findings(
                evidence, f"The {what} {name} is one typo from {meant}.", uses[name], name, meant
            )
    for value, meant in _slips(values, known_values):
        # What was really said is no typo, even if it is close to something else: Austen, Austin.
        unsaid = [p for p in values[value] if value.casefold() not in evidence.cases[p].text.casefold()]
        yield from _findings(
            evidence, f'The value "{value}" is one typo from "{meant}".', unsaid, value, meant
        )


def _findings(
    evidence: Evidence, reason: str, positions: list[int], slip: str, meant: str
) -> Iterator[Finding]:
    for position in positions:
        case = evidence.cases[position]
        entities = case.entities and tuple(_corrected(each, slip, meant) for each in case.entities)
        fix = replace(case, intent=meant) if case.intent == slip else replace(case, entities=entities)
        yield position, Suspicion(SuspicionKind.TYPO, reason, slip, meant, fix)


def _corrected(entity: Annotation, slip: str, meant: str) -> Annotation:
    if entity.label == slip:
        return replace(entity, name=meant, role=None, group=None, chain=None)
    facets: dict[str, Any] = {
        name: meant for name in ("value", "canonical", "literal") if getattr(entity, name) == slip
    }
    return replace(entity, **facets)


def _value(annotation: Annotation) -> str | None:
    value = annotation.value_or_literal
    return value if isinstance(value, str) else None


def _known(evidence: Evidence) -> tuple[set[str], set[str], set[str]]:
    """The intents, entity names and values that the project has, or that the engine gave."""
    annotations = [annotation for sample in evidence.samples for annotation in sample.entities or ()]
    intents = {sample.intent for sample in evidence.samples if sample.intent}
    names = {annotation.label for annotation in annotations}
    values = {*evidence.listed, *filter(None, map(_value, annotations))}
    for verdict in evidence.verdicts.values():
        intents.add(verdict.intent or "")
        for entity in verdict.entities:
            if entity.got:
                names.add(entity.got_name or entity.name)
                if isinstance(entity.got.value, str):
                    values.add(entity.got.value)
            if entity.expected and not entity.kind.is_error:
                names.add(entity.expected.label)
                values.add(_value(entity.expected) or "")
    passed = (evidence.cases[p].intent for p, verdict in evidence.verdicts.items() if verdict.intent_right)
    return intents.union(filter(None, passed)), names, values


def _slips(uses: _Uses, known: set[str]) -> Iterator[tuple[str, str]]:
    """Each unknown name with the one that was probably meant: a known one, or one used far more often."""
    unknown = [name for name in uses if name not in known and len(name) >= _SHORTEST - 1]
    if not unknown:
        return
    usual = (name for name, positions in uses.items() if len(positions) >= _USUAL_RATIO)
    speller = _Speller(known.union(usual))
    for name in unknown:
        count = len(uses[name])
        near = [
            other
            for other in speller.near(name)
            if other in known or (count <= _RARE_USES and len(uses[other]) >= _USUAL_RATIO * count)
        ]
        if near and not speller.has_in_other_case(name):
            yield name, min(near, key=lambda other: (-len(uses.get(other, ())), other))


class _Speller:
    """One slip leaves the start or the end of a name whole, so only names that share one are compared."""

    def __init__(self, names: Iterable[str]) -> None:
        self._by_half: defaultdict[tuple[int, str], list[str]] = defaultdict(list)
        for name in names:
            folded = name.casefold()
            if len(folded) >= _SHORTEST:
                for half in _halves(folded, len(folded)):
                    self._by_half[half].append(name)

    def near(self, name: str) -> list[str]:
        return [
            other
            for other in self._candidates(name)
            if OSA.distance(name.casefold(), other.casefold(), score_cutoff=1) == 1
            and _SERIAL.findall(name) == _SERIAL.findall(other)
        ]

    def has_in_other_case(self, name: str) -> bool:
        return any(other != name and other.casefold() == name.casefold() for other in self._candidates(name))

    def _candidates(self, name: str) -> set[str]:
        folded = name.casefold()
        halves = (half for change in (-1, 0, 1) for half in _halves(folded, len(folded) + change))
        return {other for half in halves for other in self._by_half.get(half, ())}


def _halves(name: str, length: int) -> tuple[tuple[int, str], ...]:
    """The keys under which a name of `length` letters would be filed. Its digits must be the same."""
    size, digits = (length - 1) // 2, "".join(filter(str.isdigit, name))
    return (length, f"{digits}<{name[:size]}"), (length, f"{digits}>{name[-size:]}")
