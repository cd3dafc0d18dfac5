"""A TRSX sample's sentence, with the spaces that Mix's exporter drops beside annotations put back."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from lxml.etree import _Element

from mtt_tui.model.annotations import Annotation
from mtt_tui.model.errors import InputError

MAX_NESTING = 32
# Thai, kana, Han and their punctuation: scripts that are written without spaces.
_UNSPACED = re.compile(
    "[\u0e00-\u0e7f\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff]"
)
_UNSPACED_LANGUAGES = ("zh", "cmn", "yue", "ja", "jp", "th")
_WORD = re.compile(r"(\s*+)(\S+)")
# Mix stores sentences tokenised: "my flight status ?".
_CLINGS = re.compile(r"[?.,!;:]+$|['’]s\b")
_CLINGS_IN_FRENCH = re.compile(r"[.,]+$|['’]s\b")
_ELISION = re.compile(r"(?:\b[cdjlmnst]|qu|ll|\bun)['’]$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Span:
    """An `annotation` element, placed in the sentence."""

    concept: str
    start: int
    end: int
    children: tuple["Span", ...]


def read_sentence(sample: _Element, language: str | None) -> tuple[str, tuple[Span, ...]]:
    """The sentence and its outermost annotations."""
    sentence = _Sentence((language or "").lower())
    spans = sentence.add_content(sample, depth=0)
    return sentence.text, spans


def links_of(path: str) -> list[str]:
    """`pizza:size` is one entity inside another, but `Place::From` is one name."""
    return re.split("(?<=[^:]):(?=[^:])", path)


def nested_spans(
    entities: Sequence[Annotation], before: Sequence[Span], is_a: Mapping[str, str]
) -> list[Span]:
    """The elements for entities that are in order and apart. Parents keep the extent they had `before`."""
    paths = []
    for entity in entities:
        links = links_of(entity.chain or entity.label)
        if not entity.chain and (kind := is_a.get(links[-1])) and not _has_leaf(before, links):
            links.append(kind)
        paths.append(_EntityPath(links, len(links_of(entity.label)) - 1, entity.start or 0, entity.end or 0))
    return _nested(paths, before)


class _EntityPath(NamedTuple):
    links: list[str]
    parents: int
    """How many of the links have other children, or may have."""
    start: int
    end: int


def _has_leaf(spans: Sequence[Span], links: Sequence[str]) -> bool:
    named = (span for span in spans if span.concept == links[0])
    return any(_has_leaf(span.children, links[1:]) if links[1:] else not span.children for span in named)


def _nested(paths: list[_EntityPath], before: Sequence[Span]) -> list[Span]:
    def parent(path: _EntityPath) -> Span:
        """As it was, or else just round these words."""
        alike = (s for s in before if path.parents and s.concept == path.links[0] and s.children)
        new = Span(path.links[0], path.start, path.end, ())
        return next((span for span in alike if span.start < path.end and path.start < span.end), new)

    groups = [(old, list(own)) for old, own in groupby(paths, parent)]
    spans: list[Span] = []
    for index, (old, own) in enumerate(groups):
        inner = [path._replace(links=path.links[1:], parents=max(path.parents - 1, 0)) for path in own]
        following = groups[index + 1][1][0].start if groups[index + 1 :] else old.end
        start = old.start if (spans[-1].end if spans else 0) <= old.start <= own[0].start else own[0].start
        end = old.end if own[-1].end <= old.end <= following else own[-1].end
        spans.append(
            Span(old.concept, start, end, tuple(_nested([p for p in inner if p.links], old.children)))
        )
    return spans


class _Sentence:
    def __init__(self, language: str) -> None:
        self.text = ""
        self._clings = _CLINGS_IN_FRENCH if language.startswith("fr") else _CLINGS
        self._unspaced_language = language.startswith(_UNSPACED_LANGUAGES)

    def add_content(self, element: _Element, depth: int) -> tuple[Span, ...]:
        if depth > MAX_NESTING:
            raise InputError(f"annotations are nested more than {MAX_NESTING} deep. Flatten them.")
        spans = []
        self._add_words(element.text)
        for child in element:
            spans.append(self._add_annotation(child, depth + 1))
            self._add_words(child.tail)
        return tuple(spans)

    def _add_annotation(self, element: _Element, depth: int) -> Span:
        concept = (element.get("conceptref") or "").strip()
        if not str(element.tag).endswith("annotation") or not concept:
            raise InputError('the sample holds markup other than <annotation conceptref="...">. Correct it.')
        start = len(self.text)
        children = self.add_content(element, depth)
        if len(self.text) == start:
            raise InputError(f"the annotation {concept} covers no words. Put it round them, or remove it.")
        return Span(concept, start + (self.text[start] == " "), len(self.text), children)

    def _add_words(self, words: str | None) -> None:
        for index, (gap, word) in enumerate(_WORD.findall((words or "").rstrip())):
            typed_gap = index > 0 or (gap != "" and "\n" not in gap)
            self.text += f" {word}" if self._needs_space(word, typed_gap) else word

    def _needs_space(self, word: str, typed_gap: bool) -> bool:
        if not self.text or self._clings.match(word):
            return False
        if typed_gap:
            return True
        edges = self.text[-1] + word[0]
        # A Chinese name in an English sentence keeps its spaces.
        if _UNSPACED.search(edges) and (self._unspaced_language or not re.search("[A-Za-z]", edges)):
            return False
        return not _ELISION.search(self.text[-4:])
