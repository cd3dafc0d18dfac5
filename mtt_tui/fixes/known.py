"""Bringing the marks of `<truth>.known.tsv` into a run."""

from collections.abc import Iterable

from mtt_tui.formats.decoding import read_text
from mtt_tui.formats.table.known import KnownFile, KnownKey, known_path, read_known
from mtt_tui.model.cases import Case, numbered
from mtt_tui.model.errors import InputError, Problem
from mtt_tui.model.modes import Mode
from mtt_tui.runs.marks import KnownMark, StoredMarks, save_marks
from mtt_tui.runs.scored import ScoredRun


def store_known(run: ScoredRun) -> tuple[Problem, ...]:
    """For the run's writer. Returns what is wrong with the file, as warnings that the summary holds too."""
    known = _read(run)
    keys = known_keys(run.as_run_cases, run.record.spec.mode) if known.marks else []
    marks = {
        position: KnownMark(*known.marks[key]) for position, key in enumerate(keys) if key in known.marks
    }
    stored = StoredMarks(marks, tuple(map(str, known.problems)))
    if stored != run.stored_marks:
        save_marks(run.store, stored)
        run.take_marks(stored)
    return tuple(known.problems)


def known_keys(cases: Iterable[Case], mode: Mode) -> list[KnownKey]:
    return [KnownKey(c.text, c.speaker, c.audio, c.occurrence + 1, mode.value) for c in numbered(cases)]


def _read(run: ScoredRun) -> KnownFile:
    path = known_path(run.record.spec.truth)
    try:
        return read_known(read_text(path)) if path.exists() else KnownFile()
    except InputError as error:
        fault = error.problem
        return KnownFile(problems=[Problem("warning", fault.message, fault.path, fault.line)])
