"""The keys that act on the case under the cursor, in the list and in the detail alike."""

import asyncio
import os
import shlex
import subprocess
from collections.abc import Awaitable, Callable
from pathlib import Path

from textual.app import App, SuspendNotSupported

from mtt_tui.diagnosis.query import is_failure
from mtt_tui.fixes.change_list import Batch
from mtt_tui.fixes.export import export_cases, export_hint
from mtt_tui.fixes.workspace import Applied
from mtt_tui.formats.marking import MarkedRow
from mtt_tui.model.answers import Transcript
from mtt_tui.model.errors import InputError
from mtt_tui.model.modes import Mode
from mtt_tui.model.outcomes import Status
from mtt_tui.reports.case_text import case_as_text
from mtt_tui.runs.clips import heard_clip
from mtt_tui.scoring.values import found_value
from mtt_tui.text.display import counted, visible
from mtt_tui.ui import actions
from mtt_tui.ui.actions import Acting, Action
from mtt_tui.ui.changes import Changes
from mtt_tui.ui.listening import listen
from mtt_tui.ui.orderly import OrderlyApp, app_of
from mtt_tui.ui.screens.dialogs import MenuDialog, PromptDialog
from mtt_tui.ui.screens.fix_dialogs import (
    MOST_PREVIEWED,
    ChangesDialog,
    CopiedDialog,
    NewFileDialog,
    RowForm,
    RuleDialog,
)
from mtt_tui.ui.screens.marking import MarkingDialog, row_of
from mtt_tui.ui.screens.picker import Picker
from mtt_tui.ui.screens.teaching import show_samples, teach
from mtt_tui.ui.widgets.case_list import CaseList


