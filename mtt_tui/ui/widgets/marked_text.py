"""An utterance with its entities marked in place: `to ‹Oslo›eCity`."""

from collections.abc import Iterable

from rich.text import Text

from mtt_tui.model.answers import Prediction
from mtt_tui.model.cases import Case
from mtt_tui.model.verdicts import Kind, Verdict
from mtt_tui.reports.marks import Mark, expected_marks, found_marks
from mtt_tui.reports.styled import BAD, GOOD, QUIET, plain


def expected_in_place(case: Case, verdict: Verdict | None, language: str = "en") -> Text:
    entities = verdict.entities if verdict else ()
    return _marked(case.text, expected_marks(case.text, entities, language))


def found_in_place(prediction: Prediction, verdict: Verdict) -> Text:
    return _marked(prediction.text, found_marks(verdict.entities))


def unjudged_in_place(prediction: Prediction) -> Text:
    spans = [
        (e.start, e.end, e.label) for e in prediction.entities if e.start is not None and e.end is not None
    ]
    return _marked(
        prediction.text, [(start, end, label.partition(":")[0], Kind.MATCH) for start, end, label in spans]
    )


def sample_in_place(sample: Case) -> Text:
    spans = [
        (a.start, a.end, a.label) for a in sample.entities or () if a.start is not None and a.end is not None
    ]
    return _marked(sample.text, [(*span, Kind.UNSCORED) for span in spans])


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
