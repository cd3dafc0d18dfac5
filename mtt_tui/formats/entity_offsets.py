"""Giving offsets, which Rasa's markup needs, to annotations that name only words or a value."""

import re
from collections.abc import Callable
from dataclasses import replace

from mtt_tui.model.cases import Annotation, Case, Json
from mtt_tui.text.normalise import tokenize

_Span = tuple[int, int]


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
    taken: list[_Span] = []
    entities = []
    for annotation in case.entities:
        if annotation.start is not None and annotation.end is not None:
            span: _Span | None = (annotation.start, annotation.end)
            # Several entities may mark the very same words.
            span = span if span in taken else _first_free([(annotation.start, annotation.end)], taken)
        else:
            span = _first_free(_places(annotation, case.text, language, hint(annotation)), taken)
        if span:
            taken.append(span)
        entities.append(_marked(annotation, case.text, span, comparable))
    return replace(case, entities=tuple(entities))


def _first_free(spans: list[_Span], taken: list[_Span]) -> _Span | None:
    return next((s for s in spans if not any(s[0] < end and start < s[1] for start, end in taken)), None)


def _places(annotation: Annotation, text: str, language: str, hinted: str) -> list[_Span]:
    value = _stated_value(annotation)
    value_words = str(value) if type(value) in (str, int, float) else ""
    for words in filter(None, (annotation.literal, annotation.formatted_literal, hinted, value_words)):
        spans = _whole_words(words, text, language)
        if not spans and annotation.literal:
            # A literal may be part of a word: "Oslo" in "Oslo's".
            spans = [found.span() for found in re.finditer(re.escape(words), text, re.IGNORECASE)]
        if spans:
            return spans
    return []


def _whole_words(words: str, text: str, language: str) -> list[_Span]:
    wanted, tokens = [token.text for token in tokenize(words, language)], tokenize(text, language)
    runs = (tokens[start : start + len(wanted)] for start in range(len(tokens)))
    return [(run[0].start, run[-1].end) for run in runs if run and [token.text for token in run] == wanted]


def _marked(
    annotation: Annotation, text: str, span: _Span | None, comparable: Callable[[str], str]
) -> Annotation:
    if span is None:
        return replace(annotation, start=None, end=None)
    if annotation.start is not None:
        return annotation
    words, value = text[span[0] : span[1]], _stated_value(annotation)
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


def _stated_value(annotation: Annotation) -> Json:
    return annotation.value if annotation.value is not None else annotation.canonical
