"""The Confidence tab: two thresholds to move, and what each intent's cases then come to."""

import asyncio
from bisect import bisect_left
from functools import partial

from rich.console import Group as Stack
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text
from textual import on, work
from textual.app import ComposeResult
from textual.containers import Container, Vertical

from mtt_tui.diagnosis.thresholds import AIMS, STOPS, USUAL_AIM, Answered, Curve
from mtt_tui.fixes.workspace import Applied
from mtt_tui.model.annotations import Json
from mtt_tui.reports.confidence import aim_words, bands, engine_advice, suggestion_words, undone_words
from mtt_tui.reports.styled import ACCENT, BAD, GOOD, QUIET, WARN, plain
from mtt_tui.reports.tables import cell_text, columns_of
from mtt_tui.reports.views import VIEWS
from mtt_tui.text.display import percent
from mtt_tui.text.names import fitted
from mtt_tui.ui import actions
from mtt_tui.ui.actions import Acting
from mtt_tui.ui.changes import Changes
from mtt_tui.ui.orderly import app_of
from mtt_tui.ui.run_state import RunState
from mtt_tui.ui.screens.dialogs import MenuDialog
from mtt_tui.ui.views.groups import SECONDS_BETWEEN_LIVE_UPDATES, Group, GroupsView
from mtt_tui.ui.widgets.bars import progress_bar
from mtt_tui.ui.widgets.row_list import Pane, RowList, cell

_AIM, _REJECT, _CONFIRM, _HEADINGS = range(4)
"""The first rows. The tab opens on the aim, so that the arrows still pass through it."""
_FIGURES = (("cases", ""), ("right", GOOD), ("wrong", BAD), ("confirmed", WARN), ("rejected", ""))
_FIGURE_WIDTH = 10
_LINES_FOR_THE_CURVE = 22


