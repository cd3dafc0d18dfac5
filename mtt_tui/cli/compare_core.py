"""`mtt test core`, when it compares models."""

import argparse
from pathlib import Path

from mtt_tui.cli.experiment import perform_experiment
from mtt_tui.cli.test_core import story_run_options


def execute(args: argparse.Namespace) -> int:
    from mtt_tui.model.errors import InputError
    from mtt_tui.workflows.core_plan import CoreRequest
    from mtt_tui.workflows.experiment import CoreComparison

    if args.fail_on_prediction_errors:
        raise InputError(
            "A comparison has no single result to fail on. Leave out --fail-on-prediction-errors."
        )
    request = CoreRequest(
        models=tuple(map(Path, args.model or ["models"])),
        by_directory=args.evaluate_model_directory,
        options=story_run_options(args, model=None, out=args.out),
        plot=not args.no_plot,
        jobs=args.jobs,
    )
    return perform_experiment(CoreComparison(request), args)
