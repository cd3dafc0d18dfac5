"""The dialogs of the keys that fix, save and share."""

import asyncio
import os
import re
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import partial
from itertools import pairwise
from pathlib import Path

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text
from textual import on, work
from textual.app import ComposeResult
from textual.containers import HorizontalGroup, VerticalGroup, VerticalScroll
from textual.suggester import SuggestFromList
from textual.widgets import Input, Static, TextArea

from mtt_tui.fixes.change_list import Batch
from mtt_tui.fixes.run_workspace import RulePreview
from mtt_tui.fixes.workspace import Applied, FileChange, SavePlan
from mtt_tui.formats.files import write_atomically
from mtt_tui.formats.table.annotation import format_annotation
from mtt_tui.model.cases import Case
from mtt_tui.model.errors import InputError
from mtt_tui.reports.shown import shown_change
from mtt_tui.reports.styled import ACCENT, BAD, GOOD, QUIET, WARN, plain
from mtt_tui.text.display import counted, shown_path, visible
from mtt_tui.ui import actions
from mtt_tui.ui.run_state import RunState
from mtt_tui.ui.screens.dialogs import Dialog, MessageDialog, PromptDialog, lines

MOST_PREVIEWED = 8
MOST_DIFF_LINES = 400
MOST_ROWS = 200


class RowForm(Dialog[Applied | None]):
    def __init__(self, state: RunState, position: int) -> None:
        case = state.run.cases[position]
        super().__init__(f"Edit line {case.line}")
        self._state, self._position = state, position
        names = sorted({name for name in state.intent_names([position]) if name.isprintable()})
        self._names, self._asked_about = names, ""
        self._original = (case.text, case.intent or "", format_annotation(case.entities))
        text, intent, annotation = map(visible, self._original)
        self._intent = Input(intent, compact=True, suggester=SuggestFromList(names), select_on_focus=False)
        self._annotation = TextArea(annotation, compact=True, highlight_cursor_line=False)
        self._text = Input(text, compact=True, select_on_focus=False)
        self._intent.cursor_blink = self._annotation.cursor_blink = self._text.cursor_blink = False
        self.offer(actions.APPLY._replace(priority=True), self._apply_row)
        self.offer(actions.NEXT_FIELD._replace(keys="tab"), self.focus_next)
        self.offer(actions.CANCEL._replace(priority=True), self.dismiss)

    def compose_body(self) -> ComposeResult:
        with VerticalGroup(classes="form"):
            for label, field in (
                ("intent", self._intent),
                ("annotation", self._annotation),
                ("transcription", self._text),
            ):
                yield HorizontalGroup(Static(plain(label, QUIET)), field)
        hint = "The annotation is JSON: {} expects no entity, and nothing leaves it unscored."
        yield Static(plain(hint, QUIET), id="hint")

    def _apply_row(self) -> None:
        typed = (self._text.value, self._intent.value, self._annotation.text)
        # A field that was left alone keeps the control characters that it showed as symbols.
        text, intent, annotation = (
            before if now == visible(before) else now
            for before, now in zip(self._original, typed, strict=True)
        )
        try:
            self.dismiss(
                self._state.workspace.edit_row(self._position, text, self._meant(intent), annotation)
            )
        except InputError as error:
            self.query_one("#hint", Static).update(plain(f"✗ {error.problem.message}", BAD))

    def _meant(self, typed: str) -> str:
        """The completion that is shown, if there is one. A new name must be given twice."""
        typed = typed.strip()
        if not typed or typed in (*self._names, self._original[1], self._asked_about):
            return typed
        if completed := next((name for name in self._names if name.startswith(typed)), None):
            return completed
        self._asked_about = typed
        raise InputError(f"No intent is named {typed} yet. Press enter again to use it.")


