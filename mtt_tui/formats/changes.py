"""Edits on their way into a file, and what a format that marks words can hold of them."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from mtt_tui.formats.entity_offsets import with_offsets
from mtt_tui.model.annotations import Annotation
from mtt_tui.model.cases import Case
from mtt_tui.text.spans import overlap

Changes = Mapping[int, tuple[Case, Case]]
"""By index among the file's cases: the case as it is read, and as it should be, which may be `deleted`."""
Splice = tuple[int, int, str]
"""The text from one offset up to another, and what takes its place."""


def spliced(text: str, splices: Iterable[Splice]) -> str:
    """Insertions at one offset keep their order."""
    pieces, done = [], 0
    for start, end, new in sorted(splices, key=lambda splice: splice[:2]):
        pieces += [text[done:start], new]
        done = max(done, end)
    return "".join(pieces) + text[done:]


def on_words(case: Case, language: str, *, values: bool) -> tuple[Case, list[str]]:
    """The case with just what markup can say, and each thing that is lost. `values`: it can state them."""
    kept: list[Annotation] = []
    lost = (
        []
        if case.entities is not None or case.deleted
        else ["an unscored annotation: it will expect no entity"]
    )
    for entity, marked in zip(case.entities or (), with_offsets(case, language).entities or (), strict=True):
        if marked.start is None or marked.end is None:
            lost.append(f"{entity.label}, whose words are not in the sentence")
        elif any(_clash(marked, other, values) for other in kept):
            lost.append(f"{entity.label}, which overlaps another entity")
        else:
            words, value = case.text[marked.start : marked.end], entity.stated_value
            stated = value not in (None, "") and not (
                entity.value and str(value).casefold() == words.casefold()
            )
            lost += _lost_facets(entity, stated and not values and value != words)
            canonical = value if stated and values else None
            kept.append(
                replace(marked, value=None, literal=words, canonical=canonical, formatted_literal=None)
            )
    return replace(case, entities=tuple(sorted(kept, key=lambda each: each.start or 0))), lost


def evenly_spaced(case: Case, clinging: str = "") -> Case:
    """As a marked-up case will read back. No space stays before the pattern `clinging`, if there is one."""
    text, is_idle = case.text, re.compile(rf"\Z|{clinging}" if clinging else r"\Z").match
    gaps = re.finditer(r"\s+", text)
    splices = [(*gap.span(), "" if not gap.start() or is_idle(text, gap.end()) else " ") for gap in gaps]
    tidy = spliced(text, splices)

    def moved(entity: Annotation) -> Annotation:
        start, end = (
            offset - sum(stop - at - len(new) for at, stop, new in splices if stop <= offset)
            for offset in (entity.start or 0, entity.end or 0)
        )
        return replace(entity, start=start, end=end, literal=tidy[start:end])

    return case if tidy == text else replace(case, text=tidy, entities=tuple(map(moved, case.entities or ())))


def _clash(one: Annotation, other: Annotation, may_share_words: bool) -> bool:
    spans = [(each.start or 0, each.end or 0) for each in (one, other)]
    return overlap(*spans) and not (may_share_words and spans[0] == spans[1])


def _lost_facets(entity: Annotation, value_too: bool) -> Iterator[str]:
    if value_too:
        yield f"the value {entity.stated_value} of {entity.label}"
    if entity.formatted_literal:
        yield f"the formatted literal of {entity.label}"
