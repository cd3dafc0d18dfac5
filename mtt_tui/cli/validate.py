"""`mtt data validate [stories]`, with the flags and exit statuses of Rasa's."""

import argparse
from pathlib import Path

from mtt_tui.cli.output import print_error, print_note
from mtt_tui.cli.run_options import add_message_options
from mtt_tui.cli.verbose import is_quiet
from mtt_tui.text.display import counted

SUMMARY = "check that a Rasa project's domain, NLU data, stories and rules fit together"
_LEVELS = ("error", "warning", "note")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = f"{SUMMARY[0].upper()}{SUMMARY[1:]}. Exits with 1 where Rasa 3.6 does."
    parser.set_defaults(job=execute)
    kinds = parser.add_subparsers(title="to check one part", metavar="[stories]", dest="part")
    about = "only that stories and rules do not contradict each other"
    for level in (parser, kinds.add_parser("stories", help=about, description=f"Check {about}.")):
        # With no defaults here, a flag holds on either side of `stories`.
        add = level.add_argument_group("the project", argument_default=argparse.SUPPRESS).add_argument
        add("-d", "--domain", type=Path, metavar="PATH", help="a file or a folder (default: domain.yml)")
        add("--data", type=Path, nargs="+", metavar="PATH", help="files and folders (default: data)")
        add("-c", "--config", type=Path, metavar="FILE", help="default: config.yml")
        add("--max-history", type=int, metavar="N", help="tell stories apart by their last N steps alone")
        add("--fail-on-warnings", action="store_true", help="exit with 1 on a warning too")
        add_message_options(level)


def execute(args: argparse.Namespace) -> int:
    from mtt_tui.validation.project import CONFIG, DOMAIN
    from mtt_tui.validation.validate import Note, validate

    given = vars(args)
    if given.get("max_history", 1) < 1:
        print_error("--max-history must be 1 or more. Leave it out to compare whole stories.")
        return 1
    found = validate(
        given.get("domain", DOMAIN),
        given.get("data", [Path("data")]),
        given.get("config", CONFIG),
        given.get("max_history"),
        stories_only=bool(args.part),
    )
    levels = ["note" if isinstance(problem, Note) else problem.level for problem in found]
    failing = {"error", "warning"} if "fail_on_warnings" in args else {"error"}
    for level, problem in sorted(zip(levels, found, strict=True), key=lambda each: _LEVELS.index(each[0])):
        if level in failing or not is_quiet(args):
            print_note(f"{level}: {problem}")
    fails = bool(failing.intersection(levels))
    counts = ", ".join(counted(levels.count(level), level) for level in _LEVELS)
    hint = " Warnings fail only with --fail-on-warnings." if "warning" in levels and not fails else ""
    print(f"{'Failed' if fails else 'Passed'}: {counts}.{hint}")
    return int(fails)
