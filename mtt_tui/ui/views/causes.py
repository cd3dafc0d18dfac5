"""The Causes tab: root causes first, where they are known. Each opens into its symptoms."""

from dataclasses import replace
from typing import ClassVar

from rich.table import Table as Grid
from rich.text import Text
from textual.binding import Binding, BindingType

from mtt_tui.model.errors import InputError
from mtt_tui.reports.styled import BAD, GOOD, QUIET, plain
from mtt_tui.text.display import visible
from mtt_tui.triage.roots.causes import RootCause, Row, explanation_of
from mtt_tui.ui.desk import Desk
from mtt_tui.ui.orderly import OrderlyApp
from mtt_tui.ui.teaching import TEACHING_BINDINGS, show_samples, teach
from mtt_tui.ui.views.groups import Column, Group, GroupsView, Table
from mtt_tui.ui.views.tables import tabulate

_EVERY_SYMPTOM = "All failures, by symptom"
_BAR_WIDTH = 8
_LINES_FOR_DETAILS = 12
_MOST_EXAMPLES = 6


class CausesView(GroupsView):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "open", "open", tooltip="List this root cause's symptoms, or this symptom's cases"),
        *TEACHING_BINDINGS,
    ]

    def __init__(self, desk: Desk, id: str) -> None:
        super().__init__(desk, self._table_now, id)
        self._roots: dict[str, Row] = {}
        self._opened: str | None = None
        """The root cause whose symptoms are shown."""

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return super().check_action(action, parameters) and (
            action != "fix" or self.desk.run.rules.mode.uses_nlu
        )

    def action_open(self, select: bool = False) -> None:
        if self.current and self._roots and not self._opened and not select:
            self._opened = self.current.name
            self.call_next(self.show_anew)
        else:
            super().action_open(select)

    async def go_up(self) -> bool:
        """False if this is the top."""
        opened, self._opened = self._opened, None
        if opened:
            await self.show_anew(opened)
        return bool(opened)

    def action_fix(self, name: str) -> None:
        if self.current:
            self.run_worker(self._perform(name, self.current), group="fix")

    async def _perform(self, name: str, group: Group) -> None:
        assert isinstance(self.app, OrderlyApp)
        root = self._roots.get(self._opened or group.name)
        cause = root and root.cause and root.cause.among(group.positions)
        try:
            if name == "teach":
                await teach(self.app, self.desk, group.positions, cause or None)
            else:
                await show_samples(self.app, self.desk, group.positions)
        except InputError as error:
            self.notify(visible(str(error)), severity="warning", markup=False)

    def _table_now(self, desk: Desk) -> Table:
        explanation = explanation_of(desk.run)
        self._roots = {row.sentence: row for row in explanation.rows} if explanation else {}
        if not (explanation and self._roots):
            hint = "These are symptoms. X probes the engine for their root causes."
            table = tabulate("cause", desk)
            can_tell = desk.run.rules.mode.uses_nlu and table.groups and not desk.run.live
            return replace(table, headline=desk.explaining or hint * bool(can_tell))
        if self._opened:
            root = self._roots.get(self._opened)
            among = None if self._opened == _EVERY_SYMPTOM else set(root.positions if root else ())
            return replace(tabulate("cause", desk, among), headline=f"› {self._opened}")
        most = max(len(row.positions) for row in explanation.rows)
        every = sorted(position for row in explanation.rows for position in row.positions)
        groups = [self._group(row, most) for row in explanation.rows]
        groups.append(Group(_EVERY_SYMPTOM, [Text(), Text(), Text(_EVERY_SYMPTOM, QUIET), Text()], every))
        columns = [Column("cases", 6), Column("", _BAR_WIDTH), Column("root cause"), Column("", 6)]
        return Table(columns, groups, headline=desk.explaining or explanation.sample_note or "")

    def _group(self, row: Row, most: int) -> Group:
        count = len(row.positions)
        bar = Text(("▇" * -(-count * _BAR_WIDTH // most)).ljust(_BAR_WIDTH), BAD if row.cause else QUIET)
        evidence = Text(row.evidence, GOOD if row.evidence == "proven" else QUIET)
        cells = [Text(f"{count:,}"), bar, plain(row.sentence), evidence]
        notes = self._notes(row.cause, is_proven=row.evidence == "proven") if row.cause else []
        return Group(row.sentence, cells, row.positions, notes)

    def _notes(self, cause: RootCause, is_proven: bool) -> list[Text | Grid]:
        details = [plain(detail) for detail in cause.details]
        for detail in details if self.pane.size.height < _LINES_FOR_DETAILS else ():
            detail.truncate(self.app.size.width - 2, overflow="ellipsis")
        examples = Grid.grid(padding=(0, 1, 0, 0))
        examples.add_column(width=1)
        examples.add_column(overflow="fold")
        for position, finding in [*cause.findings.items()][:_MOST_EXAMPLES]:
            text = self.desk.run.cases[position].text
            is_a_change = is_proven and finding.passes_as != text
            mark, then = ("✓", finding.passes_as) if is_a_change else ("", finding.reason)
            examples.add_row(Text("✗", BAD), plain(text))
            examples.add_row(Text(mark, GOOD), plain(then, QUIET))
        return [plain(cause.remedy), *details, examples]
