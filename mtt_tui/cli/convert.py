"""`mtt convert`"""

import argparse
from pathlib import Path

from mtt_tui.cli.output import print_note, print_problems
from mtt_tui.cli.run_options import add_group, add_option
from mtt_tui.config.options import OPTIONS
from mtt_tui.formats.conversion.verified import TARGETS
from mtt_tui.workflows.convert import WORDSET, convert


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-i",
        "--input",
        required=True,
        type=Path,
        metavar="FILE",
        help="any truth or training data",
    )
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="OUT",
        help="a .tsv, .yml or .trsx file, or a folder (default: beside the input)",
    )
    parser.add_argument(
        "--to",
        choices=[*TARGETS, WORDSET],
        help=f"the format (default: by OUT's suffix, else tsv); {WORDSET} is for a vocabulary, to use in Mix",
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
        to=args.to,
    )
    print_problems(conversion.problems)
    if conversion.losses:
        print_note("\n  ".join(("warning: not everything could be carried as it was:", *conversion.losses)))
    print(conversion.path)
    return 2 if any(problem.level == "error" for problem in conversion.problems) else 0
