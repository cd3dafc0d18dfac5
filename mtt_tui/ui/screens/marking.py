"""Editing a row on its words: its entities, its intent and its text."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import ClassVar, NamedTuple

from rich.console import Group
from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static

from mtt_tui.model.cases import Case
from mtt_tui.model.errors import InputError
from mtt_tui.model.verdicts import Verdict
from mtt_tui.reports.case_text import outcome_of
from mtt_tui.reports.shown import shown_annotation
from mtt_tui.reports.styled import ACCENT, BAD, GOOD, QUIET, plain, sign
from mtt_tui.text.display import visible
from mtt_tui.text.spans import Span, overlap
from mtt_tui.triage.editing.marking import Draft
from mtt_tui.ui.desk import Desk
from mtt_tui.ui.screens.dialogs import Dialog, PromptDialog
from mtt_tui.ui.screens.picker import Picker

Marked = tuple[Case, bool]
"""The row as it was edited, and whether to go on to its JSON."""
_ON_AN_ENTITY = ("shift", "remove", "value")


class RowToMark(NamedTuple):
    title: str
    draft: Draft
    intent_names: Callable[[], Iterable[str]]
    entity_names: Callable[[], Iterable[str]]
    """Each gives the likeliest first."""
    verdict: Verdict | None = None
    judge: Callable[[Case], Verdict] | None = None
    """For a row of a run."""


def row_of(desk: Desk, position: int, sample: Case | None = None) -> RowToMark:
    """With a `sample`, that is edited, and the case only orders the names that are offered."""
    run = desk.run
    draft = Draft(sample or run.cases[position], run.as_run_cases, run.rules.language)
    names = partial(desk.intent_names, [position]), partial(desk.entity_names, position)
    if sample:
        return RowToMark("Edit a training sample", draft, *names)
    judge = partial(run.judge_as, position)
    return RowToMark(f"Edit {run.place(position)}", draft, *names, run.verdicts[position], judge)


class MarkingDialog(Dialog[Marked | None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right,l", "move(1)", "word", key_display="←→"),
        Binding("left,h", "move(-1)", show=False),
        Binding("shift+right", "extend(1)", show=False),
        Binding("shift+left", "extend(-1)", show=False),
        Binding("tab,down", "next_entity(1)", "next entity", key_display="tab", priority=True),
        Binding("shift+tab,up", "next_entity(-1)", show=False, priority=True),
        Binding("space", "select", "select from here"),
        Binding("n", "name", "name it"),
        Binding("left_square_bracket", "shift(0, -1)", "move its start", key_display="[ ]"),
        Binding("right_square_bracket", "shift(0, 1)", show=False),
        Binding("less_than_sign", "shift(1, -1)", "its end", key_display="< >"),
        Binding("greater_than_sign", "shift(1, 1)", show=False),
        Binding("v", "value", "value"),
        Binding("x,delete", "remove", "remove"),
        Binding("i", "intent", "intent"),
        Binding("t", "text", "text"),
        Binding("j", "finish(True)", "JSON"),
        Binding("enter", "finish(False)", "apply"),
        Binding("escape,b", "back", "cancel"),
    ]

    def __init__(self, row: RowToMark) -> None:
        super().__init__(row.title)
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

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if (action, parameters) == ("finish", (True,)):
            return self._row.judge is not None
        return action not in _ON_AN_ENTITY or self._entity is not None

    def why_not(self, key: str) -> str | None:
        return "Move onto an entity first, or press n to make one." if key in tuple("[]<>vx") else None

    def action_move(self, step: int) -> None:
        self._move_to(self._cursor + step)
        self._draw()

    def action_extend(self, step: int) -> None:
        self._anchor = self._cursor if self._anchor is None else self._anchor
        self.action_move(step)

    def action_select(self) -> None:
        self._anchor = self._cursor if self._anchor is None else None
        self.action_move(0)

    def action_next_entity(self, step: int) -> None:
        if count := len(self._draft.entities):
            self._go_to(0 if self._entity is None else (self._entity + step) % count)
            self._draw()

    def action_shift(self, edge: int, step: int) -> None:
        self._change(lambda index: self._draft.shift(index, edge, step))

    def action_remove(self) -> None:
        assert self._entity is not None
        self._draft.remove(self._entity)
        self.action_move(0)

    @work
    async def action_name(self) -> None:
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
    async def action_value(self) -> None:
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
    async def action_intent(self) -> None:
        if intent := await self.app.push_screen_wait(Picker("Intent", self._row.intent_names())):
            self._draft.case = replace(self._draft.case, intent=intent)
            self._draw()

    @work
    async def action_text(self) -> None:
        now = visible(self._draft.case.text)
        text = await self.app.push_screen_wait(PromptDialog("Transcription", "The row's words.", now))
        if text is not None and text != now.strip():
            self._anchor = self._entity = None
            self._change(lambda _: self._draft.reword(text))

    def action_finish(self, to_json: bool) -> None:
        if self._anchor is not None and not to_json:
            self.action_name()
        else:
            self.dismiss((self._draft.case, to_json))

    def action_back(self) -> None:
        if self._anchor is None:
            self.dismiss(None)
        else:
            self.action_select()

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
