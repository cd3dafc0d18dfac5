"""Works out what the truth file, the adjudication map, the known file and `mtt.toml` should become."""

import os
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from mtt_tui.fixes.change_list import ChangeList
from mtt_tui.fixes.known import known_keys
from mtt_tui.fixes.live_cases import changed_files
from mtt_tui.fixes.set_up_files import Settings, project_file, settings_change
from mtt_tui.fixes.truth_file import TruthFile
from mtt_tui.fixes.workspace import FileChange, SavePart, SavePlan, content_change, file_change, free_name
from mtt_tui.formats.adjmap import has_rule, with_rule, without_rule
from mtt_tui.formats.changes import Changes
from mtt_tui.formats.decoding import read_text
from mtt_tui.formats.load import language_notes
from mtt_tui.formats.registry import TABLE, format_of
from mtt_tui.formats.rewriting import as_held, rewritten
from mtt_tui.formats.table.known import KnownFile, format_known, known_path, read_known
from mtt_tui.formats.table.tsv import format_truth
from mtt_tui.model.annotations import Json
from mtt_tui.model.cases import Case
from mtt_tui.model.errors import InputError
from mtt_tui.model.modes import Mode
from mtt_tui.runs.marks import KnownMark
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.text.display import counted


class Saver:
    def __init__(self, run: ScoredRun, edits: ChangeList, truth: Path) -> None:
        self._run, self._edits, self._truth = run, edits, truth
        self.outdated = 0
        """How many unsaved rows have since been changed in the file itself."""

    def unsaved(self) -> int:
        rules = set(self._edits.in_force.rules) ^ set(self._edits.saved.rules)
        return (
            len(self._unsaved_rows())
            + len(rules)
            + len(self._unsaved_marks())
            + bool(self._unsaved_settings())
        )

    def plan(self, *, as_tsv: bool = False) -> SavePlan:
        """`as_tsv` leaves the truth as it is, and puts its rows with the edits in a TSV beside it."""
        self.compare_with_files()
        if self.unsaved() and not self._truth.exists():
            remedy = "Link the run to your copy with: mtt open RUN --truth PATH"
            raise InputError(f"the truth file is not here. {remedy}", self._truth)
        truth = self._truth_plan(as_tsv)
        parts = [*truth.parts, *filter(None, (self._adjmap_part(), self._known_part(), self.settings_part()))]
        files = [part.change for part in parts if part.change]
        return replace(truth, files=files, note=truth.note if files else "Nothing to save.", parts=parts)

    def compare_with_files(self) -> None:
        """Reads the files to learn which edits they hold, since one may have been reverted or copied."""
        edits = self._edits
        with suppress(InputError):
            if (
                positions := {*edits.in_force.cases, *edits.saved.cases}
            ) and self._run.rules.mode.is_editable:
                self._compare_rows(positions)
        with suppress(InputError):
            if rules := dict.fromkeys((*edits.in_force.rules, *edits.saved.rules)):
                text = read_text(path).text if (path := self._adjmap_path()).exists() else ""
                edits.saved.rules = [rule for rule in rules if has_rule(text, rule)]
        with suppress(InputError):
            if positions := {*edits.in_force.marks, *edits.saved.marks}:
                marks = (
                    read_known(read_text(path)).marks if (path := known_path(self._truth)).exists() else {}
                )
                keys = known_keys(self._saved_cases(), self._run.record.spec.mode)
                edits.saved.marks = {
                    p: KnownMark(*marks[keys[p]]) if keys[p] in marks else None for p in positions
                }

    def place(self, position: int) -> tuple[Path, int]:
        """The file and line at which the case stands now, or else stood."""
        case = self._run.cases[position]
        if not case.story:
            with suppress(InputError):
                file = self._file()
                case = file.dataset.cases[file.row_of(self._forms(position))]
                return _on_disk(case.source, file.dataset.path), case.line
        return _on_disk(case.source, self._truth), case.line

    def _compare_rows(self, positions: set[int]) -> None:
        edits, as_run = self._edits, self._run.as_run_cases
        if edits.copy and not edits.copy.exists():
            edits.copy, edits.saved.cases = None, {}
        file, self.outdated = self._file(), 0
        for position in positions:
            forms, twins = self._forms(position), file.twins(as_run[position])
            # Among twins that the file no longer has all of, the edits are saved all together or not at all.
            if len(twins) > 1 and len(file.rows_like(as_run[position])) != len(twins):
                if file.has_just(as_run[position], map(edits.case, twins)):
                    edits.saved.cases[position] = edits.case(position)
                continue
            held = next((form for form in forms if not form.deleted and file.holding(form) is not None), None)
            if held is None and not any(map(file.rows_like, forms)):
                held = next((form for form in forms if form.deleted), None)
            if held is None:
                self.outdated += edits.case(position) != edits.saved_case(position)
            else:
                edits.saved.cases[position] = held

    def _forms(self, position: int) -> list[Case]:
        """A row may be as it was last saved, as the run read it, or already as it is wanted."""
        return [
            self._edits.saved_case(position),
            self._run.as_run_cases[position],
            self._edits.case(position),
        ]

    def _file(self) -> TruthFile:
        path, run = self._edits.copy or self._truth, self._run
        return TruthFile(path, run.as_run_cases, excluded_only=run.record.spec.excluded_only)

    def _unsaved_rows(self) -> list[int]:
        edits = self._edits
        touched = sorted({*edits.in_force.cases, *edits.saved.cases})
        return [position for position in touched if edits.case(position) != edits.saved_case(position)]

    def _unsaved_marks(self) -> dict[int, KnownMark | None]:
        run, saved = self._run, self._edits.saved.marks
        marks = {position: run.mark(position) for position in {*self._edits.in_force.marks, *saved}}
        return {p: mark for p, mark in marks.items() if mark != saved.get(p, run.stored_marks.marks.get(p))}

    def _saved_cases(self) -> list[Case]:
        return list(map(self._edits.saved_case, range(len(self._run.cases))))

    def _part(self, change: FileChange | None, **saved: Json) -> SavePart:
        change = change and (replace(change, like=self._truth) if change.created else change)
        return SavePart(change, {"kind": "saved", "truth": str(self._truth), **saved})

    def _truth_plan(self, as_tsv: bool) -> SavePlan:
        if not (positions := self._unsaved_rows()):
            return SavePlan([], "", [])
        if self._run.rules.mode is Mode.CHAT:
            return self._live_cases_plan(positions)
        file, changes = self._file(), dict[int, tuple[Case, Case]]()
        for position in positions:
            index = file.row_of(self._forms(position), changes)
            changes[index] = file.dataset.cases[index], self._run.cases[position]
        saved = {"cases": {position: self._run.cases[position] for position in positions}}
        if as_tsv:
            return self._copy_plan(file, changes, saved)
        dataset, own = file.dataset, format_of(file.dataset)
        held = {index: (old, *as_held(new, dataset)) for index, (old, new) in changes.items()}
        try:
            contents, lost, _ = rewritten(
                dataset, {index: (old, new) for index, (old, new, _) in held.items()}
            )
        except InputError as error:
            if own is TABLE and dataset.path.suffix.lower() != ".xlsx":
                raise
            refusal = f"{dataset.path.name} cannot take these edits: {error}"
            return replace(self._copy_plan(file, changes, saved), losses=(refusal,))
        lost += [f"{what} (line {old.line})" for old, _, own_lost in held.values() for what in own_lost]
        rows = [(old, new) for old, new, _ in held.values()]
        files = [content_change(content, _rows_in(content.path, rows, len(contents))) for content in contents]
        parts = [*(SavePart(change, {}) for change in files), self._part(None, **saved)]
        losses = tuple(f"{own.title} cannot hold {what}." for what in lost)
        return SavePlan(files, "", parts, losses, has_choice=bool(losses))

    def _live_cases_plan(self, positions: list[int]) -> SavePlan:
        changes = defaultdict(list)
        for position in positions:
            old, new = self._edits.saved_case(position).story, self._run.cases[position].story
            assert old and new
            changes[self.place(position)[0]].append((old, new))
        files = changed_files(changes)
        saved = self._part(None, cases={position: self._run.cases[position] for position in positions})
        return SavePlan(files, "", [*(SavePart(change, {}) for change in files), saved])

    def _copy_plan(self, file: TruthFile, changes: Changes, saved: dict[str, Json]) -> SavePlan:
        dataset, path = file.dataset, free_name(self._truth, ".tsv", "edited")
        rows = [changes[index][1] if index in changes else dataset.cases[index] for index in file.tested]
        rows = [row for row in rows if not row.deleted]
        held = counted(len(rows), "excluded sample" if self._run.record.spec.excluded_only else "row")
        note = f"{self._truth.name} stays as it is. {path.name} gets its {held}: test that file from now on."
        if broken := len(dataset.errors):
            note += f" {counted(broken, 'row')} that cannot be read will be left out."
        note = " ".join([note, *language_notes(dataset)])
        change = file_change(
            path, None, format_truth(rows), format_truth(dataset.cases[i] for i in file.tested)
        )
        change = change and replace(change, rows=tuple(changes.values()))
        return SavePlan([], note, [self._part(change, **saved, copy=str(path))])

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

    def _unsaved_settings(self) -> dict[str, Json]:
        """One that was saved and then undone goes back to the run's own value."""
        now, saved = self._edits.in_force.settings, self._edits.saved.settings
        undone = {name: getattr(self._run.record.spec.scoring, name) for name in saved.keys() - now}
        return undone | {name: value for name, value in now.items() if (name, value) not in saved.items()}

    def settings_part(self) -> SavePart | None:
        if not (settings := self._unsaved_settings()):
            return None
        keyed: Settings = {("run", name): value for name, value in settings.items()}
        change = settings_change(project_file(self._run, self._truth), keyed)
        return self._part(change, settings=self._edits.in_force.settings)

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


def _on_disk(source: str, truth: Path) -> Path:
    """A file inside a zip cannot be opened by itself."""
    return truth if not source or (truth in Path(source).parents and truth.is_file()) else Path(source)


def _rows_in(path: Path, rows: Sequence[tuple[Case, Case]], files: int) -> list[tuple[Case, Case]]:
    return [(old, new) for old, new in rows if files == 1 or Path(old.source) == path]
