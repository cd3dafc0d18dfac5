"""Going through a draft's proposals. Each decision is in the file at once, so a review can stop anywhere."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from rapidfuzz import fuzz

from mtt_tui.formats.archives import ZIP_MARK
from mtt_tui.formats.decoding import decode
from mtt_tui.formats.files import (
    MAX_ROW_CHARACTERS,
    keep_backup,
    read_bytes,
    require_writable,
    write_atomically,
)
from mtt_tui.formats.table.rewrite import editable_cells, rewrite_rows
from mtt_tui.formats.table.tsv import read_truth
from mtt_tui.model.cases import CONFIRMED, CORRECTED, Case
from mtt_tui.model.errors import InputError

_ALIKE = 60
_MOST_TOGETHER = 8
_MOST_COMPARED = 300


class Review:
    def __init__(self, path: Path) -> None:
        self.path, self._on_disk = path, read_bytes(path)
        if self._on_disk.startswith(ZIP_MARK):
            raise InputError("a draft is reviewed as a TSV. Make one with `mtt convert`.", path)
        self._file = decode(self._on_disk, path)
        dataset = read_truth(self._file)
        self.truth = dataset.cases
        self.proposals = in_review_order(dataset.proposals)
        self.rows = list(self.proposals)
        """As they stand now."""
        self._steps: list[tuple[int, Case]] = []
        self._backup: Path | None = None

    @property
    def counts(self) -> Counter[str]:
        """Of the whole file, by `proposed`, `confirmed` and so on."""
        return Counter(state_of(row) for row in (*self.truth, *self.rows))

    def next_open(self, after: int) -> int | None:
        order = (*range(after + 1, len(self.rows)), *range(after + 1))
        return next((index for index in order if self.rows[index].is_proposed), None)

    def confirm(self, index: int, row: Case | None = None) -> None:
        """`row` is the proposal as a person corrected it."""
        row = replace(row or self.rows[index], deleted=False)
        if sum(map(len, editable_cells(row).values())) > MAX_ROW_CHARACTERS // 2:
            raise InputError("This row is too long. Shorten it.")
        same = editable_cells(row) == editable_cells(self.proposals[index])
        self._settle(index, row.reviewed(CONFIRMED if same else CORRECTED))

    def drop(self, index: int) -> None:
        self._settle(index, replace(self.rows[index].reviewed("dropped"), deleted=True))

    def undo(self) -> int:
        """Gives the index of the row that is back."""
        if not self._steps:
            raise InputError("There is nothing to undo.")
        self._write(*self._steps[-1])
        return self._steps.pop()[0]

    def _settle(self, index: int, row: Case) -> None:
        before = self.rows[index]
        self._write(index, row)
        self._steps.append((index, before))

    def _write(self, index: int, row: Case) -> None:
        if read_bytes(self.path) != self._on_disk:
            raise InputError(
                "something else has changed this file. Leave the review, and open it again.", self.path
            )
        rows = [*self.rows[:index], row, *self.rows[index + 1 :]]
        changes = {
            old.line: (old, new) for old, new in zip(self.proposals, rows, strict=True) if old is not new
        }
        content = self._file.encode(rewrite_rows(self._file, changes))
        require_writable(self.path)
        self._backup = self._backup or keep_backup(self.path, self._on_disk)
        write_atomically(self.path, content)
        self.rows, self._on_disk = rows, content


def state_of(row: Case) -> str:
    return row.review.lower().partition(" ")[0]


def confidence_of(proposal: Case) -> float | None:
    with suppress(ValueError):
        return float(proposal.review.partition(" ")[2])
    return None


def in_review_order(proposals: Sequence[Case]) -> list[Case]:
    """The least sure first, each followed by those of its intent that read much like it."""
    left, ordered = sorted(proposals, key=lambda row: confidence_of(row) or 0), list[Case]()
    while left:
        first, near = left[0], left[1:_MOST_COMPARED]
        likeness = {
            at: score
            for at, row in enumerate(near)
            if row.intent == first.intent
            and (score := fuzz.ratio(first.text, row.text, processor=str.lower)) >= _ALIKE
        }
        together = sorted(likeness, key=lambda at: -likeness[at])[: _MOST_TOGETHER - 1]
        ordered += [first, *(near[at] for at in together)]
        left[:_MOST_COMPARED] = [row for at, row in enumerate(near) if at not in together]
    return ordered
