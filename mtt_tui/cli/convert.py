"""`mtt convert`"""

import argparse
from pathlib import Path

from mtt_tui.cli.output import print_problems
from mtt_tui.cli.run_options import add_group, add_option
from mtt_tui.config.option_table import OPTIONS
from mtt_tui.workflows.convert import convert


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
    add_option(parser, OPTIONS["excluded_only"], dest="excluded_utts_only", default=False)
    parser.add_argument(
        "--canonical", action="store_true", help="add values from the file's dictionaries or synonyms"
    )
    parser.add_argument("--force", action="store_true", help="replace the output if it exists")
    add_group(parser, "input files")


def execute(args: argparse.Namespace) -> int:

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
