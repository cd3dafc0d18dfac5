"""Writing some of a run's cases as a truth file or as Rasa training data."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from mtt_tui.formats.backups import create_file
from mtt_tui.formats.rasa_yaml_writer import format_rasa_yaml, is_writable
from mtt_tui.formats.truth_tsv import format_truth
from mtt_tui.model.cases import Annotation, Case
from mtt_tui.model.errors import InputError
from mtt_tui.model.verdicts import Kind
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.scoring.spans import Locator, Span, overlap
from mtt_tui.text.display import counted
from mtt_tui.triage.outcome import Outcome


def export_cases(run: ScoredRun, positions: Iterable[int], path: Path) -> Outcome:
    """The suffix picks the format. The cases are written with their edits, and never over a file."""
    chosen, suffix = list(positions), path.suffix.lower()
    if not chosen:
        raise InputError("There are no cases to export.")
    if suffix == ".tsv":
        text, written, remarks = format_truth(run.cases[position] for position in chosen), len(chosen), ""
    elif suffix in (".yml", ".yaml"):
        text, written, remarks = _training_data(run, chosen)
    else:
        raise InputError("End the name with .tsv for a truth file, or .yml for Rasa training data.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        created = create_file(path, text.encode("utf-8", "backslashreplace"))
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}. Choose another place.", path) from None
    if not created:
        raise InputError("this file exists. Choose another name.", path)
    return Outcome(f"Wrote {counted(written, 'case')} to {path}.{remarks}")


def _training_data(run: ScoredRun, positions: list[int]) -> tuple[str, int, str]:
    cases = [case for case in (_with_offsets(run, position) for position in positions) if is_writable(case)]
    if not cases:
        raise InputError("None of these cases has both words and an intent. Export them as .tsv.")
    remarks = ""
    if partial := sum(any(entity.start is None for entity in case.entities or ()) for case in cases):
        remarks += f" {counted(partial, 'row')} could not be fully annotated: mark those entities by hand."
    if left_out := len(positions) - len(cases):
        remarks += f" Left out {counted(left_out, 'row')} with no intent, or with text that Rasa cannot hold."
    return format_rasa_yaml(cases), len(cases), remarks


def _with_offsets(run: ScoredRun, position: int) -> Case:
    """The case with offsets on the entities whose words can be found, and on no two that overlap."""
    case = run.cases[position]
    locator = Locator(case.text, case.text, run.rules.language)
    taken: list[Span] = []
    entities = []
    for annotation in case.entities or ():
        spans = _places(annotation, locator, _matched_words(run, position, annotation))
        marked = locator.marked(annotation) in taken
        span = spans[0] if marked else next((s for s in spans if not any(overlap(s, t) for t in taken)), None)
        if span:
            taken.append(span)
        entities.append(_marked(annotation, case.text, span, run))
    return replace(case, entities=tuple(entities))


def _places(annotation: Annotation, locator: Locator, matched_words: str) -> list[Span]:
    value = annotation.value if annotation.value is not None else annotation.canonical
    value_words = str(value) if type(value) in (str, int, float) else ""
    for words in (annotation.literal, annotation.formatted_literal, matched_words, value_words):
        if words and (spans := locator.expected(annotation, words)):
            return spans
    return []


def _matched_words(run: ScoredRun, position: int, annotation: Annotation) -> str:
    """Where the truth gives only a value, the words in which the engine found that value."""
    verdict = run.verdicts[position]
    for pair in verdict.entities if verdict else ():
        if pair.expected is annotation and pair.got and pair.kind in (Kind.MATCH, Kind.WRONG_ENTITY):
            return pair.got.literal
    return ""


def _marked(annotation: Annotation, text: str, span: Span | None, run: ScoredRun) -> Annotation:
    if span is None:
        return replace(annotation, start=None, end=None)
    if annotation.start is not None:
        return annotation
    words = text[span[0] : span[1]]
    value = annotation.value if annotation.value is not None else annotation.canonical
    # Rasa learns a value as a synonym, which only text can be.
    is_synonym = (
        isinstance(value, str) and value and run.rules.value_text(value) != run.rules.value_text(words)
    )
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
