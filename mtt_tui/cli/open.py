"""`mtt open`: a stored run in the app."""

import argparse
from pathlib import Path

from mtt_tui.cli.app import has_terminal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "run", metavar="RUN", nargs="?", default="latest", help="a folder, latest or previous"
    )
    parser.add_argument(
        "--truth", metavar="PATH", help="the local truth file that edits go to, for a run made elsewhere"
    )


def execute(args: argparse.Namespace) -> int:
    from mtt_tui.model.errors import InputError
    from mtt_tui.runs.history import find_run
    from mtt_tui.runs.scored import ScoredRun
    from mtt_tui.runs.store import RunStore

    folder, truth = find_run(args.run), Path(args.truth) if args.truth else None
    if truth and not truth.exists():
        raise InputError("No such file. Give --truth the local copy of the run's truth file.", truth)
    if not has_terminal():
        from mtt_tui.cli.summary import print_summary

        print_summary(ScoredRun.load(folder), as_json=False)
        return 0
    from mtt_tui.config.options import RunOptions
    from mtt_tui.ui.app import MttApp

    # A run that cannot be read is refused here, with a message and a status, not inside the app.
    RunStore(folder).record()
    return MttApp(RunOptions(truth=truth), run_folder=folder).run_to_exit()
