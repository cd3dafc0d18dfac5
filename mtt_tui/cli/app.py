"""`mtt [TRUTH]`: the app, or a plain run where there is no terminal."""

import argparse
import os
import sys

from mtt_tui.cli.run_options import add_run_options, run_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("truth", metavar="TRUTH", nargs="?", help="a truth TSV, a TRSX, or Rasa NLU data")
    add_run_options(parser)


def execute(args: argparse.Namespace) -> int:
    options = run_options(args)
    several = "," in ",".join(options.degrade or ())
    if args.json or args.detach or several or options.has_gates or not has_terminal():
        from mtt_tui.cli import run

        return run.execute(args)
    from mtt_tui.ui.app import MttApp

    return MttApp(options).run_to_exit()


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
