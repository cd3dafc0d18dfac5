"""`mtt test e2e`: Rasa's `test_cases`, sent to the running bot."""

import argparse
from dataclasses import replace
from pathlib import Path

from mtt_tui.cli import run_options as groups
from mtt_tui.cli.plain_run import run_job
from mtt_tui.cli.test_core import chosen_engine
from mtt_tui.config.options import OPTIONS
from mtt_tui.model.modes import Mode
from mtt_tui.workflows.not_run import TESTS
from mtt_tui.workflows.run import NewRun


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("path", metavar="PATH", nargs="?", type=Path, default=TESTS, help="a file or folder (default: tests)")
    add("--url", help="a running Rasa server: the same as --nlu-engine rasa=URL")
    for name in ("endpoints", "limit", "language", "repeat", "budget"):
        groups.add_option(parser, OPTIONS[name])
    groups.add_engine_options(parser)
    groups.add_gate_options(parser)
    groups.add_message_options(parser)
    groups.add_output_options(parser, out=True)
    # The parser above has Rasa's default, which is no run's folder.
    parser.set_defaults(out=None)


def execute(args: argparse.Namespace) -> int:
    options = replace(
        groups.run_options(args), truth=args.path, mode=Mode.CHAT, nlu_engine=chosen_engine(args)
    )
    return run_job(NewRun(options), args)