class RuleDialog(PromptDialog):
    """Shows what the rule would change, and takes it only once that has been seen."""

    def __init__(self, state: RunState, suggestion: str) -> None:
        super().__init__(
            "Add an adjudication rule",
            "s/PATTERN/REPLACEMENT/ig; applies to both sides.",
            visible(suggestion),
        )
        self._state = state
        self.preview: RulePreview | None = None
        self._fault = "Type a rule first."

    @on(Input.Changed)
    def rule_typed(self) -> None:
        self.preview, self._fault = None, "The preview is not ready yet."
        if self.field.value.strip():
            self._look_ahead(self.field.value.strip())

    def objection(self, value: str) -> str | None:
        return None if self.preview else self._fault

    @work(exclusive=True)
    async def _look_ahead(self, rule: str) -> None:
        await asyncio.sleep(0.15)
        self.show_feedback(plain("Trying it on every case…", QUIET))
        try:
            self.preview = await asyncio.to_thread(self._state.workspace.preview_rule, rule)
        except InputError as error:
            self._fault = error.problem.message
            self.show_feedback(plain(f"✗ {self._fault}", BAD))
        else:
            self.show_feedback(self._described(self.preview))

    def _described(self, preview: RulePreview) -> RenderableType:
        others = sorted({*preview.changed} - {*preview.fixed, *preview.broken})
        total = f"Fixes {len(preview.fixed):,}, breaks {len(preview.broken):,}, changes {len(others):,} more."
        rows = [plain(total, "bold")]
        kinds = (
            ("✗ breaks ", BAD, preview.broken),
            ("✓ fixes  ", GOOD, preview.fixed),
            ("· changes", QUIET, others),
        )
        for mark, colour, positions in kinds:
            for position in positions[:MOST_PREVIEWED]:
                case = self._state.run.cases[position]
                row = Text.assemble((mark, colour), (f" {case.line:>5}  ", QUIET), plain(case.text))
                row.truncate(70, overflow="ellipsis")
                rows.append(row)
        return Group(*rows[: MOST_PREVIEWED + 1])


class ChangesDialog(Dialog[bool]):
    """Changes to several rows, before they are made."""

    def __init__(self, state: RunState, batch: Batch) -> None:
        super().__init__(f"{counted(len(batch.cases), 'row')}: {batch.what}")
        self._batch, self._rows = batch, [(state.run.cases[at], new) for at, new in batch.cases.items()]
        self.offer(actions.APPLY, partial(self.dismiss, True))
        self.offer(actions.LEAVE_DIALOG, partial(self.dismiss, False))

    def compose_body(self) -> ComposeResult:
        batch = self._batch
        left_out = (plain(f"! {count:,} left out: {why}", WARN) for why, count in batch.left_out.items())
        with VerticalScroll(classes="dialog-body"):
            yield Static(Group(plain(batch.effect, "bold"), *left_out, "", changed_rows(self._rows)))


class SaveDialog(Dialog[bool | str]):
    """Gives `True`, `False`, or `tsv` for a TSV beside the truth instead."""

    def __init__(self, plan: SavePlan) -> None:
        super().__init__(f"Save {counted(len(plan.files), 'file')}")
        self._plan = plan
        self.offer(actions.WRITE_FILES, partial(self.dismiss, True))
        self.offer(actions.WRITE_TSV, partial(self.dismiss, "tsv"), lambda: not plan.has_choice)
        self.offer(actions.LEAVE_DIALOG, partial(self.dismiss, False))

    def compose_body(self) -> ComposeResult:
        plan = self._plan
        rows: list[RenderableType] = [plain(f"! {loss}", WARN) for loss in plan.losses[:MOST_PREVIEWED]]
        if len(plan.losses) > MOST_PREVIEWED:
            rows.append(plain(f"  and {len(plan.losses) - MOST_PREVIEWED:,} more", WARN))
        rows += [
            Text.assemble(plain(shown_path(each.path), "bold"), ": ", _gist(each)) for each in plan.files
        ]
        rows += [plain(plan.note)] if plan.note else []
        for change in plan.files:
            if lines := [changed_rows(change.rows)] if change.rows else _other_lines(change):
                rows += [Text(), *([plain(change.path.name, QUIET)] if len(plan.files) > 1 else []), *lines]
        with VerticalScroll(classes="dialog-body"):
            yield Static(Group(*rows))