class Fixer:
    """Each handler asks what it needs to, and gives what it changed, or `None`."""

    def __init__(
        self,
        node: Acting,
        cases: CaseList,
        redraw: Callable[[], None] = lambda: None,
        position: Callable[[], int | None] | None = None,
        *,
        takes_selection: bool = False,
    ) -> None:
        """`node` offers the actions. They are on the case under the cursor, or at `position`."""
        self._node, self._cases, self._state = node, cases, cases.state
        self._takes_selection = takes_selection
        self._redraw, self._position = redraw, position or (lambda: cases.position)
        self._run, self._workspace = cases.state.run, cases.state.workspace
        self._changes = Changes(node, self._workspace, self._show)

    def offer_on_cases(self) -> None:
        mode = self._run.rules.mode
        self._offer_play()
        self._offer(actions.ACCEPT, self._accept, mode is Mode.STORIES, uses_up_selection=True)
        self._offer(actions.EDIT, self._edit, not mode.is_editable)
        self._offer(actions.RELABEL, self._relabel, not mode.is_editable, uses_up_selection=True)
        self._offer(actions.MARK, self._mark, uses_up_selection=True)
        self._offer(actions.MARK_ALL, self._mark_all)
        self._offer(actions.DELETE, self._delete, not mode.is_editable, uses_up_selection=True)
        self._offer(actions.OPEN_FILE, self._open_file)
        self._offer(actions.RULE, self._rule, not mode.is_editable)
        self._changes.offer_undo_and_save()
        self._offer(actions.TEACH, self._teach, not mode.uses_nlu)
        self._offer(actions.SAMPLES, self._samples, not mode.uses_nlu)
        self._offer(actions.COPY, self._copy)
        self._offer(actions.EXPORT, self._export, not mode.is_editable)

    def offer_on_suspects(self) -> None:
        self._offer(actions.TAKE_PROPOSAL, self._take_proposal)
        self._offer(actions.KEEP_LABEL, self._keep_label)
        self._offer(actions.EDIT, self._edit)
        self._offer_play()

    def _offer_play(self) -> None:
        # While a run is going, its key pauses.
        self._node.offer(
            actions.PLAY, self._play, lambda: not self._run.rules.mode.uses_asr or self._run.live
        )

    def _offer(
        self,
        action: Action,
        handler: Callable[[int], Awaitable[Applied | None]],
        unavailable: bool = False,
        *,
        uses_up_selection: bool = False,
    ) -> None:
        async def on_the_case() -> Applied | None:
            if (position := self._position()) is None:
                return None
            self._redraw()
            if not (applied := await handler(position)):
                # A handler that was cancelled in its second dialog has made the change of its first.
                self._redraw()
            elif uses_up_selection and self._takes_selection:
                self._state.selected.clear()
            return applied

        self._node.offer(action, lambda: self._changes.start(on_the_case), lambda: unavailable)

    def _show(self, applied: Applied) -> None:
        self._state.on_change(applied.changed)
        self._redraw()
        self._node.refresh_bindings()

    async def _accept(self, position: int) -> Applied | None:
        verdict, workspace = self._run.verdicts[position], self._workspace
        if self._run.rules.mode is Mode.CHAT:
            return workspace.accept_replies(position)
        if self._selected:
            return await self._apply(workspace.accepting(self._selected))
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
        choices = choices | {"a": "all of these"} if len(choices) > 1 else {"a": "".join(choices.values())}
        if verdict.intent_right is False and (verdict.intent or self._run.rules.has_out_of_scope):
            expected = self._run.cases[position].expected_intents
            choices["o"] = f"both are right: {expected} or {verdict.intent or 'no intent'}"
        key: str | None = "a"
        if len(choices) > 1:
            key = await self._app.push_screen_wait(MenuDialog("Accept as the truth", choices))
        if key is None:
            return None
        if key == "o":
            return workspace.accept_both_intents(position)
        if key in wrong:
            return workspace.accept_entity(position, wrong[key])
        return workspace.accept_intent(position) if key == "i" else workspace.accept_all(position)

    async def _correct_transcription(self, position: int, heard: str) -> Applied | None:
        case = self._run.cases[position]
        dialog = PromptDialog("What the clip says", f"The row has: {case.text}", visible(heard))
        if (text := await self._app.push_screen_wait(dialog)) is None:
            return None
        (draft := MarkedRow(case, (), self._run.rules.language)).reword(text)
        return self._workspace.set_row(position, draft.case, "transcription corrected")

    async def _edit(self, position: int) -> Applied | None:
        if self._run.cases[position].deleted:
            raise InputError("This row is deleted. Undo that with u first.")
        outcome, to_json = None, True
        if self._run.rules.mode.uses_nlu:
            if not (marked := await self._app.push_screen_wait(MarkingDialog(row_of(self._state, position)))):
                return None
            outcome, to_json = self._workspace.set_row(position, marked[0]), marked[1]
        if not to_json:
            return outcome
        self._state.on_change(outcome.changed if outcome else ())
        return await self._app.push_screen_wait(RowForm(self._state, position))

    async def _relabel(self, position: int) -> Applied | None:
        positions = self._selected or [position]
        picker = Picker(
            f"The intent of {counted(len(positions), 'row')}", self._state.intent_names(positions)
        )
        intent = await self._app.push_screen_wait(picker)
        return await self._apply(self._workspace.relabelling(positions, intent)) if intent else None

    async def _delete(self, position: int) -> Applied | None:
        return await self._apply(self._workspace.deleting(self._selected or [position]))

    async def _apply(self, batch: Batch) -> Applied | None:
        """Several rows are shown first."""
        if (
            self._selected
            and batch.cases
            and not await self._app.push_screen_wait(ChangesDialog(self._state, batch))
        ):
            return None
        return self._workspace.apply(batch)

    @property
    def _selected(self) -> list[int]:
        return sorted(self._state.selected) if self._takes_selection else []

    async def _take_proposal(self, position: int) -> Applied | None:
        with self._app.keys_held():
            suspicions = (await asyncio.to_thread(self._state.update_suspects)).get(position, ())
        if not (first := next((each for each in suspicions if each.fix), None)) or not first.fix:
            raise InputError("There is no proposal for this row. Edit it with e.")
        return self._workspace.set_row(position, first.fix, f"{first.label} changed to {first.proposed}")

    async def _keep_label(self, position: int) -> Applied | None:
        if position in self._run.known:
            return self._workspace.unmark_known([position])
        if not self._run.wrong_answer(position):
            raise InputError("This row passes, so there is no failure to mark. It can stay as it is.")
        return self._workspace.mark_known([position], "the label is right")

    async def _teach(self, position: int) -> Applied | None:
        return await teach(self._app, self._state, self._selected or [position])

    async def _samples(self, position: int) -> None:
        await show_samples(self._app, self._state, self._selected or [position])

    def _play(self) -> None:
        if (position := self._position()) is None:
            return
        spec, case = self._run.record.spec, self._run.as_run_cases[position]
        listen(self._app, lambda: heard_clip(spec, case), is_changed=bool(spec.condition))

    async def _open_file(self, position: int) -> None:
        with self._app.keys_held():
            path, line = await asyncio.to_thread(self._workspace.place, position)
        open_in_editor(self._app, path, line)
        self._app.notify("What you changed in the file counts from the next run.", timeout=3)

    @property
    def _app(self) -> OrderlyApp:
        return app_of(self._node)

    async def _rule(self, position: int) -> Applied | None:
        dialog = RuleDialog(self._state, self._workspace.suggest_rule(position))
        line = await self._app.push_screen_wait(dialog)
        return self._workspace.add_rule(line, dialog.preview) if line else None

    async def _mark(self, position: int) -> Applied | None:
        if self._selected:
            new = [p for p in self._selected if p not in self._run.known]
            return await self._mark_these(new) if new else self._workspace.unmark_known(self._selected)
        if position in self._run.known:
            return self._workspace.unmark_known([position])
        return await self._mark_these([position])

    async def _mark_all(self, position: int) -> Applied | None:
        return await self._mark_these([p for p in self._cases.positions if p not in self._run.known])

    async def _mark_these(self, positions: list[int]) -> Applied | None:
        failures = [position for position in positions if is_failure(self._run, position)]
        if not failures:
            raise InputError("Only a failure can be marked as known.")
        hint = "A note, such as a ticket's number. The mark lapses when the wrong answer changes."
        if len(failures) > 1:
            rows = (
                f"{self._run.cases[p].line:>5}  {self._run.cases[p].text[:60]}"
                for p in failures[:MOST_PREVIEWED]
            )
            hint += "\n\n" + "\n".join(rows) + ("\n       …" if len(failures) > MOST_PREVIEWED else "")
        dialog = PromptDialog(f"Mark {counted(len(failures), 'failure')} as known", hint)
        note = await self._app.push_screen_wait(dialog)
        return None if note is None else self._workspace.mark_known(failures, note)

    async def _copy(self, position: int) -> None:
        text = case_as_text(self._run, position)
        self._app.copy_to_clipboard(text)
        self._app.push_screen(CopiedDialog(text, f"line-{self._run.cases[position].line}.txt"))

    async def _export(self, position: int) -> Applied | None:
        positions = list(self._cases.positions)
        dialog = NewFileDialog(f"Export {counted(len(positions), 'case')}", export_hint(), "export.tsv")
        name = await self._app.push_screen_wait(dialog)
        return (
            await asyncio.to_thread(export_cases, self._run, positions, Path(name).expanduser())
            if name
            else None
        )


def open_in_editor(app: App[None], path: Path, line: int) -> None:
    """The app waits, and gives the editor its terminal."""
    if not path.is_file() or path.suffix.lower() in (".xlsx", ".zip"):
        raise InputError("this is not a text file that an editor can open.", path)
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    fault = None
    try:
        with app.suspend():
            # Caught in here, since the app is resumed only if the block ends in good order.
            try:
                subprocess.run(_command(shlex.split(editor), path.absolute(), max(line, 1)))
            except (OSError, ValueError, IndexError) as error:
                fault = error
    except SuspendNotSupported:
        raise InputError(f"This terminal cannot be lent to an editor. The row is at {path}:{line}.") from None
    if fault:
        raise InputError(f"The editor {editor} cannot be started ({fault}). Name another in $EDITOR.")


def _command(words: list[str], path: Path, line: int) -> list[str]:
    name = Path(words[0]).name
    if name in ("code", "codium"):
        return [*words, "--goto", f"{path}:{line}"]
    return [*words, f"{path}:{line}"] if name in ("subl", "hx", "zed") else [*words, f"+{line}", str(path)]
