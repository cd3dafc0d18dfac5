"""The truth as its files hold it now, and which of their rows each case of a run stands for."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from functools import cached_property
from pathlib import Path

from mtt_tui.formats.load import load_dataset
from mtt_tui.formats.registry import format_of
from mtt_tui.formats.rewriting import as_held, meaning_in
from mtt_tui.model.cases import ACCEPTABLE, Case
from mtt_tui.model.errors import InputError
from mtt_tui.runs.database import holds_run
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.runs.store import RunStore

_Utterance = tuple[str, str, str]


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
    def __init__(self, path: Path, run_cases: Sequence[Case], *, excluded_only: bool) -> None:
        self.dataset, self._run_cases = load_dataset(path), run_cases
        cases, part = self.dataset.cases, excluded_only and format_of(self.dataset).has_excluded
        self.tested = [index for index, case in enumerate(cases) if case.excluded or not part]
        """The indexes of the rows that the run was about."""

    @cached_property
    def _rows_by_utterance(self) -> dict[_Utterance, list[int]]:
        return _by_utterance(self.dataset.cases, self.tested)

    @cached_property
    def _cases_by_utterance(self) -> dict[_Utterance, list[int]]:
        return _by_utterance(self._run_cases, range(len(self._run_cases)))

    def twins(self, case: Case) -> list[int]:
        """The positions of the run's cases that differ from it in nothing but their labels and place."""
        same_words = self._cases_by_utterance.get(_utterance(case), ())
        return [at for at in same_words if _other_cells(self._run_cases[at]) == _other_cells(case)]

    def rows_like(self, case: Case) -> list[int]:
        """The rows with its words, clip and speaker, less those whose other cells fit another case."""
        rivals = {
            _other_cells(self._run_cases[at]) for at in self._cases_by_utterance.get(_utterance(case), ())
        }
        own = _other_cells(case)
        return [
            index
            for index in self._rows_by_utterance.get(_utterance(case), ())
            if (cells := _other_cells(self.dataset.cases[index])) == own
            or all(len(cells ^ own) <= len(cells ^ rival) for rival in rivals)
        ]

    def holding(self, case: Case, taken: Container[int] = ()) -> int | None:
        """The row that is this case, with these labels. Of several, the one with its place among them."""
        alike, rows = self.rows_like(case), self.dataset.cases
        place = sum(self._run_cases[at].occurrence < case.occurrence for at in self.twins(case))
        wanted = meaning_in(as_held(case, self.dataset)[0], self.dataset)
        candidates = (*alike[place : place + 1], *alike)
        return next(
            (i for i in candidates if i not in taken and meaning_in(rows[i], self.dataset) == wanted), None
        )

    def has_just(self, case: Case, twins: Iterable[Case]) -> bool:
        """Whether the rows like it are those of its edited twins that keep its words."""
        kept = (twin for twin in twins if not twin.deleted and _utterance(twin) == _utterance(case))
        wanted = Counter(meaning_in(as_held(twin, self.dataset)[0], self.dataset) for twin in kept)
        return wanted == Counter(
            meaning_in(self.dataset.cases[i], self.dataset) for i in self.rows_like(case)
        )

    def row_of(self, forms: Sequence[Case], taken: Container[int] = ()) -> int:
        """The row that is one of these forms of a case."""
        for form in forms:
            if not form.deleted and (index := self.holding(form, taken)) is not None:
                return index
        if alike := next(filter(None, map(self.rows_like, forms)), None):
            row = self.dataset.cases[alike[0]]
            message = "this row is no longer what the run read, so nothing was saved."
            raise InputError(
                f"{message} Undo its edit, or run again.", row.source or self.dataset.path, row.line
            )
        message = f"the row {forms[0].text[:60]!r} is no longer in this file, so nothing was saved."
        raise InputError(f"{message} Undo its edit, or run again.", self.dataset.path)


def _utterance(case: Case) -> _Utterance:
    return case.text, case.audio, case.speaker


def _other_cells(case: Case) -> frozenset[object]:
    return frozenset((*(cell for cell in case.columns if cell[0] != ACCEPTABLE), case.excluded))


def _by_utterance(cases: Sequence[Case], positions: Iterable[int]) -> dict[_Utterance, list[int]]:
    found = defaultdict(list)
    for position in positions:
        found[_utterance(cases[position])].append(position)
    return found
