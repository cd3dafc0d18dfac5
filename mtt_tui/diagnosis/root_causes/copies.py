"""Changed copies of a case whose labels are still right."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random
from typing import Self

import regex

from mtt_tui.diagnosis.asked import with_places
from mtt_tui.formats.changes import Splice, spliced
from mtt_tui.formats.entity_offsets import with_offsets
from mtt_tui.model.annotations import Annotation
from mtt_tui.model.cases import Case
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.text.normalise import tokenize
from mtt_tui.text.numbers import LANGUAGES_WITH_NUMBER_WORDS, spelled_out
from mtt_tui.text.spans import Span, overlap
from mtt_tui.text.words import Token

# Words that add no meaning: some that go before a sentence, then some that go after it.
_FILLERS = {
    "en": ("um|okay|well so|uh|hmm", "please|then"),
    "de": ("äh|also|na ja|ähm|hm", "bitte|dann"),
    "es": ("eh|bueno|pues|a ver|mm", "por favor|entonces"),
    "fr": ("euh|alors|bon|ben|hum", "s'il vous plaît|donc"),
    "it": ("ehm|allora|dunque|beh|mm", "per favore|quindi"),
    "nl": ("eh|nou|dus|ehm|hm", "alsjeblieft|dan"),
    "pt": ("hum|então|bom|hã|olha", "por favor|aí"),
}
_HESITATIONS = ("hmm|eh|mm|ah|hm", "mhm|ehm")
_NEGATION = regex.compile(r"not?|never|without|\w+n't|dont|nicht|kein\w*|ohne|ne|pas|sans|sin|non|niet|não")
_PUNCTUATION = regex.compile(r"[\p{Terminal_Punctuation}…]+(?=\s|$)|[¿¡]")
_ENDING = regex.compile(r"(?r)[\p{Terminal_Punctuation}…\s]*$")
_POSSESSIVE = regex.compile(r"['’]s\b")
_SHORTEST_WITH_A_TYPO = 4


@dataclass(frozen=True)
class Copy:
    case: Case
    spans: tuple[Span | None, ...]
    """Of each entity; `None` where its words cannot be found."""
    language: str

    @classmethod
    def of(cls, case: Case, language: str, placed: Case | None = None) -> Self:
        entities = (placed or with_offsets(case, language)).entities or ()
        spans = (None if e.start is None or e.end is None else (e.start, e.end) for e in entities)
        return cls(case, tuple(spans), language)

    @classmethod
    def at(cls, run: ScoredRun, position: int) -> Self:
        return cls.of(run.cases[position], run.rules.language, with_places(run, position))

    @property
    def text(self) -> str:
        return self.case.text

    @cached_property
    def tokens(self) -> list[Token]:
        return tokenize(self.text, self.language)

    @property
    def values(self) -> Iterator[tuple[int, Annotation, str]]:
        """Each entity that has a place: its index, itself and its words."""
        for index, (entity, span) in enumerate(zip(self.case.entities or (), self.spans, strict=True)):
            if span:
                yield index, entity, self.text[slice(*span)]

    @cached_property
    def free_words(self) -> list[Token]:
        """Those outside its entities, less negations, on which its labels may hang."""
        outside = (token for token in self.tokens if not self._in_entity((token.start, token.end)))
        return [token for token in outside if not _NEGATION.fullmatch(token.text)]

    def edited(self, splices: Iterable[Splice]) -> "Copy":
        """A splice lies wholly inside an entity or outside it. An insertion at an edge falls outside."""
        edits = list(splices)
        text = spliced(self.text, edits)

        def moved(span: Span) -> Span:
            growth = [(start, end, len(new) - end + start) for start, end, new in edits]
            return (
                span[0] + sum(more for _, end, more in growth if end <= span[0]),
                span[1] + sum(more for start, _, more in growth if start < span[1]),
            )

        spans = tuple(span and moved(span) for span in self.spans)
        placed = zip(self.case.entities or (), self.spans, spans, strict=True)
        entities = self.case.entities and tuple(
            _placed(entity, text, new, self.text[slice(*old)]) if old and new else entity
            for entity, old, new in placed
        )
        return Copy(replace(self.case, text=text, entities=entities), spans, self.language)

    def with_value(self, index: int, value: Annotation, words: str) -> "Copy":
        """`value` is an annotation of `words` in another sentence."""
        span = self.spans[index]
        assert span
        changed = self.edited([(*span, words)])
        entities = list(changed.case.entities or ())
        old, span = entities[index], (span[0], span[0] + len(words))
        named = replace(value, name=old.name, role=old.role, group=old.group, chain=old.chain)
        entities[index] = _placed(named, changed.text, span, words)
        return replace(changed, case=replace(changed.case, entities=tuple(entities)))

    def can_swap(self, index: int) -> bool:
        span = self.spans[index]
        return bool(span and sum(bool(other and overlap(span, other)) for other in self.spans) == 1)

    def without(self, word: str) -> "Copy":
        """Wherever it stands outside the entities."""
        places = ((token.start, token.end) for token in self.free_words if token.text == word)
        return self.edited(self._with_its_space(*place) for place in places)

    def with_fillers(self) -> list["Copy"]:
        """Each in the sentence's own case, so that nothing but the filler differs."""
        before, after = (each.split("|") for each in _FILLERS.get(self.language, _HESITATIONS))
        shouted, ending = self.text.isupper(), _ENDING.match(self.text)
        end = max([ending.start() if ending else len(self.text), *(span[1] for span in self.spans if span)])
        heads = [(0, 0, f"{word.capitalize() if self.text[:1].isupper() else word} ") for word in before]
        tails = [(end, end, f" {word}") for word in after]
        splices = (heads[0], tails[0], heads[1], heads[2], tails[1], *heads[3:])
        return [self.edited([(start, stop, new.upper() if shouted else new)]) for start, stop, new in splices]

    def in_lower_case(self) -> "Copy":
        return self.edited((at, at + 1, c.lower()) for at, c in enumerate(self.text) if c != c.lower())

    def capitalised(self) -> "Copy":
        """Its first word, and those of its entities."""
        starts = (t.start for t in self.tokens if t is self.tokens[0] or self._in_entity((t.start, t.end)))
        return self.edited((at, at + 1, self.text[at].upper()) for at in starts)

    def unpunctuated(self) -> "Copy":
        marks = (found.span() for found in _PUNCTUATION.finditer(self.text))
        return self.edited((*span, "") for span in marks if not self._in_entity(span))

    def punctuated(self) -> "Copy":
        end = len(self.text.rstrip())
        return self.edited([(end, end, ".")] if self.text[end - 1 : end].isalnum() else [])

    def without_possessives(self) -> "Copy":
        """Where one hangs on an entity, and is not part of it."""
        found = (_POSSESSIVE.match(self.text, span[1]) for span in set(self.spans) if span)
        return self.edited((*each.span(), "") for each in found if each and not self._in_entity(each.span()))

    def with_digits(self) -> "Copy":
        numbers = (t for t in self._numbers() if not self.text[t.start : t.end].isdecimal())
        return self.edited((token.start, token.end, token.text) for token in numbers)

    def with_number_words(self) -> "Copy":
        numbers = (t for t in self._numbers() if self.text[t.start : t.end] == t.text)
        return self.edited((t.start, t.end, spelled_out(t.text, self.language)) for t in numbers)

    def with_typo(self, chance: Random) -> "Copy":
        """Two neighbouring letters of one word outside the entities change places."""
        long = (t for t in self.free_words if t.text.isalpha() and t.end - t.start >= _SHORTEST_WITH_A_TYPO)
        places = [
            at for t in long for at in range(t.start + 1, t.end - 1) if len({*self.text[at : at + 2]}) > 1
        ]
        if not places or None in self.spans:
            return self
        at = chance.choice(places)
        return self.edited([(at, at + 2, self.text[at : at + 2][::-1])])

    def _numbers(self) -> Iterator[Token]:
        edges = {edge for span in self.spans for edge in span or ()}
        for token in self.tokens if self.language in LANGUAGES_WITH_NUMBER_WORDS else ():
            if token.text.isdecimal() and not any(token.start < edge < token.end for edge in edges):
                yield token

    def _in_entity(self, span: Span) -> bool:
        return any(other and overlap(span, other) for other in self.spans)

    def _with_its_space(self, start: int, end: int) -> Splice:
        if self.text[start - 1 : start] == " ":
            return start - 1, end, ""
        return start, end + (self.text[end : end + 1] == " "), ""


def _placed(entity: Annotation, text: str, span: Span, was: str) -> Annotation:
    words = text[slice(*span)]
    entity = entity if entity.start is None else replace(entity, start=span[0], end=span[1])
    return replace(entity, literal=words) if entity.literal and words != was else entity


def different(copies: Sequence[tuple[str, Copy]], original: Copy) -> list[tuple[str, Copy]]:
    """The named copies whose text is new, each text once."""
    first: dict[str, tuple[str, Copy]] = {}
    for name, copy in copies:
        first.setdefault(copy.text, (name, copy))
    return [each for text, each in first.items() if text != original.text]
