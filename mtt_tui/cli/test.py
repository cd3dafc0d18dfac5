"""`mtt test`: evaluate, cross-validate or compare models, with Rasa's flags."""

import argparse
from pathlib import Path
from typing import Any

from mtt_tui.cli import as_rasa, test_core, test_e2e, test_in_parts, test_nlu
from mtt_tui.cli.output import print_json, print_note
from mtt_tui.cli.plain_run import perform, run_detached, suggest_resuming
from mtt_tui.cli.summary import print_findings
from mtt_tui.cli.verbose import is_quiet, listener_for, log_as_asked
from mtt_tui.model.modes import Mode
from mtt_tui.workflows.evaluate import EvaluateBot

KINDS = {
    "nlu": (test_nlu, "Test a model on NLU data, cross-validate a pipeline, or compare several."),
    "core": (test_core, "Test a model's actions on stories, or compare several models."),
    "e2e": (test_e2e, "Send the messages of test_cases to the running bot. Its actions really run."),
}


class _Kind(argparse._SubParsersAction):  # type: ignore[type-arg]
    """argparse would let the kind's defaults silently replace any option that came before it."""

    def __call__(self, parser: argparse.ArgumentParser, namespace: argparse.Namespace, *rest: Any) -> None:
        given = vars(namespace).items()
        if any(parser.get_default(name) not in (value, argparse.SUPPRESS) for name, value in given):
            parser.error("options go after nlu, core or e2e")
        super().__call__(parser, namespace, *rest)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = "Test the whole bot: NLU and actions along its test stories, then NLU on its data."
    parser.usage = "%(prog)s [nlu|core|e2e] [options]"
    parser.set_defaults(test=_test_whole_bot)
    kinds = parser.add_subparsers(title="to test one part", metavar="KIND", prog=parser.prog, action=_Kind)
    for name, (command, description) in KINDS.items():
        kind = kinds.add_parser(name, help=description, description=description)
        command.add_arguments(kind)
        kind.set_defaults(test=command.execute)
    test_core.add_story_options(parser)
    as_rasa.add_shared_options(parser)
    test_nlu.add_picture_options(parser)
    add = parser.add_argument
    add("-u", "--nlu", metavar="FILE", type=Path, help="the NLU data to evaluate on (default: data)")
    test_nlu.add_config_option(parser)
    test_nlu.add_experiment_options(parser)


def execute(args: argparse.Namespace) -> int:

    log_as_asked(args)
    if args.endpoints and args.test is not test_e2e.execute and not is_quiet(args):
        print_note("note: --endpoints has no effect here: only `mtt test e2e` runs actions.")
    status: int = args.test(args)
    return status


def _test_whole_bot(args: argparse.Namespace) -> int:

    engine, config = test_core.chosen_engine(args), test_nlu.engine_config(args)
    options = test_core.story_run_options(args, e2e=True, nlu_engine=engine, config=config)
    if not test_nlu.wants_experiment(args):
        test_nlu.warn_of_unused_config(args)
    if args.evaluate_model_directory or test_nlu.wants_experiment(args):
        return test_in_parts.execute(args, options)
    job = EvaluateBot(options, args.nlu, as_rasa.file_options(args), args.out)
    if args.detach:
        return run_detached(job, as_json=args.json)
    try:
        perform(job, listener_for(args))
    finally:
        _print_results(job, as_json=args.json)
    return as_rasa.worst_status(map(as_rasa.rasa_status, job.results.values()))


def _print_results(job: EvaluateBot, *, as_json: bool) -> None:

    stories, nlu = job.results.get(Mode.STORIES), job.results.get(Mode.NLU)
    if stories and as_json:
        print_json({**stories.overview, "nlu": nlu.overview if nlu else None})
    elif stories:
        # The stories go last, where the eye lands.
        if nlu:
            print_findings(nlu, as_json=False)
            print()
        print_findings(stories, as_json=False)
    for found in job.results.values():
        suggest_resuming(found)
