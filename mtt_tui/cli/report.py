"""`mtt report`: write a run's reports again, and print its summary, one table, or some of its cases."""

import argparse
from pathlib import Path

from rich.console import Console
from rich.table import Table
from rich.text import Text

from mtt_tui.cli import experiment
from mtt_tui.cli.console import print_table, result_console
from mtt_tui.cli.output import print_json, print_problems
from mtt_tui.cli.run_options import RUN_HELP, add_gate_options, add_option, add_verbose_option, run_options
from mtt_tui.cli.summary import print_cases, print_findings, print_gates, some_places
from mtt_tui.config.options import OPTIONS
from mtt_tui.diagnosis.query import Query
from mtt_tui.model.annotations import Json
from mtt_tui.reports import tables
from mtt_tui.reports.headline import count_cases, engine_names
from mtt_tui.reports.overview import Findings
from mtt_tui.reports.styled import QUIET, plain
from mtt_tui.reports.views import VIEWS
from mtt_tui.runs.history import find_run, is_experiment, run_within
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.workflows.gates import exit_status
from mtt_tui.workflows.report import report_again, report_with_edits

VIEW_NAMES = tuple(VIEWS)
LISTING_FORMAT = 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", nargs="?", default="latest", help=RUN_HELP)
    only = parser.add_mutually_exclusive_group().add_argument
    only("--by", metavar="VIEW", choices=VIEW_NAMES, help=f"print a table: {', '.join(VIEW_NAMES)}")
    only("--filter", metavar="TERMS", help='print the matching cases, such as "status:failed intent:book"')
    parser.add_argument(
        "--edits", action="store_true", help="with the edits, marks and notes made in the app"
    )
    parser.add_argument("--out", metavar="DIR", type=Path, help="where to write (default: the run's folder)")
    add_option(parser, OPTIONS["embed_audio"])
    parser.add_argument("--json", action="store_true", help="print the summary, table or cases as JSON")
    add_verbose_option(parser)
    add_gate_options(parser)


def execute(args: argparse.Namespace) -> int:

    folder, options = find_run(args.run), run_options(args)
    if is_experiment(folder) and not (args.by or args.edits) and args.filter is None:
        return experiment.report(folder, args)
    if args.edits:
        found = report_with_edits(run_within(folder), options)
    else:
        found, problems = report_again(run_within(folder), options)
        print_problems(problems)
    if args.by:
        print_view(found, args.by, as_json=args.json)
    elif args.filter is not None:
        print_matches(found, args.filter, as_json=args.json)
    else:
        print_findings(found, as_json=args.json)
    return exit_status(found.overview) if options.has_gates else 0


def print_view(found: Findings, name: str, *, as_json: bool) -> None:
    view = VIEWS[name](found)
    if as_json:
        _print_listing(found, by=name, rows=view.rows)
        return
    console = result_console()
    if view.rows:
        print_table(console, _table(view, found.run))
        if view.headline:
            console.print(plain(view.headline), soft_wrap=True)
    else:
        console.print(view.if_empty)
    _print_footer(console, found)


def print_matches(found: Findings, terms: str, *, as_json: bool) -> None:
    run = found.run
    positions = list(filter(Query(terms).matcher(run), range(len(run.cases))))
    if as_json:
        _print_listing(found, filter=terms, cases=tables.case_rows(found, positions))
        return
    console = result_console()
    print_cases(console, run, positions)
    console.print(f"{len(positions):,} of {count_cases(run.record.spec.mode, len(run.cases))}")
    _print_footer(console, found)


def _print_listing(found: Findings, **content: Json) -> None:
    print_json(
        {"format": LISTING_FORMAT, **{k: found.overview[k] for k in ("run", "engines", "gates")}, **content}
    )


def _print_footer(console: Console, found: Findings) -> None:
    about = f"{found.run.record.spec.truth.name} · {engine_names(found.overview)}"
    console.print(plain(about, QUIET), soft_wrap=True)
    print_gates(console, found)


def _table(view: tables.Table, run: ScoredRun) -> Table:
    table = Table(box=None, pad_edge=False, header_style=QUIET)
    for key, heading in view.columns:
        figure = not isinstance(view.rows[0][key], str)
        table.add_column(heading, justify="right" if figure else "left", no_wrap=figure, overflow="fold")
    for entry, row in zip(view.entries, view.rows, strict=True):
        cells = [plain(tables.cell_text(row, column.key)) for column in view.columns]
        # A row that ends in a sentence has room under it.
        if entry.notes and isinstance(row[view.columns[-1].key], str):
            notes = (plain(note, QUIET) for note in (*entry.notes, some_places(run, entry.positions)))
            cells[-1] = Text("\n").join([plain(cells[-1].plain, "bold"), *notes])
        table.add_row(*cells)
    return table
