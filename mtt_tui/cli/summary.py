"""The summary of a run, for a person or for a program."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

from mtt_tui.cli.output import print_json
from mtt_tui.model.verdicts import Status
from mtt_tui.reports.headline import caveats
from mtt_tui.reports.styled import plain, score_line, sign
from mtt_tui.runs.history import shown_path
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.scoring.explain import mismatch_summary

MOST_FAILURES = 15


def print_summary(run: ScoredRun, *, as_json: bool) -> None:
    summary = run.summary()
    if as_json:
        return print_json(summary)
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = 120
    spec = run.record.spec
    _print_failures(console, run)
    console.print(plain(f"{spec.truth.name} · {spec.mode.title_text}", "bold"))
    console.print(score_line(summary, worded=True), soft_wrap=True)
    for note in caveats(summary):
        console.print(plain(f"! {note}", "yellow"), soft_wrap=True)
    facts = {role.upper(): label for role, label in summary["engines"].items() if label}
    rules = [("" if index else "Rules", rule) for index, rule in enumerate(summary["rules"])]
    for name, fact in [*facts.items(), *rules, ("Run", shown_path(run.folder))]:
        console.print(Text.assemble((f"{name:<6}", "dim"), plain(fact)), soft_wrap=True)
    return None


def _print_failures(console: Console, run: ScoredRun) -> None:
    failures = [
        (case, verdict)
        for position, (case, verdict) in enumerate(zip(run.cases, run.verdicts, strict=True))
        if verdict
        and (verdict.status is not Status.PASSED or verdict.asr_fallback)
        and not run.is_unasked(position)
    ]
    if not failures:
        return
    table = Table.grid(padding=(0, 2, 0, 0))
    table.add_column(no_wrap=True)
    table.add_column(no_wrap=True, max_width=(console.width - 12) // 2)
    table.add_column()
    for case, verdict in failures[:MOST_FAILURES]:
        place = Text.assemble(sign(verdict), (f" line {case.line}", "dim"))
        table.add_row(place, plain(case.text), plain(mismatch_summary(case, verdict)))
    console.print(table)
    if len(failures) > MOST_FAILURES:
        console.print(
            Text(f"and {len(failures) - MOST_FAILURES:,} more; see them all with `mtt open`", "dim")
        )
    console.print()