class ThresholdsView(Acting, Vertical):
    def __init__(self, state: RunState, id: str) -> None:
        super().__init__(id=id)
        self.state = state
        self._curve: Curve | None = None
        self._groups: list[tuple[str, Answered]] = []
        self._aim, self._values = USUAL_AIM, dict[int, float]()
        self._has_moved = False
        self.rows, self.pane = RowList(self._row, empty="Working it out…", classes="master"), Pane()
        self.rows.can_select = lambda index: index != _HEADINGS
        self._changes = Changes(self, state.workspace, lambda applied: state.on_change(applied.changed))
        self.offer(actions.CHOOSE_AIM, self._choose_aim, lambda: not self._groups or self.rows.cursor != _AIM)
        self.offer(actions.OPEN_MISTAKES, self._open, lambda: self.rows.cursor < _HEADINGS)
        self.offer(actions.RAISE_FAR, partial(self.move, 10), lambda: not self.is_on_a_threshold)
        self.offer(actions.LOWER_FAR, partial(self.move, -10), lambda: not self.is_on_a_threshold)
        self.offer(
            actions.KEEP_THRESHOLDS,
            partial(self._changes.start, self._keep),
            lambda: not self._groups or state.workspace.has_kept(self._settings),
        )

    def compose(self) -> ComposeResult:
        yield Container(self.rows, self.pane, classes="split")

    @property
    def is_on_a_threshold(self) -> bool:
        return self.display and self.is_mounted and self.rows.cursor in self._values

    def enter(self) -> None:
        self.rows.focus()
        self.rows.move_to(_AIM)
        self.catch_up()

    def clear_filter(self) -> bool:
        return False

    def catch_up(self) -> None:
        self._update()

    async def go_to_threshold(self) -> None:
        with app_of(self).keys_held():
            self._take(await asyncio.to_thread(Curve.of, self.state.run))
        self.rows.move_to(_REJECT)
        self._redraw()

    def move(self, steps: int) -> None:
        at = bisect_left(STOPS, self._values[self.rows.cursor]) + steps
        value = self._values[self.rows.cursor] = STOPS[min(max(at, 0), len(STOPS) - 1)]
        # Each pushes the other along.
        self._values[_REJECT] = min(self._values[_REJECT], value)
        self._values[_CONFIRM] = max(self._values[_CONFIRM], value)
        self._has_moved = True
        self._redraw()

    @work(exclusive=True)
    async def _update(self) -> None:
        if self._curve and self.state.run.live:
            await asyncio.sleep(SECONDS_BETWEEN_LIVE_UPDATES if self._curve.has_confidences else 0)
        self._take(await asyncio.to_thread(Curve.of, self.state.run))

    def _take(self, curve: Curve) -> None:
        self._curve, options = curve, self.state.run.rules.options
        if not curve.has_confidences:
            self.rows.empty_text = VIEWS["confidence"].if_empty
            return
        if not self._has_moved and options.threshold is None:
            self._suggest()
        elif not self._has_moved:
            reject = options.threshold or 0
            self._values = {_REJECT: reject, _CONFIRM: max(reject, options.confirm_threshold or 0)}
        scopes = [("in scope", curve.in_scope), ("out of scope", curve.out_of_scope)]
        intents = sorted(curve.intents.items(), key=lambda each: (-len(each[1]), each[0]))
        self._groups = [*(scopes if curve.out_of_scope else [("all intents", curve.every)]), *intents]
        self.rows.set_rows(_HEADINGS + 1 + len(self._groups), self.rows.cursor)
        self._redraw()

    def _suggest(self) -> None:
        assert self._curve
        reject, confirm = self._curve.suggestion(self._aim)
        self._values = {_REJECT: reject, _CONFIRM: confirm or reject}

    @work
    async def _choose_aim(self) -> None:
        choices = {str(number): aim_words(aim) for number, aim in enumerate(AIMS, 1)}
        if key := await self.app.push_screen_wait(MenuDialog("Of all cases", choices)):
            self._aim, self._has_moved = AIMS[int(key) - 1], True
            self._suggest()
            self._redraw()

    def _open(self) -> None:
        name, answered = self._groups[self.rows.cursor - _HEADINGS - 1]
        if mistakes := answered.mistakes(reject := self._values[_REJECT]):
            self.post_message(GroupsView.Opened(Group(f"{name}: mistakes at {reject:g}", (), mistakes)))

    @property
    def _settings(self) -> dict[str, Json]:
        reject, confirm = self._values[_REJECT], self._values[_CONFIRM]
        settings: dict[str, Json] = {
            "threshold": reject or None,
            "confirm_threshold": confirm if confirm > reject else None,
        }
        # A threshold is of little use to the next run without the label that a rejection is right for.
        named = self.state.run.rules.options.reject_intent
        return {"reject_intent": named, **settings} if named else settings

    async def _keep(self) -> Applied:
        workspace, settings = self.state.workspace, self._settings
        with app_of(self).keys_held():
            rescoring = await asyncio.to_thread(workspace.rescored_with, settings)
        title = f"answers under {self._values[_REJECT]:g} are rejected"
        self.state.on_change((applied := workspace.set_options(settings, title, rescoring)).changed)
        self._has_moved = False
        return Applied(f"{applied.message} {workspace.keep_options().message}")

    def on_resize(self) -> None:
        self.call_after_refresh(self._redraw)

    @on(RowList.Moved)
    def _redraw(self) -> None:
        if self._curve and self._groups:
            self.pane.update(self._describe(self._curve), layout=False)
        self.rows.refresh()
        self.screen.refresh_bindings()

    def _row(self, index: int, width: int) -> Text:
        if index == _AIM:
            return Text.assemble(("aim            ", QUIET), aim_words(self._aim))
        if index in self._values:
            value, name = self._values[index], "reject under " if index == _REJECT else "confirm under"
            shown = Text.assemble(
                (f"{name}  ", QUIET), ("◂ ", ACCENT), (f"{value:<5g}", "bold"), (" ▸  ", ACCENT)
            )
            return shown + progress_bar(value, min(width - shown.cell_len - 1, 50))
        room = width - len(_FIGURES) * _FIGURE_WIDTH - 1
        if index == _HEADINGS:
            name, figures = "", [Text(heading, QUIET) for heading, _ in _FIGURES]
        else:
            name, answered = self._groups[index - _HEADINGS - 1]
            counts = (len(answered), *answered.split(self._values[_REJECT], self._values[_CONFIRM]))
            figures = [
                Text(f"{n:,}", tone if n else QUIET) for n, (_, tone) in zip(counts, _FIGURES, strict=True)
            ]
        assert self._curve
        title = cell(plain(fitted(name, room), "" if name in self._curve.intents else "bold"), room)
        return Text().join([title, *(cell(figure, _FIGURE_WIDTH, right=True) for figure in figures)])

    def _describe(self, curve: Curve) -> RenderableType:
        run, reject, confirm = self.state.run, self._values[_REJECT], self._values[_CONFIRM]
        rates, shown = curve.rates(reject, confirm), {"accuracy": "intent"}
        if curve.out_of_scope:
            shown |= {"in_scope_accuracy": "in scope", "out_of_scope_recall": "out of scope"}
        figures = (
            Text.assemble((f"{name} ", QUIET), (percent(rates[key]), "bold"))
            for key, name in (shown | {"wrongly_accepted": "wrongly accepted"}).items()
        )
        notes = (undone_words(curve), engine_advice(run, reject, confirm))
        lines = [Text("  ").join(figures), plain(suggestion_words(curve, self._aim))]
        lines += [plain(note, QUIET) for note in notes if note]
        has_room = self.pane.size.height >= _LINES_FOR_THE_CURVE
        return Stack(*lines, "", self._curve_table(curve)) if has_room else Stack(*lines)

    def _curve_table(self, curve: Curve) -> Table:
        written = "coverage=accepted, wrongly_accepted=wrongly, accuracy=intent, in_scope_accuracy=in scope,"
        columns = columns_of(f"{written} out_of_scope_recall=out of scope", self.state.run)
        table = Table(box=None, padding=(0, 2, 0, 0), pad_edge=False, header_style=QUIET)
        for heading in ("reject under", *dict(columns).values()):
            table.add_column(heading, justify="right")
        for band in bands(curve):
            table.add_row(
                f"{band.values['threshold']:g}", *(cell_text(band.values, key) for key, _ in columns)
            )
        return table
