"""Works out what the truth file, the adjudication map and the known file should become."""

import os
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, count
from pathlib import Path

from mtt_tui.formats.adjmap import has_rule, with_rule, without_rule
from mtt_tui.formats.archives import ZIP_MARK
from mtt_tui.formats.decoding import decode, read_text
from mtt_tui.formats.files import read_bytes
from mtt_tui.formats.load import load_dataset, only_excluded
from mtt_tui.formats.registry import format_of
from mtt_tui.formats.table.known import KnownFile, format_known, known_path, read_known
from mtt_tui.formats.table.rewrite import editable_cells
from mtt_tui.formats.table.tsv import format_truth
from mtt_tui.model.cases import Case, Json, numbered
from mtt_tui.model.dataset import Dataset
from mtt_tui.model.errors import InputError
from mtt_tui.runs.marks import Mark
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.text.display import counted
from mtt_tui.triage.editing.edits import Edits
from mtt_tui.triage.editing.known import known_keys
from mtt_tui.triage.editing.save_plan import FileChange, SavePart, SavePlan, file_change


class Saver:
    def __init__(self, run: ScoredRun, edits: Edits, truth: Path) -> None:
        self._run, self._edits, self._truth = run, edits, truth

    def unsaved(self) -> int:
        rules = set(self._edits.in_force.rules) ^ set(self._edits.saved.rules)
        return len(self._unsaved_rows()) + len(rules) + len(self._unsaved_marks())

    def plan(self) -> SavePlan:
        if self.unsaved() and not self._truth.exists():
            remedy = "Link the run to your copy with: mtt open RUN --truth PATH"
            raise InputError(f"the truth file is not here. {remedy}", self._truth)
        truth, note = self._truth_part()
        parts = [part for part in (truth, self._adjmap_part(), self._known_part()) if part]
        files = [part.change for part in parts if part.change]
        return SavePlan(files, note if files else "Nothing to save.", parts)

    def _unsaved_rows(self) -> list[int]:
        edits = self._edits
        touched = sorted({*edits.in_force.cases, *edits.saved.cases})
        return [position for position in touched if edits.case(position) != edits.saved_case(position)]

    def _unsaved_marks(self) -> dict[int, Mark | None]:
        run, saved = self._run, self._edits.saved.marks
        marks = {position: run.mark(position) for position in {*self._edits.in_force.marks, *saved}}
        return {p: mark for p, mark in marks.items() if mark != saved.get(p, run.stored_marks.marks.get(p))}

    def _saved_cases(self) -> list[Case]:
        return list(map(self._edits.saved_case, range(len(self._run.cases))))

    def _part(self, change: FileChange | None, **saved: Json) -> SavePart:
        return SavePart(change, {"kind": "saved", "truth": str(self._truth), **saved})

    def _truth_part(self) -> tuple[SavePart | None, str]:
        positions, copy = self._unsaved_rows(), self._edits.copy
        if not positions:
            return None, ""
        path = copy if copy and copy.exists() else self._truth
        dataset = load_dataset(path)
        own = format_of(dataset)
        if not own.rewrite or (data := read_bytes(path)).startswith(ZIP_MARK):
            return self._copy_part(dataset)
        file, rows = decode(data, path), self._rows(dataset)
        changes = {
            rows[at].line: (rows[at], case) for at, case in self._locate(positions, rows, path).items()
        }
        raw = own.rewrite(file, changes)
        wanted = [changes[row.line][1] if row.line in changes else row for row in dataset.cases]
        _check_reads_back(own.read(replace(file, raw=raw)), wanted)
        return self._part(file_change(path, file, raw), cases={p: self._run.cases[p] for p in positions}), ""

    def _rows(self, dataset: Dataset) -> tuple[Case, ...]:
        tested_part = self._run.record.spec.excluded_only and format_of(dataset).has_excluded
        return numbered(only_excluded(dataset).cases) if tested_part else dataset.cases

    def _copy_part(self, dataset: Dataset) -> tuple[SavePart, str]:
        rows, excluded_only = self._rows(dataset), self._run.record.spec.excluded_only
        positions = sorted({*self._edits.in_force.cases, *self._edits.saved.cases})
        changes, path = self._locate(positions, rows, self._truth), _free_tsv_name(self._truth)
        raw = format_truth(changes.get(index, row) for index, row in enumerate(rows))
        held = counted(len(rows), "excluded sample" if excluded_only else "row")
        note = f"{self._truth.name} stays as it is. {path.name} gets its {held}: test that file from now on."
        if broken := len(dataset.errors):
            note += f" {counted(broken, 'row')} that cannot be read will be left out."
        change = file_change(path, None, raw, format_truth(rows))
        return self._part(change, cases={p: self._run.cases[p] for p in positions}, copy=str(path)), note

    def _locate(self, positions: list[int], rows: Sequence[Case], path: Path) -> dict[int, Case]:
        """The edited cases, by the index of the file's row that each one stands for."""
        indexes = {row.key: index for index, row in enumerate(rows)}
        # A row may be as it was last saved, as the run read it, or already as it is wanted.
        states = [numbered(cases) for cases in (self._saved_cases(), self._run.as_run_cases, self._run.cases)]
        changes: dict[int, Case] = {}
        for position in positions:
            forms = [state[position] for state in states]
            index = next((indexes[form.key] for form in forms if form.key in indexes), None)
            if index is None or index in changes:
                message = f"the row {forms[0].text[:60]!r} is no longer in this file, so nothing was saved."
                raise InputError(f"{message} Undo its edit, or run again.", path)
            if editable_cells(rows[index]) not in map(editable_cells, forms):
                message = "this row is no longer what the run read, so nothing was saved."
                raise InputError(f"{message} Undo its edit, or run again.", path, rows[index].line)
            changes[index] = self._run.cases[position]
        return changes

    def _adjmap_part(self) -> SavePart | None:
        rules, saved = self._edits.in_force.rules, self._edits.saved.rules
        if set(rules) == set(saved):
            return None
        path = self._adjmap_path()
        file = read_text(path) if path.exists() else None
        # A new file starts from the run's own map, or the next run would be scored otherwise.
        raw = file.raw if file else self._run.record.spec.scoring.adjmap
        for rule in set(saved) - set(rules):
            raw = without_rule(raw, rule)
        for rule in rules:
            if not has_rule(raw, rule):
                raw = with_rule(raw, rule, file.newline if file else "\n")
        return self._part(file_change(path, file, raw), rules=list(rules))

    def _adjmap_path(self) -> Path:
        spec = self._run.record.spec
        if spec.adjmap is None:
            return self._truth.parent / "mappings.adjmap"
        if self._truth == spec.truth:
            return spec.adjmap
        mirrored = Path(
            os.path.normpath(self._truth.parent / os.path.relpath(spec.adjmap, spec.truth.parent))
        )
        return mirrored if mirrored.exists() else self._truth.parent / "mappings.adjmap"

    def _known_part(self) -> SavePart | None:
        run, marks, path = self._run, self._unsaved_marks(), known_path(self._truth)
        reworded = any(run.cases[p].text != self._edits.saved_case(p).text for p in self._unsaved_rows())
        if not marks and not (reworded and (run.known or run.lapsed)):
            return None
        file = read_text(path) if path.exists() else None
        known = read_known(file) if file else KnownFile()
        before = dict(known.marks)
        old_keys, keys = (
            known_keys(cases, run.record.spec.mode) for cases in (self._saved_cases(), run.cases)
        )
        # A mark follows its row to a new transcription.
        moved = {
            p: known.marks.pop(old, None) for p, old in enumerate(old_keys) if p in marks or old != keys[p]
        }
        known.marks.update({keys[p]: mark for p, mark in (moved | marks).items() if mark})
        raw = format_known(known, file.newline if file else "\n")
        return self._part(None if known.marks == before else file_change(path, file, raw), marks=marks)


def _free_tsv_name(truth: Path) -> Path:
    stem = truth.name if truth.is_dir() else truth.stem.removesuffix(".trsx")
    endings = chain(("", ".edited"), (f".edited-{number}" for number in count(2)))
    paths = (truth.parent / f"{stem}{ending}.tsv" for ending in endings)
    return next(path for path in paths if not os.path.lexists(path))


def _check_reads_back(read: Dataset, wanted: list[Case]) -> None:
    """Quotes or line breaks in an edit could make the reader see other rows than were meant."""
    for want, row in zip(wanted, chain(read.cases, [None]), strict=False):
        if (
            row is None
            or (want.text, want.intent) != (row.text, row.intent)
            or (want.entities != row.entities and editable_cells(want) != editable_cells(row))
        ):
            message = (
                "this row would not read back as it was edited. Shorten it, or take out tabs and line breaks."
            )
            raise InputError(message, read.path, want.line)
