"""Changing the training data: from a root cause or some cases, or on the samples behind a dispute."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from rapidfuzz import fuzz
from rich.table import Table
from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.containers import Container
from textual.widgets import Static

from mtt_tui.diagnosis.asked import with_places
from mtt_tui.diagnosis.query import is_failure
from mtt_tui.diagnosis.root_causes.explanation import RootCause
from mtt_tui.diagnosis.root_causes.kind import Teaching
from mtt_tui.fixes.disputes import DisputedSample, Topic, marked_as, topics_of
from mtt_tui.fixes.lesson import Lesson
from mtt_tui.fixes.remedies import add_as_samples, remedy_for, teach_values
from mtt_tui.fixes.taught import identity
from mtt_tui.fixes.workspace import Applied
from mtt_tui.formats.marking import MarkedRow
from mtt_tui.model.cases import Case
from mtt_tui.model.errors import InputError
from mtt_tui.reports.styled import ACCENT, BAD, GOOD, QUIET, plain
from mtt_tui.text.display import counted
from mtt_tui.text.names import fitted
from mtt_tui.ui import actions
from mtt_tui.ui.changes import Changes
from mtt_tui.ui.orderly import OrderlyApp, OrderlyScreen
from mtt_tui.ui.run_state import RunState
from mtt_tui.ui.screens.dialogs import MenuDialog, PromptDialog
from mtt_tui.ui.screens.lesson import take_lesson
from mtt_tui.ui.screens.marking import MarkingDialog, row_of
from mtt_tui.ui.screens.picker import Picker
from mtt_tui.ui.widgets.bars import KeyBar, TitleBar
from mtt_tui.ui.widgets.marked_text import sample_in_place
from mtt_tui.ui.widgets.row_list import Pane, RowList, cell

_WORDS_BEFORE = 20


class SamplesScreen(OrderlyScreen[None]):
    def __init__(self, state: RunState, topics: Sequence[Topic]) -> None:
        super().__init__()
        self._state, self._topics, self._at = state, topics, 0
        self._selected: set[int] = set()
        self._title, self._heading, self.pane = TitleBar(), Static(id="topic"), Pane()
        self.rows = RowList(self._row, classes="master")
        self._changes = Changes(self, state.workspace, self._show)
        self.offer(actions.SETTLE, partial(self._change, self._settle))
        self.offer(actions.RELABEL_SAMPLE, partial(self._change, self._relabel))
        self.offer(actions.EDIT_SAMPLE, partial(self._change, self._edit))
        self.offer(actions.NEXT_TOPIC, partial(self._go_to_topic, 1))
        self.offer(actions.PREVIOUS_TOPIC, partial(self._go_to_topic, -1))
        self.offer(actions.DELETE_SAMPLE, partial(self._change, self._delete))
        self.offer(actions.SELECT_SAMPLE, self._switch_selection)
        self.offer(actions.SELECT_SIDE, self._select_side)
        self._changes.offer_undo_and_save()
        self.offer(actions.LEAVE_SAMPLES, self.dismiss)

    def compose(self) -> ComposeResult:
        yield from (self._title, self._heading, Container(self.rows, self.pane, classes="split"), KeyBar())

    def on_mount(self) -> None:
        self._go_to_topic(0)

    def on_resize(self) -> None:
        self.call_after_refresh(self._redraw)

    @property
    def _topic(self) -> Topic:
        return self._topics[self._at]

    def _go_to_topic(self, step: int) -> None:
        self._at, self._selected = (self._at + step) % len(self._topics), set()
        self.rows.set_rows(len(self._topic.disputed))
        self._redraw()

    def _switch_selection(self) -> None:
        self._selected ^= {self.rows.cursor}
        self.rows.move_to(self.rows.cursor + 1)
        self._redraw()

    def _select_side(self) -> None:
        disputed = self._topic.disputed
        side = {at for at, each in enumerate(disputed) if each.side == disputed[self.rows.cursor].side}
        self._selected = set() if self._selected == side else side
        self._redraw()

    def _change(self, make: Callable[[DisputedSample], Awaitable[Applied | None]]) -> None:
        self._changes.start(partial(make, self._topic.disputed[self.rows.cursor]))

    def _show(self, applied: Applied) -> None:
        self._state.on_change(applied.changed)
        self._redraw()
        self.refresh_bindings()

    async def _settle(self, model: DisputedSample) -> Applied | None:
        run, topic = self._state.run, self._topic
        if not (self._selected or topic.of_marks):
            raise InputError("Select the samples that should have this one's intent first, with space.")

        def settled(sample: Case, shown: DisputedSample) -> Case:
            if not (topic.of_marks and shown.span):
                return replace(sample, intent=model.sample.intent)
            if sample.text != shown.sample.text:
                return sample
            return marked_as(sample, shown.span, model.side, [model.sample], run.rules.language)

        others = (each for each in self._chosen(topic.disputed) if each.side != model.side)
        return await self._apply(f"labelled as {_name(model.side)}", others, settled)

    async def _relabel(self, own: DisputedSample) -> Applied | None:
        chosen = self._chosen([own])
        names = [*(() if self._topic.of_marks else self._topic.sides), *self._state.intent_names()]
        if intent := await self.app.push_screen_wait(
            Picker(f"The intent of {counted(len(chosen), 'sample')}", names)
        ):
            return await self._apply(
                f"relabelled {intent}", chosen, lambda sample, _: replace(sample, intent=intent)
            )
        return None

    async def _delete(self, own: DisputedSample) -> Applied | None:
        return await self._apply(
            "deleted", self._chosen([own]), lambda sample, _: replace(sample, deleted=True)
        )

    async def _edit(self, own: DisputedSample) -> Applied | None:
        dialog = MarkingDialog(row_of(self._state, self._topic.positions[0], self._now(own.sample)))
        if marked := await self.app.push_screen_wait(dialog):
            return await self._apply("edited", [own], lambda *_: marked[0])
        return None

    def _chosen(self, otherwise: list[DisputedSample]) -> list[DisputedSample]:
        return [self._topic.disputed[at] for at in sorted(self._selected)] or otherwise

    async def _apply(
        self, what: str, disputed: Iterable[DisputedSample], change: Callable[[Case, DisputedSample], Case]
    ) -> Applied | None:
        new: dict[int, tuple[Case, Case]] = {}
        for each in disputed:
            _, now = new.get(id(each.sample), (None, self._now(each.sample)))
            new[id(each.sample)] = each.sample, change(now, each)
        if not (rows := tuple((old, case) for old, case in new.values() if case != self._now(old))):
            raise InputError("Nothing would change.")
        lesson = Lesson(
            f"{counted(len(rows), 'sample')} {what}", changed=rows, aimed_at=tuple(self._topic.positions)
        )
        if applied := await take_lesson(self.app, self._state, lesson):
            self._selected = set()
        return applied

    def _now(self, sample: Case) -> Case:
        return self._changed.get(identity(sample), sample)

    @on(RowList.Moved)
    def _redraw(self) -> None:
        self._changed = {identity(old): new for old, new in self._state.workspace.lesson.changed}
        topic, run = self._topic, self._state.run
        place = f"{counted(len(topic.positions), 'failure')} · {self._at + 1:,} of {len(self._topics):,}"
        self._title.show(topic.title, Text(place, QUIET))
        counts = Counter(each.side for each in topic.disputed)
        lines = [Text.assemble(("case    ", QUIET), plain(run.cases[topic.positions[0]].text))]
        for who, side in zip(("truth   ", "engine  "), topic.sides, strict=True):
            tally = (f"  {counted(counts[side], 'sample')} on this side", QUIET)
            lines.append(Text.assemble((who, QUIET), plain(_name(side), self._colour(side)), tally))
        self._heading.update(Text("\n", no_wrap=True, overflow="ellipsis").join(lines))
        selected = f" · {len(self._selected):,} selected" if self._selected else ""
        self.pane.set_title(f"{self.rows.cursor + 1:,} of {self.rows.count:,}{selected}")
        self.pane.update(self._beside_its_rival(topic.disputed[self.rows.cursor]), layout=False)
        self.rows.refresh()

    def _beside_its_rival(self, own: DisputedSample) -> Table:
        others = (each for each in self._topic.disputed if each.side != own.side)
        rival = max(others, key=lambda each: fuzz.ratio(each.sample.text, own.sample.text), default=None)
        table = Table(box=None, padding=(0, 2, 0, 0), pad_edge=False, header_style=QUIET, expand=True)
        shown = {"this sample": own} | ({"the most like it on the other side": rival} if rival else {})
        for heading in shown:
            table.add_column(heading, ratio=1, overflow="fold")
        samples = [self._now(each.sample) for each in shown.values()]
        table.add_row(*map(sample_in_place, samples))
        room = self.pane.size.width // len(shown) - 2
        table.add_row(*(plain(fitted(each.intent or "", room), ACCENT) for each in samples))
        return table

    def _colour(self, side: str) -> str:
        return GOOD if side == self._topic.sides[0] else BAD if side == self._topic.sides[1] else QUIET

    def _row(self, index: int, width: int) -> Text:
        sample, side, span = self._topic.disputed[index]
        now, text, room = self._now(sample), plain(sample.text), min(width // 3, 30)
        if span:
            text.stylize("bold underline", *span)
            text = Text("…") + text[span[0] - _WORDS_BEFORE :] if span[1] > width - room - 4 else text
        fate = "deleted" if now.deleted else "changed" if now != sample else ""
        label = plain(fate, ACCENT) if fate else plain(fitted(_name(side), room), self._colour(side))
        return Text.assemble(("●" if index in self._selected else " ", ACCENT), cell(label, room), "  ", text)


def _name(side: str) -> str:
    return side or "none"


async def teach(
    app: OrderlyApp, state: RunState, positions: Sequence[int], cause: RootCause | None = None
) -> Applied | None:
    with app.keys_held():
        offers = await asyncio.to_thread(_offers, state, positions, cause)
    if cause and cause.kind.teaching is Teaching.VALUES and "v" in offers:
        return await take_lesson(app, state, offers["v"])
    choices = {key: _label(key, lesson) for key, lesson in offers.items()}
    key = await app.push_screen_wait(
        MenuDialog("Add to the training data", choices | {"w": "write a new sample"})
    )
    lesson = await _written(app, state, positions[0]) if key == "w" else offers.get(key or "")
    return await take_lesson(app, state, lesson) if lesson else None


async def show_samples(app: OrderlyApp, state: RunState, positions: Sequence[int]) -> None:
    if not state.run.training:
        raise InputError(
            "This run has no training data. Choose it with T on the start screen, and run again."
        )
    with app.keys_held():
        topics = await asyncio.to_thread(lambda: topics_of(state.knowledge(), positions))
    if not topics:
        raise InputError("No training sample is like this.")
    await app.push_screen_wait(SamplesScreen(state, topics))


def _offers(state: RunState, positions: Sequence[int], cause: RootCause | None) -> dict[str, Lesson]:
    run, knowledge = state.run, state.knowledge()
    failures = [position for position in positions if is_failure(run, position)] or positions
    if cause and cause.kind.teaching is Teaching.VALUES:
        values = remedy_for(knowledge, cause)
    else:
        values = teach_values(knowledge, {at: knowledge.new_values(knowledge.copy(at)) for at in failures})
    offers = {"v": values, "a": add_as_samples(run, failures)}
    return {key: lesson for key, lesson in offers.items() if lesson}


def _label(key: str, lesson: Lesson) -> str:
    if key == "v":
        return f"teach the new values: {lesson.title}"
    cases = counted(len(lesson.rows), "case")
    return (
        f"take {cases} out of the excluded set, into training"
        if lesson.changed
        else f"add {cases} as written"
    )


async def _written(app: OrderlyApp, state: RunState, position: int) -> Lesson | None:
    case = with_places(state.run, position)
    hint = "In other words than the case, so that the case still tests it."
    if not (text := await app.push_screen_wait(PromptDialog("A new training sample", hint))):
        return None
    draft = MarkedRow(Case(case.text, case.intent, case.entities or ()), (), state.run.rules.language)
    draft.reword(text)
    kept = tuple(entity for entity, span in zip(draft.entities, draft.spans, strict=True) if span)
    marked = await app.push_screen_wait(MarkingDialog(row_of(state, position, Case(text, case.intent, kept))))
    return Lesson("1 sample written", (marked[0],), aimed_at=(position,)) if marked else None
