"""Writing some of a run's cases in any format that can be written."""

from collections.abc import Callable, Iterable
from pathlib import Path

from mtt_tui.diagnosis.asked import require_utterances, with_places
from mtt_tui.fixes.workspace import Applied
from mtt_tui.formats.files import create_file
from mtt_tui.formats.registry import FORMATS
from mtt_tui.model.cases import Case
from mtt_tui.model.errors import InputError
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.text.display import counted


def export_cases(run: ScoredRun, positions: Iterable[int], path: Path) -> Applied:
    """The suffix picks the format. The cases are written with their edits, and never over a file."""
    require_utterances(run)
    chosen, suffix = list(positions), path.suffix.lower()
    if not chosen:
        raise InputError("There are no cases to export.")
    target = next((each for each in FORMATS if each.write and suffix in each.suffixes), None)
    if not (target and target.write):
        raise InputError(export_hint())
    cases, remarks = [run.cases[position] for position in chosen], ""
    if target.marks_words:
        cases, remarks = _marked_cases(run, chosen, target.marks_words)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        created = create_file(path, target.write(cases).encode("utf-8", "backslashreplace"))
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}. Choose another place.", path) from None
    if not created:
        raise InputError("this file exists. Choose another name.", path)
    return Applied(f"Wrote {counted(len(cases), 'case')} to {path}.{remarks}")


def export_hint() -> str:
    endings = (f"{each.suffixes[0]} ({each.title.removeprefix('A ')})" for each in FORMATS if each.write)
    return f"End the name with {' or '.join(endings)}."


def _marked_cases(
    run: ScoredRun, positions: list[int], fits: Callable[[Case], bool]
) -> tuple[list[Case], str]:
    cases = [case for case in (with_places(run, position) for position in positions) if fits(case)]
    if not cases:
        raise InputError("None of these cases has both words and an intent. Export them as .tsv.")
    remarks = ""
    if unmarked := sum(any(entity.start is None for entity in case.entities or ()) for case in cases):
        remarks += f" {counted(unmarked, 'row')} could not be fully annotated: mark those entities by hand."
    if left_out := len(positions) - len(cases):
        remarks += f" Left out {counted(left_out, 'row')} with no intent, or with text that Rasa cannot hold."
    return cases, remarks
