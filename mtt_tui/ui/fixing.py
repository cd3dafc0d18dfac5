"""The keys that act on the case under the cursor, in the list and in the detail alike."""

import asyncio
from pathlib import Path

from textual.binding import Binding

from mtt_tui.model.answers import Transcript
from mtt_tui.model.errors import InputError
from mtt_tui.model.outcomes import Status
from mtt_tui.reports.case_text import case_as_text
from mtt_tui.runs.clips import heard_clip
from mtt_tui.runs.database import holds_run
from mtt_tui.scoring.values import found_value
from mtt_tui.text.display import counted, visible
from mtt_tui.triage.editing.edits import Batch, Outcome
from mtt_tui.triage.editing.export import export_cases, export_hint
from mtt_tui.triage.editing.marking import Draft
from mtt_tui.triage.query import is_failure
from mtt_tui.ui.external_editor import open_in_editor
from mtt_tui.ui.listening import PLAY_HELP, listen
from mtt_tui.ui.orderly import OrderlyApp
from mtt_tui.ui.screens.dialogs import MenuDialog, MessageDialog, PromptDialog
from mtt_tui.ui.screens.fix_dialogs import (
    MOST_PREVIEWED,
    ChangesDialog,
    CopiedDialog,
    NewFileDialog,
    RowForm,
    RuleDialog,
    SaveDialog,
)
from mtt_tui.ui.screens.marking import MarkingDialog, row_of
from mtt_tui.ui.screens.picker import Picker
from mtt_tui.ui.teaching import TEACHING_BINDINGS, show_samples, teach
from mtt_tui.ui.widgets.case_list import CaseList

FILE_BINDINGS = [
    Binding("u", "fix('undo')", "undo", tooltip="Undo the last edit, rule or mark"),
    Binding("s", "fix('save')", "save", tooltip="Look at the changes to your files, then save them"),
]
FIX_BINDINGS = [
    Binding("p", "fix('play')", "play", tooltip=PLAY_HELP),
    Binding("a", "fix('accept')", "accept", tooltip="Accept the engine's intent or entity as the truth"),
    Binding("e", "fix('edit')", "edit", tooltip="Edit the row: mark its entities on the words"),
    Binding("l", "fix('relabel')", "relabel", tooltip="Choose another intent for the row"),
    Binding("m", "fix('mark')", "mark known", tooltip="Mark the failure as known, or take the mark off"),
    Binding("M", "fix('mark_all')", show=False, tooltip="Mark every failure in the list as known"),
    Binding("D,delete", "fix('delete')", "delete", key_display="D", tooltip="Delete the row from the truth"),
    Binding("E", "fix('open_file')", "$EDITOR", tooltip="Open the row's file at its line, in your editor"),
    Binding("w", "fix('rule')", "rule", tooltip="Write an adjudication rule, and see which rows it changes"),
    *FILE_BINDINGS,
    *TEACHING_BINDINGS,
    Binding("y", "fix('copy')", "copy", tooltip="Copy the case as text, or save that to a file"),
    Binding("x", "fix('export')", "export", tooltip="Export this list as a truth file or as Rasa data"),
]
_ON_ROWS = {"a": "accept", "e": "edit", "l": "relabel", "D": "delete", "w": "rule", "x": "export"}


