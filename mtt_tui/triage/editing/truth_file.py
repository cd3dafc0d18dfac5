"""The truth as its files hold it now, and which of their rows each case of a run stands for."""

from collections import defaultdict
from collections.abc import Container, Sequence
from functools import cached_property
from pathlib import Path

from mtt_tui.formats.load import load_dataset
from mtt_tui.formats.registry import format_of
from mtt_tui.formats.rewriting import as_held, meaning_in
from mtt_tui.model.cases import Case
from mtt_tui.model.errors import InputError
from mtt_tui.runs.database import holds_run
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.runs.store import RunStore


def local_truth(run: ScoredRun) -> Path:
    """The run's truth file; in a project that was copied or moved with the run in it, that copy's."""
    return local_copy(run, run.record.spec.truth)


def local_copy(run: ScoredRun, truth: Path) -> Path:
    """As `local_truth`, for any of the run's input files."""
    folder = run.folder.absolute()
    for here in folder.parents:
        for there in reversed(truth.parents):
            copy = here / truth.relative_to(there)
            if here != there and copy.exists() and _came_from(there / folder.relative_to(here), run):
                return copy
    return truth


def _came_from(folder: Path, run: ScoredRun) -> bool:
    if not run.record.spec.truth.exists():
        return True
    try:
        return holds_run(folder) and RunStore(folder).record().started == run.record.started
    except (InputError, OSError):
        return False


class TruthFile:
    def __init__(self, path: Path, *, excluded_only: bool) -> None:
        self.dataset = load_dataset(path)
        cases, part = self.dataset.cases, excluded_only and format_of(self.dataset).has_excluded
        self.tested = [index for index, case in enumerate(cases) if case.excluded or not part]
        """The indexes of the rows that the run was about."""

    @cached_property
    def _alike(self) -> dict[tuple[str, str, str], list[int]]:
        indexes = defaultdict(list)
        for index in self.tested:
            indexes[_utterance(self.dataset.cases[index])].append(index)
        return indexes

    def holding(self, case: Case, taken: Container[int] = ()) -> int | None:
        """The row that is this case, with these labels. Of several, the one with its place among them."""
        alike, rows = self._alike.get(_utterance(case), []), self.dataset.cases
        wanted = meaning_in(as_held(case, self.dataset)[0], self.dataset)
        candidates = (*alike[case.occurrence : case.occurrence + 1], *alike)
        return next(
            (i for i in candidates if i not in taken and meaning_in(rows[i], self.dataset) == wanted), None
        )

    def count(self, case: Case) -> int:
        """How many rows have its words, clip and speaker."""
        return len(self._alike.get(_utterance(case), ()))

    def row_of(self, forms: Sequence[Case], taken: Container[int] = ()) -> int:
        """The row that is one of these forms of a case."""
        for form in forms:
            if not form.deleted and (index := self.holding(form, taken)) is not None:
                return index
        if alike := next(filter(None, (self._alike.get(_utterance(form)) for form in forms)), None):
            row = self.dataset.cases[alike[0]]
            message = "this row is no longer what the run read, so nothing was saved."
            raise InputError(
                f"{message} Undo its edit, or run again.", row.source or self.dataset.path, row.line
            )
        message = f"the row {forms[0].text[:60]!r} is no longer in this file, so nothing was saved."
        raise InputError(f"{message} Undo its edit, or run again.", self.dataset.path)


def _utterance(case: Case) -> tuple[str, str, str]:
    return case.text, case.audio, case.speaker
