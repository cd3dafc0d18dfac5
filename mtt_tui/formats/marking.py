"""A row whose entities are being marked on its words."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

import regex

from mtt_tui.formats.entity_offsets import with_offsets
from mtt_tui.model.annotations import Annotation
from mtt_tui.model.cases import Case
from mtt_tui.model.errors import InputError
from mtt_tui.text.spans import Span, overlap

# By letter in the scripts that join their words, or a particle to its noun.
_JOINED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_WORD = regex.compile(
    rf"(?={_JOINED})\X|(?:(?<=\w)['’](?=s\b))?(?:(?!{_JOINED})\w|(?<=\d)[.,:](?=\d))+|(?=\S)\X"
)


def new_entity(label: str, text: str, span: Span, truth: Iterable[Case]) -> Annotation:
    """On those words, written as the truth writes that entity, or else its others."""
    written = [entity for case in truth for entity in case.entities or ()]
    named = next((entity for entity in written if entity.label == label), None)
    like = named or next(iter(written), Annotation(label, literal=""))
    name = (
        Annotation(named.name, role=named.role, group=named.group, chain=named.chain)
        if named
        else Annotation(label)
    )
    words, placed = text[slice(*span)], replace(name, start=span[0], end=span[1])
    return replace(placed, literal=words) if like.value is None else replace(placed, value=words)


class MarkedRow:
    """An entity that is left alone stays as the file has it. A method that raises has changed nothing."""

    def __init__(self, case: Case, truth: Sequence[Case], language: str) -> None:
        self.case, self._truth, self._language = case, truth, language

    @property
    def entities(self) -> tuple[Annotation, ...]:
        return self.case.entities or ()

    @property
    def spans(self) -> list[Span | None]:
        """For each entity; `None` where its words are not in the sentence."""
        marked = with_offsets(self.case, self._language).entities or ()
        return [None if e.start is None or e.end is None else (e.start, e.end) for e in marked]

    @property
    def words(self) -> list[Span]:
        """What the cursor moves over. An entity's edge parts a word too."""
        edges = {edge for span in self.spans for edge in span or ()}
        return [
            part
            for word in _WORD.finditer(self.case.text)
            for part in pairwise(sorted({*word.span(), *(e for e in edges if word.start() < e < word.end())}))
        ]

    def add(self, label: str, span: Span) -> None:
        """In place of any that it overlaps."""
        placed = zip(self.entities, self.spans, strict=True)
        others = [(entity, at) for entity, at in placed if not (at and overlap(at, span))]
        before = sum(bool(at and at < span) for _, at in others)
        entities = [entity for entity, _ in others]
        entities.insert(before, new_entity(label, self.case.text, span, self._truth))
        self.case = replace(self.case, entities=tuple(entities))

    def rename(self, index: int, label: str) -> None:
        like = new_entity(label, "", (0, 0), self._truth)
        self._put(
            index,
            replace(self.entities[index], name=like.name, role=like.role, group=like.group, chain=like.chain),
        )

    def remove(self, index: int) -> None:
        self.case = replace(self.case, entities=self.entities[:index] + self.entities[index + 1 :])

    def set_value(self, index: int, value: str) -> None:
        """With no value, it is its words that are expected."""
        entity, span = self.entities[index], self.spans[index]
        if entity.value is None:
            if not (value or entity.literal):
                raise InputError("It has no words in the sentence, so it needs a value.")
            self._put(index, replace(entity, canonical=value or None))
        else:
            start, end = span or (None, None)
            self._put(
                index,
                replace(
                    entity, value=value or (self.case.text[start:end] if span else ""), start=start, end=end
                ),
            )

    def shift(self, index: int, edge: int, step: int) -> None:
        """Moves its start (`edge` 0) or its end (1) by one word."""
        entity, spans = self.entities[index], self.spans
        if (old := spans[index]) is None:
            raise InputError("Its words are not in the sentence. Remove it, and mark it anew.")
        stops = (word[edge] for word in self.words[::step] if (word[edge] - old[edge]) * step > 0)
        moved = next(stops, old[edge])
        start, end = (old[0], moved) if edge else (moved, old[1])
        if start >= end or (start, end) == old:
            raise InputError("That edge can go no further.")
        if any(other and other != old and overlap(other, (start, end)) for other in spans):
            raise InputError("Another entity is in the way.")
        words, was = self.case.text[start:end], self.case.text[slice(*old)]
        entity = replace(entity, start=start, end=end, formatted_literal=None)
        if isinstance(entity.value, str) and entity.value.casefold() == was.casefold():
            self._put(index, replace(entity, value=words))
        else:
            self._put(
                index, replace(entity, value=None, literal=words, canonical=entity.stated_value or None)
            )

    def reword(self, text: str) -> None:
        """Marked entities are looked for anew. One that is only its words follows a correction of them."""
        if not text.strip() and not self.case.audio:
            raise InputError("A row needs a transcription.")
        if text != self.case.text:
            entities = self.case.entities and tuple(replace(e, start=None, end=None) for e in self.entities)
            old, spans = self.case.text, self.spans
            self.case = replace(self.case, text=text, entities=entities)
            for index, (was, now) in enumerate(zip(spans, self.spans, strict=True)):
                if was and not now:
                    self._follow(index, old[: was[0]], old[slice(*was)], old[was[1] :])

    def _follow(self, index: int, before: str, words: str, after: str) -> None:
        entity, text = self.entities[index], self.case.text
        new = text[len(before) : len(text) - len(after)].strip()
        if new and text.startswith(before) and text.endswith(after):
            if entity.value == words:
                self._put(index, replace(entity, value=new))
            elif entity.literal == words and entity.stated_value is None:
                self._put(index, replace(entity, literal=new, formatted_literal=None))

    def _put(self, index: int, entity: Annotation) -> None:
        self.case = replace(self.case, entities=(*self.entities[:index], entity, *self.entities[index + 1 :]))