class Fixer:
    """Each action asks what it needs to, and gives the editor's `Outcome`, or `None` if nothing was done."""

    def __init__(self, cases: CaseList, *, takes_selection: bool = True) -> None:
        self._cases, self._desk, self._takes_selection = cases, cases.desk, takes_selection
        self._run, self._editor = cases.desk.run, cases.desk.editor

    def offers(self, name: str) -> bool:
        if not self._run.rules.mode.is_editable and name in _ON_ROWS.values():
            return False
        if name == "play":
            # While a run is going, its key pauses.
            return self._run.rules.mode.uses_asr and not self._run.live
        if name in ("teach", "samples"):
            return self._run.rules.mode.uses_nlu
        return name != "save" or bool(self._editor.unsaved)

    def why_not(self, key: str) -> str | None:
        if key in ("+", "T"):
            return "Training samples are for NLU on utterances."
        if key in _ON_ROWS:
            return "Stories are edited in their file: E opens it."
        return "There is nothing to save." if key == "s" else None

    async def perform(self, name: str, position: int | None = None) -> None:
        """On `position`, else on the case under the cursor or on the selected ones."""
        app, position = self._cases.app, self._cases.position if position is None else position
        if not holds_run(self._run.folder):
            app.notify(
                "The run's folder is gone. Save now: unsaved edits cannot be opened again.",
                severity="warning",
            )
        try:
            if name in ("undo", "save"):
                outcome = await getattr(self, f"_{name}")()
            else:
                outcome = position is not None and await getattr(self, f"_{name}")(position)
        except InputError as error:
            if error.problem.path:
                app.push_screen(MessageDialog("That did not work", str(error)))
            else:
                app.notify(visible(str(error)), severity="warning", markup=False)
            return
        if outcome:
            if name in ("accept", "relabel", "delete", "mark") and self._takes_selection:
                self._desk.selected.clear()
            self._desk.on_change(outcome.changed)
            app.clear_notifications()
            app.notify(visible(outcome.message), markup=False, timeout=3)

    async def _accept(self, position: int) -> Outcome | None:
        verdict, editor = self._run.verdicts[position], self._editor
        if self._selected:
            return await self._apply(editor.accepting(self._selected))
        if verdict is None or verdict.status is not Status.FAILED:
            raise InputError("There is no wrong answer here to accept.")
        if verdict.blame == "asr" and isinstance(heard := self._run.answers[position].asr, Transcript):
            choices = {
                "t": f"correct the transcription, if the clip does say “{heard.text}”",
                "a": "accept anyway: the row will expect an answer to words that it lacks",
            }
            chosen = await self._app.push_screen_wait(MenuDialog("NLU answered what ASR misheard", choices))
            if chosen != "a":
                return await self._correct_transcription(position, heard.text) if chosen else None
        wrong = dict(
            zip("123456789", (i for i, e in enumerate(verdict.entities) if e.kind.is_error), strict=False)
        )
        choices = {"i": f"the intent {verdict.intent}"} if verdict.intent_right is False else {}
        for digit, index in wrong.items():
            entity = verdict.entities[index]
            found = (
                f"{entity.got_name} = {entity.got.literal or found_value(entity.got)}" if entity.got else None
            )
            choices[digit] = found or f"no {entity.name}"
        key: str | None = "a"
        if len(choices) > 1:
            menu = MenuDialog("Accept as the truth", choices | {"a": "all of these"})
            key = await self._app.push_screen_wait(menu)
        if key is None:
            return None
        if key in wrong:
            return editor.accept_entity(position, wrong[key])
        return editor.accept_intent(position) if key == "i" else editor.accept_all(position)

    async def _correct_transcription(self, position: int, heard: str) -> Outcome | None:
        case = self._run.cases[position]
        dialog = PromptDialog("What the clip says", f"The row has: {case.text}", visible(heard))
        if (text := await self._app.push_screen_wait(dialog)) is None:
            return None
        (draft := Draft(case, (), self._run.rules.language)).reword(text)
        return self._editor.set_row(position, draft.case, "transcription corrected")

    async def _edit(self, position: int) -> Outcome | None:
        if self._run.cases[position].deleted:
            raise InputError("This row is deleted. Undo that with u first.")
        outcome, to_json = None, True
        if self._run.rules.mode.uses_nlu:
            if not (marked := await self._app.push_screen_wait(MarkingDialog(row_of(self._desk, position)))):
                return None
            outcome, to_json = self._editor.set_row(position, marked[0]), marked[1]
        if not to_json:
            return outcome
        self._desk.on_change(outcome.changed if outcome else ())
        return await self._app.push_screen_wait(RowForm(self._desk, position))

    async def _relabel(self, position: int) -> Outcome | None:
        positions = self._selected or [position]
        picker = Picker(f"The intent of {counted(len(positions), 'row')}", self._desk.intent_names(positions))
        intent = await self._app.push_screen_wait(picker)
        return await self._apply(self._editor.relabelling(positions, intent)) if intent else None

    async def _delete(self, position: int) -> Outcome | None:
        return await self._apply(self._editor.deleting(self._selected or [position]))

    async def _apply(self, batch: Batch) -> Outcome | None:
        """Several rows are shown first."""
        if (
            self._selected
            and batch.cases
            and not await self._app.push_screen_wait(ChangesDialog(self._desk, batch))
        ):
            return None
        return self._editor.apply(batch)

    @property
    def _selected(self) -> list[int]:
        return sorted(self._desk.selected) if self._takes_selection else []

    async def _take_proposal(self, position: int) -> Outcome | None:
        with self._app.keys_held():
            suspicions = (await asyncio.to_thread(self._desk.update_suspects)).get(position, ())
        if not (first := next((each for each in suspicions if each.fix), None)) or not first.fix:
            raise InputError("There is no proposal for this row. Edit it with e.")
        return self._editor.set_row(position, first.fix, f"{first.label} changed to {first.proposed}")

    async def _keep_label(self, position: int) -> Outcome | None:
        if position in self._run.known:
            return self._editor.unmark_known([position])
        if not self._run.wrong_answer(position):
            raise InputError("This row passes, so there is no failure to mark. It can stay as it is.")
        return self._editor.mark_known([position], "the label is right")

    async def _teach(self, position: int) -> None:
        await teach(self._app, self._desk, self._selected or [position])

    async def _samples(self, position: int) -> None:
        await show_samples(self._app, self._desk, self._selected or [position])

    async def _play(self, position: int) -> None:
        spec, case = self._run.record.spec, self._run.as_run_cases[position]
        listen(self._app, lambda: heard_clip(spec, case), is_changed=bool(spec.condition))

    async def _open_file(self, position: int) -> None:
        with self._app.keys_held():
            path, line = await asyncio.to_thread(self._editor.place, position)
        open_in_editor(self._app, path, line)
        self._app.notify("What you changed in the file counts from the next run.", timeout=3)

    @property
    def _app(self) -> OrderlyApp:
        assert isinstance(self._cases.app, OrderlyApp)
        return self._cases.app

    async def _rule(self, position: int) -> Outcome | None:
        dialog = RuleDialog(self._desk, self._editor.suggest_rule(position))
        line = await self._app.push_screen_wait(dialog)
        return self._editor.add_rule(line, dialog.preview) if line else None

    async def _mark(self, position: int) -> Outcome | None:
        if self._selected:
            new = [p for p in self._selected if p not in self._run.known]
            return await self._mark_these(new) if new else self._editor.unmark_known(self._selected)
        if position in self._run.known:
            return self._editor.unmark_known([position])
        return await self._mark_these([position])

    async def _mark_all(self, position: int) -> Outcome | None:
        return await self._mark_these([p for p in self._cases.positions if p not in self._run.known])

    async def _mark_these(self, positions: list[int]) -> Outcome | None:
        failures = [position for position in positions if is_failure(self._run, position)]
        if not failures:
            raise InputError("Only a failure can be marked as known.")
        hint = "A note, such as a ticket's number. The mark lapses when the wrong answer changes."
        if len(failures) > 1:
            rows = (
                f"{self._run.cases[p].line:>5}  {self._run.cases[p].text[:60]}"
                for p in failures[:MOST_PREVIEWED]
            )
            hint += "\n\n" + "\n".join(rows) + "\n       …" * (len(failures) > MOST_PREVIEWED)
        dialog = PromptDialog(f"Mark {counted(len(failures), 'failure')} as known", hint)
        note = await self._app.push_screen_wait(dialog)
        return None if note is None else self._editor.mark_known(failures, note)

    async def _undo(self) -> Outcome | None:
        return self._editor.undo()

    async def _save(self, as_tsv: bool = False) -> Outcome | None:
        with self._app.keys_held():
            plan = await asyncio.to_thread(self._editor.plan_save, as_tsv=as_tsv)
        choice = await self._app.push_screen_wait(SaveDialog(plan)) if plan.files else True
        if choice == "tsv":
            return await self._save(as_tsv=True)
        return self._editor.save(plan) if choice else None

    async def _copy(self, position: int) -> None:
        text = case_as_text(self._run, position)
        self._app.copy_to_clipboard(text)
        self._app.push_screen(CopiedDialog(text, f"line-{self._run.cases[position].line}.txt"))

    async def _export(self, position: int) -> Outcome | None:
        positions = list(self._cases.positions)
        dialog = NewFileDialog(f"Export {counted(len(positions), 'case')}", export_hint(), "export.tsv")
        name = await self._app.push_screen_wait(dialog)
        return (
            await asyncio.to_thread(export_cases, self._run, positions, Path(name).expanduser())
            if name
            else None
        )
