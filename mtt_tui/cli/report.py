"""`mtt report`: write a run's reports again, and print its summary, one table, or some of its cases."""

import argparse
from pathlib import Path

from mtt_tui.cli import experiment
from mtt_tui.cli.output import print_problems
from mtt_tui.cli.report_text import print_matches, print_view
from mtt_tui.cli.run_options import RUN_HELP, add_gate_options, run_options
from mtt_tui.cli.summary import print_findings
from mtt_tui.reports.views import VIEWS
from mtt_tui.runs.history import find_run
from mtt_tui.runs.nesting import is_experiment, run_within
from mtt_tui.workflows.gates import exit_status
from mtt_tui.workflows.report import report_again

VIEW_NAMES = tuple(VIEWS)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", nargs="?", default="latest", help=RUN_HELP)
    only = parser.add_mutually_exclusive_group().add_argument
    only("--by", metavar="VIEW", choices=VIEW_NAMES, help=f"print a table: {', '.join(VIEW_NAMES)}")
    only("--filter", metavar="TERMS", help='print the matching cases, such as "status:failed intent:book"')
    parser.add_argument("--out", metavar="DIR", type=Path, help="where to write (default: the run's folder)")
    parser.add_argument("--json", action="store_true", help="print the summary, table or cases as JSON")
    add_gate_options(parser)


def execute(args: argparse.Namespace) -> int:

    folder, options = find_run(args.run), run_options(args)
    if is_experiment(folder) and not args.by and args.filter is None:
        return experiment.report(folder, args)
    found, problems = report_again(run_within(folder), options)
    print_problems(problems)
    if args.by:
        print_view(found, args.by, as_json=args.json)
    elif args.filter is not None:
        print_matches(found, args.filter, as_json=args.json)
    else:
        print_findings(found, as_json=args.json)
    return exit_status(found.overview) if options.has_gates else 0
