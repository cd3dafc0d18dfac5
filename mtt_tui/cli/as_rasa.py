"""What every kind of `mtt test` shares with `rasa test`: flags, result files and exit status."""

import argparse
from collections.abc import Iterable
from pathlib import Path

from mtt_tui.cli.plain_run import run_job
from mtt_tui.cli.run_options import (
    add_engine_options,
    add_gate_options,
    add_message_options,
    add_output_options,
    add_scoring_options,
)
from mtt_tui.config.layers import with_early_defaults
from mtt_tui.config.options import RunOptions, options_from
from mtt_tui.reports.overview import Findings
from mtt_tui.reports.rasa.files import RasaFileOptions
from mtt_tui.workflows.gates import exit_status
from mtt_tui.workflows.run import AskingJob

NO_FAILURES = "transactions.failed=0"


def add_shared_options(parser: argparse.ArgumentParser, *, several_models: bool = False) -> None:
    """What Rasa's NLU and story tests have in common, with mtt's own options."""
    add = parser.add_argument_group("Rasa's files").add_argument
    add("--out", metavar="DIR", type=Path, default=Path("results"), help="default: results")
    add("--successes", action="store_true", help="also write the right predictions")
    add("--no-errors", action="store_true", help="do not write the wrong predictions")
    add("--no-warnings", action="store_true", help="do not write the stories with warnings")
    add("--no-plot", action="store_true", help="draw no pictures")
    add("--fail-on-prediction-errors", action="store_true", help="exit with 1 if any case fails")
    add_message_options(parser)
    add_engine_options(parser, config=False, several_models=several_models)
    add_scoring_options(parser)
    add_gate_options(parser)
    add_output_options(parser)


def file_options(args: argparse.Namespace) -> RasaFileOptions:

    return RasaFileOptions(
        args.successes,
        not args.no_errors,
        not args.no_plot,
        args.histogram,
        args.confmat,
        not args.no_warnings,
    )


def fail_over(args: argparse.Namespace) -> list[str] | None:
    return [*(args.fail_over or ()), *([NO_FAILURES] if args.fail_on_prediction_errors else ())] or None


def evaluate(job: AskingJob, args: argparse.Namespace) -> int:

    status = run_job(job, args)
    return rasa_status(job.result) if job.result else status


def rasa_status(found: Findings) -> int:
    """As in Rasa, wrong predictions alone are no failure."""

    status = exit_status(found.overview)
    return 0 if status == 1 and not found.overview["gates"] else status


def worst_status(statuses: Iterable[int]) -> int:
    return max(statuses, key=(0, 1, 3, 2).index, default=0)


def options_of_test(args: argparse.Namespace, **own: object) -> RunOptions:
    """`--fail-on-prediction-errors` adds to the other gates, also to those of `mtt.toml`."""

    given = vars(args) | {"out": None, "endpoints": None} | own
    if args.fail_on_prediction_errors:
        others = with_early_defaults(options_from(given)).fail_over
        given["fail_over"] = fail_over(argparse.Namespace(**vars(args) | {"fail_over": others}))
    return options_from(given)
