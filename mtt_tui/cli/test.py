"""`mtt test`: evaluate, cross-validate or compare models, with Rasa's flags."""

import argparse

from mtt_tui.cli import test_nlu


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(test=lambda _: parser.error("say what to test: mtt test nlu"))
    kinds = parser.add_subparsers(title="what to test", metavar="KIND")
    nlu = kinds.add_parser(
        "nlu",
        help="intents, entities and responses",
        description="Test a model on NLU data, cross-validate a pipeline, or compare several.",
    )
    test_nlu.add_arguments(nlu)
    nlu.set_defaults(test=test_nlu.execute)


def execute(args: argparse.Namespace) -> int:
    status: int = args.test(args)
    return status
