"""Where in an utterance its expected and found entities stand."""

import re
from collections.abc import Iterable, Iterator

from mtt_tui.model.verdicts import EntityVerdict, Kind

Mark = tuple[int, int, str, Kind]
"""Start and end in code points, the entity's name, and its verdict."""

_WORD_CHARACTER = re.compile(r"[a-z0-9]", re.IGNORECASE)


def expected_marks(text: str, entities: Iterable[EntityVerdict]) -> Iterator[Mark]:
    taken: set[tuple[int, int]] = set()
    for entity in entities:
        if span := next((span for span in _likely_spans(text, entity) if span not in taken), None):
            taken.add(span)
            yield *span, entity.name, entity.kind


def found_marks(entities: Iterable[EntityVerdict]) -> Iterator[Mark]:
    for entity in entities:
        if entity.got and entity.got.start is not None and entity.got.end is not None:
            yield entity.got.start, entity.got.end, entity.got_name or entity.name, entity.kind


def _likely_spans(text: str, entity: EntityVerdict) -> Iterator[tuple[int, int]]:
    """A truth TSV has no offsets, so look for its literal or value, then for the words paired with it."""
    expected = entity.expected
    if expected is None:
        return
    if expected.start is not None and expected.end is not None:
        yield expected.start, expected.end
    paired = entity.got.literal if entity.got and entity.kind in (Kind.MATCH, Kind.WRONG_ENTITY) else None
    candidates = [expected.literal, expected.value, expected.canonical, paired]
    for words in reversed(candidates) if entity.kind is Kind.MATCH else candidates:
        if words and isinstance(words, str):
            yield from _occurrences(_folded(words), _folded(text))


def _occurrences(words: str, text: str) -> Iterator[tuple[int, int]]:
    # Compiling a pattern for each literal would take most of a large report's time.
    start = text.find(words)
    while start >= 0:
        end = start + len(words)
        if not _WORD_CHARACTER.search(text[start - 1 : start] + text[end : end + 1]):
            yield start, end
        start = text.find(words, start + 1)


def _folded(text: str) -> str:
    """Lower case of the same length: only `İ` would grow."""
    return text.replace("İ", "i").lower()
