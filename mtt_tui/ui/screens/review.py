"""Drafting a truth file from the start screen, and confirming or correcting its proposals one by one."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from rich.text import Text
from textual import on, work
from textual.app import ComposeResult
from textual.containers import Container

from mtt_tui.config.options import RunOptions
from mtt_tui.fixes.draft_workspace import confidence_of, state_of
from mtt_tui.fixes.workspace import Applied
from mtt_tui.formats.audio.flaws import WORDINGS, find_flaw
from mtt_tui.formats.audio.folder import find_clip
from mtt_tui.formats.audio.wav import read_clip
from mtt_tui.formats.entity_offsets import with_offsets
from mtt_tui.formats.marking import MarkedRow
from mtt_tui.model.audio import Clip
from mtt_tui.model.cases import CONFIRMED, CORRECTED, PROPOSED, REVIEW, Case
from mtt_tui.model.errors import InputError
from mtt_tui.model.modes import Mode
from mtt_tui.reports.shown import shown_annotation
from mtt_tui.reports.styled import ACCENT, BAD, GOOD, QUIET, WARN, plain
from mtt_tui.text.display import shown_path, visible
from mtt_tui.text.names import fitted
from mtt_tui.ui import actions
from mtt_tui.ui.changes import Changes, may_leave
from mtt_tui.ui.listening import listen
from mtt_tui.ui.orderly import OrderlyApp, OrderlyScreen, app_of
from mtt_tui.ui.screens.dialogs import MessageDialog, PathDialog, PromptDialog
from mtt_tui.ui.screens.fix_dialogs import NewFileDialog
from mtt_tui.ui.screens.launch import LaunchDialog
from mtt_tui.ui.screens.marking import MarkingDialog, RowToMark
from mtt_tui.ui.screens.picker import Picker
from mtt_tui.ui.widgets.bars import KeyBar, TitleBar
from mtt_tui.ui.widgets.case_detail import LABEL_WIDTH, Fact, labelled
from mtt_tui.ui.widgets.marked_text import sample_in_place
from mtt_tui.ui.widgets.row_list import Pane, RowList, cell
from mtt_tui.ui.widgets.waveform import waveform
from mtt_tui.ui.wording import in_app
from mtt_tui.workflows.draft import DraftTruth, OpenDraft, open_draft

_SIGNS = {PROPOSED: ("·", QUIET), CONFIRMED: ("✓", GOOD), CORRECTED: ("✓", ACCENT)}
MOST_PROBLEMS = 20


class ReviewScreen(OrderlyScreen[bool]):
    """Gives whether to run the file now."""

    def __init__(self, draft: OpenDraft) -> None:
        super().__init__()
        self._draft, self._review = draft, draft.review
        self._title, self._list, self._pane = TitleBar(""), RowList(self._line, classes="master"), Pane()
        self._list.set_rows(len(self._review.rows))
        self._intent_width = max((len(row.intent or "") for row in self._review.rows), default=0)
        self._unconfirmed: dict[int, Case] = {}
        """Corrections that wait for the rest of their row to be confirmed."""
        self.changes: Changes = Changes(self, self._review, self._show)
        self.offer(actions.CONFIRM, self._confirm)
        self.offer(actions.CORRECT, self._edit)
        self.offer(actions.PLAY, self._play, lambda: not self._row.audio)
        self.offer(actions.CORRECT_WORDS, self._edit_text)
        self.offer(actions.CORRECT_INTENT, self._relabel)
        self.offer(actions.SAVE_AND_RUN, self._save_and_run)
        self.changes.offer_undo_and_save()
        self.offer(actions.UNDO, self._forget_correction, lambda: self._list.cursor not in self._unconfirmed)
        self.offer(actions.DROP_ROW, self._drop)
        self.offer(actions.BACK, self._leave)

    def compose(self) -> ComposeResult:
        yield self._title
        yield Container(self._list, self._pane, classes="split")
        yield KeyBar()

    def on_resize(self) -> None:
        self.call_after_refresh(self._redraw)

    @on(RowList.Moved)
    def _redraw(self) -> None:
        counts = self._review.counts
        left = (
            Text(f"{counts[PROPOSED]:,} to go", WARN)
            if counts[PROPOSED]
            else Text("all done: r runs it", GOOD)
        )
        done = f"{counts[CONFIRMED]:,} confirmed · {counts[CORRECTED]:,} corrected · "
        unsaved = f"{count:,} unsaved  " if (count := self._review.unsaved) else ""
        self._title.show(
            f"Review {self._review.path.name}", Text.assemble((unsaved, ACCENT), (done, QUIET), left)
        )
        self._pane.set_title(f"{self._list.cursor + 1:,} of {self._list.count:,}")
        self._pane.update(labelled(list(self._facts(self._row))))
        self._list.refresh()
        self.refresh_bindings()

    @property
    def _row(self) -> Case:
        return self._now(self._list.cursor)

    def _now(self, index: int) -> Case:
        return self._unconfirmed.get(index) or self._review.rows[index]

    def _confirm(self) -> None:
        self._decide(partial(self._review.confirm, self._list.cursor, self._row))

    def _drop(self) -> None:
        self._decide(partial(self._review.drop, self._list.cursor))

    def _forget_correction(self) -> None:
        del self._unconfirmed[self._list.cursor]
        self._redraw()

    def _show(self, applied: Applied) -> None:
        for index in applied.changed:
            self._list.move_to(index)
        self._redraw()

    @work(exclusive=True, group="leave")
    async def _save_and_run(self) -> None:
        if self._review.unsaved:
            await self.changes.perform(self.changes.save)
        if not self._review.unsaved:
            self.dismiss(True)

    @work(exclusive=True, group="leave")
    async def _leave(self) -> None:
        if await may_leave(app_of(self), [self.changes], "b", "go back"):
            self.dismiss(False)

    @work
    async def _edit(self) -> None:
        row = RowToMark(
            f"Edit line {self._row.line}", self._editable(), self._intent_names, self._entity_names
        )
        if marked := await self.app.push_screen_wait(MarkingDialog(row)):
            self._decide(partial(self._review.confirm, self._list.cursor, marked[0]))

    @work
    async def _edit_text(self) -> None:
        dialog = PromptDialog("Transcription", "What is really said.", visible(self._row.text))
        if (text := await self.app.push_screen_wait(dialog)) is not None:
            with suppress(InputError):
                (draft := self._editable()).reword(text)
                self._correct(draft.case)

    @work
    async def _relabel(self) -> None:
        if intent := await self.app.push_screen_wait(Picker("Intent", self._intent_names())):
            self._correct(replace(self._row, intent=intent))

    def _play(self) -> None:
        listen(self.app, partial(self._clip, self._row))

    def _correct(self, row: Case) -> None:
        self._unconfirmed[self._list.cursor] = row
        self._redraw()

    def _decide(self, decide: Callable[[], None]) -> None:
        try:
            decide()
        except InputError as error:
            self.app.push_screen(MessageDialog("That did not work", str(error)))
            return
        self._unconfirmed.pop(self._list.cursor, None)
        index = self._review.next_open(self._list.cursor)
        self._list.move_to(self._list.cursor if index is None else index)
        self._redraw()

    def _editable(self) -> MarkedRow:
        return MarkedRow(self._row, self._review.proposals, self._draft.language)

    def _labelled(self) -> list[Case]:
        return [*self._review.rows, *self._review.truth, *self._draft.samples]

    def _intent_names(self) -> list[str]:
        return [name for name, _ in Counter(row.intent for row in self._labelled()).most_common() if name]

    def _entity_names(self) -> list[str]:
        intent = self._row.intent
        known = {(row.intent != intent, e.label) for row in self._labelled() for e in row.entities or ()}
        return [label for _, label in sorted(known)]

    def _clip(self, row: Case) -> Clip:
        folder = self._draft.audio
        return read_clip(find_clip(folder, row.audio) or folder / row.audio, self._draft.channel)

    def _line(self, index: int, width: int) -> Text:
        row, sure = self._now(index), confidence_of(self._review.proposals[index])
        room = min(self._intent_width, width // 4)
        words = (
            plain(row.text, "strike" if row.deleted else "") if row.text else Text("(nothing heard)", WARN)
        )
        return Text(" ").join(
            [
                Text(*_SIGNS.get(state_of(row), ("–", BAD))),
                Text("    " if sure is None else f"{sure:.2f}", QUIET),
                cell(words, width - room - 8),
                plain(fitted(row.intent or "", room), QUIET),
            ]
        )

    def _facts(self, row: Case) -> Iterator[Fact]:
        placed = with_offsets(row, self._draft.language)
        yield "words", sample_in_place(placed)
        yield "intent", plain(row.intent) if row.intent else Text("none, so it is not scored", QUIET)
        for entity in placed.entities or ():
            if entity.start is None:
                yield "entity", plain(f"! {entity.label} {shown_annotation(entity)}: not in the words", WARN)
            elif entity.canonical is not None:
                yield "value", plain(f"{entity.label} {shown_annotation(entity)}")
        if self._list.cursor in self._unconfirmed:
            yield "changed", Text("enter confirms the row", ACCENT)
        if row.audio:
            yield "clip", self._sound(row)
        if others := [f"{name} {value}" for name, value in row.columns if name != REVIEW]:
            yield "row", plain(" · ".join(others), QUIET)

    def _sound(self, row: Case) -> Text:
        try:
            clip = self._clip(row)
        except InputError as error:
            return plain(f"! {error}", WARN)
        flaw = find_flaw(clip, row.text or None)
        about = plain(f"{clip.seconds:.1f} s · {row.audio}", QUIET)
        wave = waveform(clip, (), self._pane.content_size.width - LABEL_WIDTH, 2)
        return Text.assemble(wave, "\n", about, (f"  ! {WORDINGS[flaw].state}" if flaw else "", WARN))


async def draft(app: OrderlyApp, options: RunOptions, near: Path) -> Path | None:
    """Asks for a source and a name, and gives the file that was written."""
    hint = "A folder of recordings, a list with one utterance a line, or a table without labels."
    if not (
        answer := await app.push_screen_wait(PathDialog("Draft a truth file from", hint, shown_path(near)))
    ):
        return None
    source = Path(answer).expanduser().resolve()
    hint = "The engines and the training data are those that the start screen shows."
    dialog = NewFileDialog("Write the draft to", hint, shown_path(source.parent / "truth.tsv"))
    if not (name := await app.push_screen_wait(dialog)):
        return None
    target = Path(name).expanduser().absolute()
    launch = LaunchDialog(
        "Drafting", DraftTruth(source, target, replace(options, mode=None)), to_the_end=True
    )
    if not await app.push_screen_wait(launch):
        return None
    if said := [in_app(str(replace(p, path=p.path and shown_path(Path(p.path))))) for p in launch.problems]:
        more = [f"and {len(said) - MOST_PROBLEMS:,} more"] if len(said) > MOST_PROBLEMS else []
        await app.push_screen_wait(MessageDialog("Drafted, but", "\n".join(said[:MOST_PROBLEMS] + more)))
    return target


async def review(app: OrderlyApp, options: RunOptions) -> tuple[bool, Mode | None]:
    """Whether to run the file now, and the mode that its rows call for."""
    try:
        with app.keys_held():
            opened = await asyncio.to_thread(open_draft, options)
    except InputError as error:
        await app.push_screen_wait(MessageDialog("Nothing to review", str(error)))
        return False, None
    wants_run, rows = await app.push_screen_wait(ReviewScreen(opened)), opened.review.rows
    if not all(row.audio for row in rows):
        return wants_run, None
    return wants_run, Mode.ASR_NLU if any(row.intent for row in rows) else Mode.ASR
