"""A draft's workspace: the decisions on its proposals."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from rapidfuzz import fuzz

from mtt_tui.fixes.workspace import (
    Applied,
    Journal,
    JournalEntry,
    SavePart,
    SavePlan,
    Workspace,
    content_change,
)
from mtt_tui.formats.archives import ZIP_MARK
from mtt_tui.formats.decoding import decode
from mtt_tui.formats.files import (
    MAX_ROW_CHARACTERS,
    read_bytes,
)
from mtt_tui.formats.rewriting import NewContent
from mtt_tui.formats.table.rewrite import editable_cells, rewrite_rows
from mtt_tui.formats.table.tsv import read_truth
from mtt_tui.model.cases import CONFIRMED, CORRECTED, Case
from mtt_tui.model.errors import InputError
from mtt_tui.runs import codec

_ALIKE = 60
_MOST_TOGETHER = 8
_MOST_COMPARED = 300


class DraftWorkspace(Workspace):
    """Its journal is in the user's state folder, since a draft has no run."""

    KEPT = "they are kept for your next review of this file"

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
        self._saved = list(self.proposals)
        self._keys = _keys(self.proposals)
        self._indexes = {key: index for index, key in enumerate(self._keys)}
        self._steps: list[tuple[int, Case] | None] = []
        """Each decision's row as it was before. `None` where the file no longer has that proposal."""
        self.journal = Journal(path, "", self._take, "reviews.jsonl")
        self.journal.catch_up()

    @property
    def unsaved(self) -> int:
        return len(self._unsaved_rows())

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

    def undo(self) -> Applied:
        with self.journal.writing() as append:
            if not (last := next(filter(None, reversed(self._steps)), None)):
                raise InputError("There is nothing to undo.")
            while self._steps[-1] is None:
                append({"kind": "undo"})
            append({"kind": "undo"})
        return Applied(f"Undone: line {last[1].line}.", (last[0],))

    def plan_save(self, *, as_tsv: bool = False) -> SavePlan:
        if read_bytes(self.path) != self._on_disk:
            remedy = "Leave the review, and open it again: your decisions are kept."
            raise InputError(
                f"Nothing was saved, as something else has changed this file. {remedy}", self.path
            )
        pairs = zip(self.proposals, self.rows, strict=True)
        changes = {old.line: (old, new) for old, new in pairs if old is not new}
        content = self._file.encode(rewrite_rows(self._file, changes))
        rows = sorted(self._unsaved_rows(), key=lambda pair: pair[0].line)
        change = content_change(NewContent(self.path, self._on_disk, content), rows)
        return SavePlan([change], "", [SavePart(change, {"kind": "saved"})])

    def save(self, plan: SavePlan) -> Applied:
        # The journal's entry for a save resets the rows, as it must when it is replayed later.
        rows = list(self.rows)
        applied = super().save(plan)
        self.rows, self._saved, self._on_disk = rows, list(rows), plan.files[0].new
        return applied

    def _unsaved_rows(self) -> list[tuple[Case, Case]]:
        return [(old, new) for old, new in zip(self._saved, self.rows, strict=True) if old is not new]

    def _settle(self, index: int, row: Case) -> None:
        if not self._saved[index].is_proposed:
            raise InputError("This row is saved. To change it, run the file and edit it there.")
        with self.journal.writing() as append:
            append({"kind": "row", "proposal": self._keys[index], "case": row})

    def _take(self, entry: JournalEntry) -> None:
        match entry["kind"]:
            case "row" if (index := self._indexes.get(entry["proposal"])) is not None:
                self._steps.append((index, self.rows[index]))
                self.rows[index] = replace(codec.case_from(entry["case"]), line=self.rows[index].line)
            case "row":
                self._steps.append(None)
            case "undo":
                if step := self._steps.pop():
                    self.rows[step[0]] = step[1]
            case "saved":
                # What was saved earlier is in the file, or the file has been drafted anew.
                self.rows, self._steps = list(self._saved), []
            case other:
                raise codec.LaterField(other)


def _keys(proposals: Sequence[Case]) -> list[str]:
    """A name for each that holds wherever its row moves to, as long as its cells stay."""
    seen, keys = Counter[str](), {}
    for row in sorted(proposals, key=lambda row: row.line):
        cells = ascii((row.audio, row.speaker, editable_cells(row), row.columns))
        seen[cells] += 1
        keys[row.line] = hashlib.sha256(f"{cells}{seen[cells]}".encode()).hexdigest()[:20]
    return [keys[row.line] for row in proposals]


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
