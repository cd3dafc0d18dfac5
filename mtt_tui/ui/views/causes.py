"""The Causes tab: root causes first, where they are known. Each opens into its symptoms."""

from dataclasses import replace
from functools import partial

from rich.table import Table as Grid
from rich.text import Text

from mtt_tui.fixes.workspace import Applied
from mtt_tui.reports.root_causes import RootCauseRow, root_cause_table
from mtt_tui.reports.styled import BAD, GOOD, QUIET, plain
from mtt_tui.ui import actions
from mtt_tui.ui.changes import Changes
from mtt_tui.ui.orderly import app_of
from mtt_tui.ui.run_state import RunState
from mtt_tui.ui.screens.teaching import show_samples, teach
from mtt_tui.ui.views.groups import Group, GroupsView, TabColumn, TabTable
from mtt_tui.ui.views.tables import tabulate

_EVERY_SYMPTOM = "symptoms"
_BAR_WIDTH = 8
_LINES_FOR_DETAILS = 12


class CausesView(GroupsView):
    def __init__(self, state: RunState, id: str) -> None:
        super().__init__(state, self._table_now, id)
        self._roots: dict[object, RootCauseRow] = {}
        self._opened: Group | None = None
        """The root cause whose symptoms are shown."""
        changes = Changes(self, state.workspace, lambda applied: state.on_change(applied.changed))
        self.offer(actions.OPEN_CAUSE, self._open)
        self.offer(
            actions.TEACH, partial(changes.start, self._teach), lambda: not state.run.rules.mode.uses_nlu
        )
        self.offer(
            actions.SAMPLES,
            partial(changes.start, self._show_samples),
            lambda: not state.run.rules.mode.uses_nlu,
        )

    def _open(self, select: bool = False) -> None:
        if self.current and self._roots and not self._opened and not select:
            self._opened = self.current
            self.call_next(self.show_anew)
        else:
            super()._open(select)

    async def go_up(self) -> bool:
        """False if this is the top."""
        opened, self._opened = self._opened, None
        if opened:
            await self.show_anew(opened.name)
        return bool(opened)

    async def _teach(self) -> Applied | None:
        if not (group := self.current):
            return None
        root = self._roots.get((self._opened or group).key)
        cause = root.cause.among(group.positions) if root and root.cause else None
        return await teach(app_of(self), self.state, group.positions, cause)

    async def _show_samples(self) -> None:
        if self.current:
            await show_samples(app_of(self), self.state, self.current.positions)

    def _table_now(self, state: RunState) -> TabTable:
        roots = root_cause_table(state.run)
        self._roots = {row.key: row for row in roots.rows} if roots else {}
        if not (roots and roots.rows):
            table = tabulate("cause", state)
            can_tell = state.run.rules.mode.uses_nlu and table.groups and not state.run.live
            hint = "These are symptoms. X probes the engine for their root causes." if can_tell else ""
            return replace(table, headline=state.explaining or hint)
        if self._opened:
            root = self._roots.get(self._opened.key)
            among = None if self._opened.key == _EVERY_SYMPTOM else set(root.positions if root else ())
            return replace(tabulate("cause", state, among), headline=f"› {self._opened.name}")
        most = max(len(row.positions) for row in roots.rows)
        every = sorted(position for row in roots.rows for position in row.positions)
        groups, name = [self._group(row, most) for row in roots.rows], "All failures, by symptom"
        groups.append(Group(name, [Text(), Text(), Text(name, QUIET), Text()], every, key=_EVERY_SYMPTOM))
        columns = [
            TabColumn("cases", 6),
            TabColumn("", _BAR_WIDTH),
            TabColumn("root cause"),
            TabColumn("", 6),
        ]
        return TabTable(columns, groups, headline=state.explaining or " ".join(roots.caveats))

    def _group(self, row: RootCauseRow, most: int) -> Group:
        count = len(row.positions)
        bar = Text(("▇" * -(-count * _BAR_WIDTH // most)).ljust(_BAR_WIDTH), BAD if row.cause else QUIET)
        evidence = Text(row.evidence, GOOD if row.evidence == "proven" else QUIET)
        cells = [Text(f"{count:,}"), bar, plain(row.sentence), evidence]
        return Group(row.sentence, cells, row.positions, self._notes(row) if row.cause else [], key=row.key)

    def _notes(self, row: RootCauseRow) -> list[Text | Grid]:
        details = [plain(detail) for detail in row.details]
        for detail in details if self.pane.size.height < _LINES_FOR_DETAILS else ():
            detail.truncate(self.app.size.width - 2, overflow="ellipsis")
        examples = Grid.grid(padding=(0, 1, 0, 0))
        examples.add_column(width=1)
        examples.add_column(overflow="fold")
        for each in row.examples:
            examples.add_row(Text("✗", BAD), plain(each.text))
            examples.add_row(
                Text("✓" if each.passes_as else "", GOOD), plain(each.passes_as or each.reason, QUIET)
            )
        return [plain(row.remedy), *details, examples]
