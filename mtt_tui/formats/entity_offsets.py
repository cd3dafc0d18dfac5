"""Giving offsets to annotations that name only words, and checking those that a file gives."""

import re
from collections.abc import Callable
from dataclasses import replace

from mtt_tui.model.annotations import Annotation
from mtt_tui.model.cases import Case
from mtt_tui.text.spans import Locator, Span, overlap

# Latin, Greek and Cyrillic letters, with their combining accents.
_INSIDE_A_WORD = re.compile("(?<=[A-Za-z\u00c0-\u052f])[A-Za-z\u00c0-\u052f]")


def with_offsets(
    case: Case,
    language: str,
    hint: Callable[[Annotation], str] = lambda _: "",
    comparable: Callable[[str], str] = str.casefold,
) -> Case:
    """The case with offsets on the entities whose words can be found, and on no two that overlap.

    `hint` suggests an annotation's words. A value is kept only if `comparable` tells it from its words.
    """
    if not case.entities:
        return case
    locator, entities = Locator(case.text, case.text, language), []
    taken: list[Span] = []
    for annotation in case.entities:
        free = (
            s
            for s in locator.likeliest(annotation, hint(annotation))
            if not any(overlap(s, t) for t in taken)
        )
        # Several entities may mark the very same words.
        span = marked if (marked := locator.marked(annotation)) in taken else next(free, None)
        if span:
            taken.append(span)
        entities.append(_marked(annotation, case.text, span, comparable))
    return replace(case, entities=tuple(entities))


def _marked(
    annotation: Annotation, text: str, span: Span | None, comparable: Callable[[str], str]
) -> Annotation:
    if span is None:
        return replace(annotation, start=None, end=None)
    if annotation.start is not None:
        return annotation
    words, value = text[span[0] : span[1]], annotation.stated_value
    # Rasa learns a value as a synonym, which only text can be.
    is_synonym = isinstance(value, str) and value and comparable(value) != comparable(words)
    name, dot, role = annotation.name.partition(".")
    return Annotation(
        name if dot and role else annotation.name,
        literal=words,
        canonical=value if is_synonym else None,
        start=span[0],
        end=span[1],
        role=annotation.role or role or None,
        group=annotation.group,
    )


def cut_word(entity: Annotation, text: str) -> str | None:
    """A warning, if the entity starts or ends inside a word."""
    if any(_INSIDE_A_WORD.match(text, edge or 0) for edge in (entity.start, entity.end)):
        return f"the entity {entity.literal!r} cuts a word. Check its offsets."
    return None
