"""`mtt ask`: what the engine makes of one sentence."""

import argparse

from rich.text import Text

from mtt_tui.cli.console import print_rows, result_console
from mtt_tui.cli.output import print_json
from mtt_tui.cli.plain_run import perform
from mtt_tui.cli.run_options import add_engine_options, add_option, run_options
from mtt_tui.config.options import OPTIONS
from mtt_tui.reports.shown import shown_entity, shown_labels
from mtt_tui.reports.styled import QUIET, plain
from mtt_tui.reports.transcript import with_confidence
from mtt_tui.workflows.asking import AskOnce

FORMAT = 1
MOST_READINGS = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", metavar="TEXT", help="the sentence, in quotes")
    parser.add_argument("--json", action="store_true", help="print the answer as JSON")
    add_option(parser, OPTIONS["language"])
    add_engine_options(parser)


def execute(args: argparse.Namespace) -> int:
    perform(job := AskOnce(args.text, run_options(args)))
    answer = job.answer
    if args.json:
        keys = ("name", "literal", "value", "start", "end", "role", "group", "confidence")
        print_json(
            {
                "format": FORMAT,
                "engine": job.engine,
                "text": args.text,
                "intent": answer.intent,
                "confidence": answer.confidence,
                "entities": [{key: getattr(entity, key) for key in keys} for entity in answer.entities],
                "ranking": [
                    {"intent": each.intent, "confidence": each.confidence} for each in answer.ranking
                ],
                "nearest": [{"text": each.sample.text, "intent": each.sample.intent} for each in job.nearest],
            }
        )
        return 0
    others = [each for each in answer.ranking[:MOST_READINGS] if each.intent != answer.intent]
    parts = {
        "intent": [with_confidence(answer.intent or "none", answer.confidence)],
        "entity": [f"{entity.label} {shown_entity(entity, whole=True)}" for entity in answer.entities],
        "or": [with_confidence(each.intent, each.confidence) for each in others],
        "trained": [f"{each.sample.intent}: {shown_labels(each.sample)}" for each in job.nearest],
        "engine": [job.engine],
    }
    rows = [
        (Text("" if at else label, QUIET), plain(line))
        for label in parts
        for at, line in enumerate(parts[label])
    ]
    print_rows(result_console(), rows)
    return 0
