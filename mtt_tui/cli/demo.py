"""`mtt demo`: the app on a scratch copy of the bundled sample."""

import argparse
import os
from contextlib import chdir
from pathlib import Path

from mtt_tui.cli import app
from mtt_tui.cli.output import print_note
from mtt_tui.cli.run_options import add_run_options
from mtt_tui.config.options import PATH_OPTIONS
from mtt_tui.workflows.demo import copy_sample


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", metavar="DIR", nargs="?", help="where to put the copy (default: a temporary folder)"
    )
    add_run_options(parser)


def execute(args: argparse.Namespace) -> int:

    folder = copy_sample(args.folder and Path(args.folder))
    for name in PATH_OPTIONS:
        if value := getattr(args, name, None):
            setattr(args, name, Path(value).absolute())
    args.truth = "flights/truth.tsv"
    # The demo's files have no place among the user's recent ones.
    os.environ["MTT_STATE"] = str(folder / ".mtt")
    with chdir(folder):
        status = app.execute(args)
    print_note(f"The demo's files and runs are in {folder}")
    return status