def _gist(change: FileChange) -> str:
    counts: dict[str, int] = Counter(
        "added" if old.deleted else "deleted" if new.deleted else "changed" for old, new in change.rows
    )
    noun = "row"
    if not change.rows:
        signs = Counter(
            line[0] for line in change.diff if line[1:2] != "#" and not line.startswith("+transcription\t")
        )
        counts, noun = {"added": signs["+"], "removed": signs["-"]}, "line"
    said = ", ".join(f"{counted(count, noun)} {verb}" for verb, count in counts.items() if count)
    return f"a new file, {said}" if change.created else said


def changed_rows(rows: Sequence[tuple[Case, Case]]) -> Table:
    """As sentences with their entities marked."""
    table = Table.grid(padding=(0, 1, 0, 0))
    table.add_column(justify="right", style=QUIET, no_wrap=True)
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    for old, new in rows[:MOST_ROWS]:
        shown = shown_change(old, new)
        own = [f"{mark} {text}" if mark != "→" else f"  {text}" for mark, text in shown]
        marked = _marked_diff(own)
        if shown[-1][0] == "→":
            marked[-1] = plain(own[-1], ACCENT)
        for at, text in enumerate(marked):
            table.add_row("" if at or not old.line else str(old.line), text[:1], text[2:])
    if len(rows) > MOST_ROWS:
        table.add_row("", "", Text(f"and {len(rows) - MOST_ROWS:,} more", QUIET))
    return table


def _other_lines(change: FileChange) -> list[Text]:
    """For all but samples. An example that arrives from another file is shown where it leaves."""
    readable = change.interim is None
    lines = (line for line in change.diff if not line.startswith(("@@", "+#", "+transcription\t")))
    return _marked_diff([re.sub(r"\t+", "\t", line) for line in lines]) if readable else []


def _marked_diff(diff: list[str]) -> list[Text]:
    """Where one line replaces another, the words that differ stand out."""
    shown = [line.rstrip("\r\n").replace("\t", " │ ") for line in diff[:MOST_DIFF_LINES]]
    rows = [plain(line, {"-": BAD, "+": GOOD}.get(line[:1], "")) for line in shown]
    for old, new in pairwise(rows):
        if old.plain[:1] + new.plain[:1] == "-+" and len(old) + len(new) < 4000:
            for change, *spans in SequenceMatcher(
                None, old.plain[1:], new.plain[1:], autojunk=False
            ).get_opcodes():
                if change != "equal":
                    old.stylize("bold reverse", spans[0] + 1, spans[1] + 1)
                    new.stylize("bold reverse", spans[2] + 1, spans[3] + 1)
    if len(diff) > MOST_DIFF_LINES:
        rows.append(plain(f"and {len(diff) - MOST_DIFF_LINES:,} more lines", QUIET))
    return rows


class NewFileDialog(PromptDialog):
    def objection(self, value: str) -> str | None:
        if not value:
            return "Type a file's name."
        taken = os.path.lexists(os.path.expanduser(value))  # noqa: PTH111
        return f"{value} exists already. Choose another name." if taken else None


class CopiedDialog(MessageDialog):
    def __init__(self, text: str, file_name: str, lead: str = "") -> None:
        caution = (
            "Sent to your terminal's clipboard (OSC 52), which may not take it:"
            " tmux needs `set -g set-clipboard on`.\n"
        )
        super().__init__("Copy", Group(*([plain(lead)] if lead else []), lines(caution, QUIET), lines(text)))
        self._text, self._file_name = text, file_name
        self.offer(actions.SAVE_TEXT, self._save)

    @work
    async def _save(self) -> None:
        if name := await self.app.push_screen_wait(
            NewFileDialog("Save the text", "A new file.", self._file_name)
        ):
            path = Path(name).expanduser().absolute()
            try:
                write_atomically(path, self._text.rstrip("\n") + "\n")
            except InputError as error:
                self.notify(visible(str(error)), severity="error", markup=False)
            else:
                self.notify(visible(f"Saved in {path}"), markup=False)
                self.dismiss()
