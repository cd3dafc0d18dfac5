"""A draft's workspace: the decisions on its proposals."""

import hashlib
from collections import Counter
from collections.abc import Container, Iterable, Mapping
from dataclasses import replace
from pathlib import Path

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
from mtt_tui.formats.files import MAX_ROW_CHARACTERS, read_bytes
from mtt_tui.formats.rewriting import NewContent
from mtt_tui.formats.table.rewrite import editable_cells, rewrite_rows
from mtt_tui.formats.table.tsv import read_truth
from mtt_tui.model.cases import CONFIRMED, CORRECTED, UNSEEN, Case
from mtt_tui.model.drafts import state_of, topic_of
from mtt_tui.model.errors import InputError
from mtt_tui.model.rejecting import is_reject_name
from mtt_tui.runs import codec
from mtt_tui.text.display import counted


class DraftWorkspace(Workspace):
    """Its journal is in the user's state folder, since a draft has no run."""

    KEPT = "they are kept for your next review of this file"

    def __init__(self, path: Path) -> None:
        self.path, self._on_disk = path, read_bytes(path)
        if self._on_disk.startswith(ZIP_MARK):
            raise InputError("a draft is reviewed as a TSV. Make one with `mtt convert`.", path)
        self._file = decode(self._on_disk, path)
        every = read_truth(self._file).rows
        self.truth = [row for row in every if not row.review]
        """The rows that came with their labels."""
        self.opened = [row for row in every if row.review]
        self.rows = list(self.opened)
        """As they stand now."""
        self.counts = Counter(map(state_of, self.rows))
        self.left_in = Counter(topic_of(row) for row in self.rows if row.is_proposed)
        """How many proposals each topic still has."""
        self.given: dict[str, None] = {}
        """The intents that decisions have given."""
        self._saved, self._unsaved = list(self.opened), set[int]()
        self._indexes: dict[str, int] = {}
        self._has_every_key = False
        self._saving: bytes | None = None
        """What the file is about to hold, while this workspace saves it."""
        self._steps: list[tuple[str, dict[int, Case]]] = []
        """Each decision's title, and its rows as they were before."""
        self.journal = Journal(path, "", self._take, "reviews.jsonl")
        self.journal.catch_up()

    @property
    def unsaved(self) -> int:
        return len(self._unsaved)

    def confirm(self, index: int, row: Case | None = None) -> Applied:
        """`row` is the proposal as a person corrected it."""
        return self._settle(
            f"line {self.rows[index].line}", {index: self._checked(index, row or self.rows[index])}
        )

    def label(self, indexes: Iterable[int], intent: str | None, seen: Container[int]) -> Applied:
        """With no `intent`, each keeps its own. A row that was not `seen` is marked, and never scored."""
        rows = {at: with_intent(self.rows[at], intent) for at in indexes}
        rows = {
            at: self._checked(at, row) if at in seen else row.reviewed(UNSEEN) for at, row in rows.items()
        }
        unseen = sum(at not in seen for at in rows)
        title = f"{counted(len(rows), 'line')} {f'labelled {intent}' if intent else 'confirmed'}"
        more = f" Not on the screen, so for training only: {unseen:,}." if unseen else ""
        return replace(self._settle(title, rows), message=f"{title}.{more}")

    def drop(self, *indexes: int) -> Applied:
        rows = {at: replace(self.rows[at].reviewed("dropped"), deleted=True) for at in indexes}
        title = f"{counted(len(rows), 'line')} dropped"
        return replace(self._settle(title, rows), message=f"{title}.")

    def undo(self) -> Applied:
        with self.journal.writing() as append:
            if not (last := next((step for step in reversed(self._steps) if step[1]), None)):
                raise InputError("There is nothing to undo.")
            while not self._steps[-1][1]:
                append({"kind": "undo"})
            append({"kind": "undo"})
        return Applied(f"Undone: {last[0]}.", tuple(last[1]))

    def plan_save(self, *, as_tsv: bool = False) -> SavePlan:
        if read_bytes(self.path) != self._on_disk:
            remedy = "Leave the review, and open it again: your decisions are kept."
            raise InputError(
                f"Nothing was saved, as something else has changed this file. {remedy}", self.path
            )
        if not self._unsaved:
            return SavePlan([], "", [])
        pairs = zip(self.opened, self.rows, strict=True)
        changes = {old.line: (old, new) for old, new in pairs if old is not new}
        content = self._file.encode(rewrite_rows(self._file, changes))
        rows = [(self._saved[at], self.rows[at]) for at in sorted(self._unsaved)]
        change = content_change(NewContent(self.path, self._on_disk, content), rows)
        return SavePlan([change], "", [SavePart(change, {"kind": "saved"})])

    def save(self, plan: SavePlan) -> Applied:
        own = next((change for change in plan.files if change.path == self.path), None)
        self._saving = own.new if own else None
        try:
            return super().save(plan)
        finally:
            self._saving = None

    def _checked(self, index: int, row: Case) -> Case:
        if sum(map(len, editable_cells(row).values())) > MAX_ROW_CHARACTERS // 2:
            raise InputError("This row is too long. Shorten it.")
        was = self.opened[index]
        is_as_drafted = editable_cells(row) == editable_cells(was) and state_of(was) not in (
            CORRECTED,
            UNSEEN,
        )
        return replace(row, deleted=False).reviewed(CONFIRMED if is_as_drafted else CORRECTED)

    def _settle(self, title: str, rows: Mapping[int, Case]) -> Applied:
        if any(self._saved[at].deleted for at in rows):
            raise InputError("That row has left the file. Restore it from .mtt/backups.")
        keys = {at: _key(self._saved[at]) for at in rows}
        self._indexes.update({key: at for at, key in keys.items()})
        decided = {
            keys[at]: (row.review, replace(row, columns=()), row.also_right) for at, row in rows.items()
        }
        with self.journal.writing() as append:
            append({"kind": "rows", "title": title, "rows": decided})
        return Applied("", tuple(rows))

    def _index(self, key: str) -> int | None:
        """`None` where the file no longer has that row."""
        if key not in self._indexes and not self._has_every_key:
            self._indexes, self._has_every_key = {_key(row): at for at, row in enumerate(self._saved)}, True
        return self._indexes.get(key)

    def _take(self, entry: JournalEntry) -> None:
        match entry["kind"]:
            case "rows":
                rows = {}
                for key, (state, labels, also_right) in entry["rows"].items():
                    if (at := self._index(key)) is not None:
                        old = self._saved[at]
                        row = replace(codec.case_from(labels), line=old.line, columns=old.columns)
                        rows[at] = row.accepting(also_right).reviewed(state)
                self._steps.append((entry["title"], {at: self.rows[at] for at in rows}))
                self._put(rows)
            case "undo":
                self._put(self._steps.pop()[1])
            case "saved" if self._saving:
                self._saved, self._on_disk, self._unsaved = list(self.rows), self._saving, set()
                self._steps, self._indexes, self._has_every_key = [], {}, False
            case "saved":
                # What was saved earlier is in the file, or the file has been drafted anew.
                self._put({at: self._saved[at] for at in self._unsaved})
                self._steps = []
            case other:
                raise codec.LaterField(other)

    def _put(self, rows: Mapping[int, Case]) -> None:
        for at, row in rows.items():
            self.counts[state_of(self.rows[at])] -= 1
            self.counts[state_of(row)] += 1
            self.left_in[topic_of(row)] += row.is_proposed - self.rows[at].is_proposed
            self.rows[at] = row
            if row.intent and not row.is_proposed:
                self.given[row.intent] = None
            (self._unsaved.discard if row is self._saved[at] else self._unsaved.add)(at)


def with_intent(row: Case, intent: str | None) -> Case:
    """The entities were found with another intent in mind, and nobody has looked at them."""
    if intent in (None, row.intent):
        return row
    entities = () if is_reject_name(intent or "") else None
    return replace(row, intent=intent, entities=entities).accepting(())


def _key(row: Case) -> str:
    """It holds wherever the row moves to, as long as its labels stay."""
    cells = (row.audio, row.speaker, row.occurrence, editable_cells(row), row.review)
    return hashlib.sha256(ascii(cells).encode()).hexdigest()[:20]
