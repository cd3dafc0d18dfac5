"""`mtt convert`"""

import argparse
from pathlib import Path

from mtt_tui.cli.run_options import add_group


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-i",
        "--input",
        required=True,
        type=Path,
        metavar="FILE",
        help="a TRSX, Mix export, Rasa NLU data or spreadsheet",
    )
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="OUT",
        help="a file or folder (default: <name>.tsv beside the input)",
    )
    parser.add_argument(
        "-eo", "--excluded-utts-only", action="store_true", help='only TRSX samples with excluded="true"'
    )
    parser.add_argument(
        "--canonical", action="store_true", help="add values from the file's dictionaries or synonyms"
    )
    parser.add_argument("--force", action="store_true", help="replace the output if it exists")
    add_group(parser, "input files")


def execute(args: argparse.Namespace) -> int:
    from mtt_tui.cli.output import print_problems
    from mtt_tui.workflows.convert import convert

    conversion = convert(
        args.input,
        args.output,
        excluded_only=args.excluded_utts_only,
        canonical=args.canonical,
        overwrite=args.force,
    )
    print_problems(conversion.problems)
    print(conversion.path)
    return 2 if any(problem.level == "error" for problem in conversion.problems) else 0
