"""Placing entities in a prediction's text, and on its tokens."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import regex

from mtt_tui.model.answers import Entity, Prediction
from mtt_tui.model.cases import Annotation
from mtt_tui.scoring.values import found_words
from mtt_tui.text.spans import Locator, Span

Mention = TypeVar("Mention", Annotation, Entity)

# What is left of a run of non-blanks without the punctuation and emoji at its edges; a number keeps its sign.
_WORD = regex.compile(r"(?:[-+](?=\d))?[\w#@&](?<![\u200d\ufe0f])(?:\S*[\w#@&](?<![\u200d\ufe0f]))?")


def tokens_of(prediction: Prediction) -> Sequence[Span]:
    """The engine's own tokens, else close to those of Rasa's WhitespaceTokenizer."""
    if prediction.tokens is not None:
        return prediction.tokens
    return [word.span() for word in _WORD.finditer(prediction.text)] or [(0, len(prediction.text))]


def placed_annotations(annotations: Sequence[Annotation], locator: Locator) -> tuple[Annotation, ...] | None:
    return _placed(annotations, [locator.expected(one, one.words) for one in annotations])


def placed_entities(entities: Sequence[Entity], locator: Locator) -> tuple[Entity, ...] | None:
    """An entity that no words stand for, such as one from a custom extractor, is on no token."""
    if all(entity.start is not None or entity.extractor for entity in entities):
        return tuple(entities)
    return _placed(entities, [locator.found(replace(one, literal=found_words(one))) for one in entities])


def mention_on(token: Span, mentions: Sequence[Mention]) -> Mention | None:
    """The mention that shares most characters with the token; the first on a tie."""
    best, most = None, 0
    for mention in mentions:
        if mention.start is not None and mention.end is not None:
            shared = min(token[1], mention.end) - max(token[0], mention.start)
            if shared > most:
                best, most = mention, shared
    return best


def _placed(mentions: Sequence[Mention], places: Sequence[list[Span]]) -> tuple[Mention, ...] | None:
    """`None` if the words of a mention are absent, or if choosing among their places would be a guess."""
    placed = []
    for index, (mention, spans) in enumerate(zip(mentions, places, strict=True)):
        if len(spans) != 1:
            alike = [
                i for i, other in enumerate(places) if other == spans and mentions[i].label == mention.label
            ]
            if len(alike) != len(spans):
                return None
            spans = [spans[alike.index(index)]]
        start, end = spans[0]
        unmoved = (start, end) == (mention.start, mention.end)
        placed.append(mention if unmoved else replace(mention, start=start, end=end))
    return tuple(placed)
