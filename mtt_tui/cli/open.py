"""`mtt open`: a stored run in the app."""

import argparse
from pathlib import Path

from mtt_tui.cli.app import has_terminal
from mtt_tui.cli.output import print_problems
from mtt_tui.cli.run_options import RUN_HELP
from mtt_tui.config.options import RunOptions
from mtt_tui.model.errors import InputError
from mtt_tui.runs.history import find_run, is_experiment
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.runs.store import RunStore


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", nargs="?", default="latest", help=RUN_HELP)
    parser.add_argument(
        "--truth", metavar="PATH", help="the local truth file that edits go to, for a run made elsewhere"
    )


def execute(args: argparse.Namespace) -> int:

    folder, truth = find_run(args.run), Path(args.truth) if args.truth else None
    if truth and not truth.exists():
        raise InputError("No such file. Give --truth the local copy of the run's truth file.", truth)
    if not has_terminal():
        _print(folder)
        return 0
    from mtt_tui.ui.app import MttApp

    # A run that cannot be read is refused here, with a message and a status, not inside the app.
    if not is_experiment(folder):
        RunStore(folder).record()
    return MttApp(RunOptions(truth=truth), run_folder=folder).run_to_exit()


def _print(folder: Path) -> None:
    from mtt_tui.cli.experiment import print_experiment
    from mtt_tui.cli.summary import print_summary
    from mtt_tui.experiments.experiment import Experiment
    from mtt_tui.experiments.manifest import Manifest
    from mtt_tui.experiments.report import ExperimentResult
    from mtt_tui.workflows.report import edits_left_out

    if is_experiment(folder):
        print_experiment(ExperimentResult(Experiment.load(folder), Manifest.load(folder)), as_json=False)
    else:
        run = ScoredRun.load(folder)
        print_problems(edits_left_out(run))
        print_summary(run, as_json=False)
