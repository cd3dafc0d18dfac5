"""An utterance with its entities marked in place: `to ‹Oslo›eCity`."""

import re
from collections.abc import Iterable, Iterator

from rich.text import Text

from mtt_tui.model.answers import Prediction
from mtt_tui.model.cases import Case
from mtt_tui.model.verdicts import EntityVerdict, Kind, Verdict
from mtt_tui.reports.styled import BAD, GOOD, QUIET, plain

Mark = tuple[int, int, str, Kind]


def expected_in_place(case: Case, verdict: Verdict | None) -> Text:
    entities = verdict.entities if verdict else ()
    return _marked(case.text, _expected_marks(case.text, entities))


def found_in_place(prediction: Prediction, verdict: Verdict) -> Text:
    marks = [
        (entity.got.start, entity.got.end, entity.got_name or entity.name, entity.kind)
        for entity in verdict.entities
        if entity.got and entity.got.start is not None and entity.got.end is not None
    ]
    return _marked(prediction.text, marks)


def unjudged_in_place(prediction: Prediction) -> Text:
    spans = [
        (e.start, e.end, e.label) for e in prediction.entities if e.start is not None and e.end is not None
    ]
    return _marked(
        prediction.text, [(start, end, label.partition(":")[0], Kind.MATCH) for start, end, label in spans]
    )


def kind_colour(kind: Kind) -> str:
    return BAD if kind.is_error else GOOD if kind is Kind.MATCH else QUIET


def _expected_marks(text: str, entities: Iterable[EntityVerdict]) -> Iterator[Mark]:
    taken: set[tuple[int, int]] = set()
    for entity in entities:
        if span := next((span for span in _likely_spans(text, entity) if span not in taken), None):
            taken.add(span)
            yield *span, entity.name, entity.kind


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
            pattern = rf"(?<![a-z0-9]){re.escape(words)}(?![a-z0-9])"
            yield from (match.span() for match in re.finditer(pattern, text, re.IGNORECASE))


def _marked(text: str, marks: Iterable[Mark]) -> Text:
    line, done = Text(), 0
    for start, end, name, kind in sorted(marks):
        colour = kind_colour(kind)
        if start < done:
            # Overlapping mentions cannot both be bracketed; the later one adds only its name.
            line.append_text(plain(f"+{name}", f"italic {colour}"))
            continue
        line.append_text(plain(text[done:start]))
        line.append("‹", colour).append_text(plain(text[start:end], f"bold underline {colour}"))
        line.append("›", colour).append_text(plain(name, f"dim {colour}"))
        done = end
    return line.append_text(plain(text[done:]))
