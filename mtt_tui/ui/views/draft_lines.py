"""A draft's lines, to label: all of them, a random sample, or those on which two engines differ."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from rich.text import Text
from textual import work

from mtt_tui.diagnosis.query import Searched
from mtt_tui.diagnosis.traffic import is_checked, is_labelled
from mtt_tui.fixes.draft_workspace import with_intent
from mtt_tui.fixes.workspace import Applied
from mtt_tui.formats.audio.flaws import WORDINGS, find_flaw
from mtt_tui.formats.audio.folder import find_clip
from mtt_tui.formats.audio.wav import read_clip
from mtt_tui.formats.entity_offsets import with_offsets
from mtt_tui.formats.marking import MarkedRow
from mtt_tui.model.audio import Clip
from mtt_tui.model.cases import ACCEPTABLE, CONFIRMED, CORRECTED, PROPOSED, UNSEEN, Case
from mtt_tui.model.drafts import OWN, confidence_of, state_of
from mtt_tui.model.errors import InputError
from mtt_tui.reports.shown import shown_annotation
from mtt_tui.reports.styled import ACCENT, BAD, GOOD, QUIET, WARN, plain
from mtt_tui.text.display import counted, visible
from mtt_tui.text.names import fitted
from mtt_tui.ui import actions
from mtt_tui.ui.actions import Acting
from mtt_tui.ui.changes import Changes
from mtt_tui.ui.listening import listen
from mtt_tui.ui.screens.dialogs import MessageDialog, PromptDialog
from mtt_tui.ui.screens.dialogs import lines as as_lines
from mtt_tui.ui.screens.marking import MarkingDialog, RowToMark
from mtt_tui.ui.screens.picker import Picker
from mtt_tui.ui.views.listing import Listing
from mtt_tui.ui.widgets.case_detail import LABEL_WIDTH, Fact, labelled
from mtt_tui.ui.widgets.case_list import PositionList
from mtt_tui.ui.widgets.marked_text import sample_in_place
from mtt_tui.ui.widgets.row_list import cell
from mtt_tui.ui.widgets.waveform import waveform
from mtt_tui.workflows.review import OpenDraft

_SIGNS = {PROPOSED: ("·", QUIET), CONFIRMED: ("✓", GOOD), CORRECTED: ("✓", ACCENT), UNSEEN: ("+", ACCENT)}
_FILTER_HINT = "words, intent:  entity:  topic:  status:  (-term excludes)"


class Labeller:
    """Gives several lines an intent at once. Those that were not `seen` are marked so."""

    def __init__(self, node: Acting, draft: OpenDraft, changes: Changes) -> None:
        self._node, self.draft, self.changes = node, draft, changes

    async def ask_intent(self, lines: Sequence[int]) -> str | None:
        title = f"Intent of {counted(len(lines), 'line')}" if len(lines) > 1 else "Intent"
        proposed = Counter(self.draft.rows[at].intent for at in lines).most_common(3)
        names = [*(name for name, _ in proposed if name), *self.draft.intent_names()]
        return await self._node.app.push_screen_wait(Picker(title, names))

    def choose_intent(self, lines: Sequence[int], seen: Container[int]) -> None:
        async def label() -> Applied | None:
            intent = await self.ask_intent(lines)
            return self.draft.workspace.label(lines, intent, seen) if intent else None

        self.changes.start(label)

    def reject(self, lines: Sequence[int], seen: Container[int]) -> None:
        self.make(partial(self.draft.workspace.label, lines, self.draft.judge.reject_intent, seen))

    def make(self, change: Callable[[], Applied]) -> None:
        async def make() -> Applied:
            return change()

        self.changes.start(make)


class LinesView(Listing):
    def __init__(self, labeller: Labeller, order: Iterable[int], id: str = "Lines") -> None:
        self._labeller, self._draft, self._workspace = labeller, labeller.draft, labeller.draft.workspace
        self._order = list(dict.fromkeys(order))
        rows = PositionList(self._line, self._order, set(), "No line meets the filter.")
        super().__init__(rows, Searched.of_draft(self._draft.rows), _FILTER_HINT, id)
        self._scope = self._order
        rows.show(list(self._order), lambda at: True, self._order)
        self._intent_width = max(map(len, self._draft.intent_names()), default=0)
        self._seen: set[int] = set()
        self._unconfirmed: dict[int, Case] = {}
        """Corrections that wait for the rest of their row to be confirmed."""
        self._offer_decisions()
        self.offer(actions.LABEL, self._label, self._is_empty)
        self.offer(actions.PLAY, self._play, lambda: self._is_empty() or not self._row.audio)
        self.offer(actions.DROP_ROW, self._drop, self._is_empty)
        self.offer(actions.UNDO, self._forget_correction, lambda: self.rows.position not in self._unconfirmed)

    def _offer_decisions(self) -> None:
        self.offer(actions.CONFIRM, lambda: self._confirm(self._row), self._is_empty)
        self.offer(actions.OUT_OF_SCOPE, self._reject, self._is_empty)
        self.offer(actions.CONFIRM_TICKED, self._confirm_ticked, lambda: not self.rows.selected)
        self.offer(actions.CORRECT, self._edit, self._is_empty)
        self.offer(actions.CORRECT_WORDS, self._edit_text, self._is_empty)
        self.offer_filter_and_selection(actions.UNCHECKED_ONLY)

    def show_topic(self, name: str, lines: Sequence[int] | None) -> None:
        """Its proposals are ticked. `None` lists every line again."""
        self.set_class(lines is not None, "-topic")
        self.show_group(name, self._order if lines is None else lines)
        # At once, so that no other line passes for seen meanwhile.
        self.rows.show(list(self._scope or ()), lambda at: True, self._scope)
        self.rows.move_to(0)
        self.rows.scroll_to(y=0, animate=False, immediate=True, force=True)
        self._seen = set()
        self.rows.select(at for at in lines or () if self._draft.rows[at].is_proposed)

    def take_changes(self, lines: Sequence[int]) -> None:
        self.rows.select(self.rows.selected.difference(lines))
        if len(lines) == 1 and self.rows.lists(lines[0]):
            self.rows.go_to(lines[0])
        self.redraw()

    def redraw(self) -> None:
        place = self.place + " · unchecked only" * self.filter.failures_only
        if count := len(self.rows.selected):
            place += f" · {count:,} ticked: space unticks, l labels them"
        self.pane.set_title(place)
        self.pane.update("" if self._is_empty() else labelled(list(self._facts(self._row))), layout=False)
        self.rows.refresh()
        self.refresh_bindings()
        self.call_after_refresh(self._note_seen)

    def on_mount(self) -> None:
        self.watch(self.rows, "scroll_y", self._scrolled, init=False)

    def _scrolled(self) -> None:
        self.call_after_refresh(self._note_seen)

    def _note_seen(self) -> None:
        top, height = self.rows.scroll_offset.y, self.rows.scrollable_content_region.height
        self._seen.update(self.rows.positions[top : top + height])

    def _is_empty(self) -> bool:
        return self.rows.position is None

    def _is_open(self, at: int) -> bool:
        return not is_checked(self._draft.rows[at])

    @property
    def _at(self) -> int:
        return self.rows.positions[self.rows.cursor]

    @property
    def _row(self) -> Case:
        return self._now(self._at)

    def _now(self, at: int) -> Case:
        return self._unconfirmed.get(at) or self._draft.rows[at]

    def _ticked(self) -> tuple[list[int], set[int]]:
        """And those that were seen. To see what was heard in a clip is not to check it."""
        self._note_seen()
        lines = sorted(self.rows.selected)
        return lines, {at for at in lines if at in self._seen and not self._draft.rows[at].audio}

    def _confirm(self, row: Case) -> None:
        self._decide(partial(self._workspace.confirm, self._at, row))

    def _confirm_ticked(self) -> None:
        lines, seen = self._ticked()
        self._labeller.make(partial(self._workspace.label, lines, None, seen))

    def _drop(self) -> None:
        if self.rows.selected:
            self._labeller.make(partial(self._workspace.drop, *sorted(self.rows.selected)))
        else:
            self._decide(partial(self._workspace.drop, self._at))

    def _reject(self) -> None:
        if self.rows.selected:
            self._labeller.reject(*self._ticked())
        else:
            self._give(self._draft.judge.reject_intent)

    @work
    async def _label(self) -> None:
        if self.rows.selected:
            self._labeller.choose_intent(*self._ticked())
        elif intent := await self._ask_intent():
            self._give(intent)

    async def _ask_intent(self) -> str | None:
        return await self._labeller.ask_intent([self._at])

    def _give(self, intent: str) -> None:
        """A clip's words have yet to be confirmed."""
        if self._row.audio:
            self._correct(replace(self._row, intent=intent))
        else:
            self._confirm(with_intent(self._row, intent))

    @work
    async def _edit(self) -> None:
        names = self._draft.intent_names, partial(self._draft.entity_names, self._row.intent)
        row = RowToMark(f"Edit line {self._row.line}", self._editable(), *names)
        if marked := await self.app.push_screen_wait(MarkingDialog(row)):
            self._confirm(marked[0])

    @work
    async def _edit_text(self) -> None:
        dialog = PromptDialog("Transcription", "What is really said.", visible(self._row.text))
        if (text := await self.app.push_screen_wait(dialog)) is not None:
            with suppress(InputError):
                (row := self._editable()).reword(text)
                self._correct(row.case)

    def _editable(self) -> MarkedRow:
        return MarkedRow(self._row, self._draft.opened, self._draft.language)

    def _correct(self, row: Case) -> None:
        self._unconfirmed[self._at] = row
        self.redraw()

    def _forget_correction(self) -> None:
        del self._unconfirmed[self._at]
        self.redraw()

    def _decide(self, decide: Callable[[], Applied]) -> None:
        try:
            applied = decide()
        except InputError as error:
            self.app.push_screen(MessageDialog("That did not work", str(error)))
            return
        self._unconfirmed.pop(self._at, None)
        self._labeller.changes.show(applied)
        self.rows.go_to_next(self._is_open, 1)
        self.redraw()

    def _play(self) -> None:
        listen(self.app, partial(self._clip, self._row))

    def _clip(self, row: Case) -> Clip:
        folder = self._draft.audio
        return read_clip(find_clip(folder, row.audio) or folder / row.audio, self._draft.options.channel)

    def _line(self, at: int, width: int) -> Text:
        row, sure = self._now(at), confidence_of(self._draft.opened[at])
        room = min(self._intent_width, width // 4)
        return Text.assemble(
            self._sign(at),
            ("●", ACCENT) if at in self.rows.selected else " ",
            ("     " if sure is None else f"{sure:.2f} ", QUIET),
            cell(self._words(with_offsets(row, self._draft.language)), width - room - 9),
            plain(f" {fitted(row.intent or '', room)}", QUIET),
        )

    def _sign(self, at: int) -> Text:
        return Text(*_SIGNS.get(state_of(self._now(at)), ("–", BAD)))

    def _words(self, row: Case) -> Text:
        if row.deleted:
            return plain(row.text, "strike")
        return sample_in_place(row) if row.text else Text("(nothing heard)", WARN)

    def _facts(self, row: Case) -> Iterator[Fact]:
        placed = with_offsets(row, self._draft.language)
        yield "words", sample_in_place(placed)
        intents = " or ".join(filter(None, (row.intent, *row.also_right)))
        yield "intent", plain(intents) if intents else Text("none, so it is not scored", QUIET)
        for entity in placed.entities or ():
            if entity.start is None:
                yield "entity", plain(f"! {entity.label} {shown_annotation(entity)}: not in the words", WARN)
            elif entity.canonical is not None:
                yield "value", plain(f"{entity.label} {shown_annotation(entity)}")
        if self._at in self._unconfirmed:
            yield "changed", Text("enter confirms the row", ACCENT)
        elif row.is_unseen:
            yield "unseen", Text("For training only, until enter confirms it.", QUIET)
        if row.audio:
            yield "clip", self._sound(row)
        others = (f"{name} {value}" for name, value in row.columns if not name.startswith((OWN, ACCEPTABLE)))
        if shown := " · ".join(others):
            yield "row", plain(shown, QUIET)

    def _sound(self, row: Case) -> Text:
        try:
            clip = self._clip(row)
        except InputError as error:
            return plain(f"! {error}", WARN)
        flaw = find_flaw(clip, row.text or None)
        about = plain(f"{clip.seconds:.1f} s · {row.audio}", QUIET)
        wave = waveform(clip, (), self.pane.content_size.width - LABEL_WIDTH, 2)
        return Text.assemble(wave, "\n", about, (f"  ! {WORDINGS[flaw].state}" if flaw else "", WARN))


class SampleView(LinesView):
    """In a random order, which only counts as far as no line is passed over."""

    def enter(self) -> None:
        self.rows.go_to_next(self._is_open, 1, from_top=True)
        super().enter()

    def redraw(self) -> None:
        self.headline.add_class("finding").display = True
        self.headline.update(as_lines(self._finding()), layout=False)
        super().redraw()

    def _finding(self) -> str:
        return self._draft.estimate_words()

    def _is_open(self, at: int) -> bool:
        return not is_labelled(self._draft.rows[at])


class DifferencesView(SampleView):
    """Nothing on it tells which engine gave which answer."""

    def _offer_decisions(self) -> None:
        for action, sides in (
            (actions.FIRST_IS_RIGHT, slice(1)),
            (actions.SECOND_IS_RIGHT, slice(1, 2)),
            (actions.BOTH_ARE_RIGHT, slice(2)),
            (actions.NEITHER_IS_RIGHT, slice(0)),
        ):
            self.offer(action, partial(self._choose, sides))

    def _choose(self, sides: slice) -> None:
        self._settle(*self._draft.two_answers(self._at)[sides])

    def _give(self, intent: str) -> None:
        self._settle(intent)

    def _settle(self, intent: str | None = None, *also_right: str) -> None:
        """The proposed entities were not shown, so they are not confirmed."""
        self._confirm(replace(self._row, intent=intent, entities=None).accepting(also_right))

    async def _ask_intent(self) -> str | None:
        return await self._labeller.ask_intent([])

    def _finding(self) -> str:
        return self._draft.comparison_words()

    def _is_open(self, at: int) -> bool:
        return not is_checked(self._draft.rows[at])

    def _line(self, at: int, width: int) -> Text:
        return Text.assemble(self._sign(at), " ", self._words(replace(self._now(at), entities=None)))

    def _facts(self, row: Case) -> Iterator[Fact]:
        yield "words", plain(row.text)
        chosen = (row.intent, *row.also_right) if is_checked(row) else ()
        for number, intent in enumerate(self._draft.two_answers(self._at), 1):
            yield str(number), plain(f"{intent} ✓", GOOD) if intent in chosen else plain(intent, "bold")
        if row.audio:
            yield "clip", self._sound(row)
