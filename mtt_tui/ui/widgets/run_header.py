"""The top of the run screen: its name and scores, and a caveat that changes how to read them."""

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import VerticalGroup
from textual.widgets import Static

from mtt_tui.model.summary import Summary
from mtt_tui.reports.headline import Minor, caveats, engine_names, scope_line, score_line
from mtt_tui.reports.styled import ACCENT, QUIET, WARN, plain
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.text.display import clock, counted, percent
from mtt_tui.ui.run_state import RunState
from mtt_tui.ui.widgets.bars import TitleBar, progress_bar
from mtt_tui.ui.wording import in_app

_ROOMY = 130
_NOTE_ROOM = 10


class RunHeader(VerticalGroup):
    _state: RunState | None = None

    def compose(self) -> ComposeResult:
        self._title, self._scores = TitleBar(), Static(id="scores", classes="line")
        self._caveat = Static(id="caveat", classes="line")
        self._scope = Static(id="scope", classes="line")
        yield from (self._title, self._scores, self._scope, self._caveat)

    def on_resize(self) -> None:
        if self._state:
            self.show(self._state)

    def show(self, state: RunState) -> None:
        self._state, run, width = state, state.run, self.app.size.width
        spec, summary = run.record.spec, run.summary()
        about = [
            spec.mode.title_text,
            *(["excluded only"] if spec.excluded_only else []),
            engine_names(summary),
        ]
        edits, progress = _edits(state, summary), _progress(run, width)
        if unsaved := state.workspace.unsaved_edits:
            ended = not run.live and not run.unasked and width < _ROOMY
            progress = Text("  ").join(
                [Text(f"{unsaved:,} unsaved", ACCENT), *([progress] if not ended else [])]
            )
        if rows := len(state.workspace.lesson.rows):
            progress = Text("  ").join([Text(f"{counted(rows, 'sample')} to try", ACCENT), progress])
        self._title.show(" · ".join([spec.truth.name, *edits, *about]), progress)

        notes = caveats(summary | {"not_asked": 0} if run.live else summary)
        weighty = next((note for note in notes if not isinstance(note, Minor)), None)
        scores, scope = score_line(summary), scope_line(summary)
        if scope and scores.cell_len + scope.cell_len + _NOTE_ROOM <= width:
            scores, scope = scores + "   " + scope, Text()
        self._scope.display = bool(scope)
        self._scope.update(scope, layout=False)
        if folded := len(notes) - bool(weighty):
            mark = Text.assemble(
                (f"{counted(folded, 'more note' if weighty else 'note')}: ", WARN), ("i", f"bold {ACCENT}")
            )
            mark = mark if scores.cell_len + mark.cell_len + 4 <= width else Text("! i", WARN)
            scores.append(" " * max(width - 2 - scores.cell_len - mark.cell_len, 1)).append_text(mark)
        self._scores.update(scores, layout=False)
        self._caveat.display = bool(weighty)
        self._caveat.update(plain(f"! {in_app(weighty or '')}", WARN), layout=False)


def _edits(state: RunState, summary: Summary) -> list[str]:
    workspace, known, parts = state.workspace, summary["known"], []
    if workspace.count:
        after = f"after {counted(workspace.count, 'edit')} {percent(summary['pass_rate'])}"
        parts.append(f"as run {percent(workspace.as_run_pass_rate)}, {after}")
    if known["failures"] or known["lapsed"]:
        parts.append(f"failures: {known['new_failures']:,} new, {known['failures']:,} known")
    return parts


def _progress(run: ScoredRun, width: int) -> Text:
    total, activity = len(run.cases), run.activity
    done = total - run.unasked
    if not run.live:
        if run.unasked:
            return Text(f"stopped at {done:,}/{total:,}", f"bold {WARN}")
        return Text(f"{counted(total, *run.rules.mode.nouns)} · finished", QUIET)
    line = Text.assemble(progress_bar(done / total, width // 7), f" {done:,}/{total:,}")
    if activity.paused:
        line.append("  paused", f"bold {WARN}")
    elif done == total:
        probing = run.record.options.explain or run.record.options.perturb
        line.append("  probing" if probing else "  writing the reports", QUIET)
    elif activity.rate and activity.seconds_left is not None:
        rate = f"{activity.rate:,.{0 if activity.rate >= 10 else 1}f}"
        line.append(f"  {rate}/s  {clock(activity.seconds_left)} left", QUIET)
    return line
