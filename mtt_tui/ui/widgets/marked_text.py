"""An utterance with its entities marked in place: `to ‹Oslo›eCity`."""

from collections.abc import Iterable

from rich.text import Text

from mtt_tui.model.annotations import Annotation
from mtt_tui.model.answers import Entity, Prediction
from mtt_tui.model.cases import Case
from mtt_tui.model.verdicts import Kind, Verdict
from mtt_tui.reports.shown import Mark, expected_marks, found_marks
from mtt_tui.reports.styled import BAD, GOOD, QUIET, plain


def expected_in_place(case: Case, verdict: Verdict | None, language: str = "en") -> Text:
    entities = verdict.entities if verdict else ()
    return _marked(case.text, expected_marks(case.text, entities, language))


def found_in_place(prediction: Prediction, verdict: Verdict) -> Text:
    return _marked(prediction.text, found_marks(verdict.entities))


def unjudged_in_place(prediction: Prediction) -> Text:
    marks = _marks_of(prediction.entities, Kind.MATCH)
    return _marked(
        prediction.text, [(start, end, name.partition(":")[0], kind) for start, end, name, kind in marks]
    )


def sample_in_place(sample: Case) -> Text:
    return _marked(sample.text, _marks_of(sample.entities or (), Kind.UNSCORED))


def _marks_of(mentions: Iterable[Annotation | Entity], kind: Kind) -> list[Mark]:
    return [(m.start, m.end, m.label, kind) for m in mentions if m.start is not None and m.end is not None]


def kind_colour(kind: Kind) -> str:
    return BAD if kind.is_error else GOOD if kind is Kind.MATCH else QUIET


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
