"""Editing a row on its words: its entities, its intent and its text."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from rich.console import Group
from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Static

from mtt_tui.formats.marking import MarkedRow
from mtt_tui.model.cases import Case
from mtt_tui.model.errors import InputError
from mtt_tui.model.verdicts import Verdict
from mtt_tui.reports.case_text import outcome_of
from mtt_tui.reports.shown import shown_annotation
from mtt_tui.reports.styled import ACCENT, BAD, GOOD, QUIET, plain, sign
from mtt_tui.text.display import visible
from mtt_tui.text.spans import Span, overlap
from mtt_tui.ui import actions
from mtt_tui.ui.run_state import RunState
from mtt_tui.ui.screens.dialogs import Dialog, PromptDialog
from mtt_tui.ui.screens.picker import Picker

Marked = tuple[Case, bool]
"""The row as it was edited, and whether to go on to its JSON."""


class RowToMark(NamedTuple):
    title: str
    draft: MarkedRow
    intent_names: Callable[[], Iterable[str]]
    entity_names: Callable[[], Iterable[str]]
    """Each gives the likeliest first."""
    verdict: Verdict | None = None
    judge: Callable[[Case], Verdict] | None = None
    """For a row of a run."""


def row_of(state: RunState, position: int, sample: Case | None = None) -> RowToMark:
    """With a `sample`, that is edited, and the case only orders the names that are offered."""
    run = state.run
    draft = MarkedRow(sample or run.cases[position], run.as_run_cases, run.rules.language)
    names = partial(state.intent_names, [position]), partial(state.entity_names, position)
    if sample:
        return RowToMark("Edit a training sample", draft, *names)
    judge = partial(run.judge_as, position)
    return RowToMark(f"Edit {run.place(position)}", draft, *names, run.verdicts[position], judge)


class MarkingDialog(Dialog[Marked | None]):
    def __init__(self, row: RowToMark) -> None:
        super().__init__(row.title)
        self._offer_actions()
        self._row, self._draft = row, row.draft
        self._cursor = 0
        self._anchor: int | None = None
        self._entity: int | None = None
        self._body = Static()
        self._start_at_the_fault()

    def compose_body(self) -> ComposeResult:
        with VerticalScroll(classes="dialog-body", can_focus=False):
            yield self._body

    def on_mount(self) -> None:
        self._draw()

    def _offer_actions(self) -> None:
        def off_entity() -> bool:
            return self._entity is None

        self.offer(actions.NEXT_WORD, partial(self._move, 1))
        self.offer(actions.PREVIOUS_WORD, partial(self._move, -1))
        self.offer(actions.EXTEND_RIGHT, partial(self._extend, 1))
        self.offer(actions.EXTEND_LEFT, partial(self._extend, -1))
        self.offer(actions.NEXT_ENTITY, partial(self._next_entity, 1))
        self.offer(actions.PREVIOUS_ENTITY, partial(self._next_entity, -1))
        self.offer(actions.SELECT_WORDS, self._switch_selection)
        self.offer(actions.NAME_ENTITY, self._name_entity)
        self.offer(actions.START_EARLIER, partial(self._shift, 0, -1), off_entity)
        self.offer(actions.START_LATER, partial(self._shift, 0, 1), off_entity)
        self.offer(actions.END_EARLIER, partial(self._shift, 1, -1), off_entity)
        self.offer(actions.END_LATER, partial(self._shift, 1, 1), off_entity)
        self.offer(actions.SET_VALUE, self._set_value, off_entity)
        self.offer(actions.REMOVE_ENTITY, self._remove_entity, off_entity)
        self.offer(actions.SET_INTENT, self._set_intent)
        self.offer(actions.SET_TEXT, self._edit_text)
        self.offer(actions.AS_JSON, partial(self._finish, True), lambda: self._row.judge is None)
        self.offer(actions.APPLY, partial(self._finish, False))
        self.offer(actions.CANCEL_MARKING, self._go_back)

    def _move(self, step: int) -> None:
        self._move_to(self._cursor + step)
        self._draw()

    def _extend(self, step: int) -> None:
        self._anchor = self._cursor if self._anchor is None else self._anchor
        self._move(step)

    def _switch_selection(self) -> None:
        self._anchor = self._cursor if self._anchor is None else None
        self._move(0)

    def _next_entity(self, step: int) -> None:
        if count := len(self._draft.entities):
            self._go_to(0 if self._entity is None else (self._entity + step) % count)
            self._draw()

    def _shift(self, edge: int, step: int) -> None:
        self._change(lambda index: self._draft.shift(index, edge, step))

    def _remove_entity(self) -> None:
        assert self._entity is not None
        self._draft.remove(self._entity)
        self._move(0)

    @work
    async def _name_entity(self) -> None:
        span, renamed = self._selection(), self._entity
        if span is None and renamed is None:
            return
        words = self._draft.case.text[slice(*span)] if span and renamed is None else ""
        title = f"“{words[:40]}” is the entity" if renamed is None else "Rename the entity"
        if not (label := await self.app.push_screen_wait(Picker(title, self._row.entity_names()))):
            return
        if renamed is not None:
            self._draft.rename(renamed, label)
        elif span:
            self._draft.add(label, span)
            self._go_to(self._draft.spans.index(span))
        self._draw()

    @work
    async def _set_value(self) -> None:
        assert self._entity is not None
        entity = self._draft.entities[self._entity]
        if isinstance(entity.stated_value, dict | list):
            self._draw("Its value is a structure: press j to edit that as JSON.")
            return
        hint = "What the words stand for. Leave it empty to expect the words themselves."
        now = "" if entity.stated_value is None else visible(str(entity.stated_value))
        value = await self.app.push_screen_wait(PromptDialog(f"The value of {entity.label}", hint, now))
        if value not in (None, now):
            self._change(lambda index: self._draft.set_value(index, value or ""))

    @work
    async def _set_intent(self) -> None:
        if intent := await self.app.push_screen_wait(Picker("Intent", self._row.intent_names())):
            self._draft.case = replace(self._draft.case, intent=intent)
            self._draw()

    @work
    async def _edit_text(self) -> None:
        now = visible(self._draft.case.text)
        text = await self.app.push_screen_wait(PromptDialog("Transcription", "The row's words.", now))
        if text is not None and text != now.strip():
            self._anchor = self._entity = None
            self._change(lambda _: self._draft.reword(text))

    def _finish(self, to_json: bool) -> None:
        if self._anchor is not None and not to_json:
            self._name_entity()
        else:
            self.dismiss((self._draft.case, to_json))

    def _go_back(self) -> None:
        if self._anchor is None:
            self.dismiss(None)
        else:
            self._switch_selection()

    def _change(self, change: Callable[[int], None]) -> None:
        try:
            change(self._entity or 0)
        except InputError as error:
            self._draw(error.problem.message)
            return
        if self._entity is None:
            self._move_to(self._cursor)
        else:
            self._go_to(self._entity)
        self._draw()

    def _start_at_the_fault(self) -> None:
        verdict, entities = self._row.verdict, self._draft.entities
        wrong = next((each for each in (verdict.entities if verdict else ()) if each.kind.is_error), None)
        if wrong and wrong.expected in entities:
            self._go_to(entities.index(wrong.expected))
        else:
            self._move_to(self._word_at(wrong.got.start or 0 if wrong and wrong.got else 0))

    def _word_at(self, offset: int) -> int:
        return next((at for at, (_, end) in enumerate(self._draft.words) if end > offset), 0)

    def _move_to(self, cursor: int) -> None:
        words = self._draft.words
        self._cursor = max(0, min(cursor, len(words) - 1))
        spans = enumerate(self._draft.spans if words and self._anchor is None else ())
        self._entity = next((at for at, span in spans if span and overlap(span, words[self._cursor])), None)

    def _go_to(self, entity: int) -> None:
        span = self._draft.spans[entity]
        self._anchor, self._entity = None, entity
        self._cursor = (
            self._word_at(span[0]) if span else min(self._cursor, max(len(self._draft.words) - 1, 0))
        )

    def _selection(self) -> Span | None:
        words = self._draft.words
        ends = sorted((self._cursor, self._cursor if self._anchor is None else self._anchor))
        return (words[ends[0]][0], words[ends[1]][1]) if words else None

    def _draw(self, fault: str = "") -> None:
        draft, result = self._draft, Text()
        entities = [
            Text.assemble(
                ("▸ " if index == self._entity else "  ", f"bold {ACCENT}"),
                plain(entity.label, "bold" if index == self._entity else ""),
                plain(f"  {shown_annotation(entity)}"),
                ("" if span else "  (not in the sentence)", QUIET),
            )
            for index, (entity, span) in enumerate(zip(draft.entities, draft.spans, strict=True))
        ]
        try:
            if verdict := self._row.judge and self._row.judge(draft.case):
                result = Text.assemble(sign(verdict), " ", plain(outcome_of(draft.case, verdict), QUIET))
        except InputError as error:
            result = plain(error.problem.message, BAD)
        intent = Text.assemble(("intent  ", QUIET), plain(draft.case.intent or "none"))
        none = [Text("  no entity" if draft.case.entities == () else "  entities are not scored", QUIET)]
        status = plain(f"! {fault}", BAD) if fault else result
        self._body.update(Group(self._sentence(), "", intent, *(entities or none), "", status))
        self.refresh_bindings()

    def _sentence(self) -> Text:
        """The cursor is a reversed word, which shows without colour too."""
        line, spans = plain(self._draft.case.text), sorted({span for span in self._draft.spans if span})
        for span in spans:
            line.stylize(f"bold underline {GOOD}", *span)
        if selection := self._selection():
            line.stylize("reverse", *selection)
        edges = [edge for span in spans for edge in span]
        marked = Text()
        for number, piece in enumerate(line.divide(sorted(edges))):
            marked.append_text(piece).append("‹›"[number % 2] if number < len(edges) else "", GOOD)
        return marked
