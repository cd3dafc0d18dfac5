"""Going through a change to the training data, sample by sample, before it is made."""

from dataclasses import replace
from functools import partial

from rich.console import RenderableType
from rich.text import Text
from textual import on, work
from textual.app import App, ComposeResult
from textual.widgets import Static

from mtt_tui.fixes.lesson import Lesson, SampleChange
from mtt_tui.fixes.workspace import Applied
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Entry
from mtt_tui.reports.shown import shown_labels
from mtt_tui.reports.styled import BAD, GOOD, QUIET, WARN, plain
from mtt_tui.ui import actions
from mtt_tui.ui.run_state import RunState
from mtt_tui.ui.screens.dialogs import Dialog
from mtt_tui.ui.screens.fix_dialogs import changed_rows
from mtt_tui.ui.screens.marking import MarkingDialog, row_of
from mtt_tui.ui.widgets.row_list import RowList


async def take_lesson(app: App[None], state: RunState, lesson: Lesson) -> Applied | None:
    """Shows it first, unless it is one sample that the person has just written or picked."""
    is_seen = len(lesson.rows) == 1 and lesson.aimed_at
    taken = lesson if is_seen else await app.push_screen_wait(LessonDialog(state, lesson))
    return state.workspace.teach(taken) if taken else None


class LessonDialog(Dialog[Lesson | None]):
    def __init__(self, state: RunState, lesson: Lesson) -> None:
        super().__init__(lesson.title)
        self._state, self._lesson, self._origins = state, lesson, dict(lesson.origins)
        self._items: list[SampleChange | Entry] = [*lesson.rows, *lesson.entries]
        self._left_out: set[int] = set()
        self.rows, self._detail = RowList(self._row), Static(id="change")
        self.offer(actions.APPLY, self._apply)
        self.offer(actions.LEAVE_OUT, self._switch)
        self.offer(actions.EDIT_SAMPLE, self._edit, lambda: isinstance(self._items[self.rows.cursor], Entry))
        self.offer(actions.LEAVE_DIALOG, partial(self.dismiss, None))

    def compose_body(self) -> ComposeResult:
        yield Static(plain("Your files stay as they are until you save.", QUIET))
        yield from (self.rows, self._detail)

    def on_mount(self) -> None:
        self.rows.set_rows(len(self._items))
        self._redraw()

    def _switch(self) -> None:
        self._left_out ^= {self.rows.cursor}
        self.rows.move_to(self.rows.cursor + 1)
        self._redraw()

    @work
    async def _edit(self) -> None:
        """A sample that was to go is thereby kept, as it is edited."""
        item = self._items[at := self.rows.cursor]
        assert not isinstance(item, Entry)
        old, new = item
        origins = self._origins.get(new.text)
        row = row_of(self._state, (origins or self._lesson.aimed_at or (0,))[0], replace(new, deleted=False))
        if marked := await self.app.push_screen_wait(MarkingDialog(row)):
            self._items[at] = old, marked[0]
            self._origins |= {marked[0].text: origins} if origins else {}
            self._left_out.discard(at)
            self._redraw()

    def _apply(self) -> None:
        kept = [item for at, item in enumerate(self._items) if at not in self._left_out]
        rows = [item for item in kept if not isinstance(item, Entry)]
        less = f", less {len(self._left_out):,}" if self._left_out else ""
        lesson = replace(
            self._lesson,
            title=self._lesson.title + less,
            added=tuple(new for old, new in rows if old.deleted),
            changed=tuple((old, new) for old, new in rows if not old.deleted and old != new),
            entries=tuple(item for item in kept if isinstance(item, Entry)),
            origins=self._origins,
        )
        self.dismiss(lesson or None)

    @on(RowList.Moved)
    def _redraw(self) -> None:
        item = self._items[self.rows.cursor]
        detail: RenderableType = (
            plain(f"{item.dictionary} gains the literal {item.literal}, with the value {item.value}.")
            if isinstance(item, Entry)
            else changed_rows([item])
        )
        self._detail.update(detail)
        self.rows.refresh()
        self.refresh_bindings()

    def _row(self, index: int, width: int) -> Text:
        item = self._items[index]
        sign, text = (
            ("+", f"{item.literal}  in {item.dictionary}") if isinstance(item, Entry) else _line(*item)
        )
        if index in self._left_out:
            return plain(f"left out  {text}", QUIET)
        return Text.assemble((f"{sign} ", {"+": GOOD, "-": BAD}.get(sign, WARN)), plain(text))


def _line(old: Case, new: Case) -> tuple[str, str]:
    return "+" if old.deleted else "-" if new.deleted else "~", f"{shown_labels(new)}  ({new.intent})"
