"""The top of the run screen: progress, running scores, engines, and the weightiest caveat."""

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import VerticalGroup
from textual.widgets import Static

from mtt_tui.model.summary import Summary
from mtt_tui.reports.headline import caveats, engine_names, score_line
from mtt_tui.reports.styled import ACCENT, QUIET, WARN, plain
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.text.display import clock, counted, percent
from mtt_tui.ui.desk import Desk
from mtt_tui.ui.widgets.bars import TitleBar, progress_bar


class RunHeader(VerticalGroup):
    def compose(self) -> ComposeResult:
        yield TitleBar()
        for name in ("scores", "edits", "engines", "caveat"):
            yield Static(id=name, classes="line")

    def show(self, desk: Desk) -> None:
        run = desk.run
        spec, summary = run.record.spec, run.summary()
        title = [spec.truth.name, spec.mode.title_text, *(["excluded only"] if spec.excluded_only else [])]
        self.query_one(TitleBar).show(" · ".join(title), _progress(run, self.app.size.width))
        self.query_one("#scores", Static).update(score_line(summary), layout=False)
        self.query_one("#engines", Static).update(plain(engine_names(summary), QUIET), layout=False)
        edits, line = self.query_one("#edits", Static), _edits(desk, summary)
        edits.display = bool(line)
        edits.update(line, layout=False)
        notes = caveats(summary | {"not_asked": 0} if run.live else summary)
        caveat = self.query_one("#caveat", Static)
        caveat.display = bool(notes)
        if notes:
            more = f"(+{len(notes) - 1}: i) " if len(notes) > 1 else ""
            caveat.update(plain(f"! {more}{notes[0]}", WARN), layout=False)


def _edits(desk: Desk, summary: Summary) -> Text:
    editor, known, parts = desk.editor, summary["known"], []
    if editor.count:
        after = f"after {counted(editor.count, 'edit')} {percent(summary['pass_rate'])}"
        parts.append(f"as run {percent(editor.as_run_pass_rate)}, {after}")
    if known["failures"] or known["lapsed"]:
        parts.append(f"failures: {known['new_failures']:,} new, {known['failures']:,} known")
    if editor.unsaved:
        parts.append(f"{editor.unsaved:,} unsaved")
    return plain(" · ".join(parts), ACCENT)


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
        line.append("  writing the reports", QUIET)
    elif activity.rate and activity.seconds_left is not None:
        rate = f"{activity.rate:,.{0 if activity.rate >= 10 else 1}f}"
        line.append(f"  {rate}/s  {clock(activity.seconds_left)} left", QUIET)
    return line
