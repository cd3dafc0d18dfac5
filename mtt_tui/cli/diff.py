"""`mtt diff`: what was fixed and what regressed between two runs."""

import argparse

from mtt_tui.cli.run_options import RUN_HELP


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("before", metavar="A", help=f"the earlier run: {RUN_HELP}")
    parser.add_argument("after", metavar="B", help="the later run")
    parser.add_argument("--all", action="store_true", help="list every case, not the first few of each kind")
    parser.add_argument("--json", action="store_true", help="print the counts and lines as JSON")


def execute(args: argparse.Namespace) -> int:
    from mtt_tui.cli.diff_text import print_diff
    from mtt_tui.cli.output import print_json, print_problems
    from mtt_tui.runs.history import find_run
    from mtt_tui.runs.scored import ScoredRun
    from mtt_tui.triage.diff import diff_runs
    from mtt_tui.workflows.report import edits_left_out

    folders = find_run(args.before), find_run(args.after)
    diff = diff_runs(*map(ScoredRun.load, folders))
    print_problems([*edits_left_out(diff.before), *edits_left_out(diff.after)])
    if args.json:
        print_json(diff.as_json())
    elif diff.paired:
        print_diff(diff, everything=args.all)
    diff.require_pairs()
    return 3 if diff.unanswered else 1 if diff.regressed else 0
