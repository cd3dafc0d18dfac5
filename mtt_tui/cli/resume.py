"""`mtt resume`: finish a run, or ask again about some of its cases."""

import argparse
from pathlib import Path

from mtt_tui.cli import experiment
from mtt_tui.cli.plain_run import run_job
from mtt_tui.cli.run_options import (
    RUN_HELP,
    add_engine_options,
    add_gate_options,
    add_option,
    add_output_options,
    positive,
    run_options,
)
from mtt_tui.config.options import OPTIONS
from mtt_tui.model.errors import InputError
from mtt_tui.runs.history import experiment_of, find_run
from mtt_tui.runs.store import RunStore
from mtt_tui.workflows.resume import Resume, Selection


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", nargs="?", default="latest", help=RUN_HELP)
    only = parser.add_mutually_exclusive_group().add_argument
    only("--errors", dest="selection", action="store_const", const="errors", help="only the errors")
    only(
        "--failures", dest="selection", action="store_const", const="failures", help="the wrong answers again"
    )
    only("--line", metavar="N", type=positive, action="append", help="this line again; may be repeated")
    parser.add_argument("--force", action="store_true", help="go on although the engine or model has changed")
    parser.add_argument("--audio", metavar="DIR", help="where the audio is, if it has moved")
    add_option(parser, OPTIONS["speak"], help="the program that made the clips, if it must be named again")
    experiment = parser.add_argument_group("for a cross-validation or comparison").add_argument
    experiment("--jobs", metavar="N", type=positive, help="how many models to train at a time")
    experiment("--scheduler", metavar="ADDRESS", help="train on this Dask cluster")
    experiment("--swap-server-model", action="store_true", help="allow replacing a Rasa server's model")
    add_engine_options(parser)
    add_gate_options(parser)
    add_output_options(parser)


def execute(args: argparse.Namespace) -> int:

    folder = find_run(args.run)
    if whole := experiment_of(folder):
        return experiment.resume(whole, args)
    selection: Selection = _positions(folder, args.line) if args.line else args.selection or "unanswered"
    return run_job(Resume(folder, run_options(args), selection, force=args.force), args)


def _positions(folder: Path, lines: list[int]) -> tuple[int, ...]:

    cases = RunStore(folder).cases()
    if absent := set(lines) - {case.line for case in cases}:
        raise InputError(
            f"No case of this run is on line {min(absent)}. out.json has each case's line.", folder
        )
    return tuple(position for position, case in enumerate(cases) if case.line in lines)
