"""The Causes tab: root causes and symptoms in one list, largest first."""

from functools import partial

from rich.table import Table as Grid
from rich.text import Text

from mtt_tui.diagnosis.causes import diagnose
from mtt_tui.diagnosis.root_causes.explanation import RootCause
from mtt_tui.diagnosis.root_causes.finding import stored
from mtt_tui.diagnosis.symptoms.wording import Cause
from mtt_tui.fixes.workspace import Applied
from mtt_tui.reports.styled import BAD, GOOD, QUIET, plain
from mtt_tui.reports.views import VIEWS
from mtt_tui.ui import actions
from mtt_tui.ui.changes import Changes
from mtt_tui.ui.orderly import app_of
from mtt_tui.ui.run_state import RunState
from mtt_tui.ui.screens.teaching import show_samples, teach
from mtt_tui.ui.views.groups import Group, GroupsView, TabColumn, TabTable
from mtt_tui.ui.wording import in_app
from mtt_tui.workflows.probing import can_be_probed

_LINES_FOR_DETAILS = 12
_MOST_EXAMPLES = 6


class CausesView(GroupsView):
    def __init__(self, state: RunState, id: str) -> None:
        super().__init__(state, self._table_now, id)
        changes = Changes(self, state.workspace, lambda applied: state.on_change(applied.changed))
        self.offer(
            actions.TEACH, partial(changes.start, self._teach), lambda: not state.run.rules.mode.uses_nlu
        )
        self.offer(
            actions.SAMPLES,
            partial(changes.start, self._show_samples),
            lambda: not state.run.rules.mode.uses_nlu,
        )

    async def _teach(self) -> Applied | None:
        if not (group := self.current):
            return None
        root = group.key if isinstance(group.key, RootCause) else None
        return await teach(app_of(self), self.state, group.positions, root)

    async def _show_samples(self) -> None:
        if self.current:
            await show_samples(app_of(self), self.state, self.current.positions)

    def _table_now(self, state: RunState) -> TabTable:
        run = state.run
        found = diagnose(run, {} if run.live else state.update_suspects())
        groups = [self._group(cause, found.roots.get(cause.sentence)) for cause in found.causes]
        columns = [TabColumn("cases", 6), TabColumn("cause"), TabColumn("", 8)]
        can_probe = found.explanation.unexplained and can_be_probed(run) and not run.live
        hint = "X probes the engine for the root causes behind the symptoms." if can_probe else ""
        note = in_app(" ".join(found.explanation.caveats)) if stored(run, "explanation") else hint
        return TabTable(columns, groups, VIEWS["cause"].if_empty, state.explaining or note)

    def _group(self, cause: Cause, root: RootCause | None) -> Group:
        count, known = len(cause.positions), sum(at in self.state.run.known for at in cause.positions)
        sentence = plain(cause.sentence + (f"  ({known:,} known)" if known else ""))
        cells = [
            Text(f"{count:,}"),
            sentence,
            Text(cause.evidence, GOOD if cause.evidence == "proven" else QUIET),
        ]
        details = [plain(detail) for detail in cause.details]
        for detail in details if self.pane.size.height < _LINES_FOR_DETAILS else ():
            detail.truncate(self.app.size.width - 2, overflow="ellipsis")
        is_cut = sentence.cell_len > self.rows.size.width - 20
        notes = [*([plain(cause.sentence, "bold")] if is_cut else []), plain(in_app(cause.advice)), *details]
        if cause.fixes < count:
            notes.append(
                plain(f"{cause.fixes:,} of these would pass; the rest have another fault too.", QUIET)
            )
        examples = [self._examples(root)] if root and any(f.passes_as for f in root.findings.values()) else []
        order = (count, cause.sentence, cause.evidence)
        return Group(cause.sentence, cells, cause.positions, [*notes, *examples], order, root)

    def _examples(self, root: RootCause) -> Grid:
        """Each failure, over the changed text that proves its root cause."""
        examples = Grid.grid(padding=(0, 1, 0, 0))
        examples.add_column(width=1)
        examples.add_column(overflow="fold")
        for position in root.positions[:_MOST_EXAMPLES]:
            text, finding = self.state.run.cases[position].text, root.findings[position]
            proof = finding.passes_as if root.evidence == "proven" and finding.passes_as != text else ""
            examples.add_row(Text("✗", BAD), plain(text))
            examples.add_row(Text("✓" if proof else "", GOOD), plain(proof or finding.reason, QUIET))
        return examples
