"""`mtt diff`: what was fixed and what regressed between two runs."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from rich.console import Console
from rich.table import Table
from rich.text import Text

from mtt_tui.cli.console import print_caveats, print_more, print_rows, print_table, result_console
from mtt_tui.cli.output import print_json, print_problems
from mtt_tui.cli.run_options import RUN_HELP
from mtt_tui.formats.rasa.results import holds_results
from mtt_tui.model.errors import InputError
from mtt_tui.reports.case_text import answer_parts
from mtt_tui.reports.effort import effort_rows
from mtt_tui.reports.headline import engine_names, score_line
from mtt_tui.reports.styled import BAD, GOOD, QUIET, WARN, plain, sign
from mtt_tui.runs.database import holds_run
from mtt_tui.runs.history import find_run, is_experiment
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.text.display import shown_path
from mtt_tui.triage.diff import RunDiff, diff_runs
from mtt_tui.triage.pairing import Pair
from mtt_tui.workflows.report import edits_left_out

MOST_CASES = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "before", metavar="A", help=f"the earlier run: {RUN_HELP}; or a folder that `rasa test` wrote"
    )
    parser.add_argument("after", metavar="B", help="the later run")
    parser.add_argument("--all", action="store_true", help="list every case, not the first few of each kind")
    parser.add_argument("--json", action="store_true", help="print the counts and lines as JSON")


def execute(args: argparse.Namespace) -> int:

    before, after = folders = _folder(args.before), _folder(args.after)
    if _is_rasas(before) and _is_rasas(after):
        from mtt_tui.cli.diff_results import compare_folders

        return compare_folders(before, after, args, None if args.all else MOST_CASES)
    for folder in filter(_is_rasas, folders):
        raise InputError(
            "these are Rasa's result files, scored by other rules than a run. Compare two of a kind:"
            " `mtt test --successes --out DIR` leaves both a run and such a folder.",
            folder,
        )
    diff = diff_runs(*map(ScoredRun.load, folders))
    print_problems([*edits_left_out(diff.before), *edits_left_out(diff.after)])
    if args.json:
        print_json(diff.as_json())
    elif diff.paired:
        print_diff(diff, everything=args.all)
    diff.require_pairs()
    return 3 if diff.unanswered else 1 if diff.regressed else 0


def _folder(name: str) -> Path:
    return Path(name) if _is_rasas(Path(name)) else find_run(name)


def _is_rasas(folder: Path) -> bool:
    return holds_results(folder) and not holds_run(folder) and not is_experiment(folder)


def print_diff(diff: RunDiff, *, everything: bool) -> None:
    console, most = result_console(), None if everything else MOST_CASES
    groups = (
        ("Regressed", BAD, diff.regressed),
        ("Fixed", GOOD, diff.fixed),
        ("Failing in another way", WARN, diff.changed),
        ("Flipped, but unsteady anyway", WARN, diff.unsteady),
        ("Unanswered", WARN, diff.unanswered),
    )
    for title, colour, pairs in groups:
        if pairs:
            console.print(plain(f"{title}: {len(pairs):,}", f"bold {colour}"))
            print_table(console, _answers_table(diff, pairs[:most]))
            _end_group(console, len(pairs) - len(pairs[:most]))
    for title, run, positions in (("Added", diff.after, diff.added), ("Removed", diff.before, diff.removed)):
        if positions:
            console.print(plain(f"{title}: {len(positions):,}", "bold"))
            rows = [(plain(run.place(at), QUIET), plain(run.cases[at].text)) for at in positions[:most]]
            print_rows(console, rows)
            _end_group(console, len(positions) - len(rows))
    for name, run in (("A", diff.before), ("B", diff.after)):
        summary = run.summary()
        console.print(plain(f"{name}  {shown_path(run.folder)} · {engine_names(summary)}"), soft_wrap=True)
        console.print(Text("   ") + score_line(summary), soft_wrap=True)
        for label, line in effort_rows(summary):
            console.print(Text("   ") + plain(f"{label:<8}{line}", QUIET), soft_wrap=True)
    console.print(plain(diff.verdict_sentence, "bold"), soft_wrap=True)
    print_caveats(console, diff.caveats)


def _end_group(console: Console, hidden: int) -> None:
    print_more(console, hidden, "--all lists them")
    console.print()


def _answers_table(diff: RunDiff, pairs: Sequence[Pair]) -> Table:
    table = Table(box=None, pad_edge=False, expand=True, header_style=QUIET)
    table.add_column("line", justify="right", no_wrap=True, style=QUIET)
    for heading in ("text", "A", "B"):
        table.add_column(heading, ratio=1, overflow="fold")
    for old, new in pairs:
        case = diff.after.cases[new]
        before, after = answer_parts(diff.before, old), answer_parts(diff.after, new)
        # The parts on which the runs agree are left out, unless that would leave nothing.
        shared = before.keys() & after.keys() if before.keys() != after.keys() else set()
        table.add_row(
            plain(case.short_place),
            plain(case.text),
            _cell(diff.before, old, [text for key, text in before.items() if key not in shared]),
            _cell(diff.after, new, [text for key, text in after.items() if key not in shared]),
        )
    return table


def _cell(run: ScoredRun, position: int, parts: Sequence[str]) -> Text:
    return sign(run.verdicts[position]) + " " + Text("\n  ").join(map(plain, parts or ["nothing more"]))
