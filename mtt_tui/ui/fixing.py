"""The keys that act on the case under the cursor, in the list and in the detail alike."""

import asyncio
from pathlib import Path

from textual.binding import Binding

from mtt_tui.model.errors import InputError
from mtt_tui.model.verdicts import Status
from mtt_tui.reports.case_text import case_as_text
from mtt_tui.scoring.values import found_value
from mtt_tui.text.display import counted, visible
from mtt_tui.triage.editing.edits import Outcome
from mtt_tui.triage.editing.export import export_cases, export_hint
from mtt_tui.triage.query import is_failure
from mtt_tui.ui.screens.dialogs import MenuDialog, MessageDialog, PromptDialog
from mtt_tui.ui.screens.fix_dialogs import CopiedDialog, NewFileDialog, RowForm, RuleDialog, SaveDialog
from mtt_tui.ui.widgets.case_list import CaseList

FIX_BINDINGS = [
    Binding("a", "fix('accept')", "accept", tooltip="Accept the engine's intent or entity as the truth"),
    Binding("e", "fix('edit')", "edit", tooltip="Edit the row of the truth file"),
    Binding("m", "fix('mark')", "known", tooltip="Mark the failure as known, or take the mark off"),
    Binding("M", "fix('mark_all')", show=False, tooltip="Mark every failure in the list as known"),
    Binding("w", "fix('rule')", "rule", tooltip="Write an adjudication rule, and see which rows it changes"),
    Binding("u", "fix('undo')", "undo", tooltip="Undo the last edit, rule or mark"),
    Binding("s", "fix('save')", "save", tooltip="Look at the changes to your files, then save them"),
    Binding("y", "fix('copy')", "copy", tooltip="Copy the case as text, or save that to a file"),
    Binding("x", "fix('export')", "export", tooltip="Export this list as a truth file or as Rasa data"),
]


class Fixer:
    """Each action asks what it needs to, and gives the editor's `Outcome`, or `None` if nothing was done."""

    def __init__(self, cases: CaseList) -> None:
        self._cases, self._desk = cases, cases.desk
        self._run, self._editor = cases.desk.run, cases.desk.editor

    def offers(self, name: str) -> bool:
        if not self._run.rules.mode.is_editable and name in ("accept", "edit", "rule", "export"):
            return False
        return name != "save" or bool(self._editor.unsaved)

    async def perform(self, name: str) -> None:
        app, position = self._cases.app, self._cases.position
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
            self._desk.on_change(outcome.changed)
            app.clear_notifications()
            app.notify(visible(outcome.message), markup=False, timeout=3)

    async def _accept(self, position: int) -> Outcome | None:
        verdict, editor = self._run.verdicts[position], self._editor
        if verdict is None or verdict.status is not Status.FAILED:
            raise InputError("There is no wrong answer here to accept.")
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
            key = await self._cases.app.push_screen_wait(menu)
        if key is None:
            return None
        if key in wrong:
            return editor.accept_entity(position, wrong[key])
        return editor.accept_intent(position) if key == "i" else editor.accept_all(position)

    async def _edit(self, position: int) -> Outcome | None:
        return await self._cases.app.push_screen_wait(RowForm(self._desk, position))

    async def _rule(self, position: int) -> Outcome | None:
        dialog = RuleDialog(self._desk, self._editor.suggest_rule(position))
        line = await self._cases.app.push_screen_wait(dialog)
        return self._editor.add_rule(line, dialog.preview) if line else None

    async def _mark(self, position: int) -> Outcome | None:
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
        dialog = PromptDialog(f"Mark {counted(len(failures), 'failure')} as known", hint)
        note = await self._cases.app.push_screen_wait(dialog)
        return None if note is None else self._editor.mark_known(failures, note)

    async def _undo(self) -> Outcome | None:
        return self._editor.undo()

    async def _save(self) -> Outcome | None:
        plan = await asyncio.to_thread(self._editor.plan_save)
        confirmed = await self._cases.app.push_screen_wait(SaveDialog(plan))
        return self._editor.save(plan) if confirmed else None

    async def _copy(self, position: int) -> None:
        text = case_as_text(self._run, position)
        self._cases.app.copy_to_clipboard(text)
        self._cases.app.push_screen(CopiedDialog(text, f"line-{self._run.cases[position].line}.txt"))

    async def _export(self, position: int) -> Outcome | None:
        positions = list(self._cases.positions)
        dialog = NewFileDialog(f"Export {counted(len(positions), 'case')}", export_hint(), "export.tsv")
        name = await self._cases.app.push_screen_wait(dialog)
        return (
            await asyncio.to_thread(export_cases, self._run, positions, Path(name).expanduser())
            if name
            else None
        )
