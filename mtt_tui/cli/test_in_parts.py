"""Plain `mtt test` where a part of it is an experiment: as in Rasa, the stories go first, and then NLU."""

import argparse
from dataclasses import replace
from pathlib import Path

from mtt_tui.cli import as_rasa, test_core, test_nlu
from mtt_tui.cli.experiment import print_experiment, suggest_finishing
from mtt_tui.cli.output import print_json, print_note
from mtt_tui.cli.plain_run import perform, suggest_resuming
from mtt_tui.cli.summary import print_findings
from mtt_tui.cli.verbose import listener_for
from mtt_tui.config.layers import with_early_defaults
from mtt_tui.config.options import RunOptions
from mtt_tui.config.rasa_project import DATA
from mtt_tui.experiments.jobs import ExperimentJob
from mtt_tui.experiments.report import ExperimentResult
from mtt_tui.formats.rasa.project import find_test_stories
from mtt_tui.model.errors import InputError
from mtt_tui.reports.overview import Findings
from mtt_tui.workflows.evaluate import EvaluateStories, nlu_options, own_gates


def execute(args: argparse.Namespace, options: RunOptions) -> int:
    if args.detach:
        raise InputError("--detach takes one job. Give it to `mtt test core` and `mtt test nlu` in turn.")
    jobs = _story_job(args, options), _nlu_job(args, options)
    try:
        for job in filter(None, jobs):
            perform(job, listener_for(args))
    finally:
        stories, nlu = (job.result if job else None for job in jobs)
        _print_results(stories, nlu, as_json=args.json)
    return as_rasa.worst_status(
        as_rasa.rasa_status(result) if isinstance(result, Findings) else result.exit_status
        for result in (stories, nlu)
        if result
    )


def _story_job(args: argparse.Namespace, options: RunOptions) -> EvaluateStories | ExperimentJob | None:
    gated = own_gates(with_early_defaults(options), of_nlu=False)
    try:
        stories = options.truth or find_test_stories(Path())
    except InputError as error:
        # What the user asked for by name is never passed over.
        if gated.has_gates or args.evaluate_model_directory:
            raise
        print_note(f"warning: stories are not tested: {error}")
        return None
    if args.evaluate_model_directory:
        compared = own_gates(replace(options, truth=stories, model=None, out=args.out), of_nlu=False)
        return test_core.comparison(args, args.model and [args.model], compared)
    own = replace(options, fail_under=gated.fail_under, fail_over=gated.fail_over)
    return EvaluateStories(own, as_rasa.file_options(args), args.out)


def _nlu_job(args: argparse.Namespace, options: RunOptions) -> ExperimentJob | None:
    gated = nlu_options(options if test_nlu.compares(args) else with_early_defaults(options))
    if not test_nlu.wants_experiment(args):
        if args.nlu or gated.has_gates:
            raise InputError(
                "A folder of dialogue models has no NLU to evaluate. Use `mtt test nlu` for that."
            )
        print_note("note: NLU is not evaluated, since a folder of dialogue models is compared.")
        return None
    data = args.nlu or DATA
    own = replace(gated, truth=data, model=None, nlu_engine=args.nlu_engine, train=None, more_train=None)
    return test_nlu.experiment(args, data, own)


def _print_results(
    stories: Findings | ExperimentResult | None, nlu: Findings | ExperimentResult | None, *, as_json: bool
) -> None:
    """In the order and shape of any plain `mtt test`."""
    if as_json and (stories or nlu):
        print_json({**(stories.overview if stories else {}), "nlu": nlu.overview if nlu else None})
    for result in filter(None, (nlu, stories)):
        if not as_json:
            print("\n" if nlu and result is stories else "", end="")
            if isinstance(result, Findings):
                print_findings(result, as_json=False)
            else:
                print_experiment(result, as_json=False)
        if isinstance(result, Findings):
            suggest_resuming(result)
        else:
            suggest_finishing(result)
