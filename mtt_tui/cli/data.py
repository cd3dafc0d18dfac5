"""`mtt data validate` and `mtt data split nlu`"""

import argparse
from pathlib import Path

from mtt_tui.cli import validate
from mtt_tui.cli.output import print_note
from mtt_tui.cli.run_options import add_group, add_message_options
from mtt_tui.cli.verbose import is_quiet, log_as_asked, print_problems_as_asked
from mtt_tui.text.display import counted, visible


def add_arguments(parser: argparse.ArgumentParser) -> None:
    jobs = parser.add_subparsers(title="what to do", metavar="JOB", required=True)
    validate.add_arguments(jobs.add_parser("validate", help=validate.SUMMARY))
    split = jobs.add_parser("split", help="split data into a training and a test half")
    kinds = split.add_subparsers(title="what to split", metavar="KIND", required=True)
    nlu = kinds.add_parser(
        "nlu",
        help="intents and entities",
        description="Split each intent's examples into a training and a test half, in the input's format.",
    )
    nlu.add_argument(
        "-u",
        "--nlu",
        type=Path,
        default=Path("data"),
        metavar="FILE",
        help="Rasa NLU data as a file or folder, a TRSX or a truth file (default: data)",
    )
    nlu.add_argument(
        "--training-fraction",
        type=float,
        default=0.8,
        metavar="SHARE",
        help="the share to train on, between 0 and 1 (default: 0.8)",
    )
    nlu.add_argument("--random-seed", type=int, metavar="N", help="default: one is drawn, and printed")
    nlu.add_argument(
        "--out",
        type=Path,
        default=Path("train_test_split"),
        metavar="DIR",
        help="the folder to write in (default: train_test_split)",
    )
    add_group(nlu, "input files")
    nlu.set_defaults(job=_split)
    for level in (parser, split, nlu):
        add_message_options(level)


def execute(args: argparse.Namespace) -> int:
    log_as_asked(args)
    status: int = args.job(args)
    return status


def _split(args: argparse.Namespace) -> int:
    from mtt_tui.experiments.split import split_data

    result = split_data(args.nlu, args.training_fraction, args.random_seed, args.out)
    print_problems_as_asked(result.problems, args)
    for note in () if is_quiet(args) else result.notes:
        print_note(f"note: {note}")
    counts = f"{counted(result.train, 'example')} for training and {result.test:,} for testing"
    print(f"{counts}, seed {result.seed}:")
    for path in result.files:
        print(visible(str(path)))
    return 2 if any(problem.level == "error" for problem in result.problems) else 0
