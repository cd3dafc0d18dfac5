"""The canonical values that a project's dictionaries and synonyms give its annotated literals."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from mtt_tui.model.annotations import Annotation
from mtt_tui.model.dataset import Dataset, Lexicon


def with_canonical_values(dataset: Dataset) -> Dataset:
    """A literal that no dictionary has stays a literal."""
    lexicon = dataset.lexicon
    tables = {concept: _Table(entries) for concept, entries in lexicon.dictionaries.items()}
    synonyms = _Table(lexicon.synonyms)

    def complete(entity: Annotation) -> Annotation:
        if entity.literal is None or entity.canonical is not None:
            return entity
        concepts = _concepts(entity.chain or entity.name, lexicon)
        table = next((tables[concept] for concept in concepts if concept in tables), synonyms)
        return replace(entity, canonical=table.value_of(entity.literal))

    cases = (
        replace(case, entities=tuple(map(complete, case.entities))) if case.entities else case
        for case in dataset.cases
    )
    return replace(dataset, cases=tuple(cases))


class _Table:
    def __init__(self, entries: Mapping[str, str]) -> None:
        self._exact = entries
        self._folded: dict[str, set[str]] = {}
        for literal, value in entries.items():
            self._folded.setdefault(literal.casefold(), set()).add(value)

    def value_of(self, literal: str) -> str | None:
        """By the exact literal, else ignoring case where that leaves one value."""
        if literal in self._exact:
            return self._exact[literal] or None
        values = self._folded.get(literal.casefold(), set())
        return (min(values) or None) if len(values) == 1 else None


def _concepts(path: str, lexicon: Lexicon) -> Iterator[str]:
    """The path's innermost entity, then the more general ones whose values it takes."""
    # A name may itself hold colons, so the longest known end of the path is the innermost entity.
    ends = [path.split(":", count)[-1] for count in range(path.count(":") + 1)]
    concept = next((end for end in ends if end in lexicon.dictionaries or end in lexicon.is_a), None)
    seen = set()
    while concept is not None and concept not in seen:
        seen.add(concept)
        yield concept
        concept = lexicon.is_a.get(concept)
