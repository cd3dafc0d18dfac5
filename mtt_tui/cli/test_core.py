"""`mtt test core`: the flags of `rasa test core`, and the test of one model on stories."""

import argparse
from pathlib import Path

from mtt_tui.cli import as_rasa
from mtt_tui.cli.experiment import perform_experiment
from mtt_tui.cli.run_options import LANGUAGE_HELP, NO_EFFECT, positive
from mtt_tui.config.options import RunOptions
from mtt_tui.config.rasa_project import stories_for_core
from mtt_tui.experiments.jobs import CoreComparison, ExperimentJob
from mtt_tui.model.errors import InputError
from mtt_tui.workflows.evaluate import EvaluateStories


def add_arguments(parser: argparse.ArgumentParser) -> None:
    as_rasa.add_shared_options(parser, several_models=True)
    stories = add_story_options(parser)
    stories.add_argument("-c", "--config", metavar="FILE", help="an mtt.toml that sets up engines")
    add = parser.add_argument_group("comparison").add_argument
    add("--jobs", metavar="N", type=positive, help="models tested at once (default: one for each core)")


def add_story_options(parser: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    group = parser.add_argument_group("stories")
    add = group.add_argument
    add("-s", "--stories", metavar="FILE", type=Path, help="a file or folder (default: the ones in tests/)")
    add("--e2e", "--end-to-end", action="store_true", help="also check NLU at each turn, as `mtt test` does")
    add("--max-stories", metavar="N", type=positive, help="only the first N stories")
    add("--url", help="a running Rasa server: the same as --nlu-engine rasa=URL")
    add("-d", "--domain", metavar="FILE", help="what the built-in baseline learns from (default: domain.yml)")
    add("--language", metavar="CODE", help=LANGUAGE_HELP)
    add("--evaluate-model-directory", action="store_true", help="compare the models of `mtt train core`")
    add("--endpoints", metavar="FILE", help=NO_EFFECT)
    return group


def execute(args: argparse.Namespace) -> int:

    args.nlu_engine = chosen_engine(args)
    if args.evaluate_model_directory or len(args.model or ()) > 1:
        args.stories = args.stories or stories_for_core()
        return compare_models(args)

    model = args.model[0] if args.model else None
    options = story_run_options(args, model=model, e2e=args.e2e)
    return as_rasa.evaluate(EvaluateStories(options, as_rasa.file_options(args), args.out), args)


def chosen_engine(args: argparse.Namespace) -> str | None:

    if args.url and args.nlu_engine:
        raise InputError("--url and --nlu-engine both say which bot to test. Give one of them.")
    engine: str | None = f"rasa={args.url}" if args.url else args.nlu_engine
    return engine


def story_run_options(args: argparse.Namespace, **settled: object) -> RunOptions:
    return as_rasa.options_of_test(args, **{"truth": args.stories, "limit": args.max_stories} | settled)


def compare_models(args: argparse.Namespace) -> int:
    options = story_run_options(args, model=None, out=args.out)
    return perform_experiment(comparison(args, args.model, options), args)


def comparison(args: argparse.Namespace, models: list[str] | None, options: RunOptions) -> ExperimentJob:
    from mtt_tui.experiments.core.plan import CoreRequest

    if args.fail_on_prediction_errors:
        raise InputError(
            "A comparison has no single result to fail on. Leave out --fail-on-prediction-errors."
        )
    request = CoreRequest(
        models=tuple(map(Path, models or ["models"])),
        by_directory=args.evaluate_model_directory,
        options=options,
        plot=not args.no_plot,
        jobs=args.jobs,
    )
    return CoreComparison(request)
