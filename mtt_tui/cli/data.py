"""`mtt data split nlu`"""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    jobs = parser.add_subparsers(title="what to do", metavar="JOB", required=True)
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
    for level in (parser, split, nlu):
        _add_logging(level)


def _add_logging(parser: argparse.ArgumentParser) -> None:
    """Rasa takes these after any word of the command."""
    for flags, text in (
        (("-v", "--verbose"), "accepted for Rasa's scripts; changes nothing"),
        (("-vv", "--debug"), "the same"),
        (("--quiet",), "print only errors, the counts and the files"),
    ):
        parser.add_argument(*flags, action="store_true", default=argparse.SUPPRESS, help=text)


def execute(args: argparse.Namespace) -> int:
    from mtt_tui.cli.output import print_note, print_problems
    from mtt_tui.text.display import counted, visible
    from mtt_tui.workflows.split import split_data

    result = split_data(args.nlu, args.training_fraction, args.random_seed, args.out)
    errors = [problem for problem in result.problems if problem.level == "error"]
    quiet = "quiet" in args
    print_problems(errors if quiet else result.problems)
    for note in () if quiet else result.notes:
        print_note(f"note: {note}")
    counts = f"{counted(result.train, 'example')} for training and {result.test:,} for testing"
    print(f"{counts}, seed {result.seed}:")
    for path in result.files:
        print(visible(str(path)))
    return 2 if errors else 0
