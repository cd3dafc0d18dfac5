"""`mtt improve`"""

import argparse
from pathlib import Path

from rich.console import Console
from rich.table import Table
from rich.text import Text

from mtt_tui.cli.console import print_caveats, print_more, print_rows, print_table, result_console
from mtt_tui.cli.output import print_json
from mtt_tui.cli.plain_run import perform
from mtt_tui.cli.run_options import RUN_HELP, add_engine_options, add_option, run_options
from mtt_tui.config.options import OPTIONS as FLAGS
from mtt_tui.engines.registry import nlu_abilities
from mtt_tui.improving.job import OPTIONS, Improve
from mtt_tui.improving.results import HEADINGS, Improvements
from mtt_tui.reports.styled import QUIET, plain
from mtt_tui.runs.history import find_run
from mtt_tui.text.display import shown_path

MOST_OVERLAPS, MOST_MENDS = 3, 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", nargs="?", default="latest", help=RUN_HELP)
    parser.add_argument(
        "--apply",
        choices=list(OPTIONS),
        metavar="KIND",
        help=f"try one option, and save it: {', '.join(OPTIONS)}",
    )
    parser.add_argument(
        "--pipeline",
        action="append",
        type=Path,
        metavar="FILE",
        help="also try this training config; repeatable",
    )
    add_option(parser, FLAGS["budget"], help="the most requests to make to engines that may charge for them")
    parser.add_argument("--json", action="store_true", help="print the options as JSON")
    add_engine_options(parser)


def execute(args: argparse.Namespace) -> int:
    perform(job := Improve(find_run(args.run), run_options(args), args.pipeline or (), args.apply))
    if args.json:
        print_json(job.as_json())
    else:
        _print_options(console := result_console(), job.found, brief=bool(job.saved))
        _print_next_step(console, job)
    return 3 if job.unanswered else 0


def _print_options(console: Console, found: Improvements, *, brief: bool) -> None:
    console.print(plain(found.headline, "bold"), soft_wrap=True)
    print_caveats(console, found.notes)
    table = Table(box=None, padding=(0, 2, 0, 0), pad_edge=False, header_style=QUIET)
    for heading in ("", *HEADINGS):
        table.add_column(heading, justify="right" if heading in HEADINGS[1:] else "left", overflow="fold")
    for option in found.options:
        table.add_row(Text(option.kind, QUIET), *option.cells)
    if found.options:
        console.print()
        print_table(console, table)
    rows = [(option.kind, " ".join(option.notes)) for option in found.options if option.notes]
    rows += [] if brief else [(kind, f"Not tried. {reason}") for kind, reason in found.not_tried.items()]
    for overlap in found.overlaps[: 0 if brief else MOST_OVERLAPS]:
        samples = "; ".join(f'"{text}"' for text in dict(overlap.samples).values())
        rows.append(("overlap", f"{overlap.sentence}, such as {samples}."))
    console.print()
    print_rows(console, [(Text(label, QUIET), plain(text)) for label, text in rows])


def _print_next_step(console: Console, job: Improve) -> None:
    run, best = job.workspace.run, next(iter(job.found.options), None)
    if job.saved:
        plan, message = job.saved
        mends = best.mends if best else []
        rows = [
            (plain(f"  {m['intent']}", QUIET), plain(m["after"] or f"dropped: {m['before']}")) for m in mends
        ]
        print_rows(console, rows[:MOST_MENDS])
        print_more(console, len(rows) - MOST_MENDS, "--json lists them all")
        print_caveats(console, plan.losses)
        advice = nlu_abilities(run.record.spec).after_teaching if best and best.lesson else ""
        step = " ".join(filter(None, (message, plan.note, advice)))
    elif best and best.trial.verdict == "better":
        step = f"To save the best: mtt improve {shown_path(run.folder)} --apply {best.kind}"
    else:
        step = "No change is shown to help. The more cases a run has, the smaller the gain that it can show."
    console.print(plain(step), soft_wrap=True)
