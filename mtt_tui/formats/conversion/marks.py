"""Putting a case's entities on its words, for the formats that mark them in the sentence."""

from dataclasses import replace

from mtt_tui.formats.conversion.losses import Losses
from mtt_tui.formats.entity_offsets import with_offsets
from mtt_tui.model.cases import Annotation, Case, Json
from mtt_tui.text.spans import Locator, Span, overlap


def marked(case: Case, language: str, losses: Losses, *, may_share_words: bool) -> Case:
    """With only the entities that can be marked, in order, each with its words and any other plain value."""
    if case.entities is None:
        losses.of_case("row", "with unscored entities will expect none", case)
    # "New York" must find its place before "York" takes it.
    stated = sorted(case.entities or (), key=lambda each: (each.start is None, -len(each.words)))
    placed = with_offsets(replace(case, entities=tuple(stated)), language).entities or ()
    locator, kept = Locator(case.text, case.text, language), list[Annotation]()
    for entity, found in zip(stated, placed, strict=True):
        places = locator.likeliest(entity)
        if not places:
            kind = "a structured value" if _is_structured(entity.stated_value) else "words not in the text"
            losses.of_case("entity", f"dropped, for having {kind}", case, entity.label)
        elif found.start is None or any(_clash(found, other, may_share_words) for other in kept):
            losses.of_case("entity", "dropped, for overlapping another", case, entity.label)
        else:
            words = case.text[found.start : found.end]
            value = _plain_value(entity, words, case, losses)
            kept.append(replace(found, value=None, literal=words, canonical=value, formatted_literal=None))
            if _is_guess(entity, places, placed):
                losses.of_case("entity", "put on the first of several like words", case, entity.label)
    return replace(case, entities=tuple(sorted(kept, key=_span)))


def _plain_value(entity: Annotation, words: str, case: Case, losses: Losses) -> Json:
    value = entity.stated_value
    if entity.formatted_literal not in (None, words):
        losses.of_case("formatted literal", "dropped", case, entity.label)
    if _is_structured(value):
        losses.of_case("structured value", "dropped, leaving the words", case, entity.label)
        return None
    return None if value in ("", words) else value


def _is_structured(value: Json) -> bool:
    return isinstance(value, bool | list | dict)


def _is_guess(entity: Annotation, places: list[Span], placed: tuple[Annotation, ...]) -> bool:
    """Whether its words are in several places, unless the others are its own or part of longer entities."""

    def is_settled(place: Span) -> bool:
        over = (each for each in placed if overlap(place, _span(each)))
        return any(each.label == entity.label or _span(each) != place for each in over)

    return not all(map(is_settled, places))


def _clash(one: Annotation, other: Annotation, may_share_words: bool) -> bool:
    return overlap(_span(one), _span(other)) and not (may_share_words and _span(one) == _span(other))


def _span(entity: Annotation) -> Span:
    return entity.start or 0, entity.end or 0
