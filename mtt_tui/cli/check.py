"""`mtt check`"""

import argparse
from collections.abc import Iterator
from pathlib import Path

from mtt_tui.cli.output import print_json, print_problems
from mtt_tui.cli.run_options import add_group, add_option
from mtt_tui.config.options import OPTIONS
from mtt_tui.text.display import counted, visible
from mtt_tui.workflows.check import CheckReport, check_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        type=Path,
        metavar="FILE",
        help="a truth file, TRSX or .adjmap; Rasa NLU data, stories or domain; or a bot's folder",
    )
    parser.epilog = (
        "A truth file is a table (TSV, CSV, xlsx), JSON lines or a JSON array, a TRSX, or Rasa data; an"
        " export of CLU, LUIS, Dialogflow or Label Studio, or a Lex test set; or a data set in the layout of"
        " MASSIVE, SLURP, BIO, CoNLL, MixSNIPS, NeMo, Common Voice, DeepSpeech or Hugging Face (audio)."
    )
    add_option(parser, OPTIONS["audio"], type=Path)
    add_option(parser, OPTIONS["channel"])
    add_option(parser, OPTIONS["domain"], type=Path, help="to check stories against (default: the nearest)")
    add_group(parser, "input files")
    parser.add_argument("--fail-on-warnings", action="store_true", help="exit with 1 if there is a warning")
    parser.add_argument("--json", action="store_true", help="print the counts and problems as JSON")


def execute(args: argparse.Namespace) -> int:

    report = check_file(args.file, args.audio, args.domain, args.channel)
    if args.json:
        print_json(report.as_json())
    else:
        print_problems(report.problems)
        print(visible(f"{args.file}: {', '.join(_summary(report))}"))
    return 2 if report.errors else int(args.fail_on_warnings and bool(report.problems))


def _summary(report: CheckReport) -> Iterator[str]:
    if report.cases:
        yield counted(report.cases, "case")
    if report.intents or report.entities:
        yield counted(report.intents, "intent")
        yield counted(report.entities, "entity", "entities")
    if report.stories:
        yield counted(report.stories, "story", "stories")
    if report.dialogue_rules:
        yield counted(report.dialogue_rules, "rule")
    if report.domain:
        yield f"domain {report.domain}"
    elif report.stories or report.dialogue_rules:
        yield "names not checked (no domain)"
    if report.excluded:
        yield f"{report.excluded:,} excluded"
    if report.audio_named:
        yield f"audio found for {report.audio_found:,} of {report.audio_named:,}"
    if report.rules:
        yield counted(report.rules, "adjudication rule")
    yield counted(report.errors, "error")
    yield counted(len(report.problems) - report.errors, "warning")
