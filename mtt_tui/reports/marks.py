"""Where in an utterance its expected and found entities stand."""

from collections.abc import Iterable, Iterator

from mtt_tui.model.verdicts import EntityVerdict, Kind
from mtt_tui.text.spans import Locator, Span

Mark = tuple[int, int, str, Kind]
"""Start and end in code points, the entity's name, and its verdict."""


def expected_marks(text: str, entities: Iterable[EntityVerdict], language: str = "en") -> Iterator[Mark]:
    locator = Locator(text, text, language)
    taken: set[Span] = set()
    for entity in entities:
        if span := next((span for span in _places(entity, text, locator) if span not in taken), None):
            taken.add(span)
            yield *span, entity.name, entity.kind


def found_marks(entities: Iterable[EntityVerdict]) -> Iterator[Mark]:
    for entity in entities:
        if entity.got and entity.got.start is not None and entity.got.end is not None:
            yield entity.got.start, entity.got.end, entity.got_name or entity.name, entity.kind


def _places(entity: EntityVerdict, text: str, locator: Locator) -> Iterator[Span]:
    """A truth TSV has no offsets, so the engine's come first where it found the right words in this text."""
    expected, got = entity.expected, entity.got
    if expected is None:
        return
    if got is None or entity.kind not in (Kind.MATCH, Kind.WRONG_ENTITY) or locator.marked(expected):
        yield from locator.likeliest(expected)
        return
    found = [span for span in locator.found(got) if text[slice(*span)] == got.literal]
    if expected.literal in (None, got.literal) and not expected.formatted_literal:
        # The usual case, which needs no search.
        yield from found
    yield from sorted(locator.likeliest(expected, got.literal), key=lambda span: span not in found) or found
