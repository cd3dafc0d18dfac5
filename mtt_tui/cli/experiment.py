"""Performing, resuming and reporting on a cross-validation or a comparison."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from mtt_tui.cli.run_options import run_options

if TYPE_CHECKING:
    from mtt_tui.workflows.experiment import ExperimentJob


def resume(folder: Path, args: argparse.Namespace) -> int:
    from mtt_tui.model.errors import InputError
    from mtt_tui.workflows.experiment import ResumeExperiment

    if args.line or args.selection == "failures":
        raise InputError(
            "An experiment keeps no models, so it cannot ask about single cases again."
            " Leave out --line and --failures to finish its folds or cells.",
            folder,
        )
    job = ResumeExperiment(
        folder,
        run_options(args),
        jobs=args.jobs,
        scheduler=args.scheduler,
        swap_server_model=args.swap_server_model,
    )
    return perform_experiment(job, args)


def report(folder: Path, args: argparse.Namespace) -> int:
    from mtt_tui.cli.experiment_summary import print_experiment
    from mtt_tui.cli.output import print_problems
    from mtt_tui.workflows.experiment_report import report_experiment

    options = run_options(args)
    result, problems = report_experiment(folder, options)
    print_problems(problems)
    print_experiment(result, as_json=args.json)
    return result.exit_status if options.has_gates else 0


def perform_experiment(job: "ExperimentJob", args: argparse.Namespace) -> int:
    from mtt_tui.cli.experiment_summary import print_experiment
    from mtt_tui.cli.output import print_note
    from mtt_tui.cli.plain_run import perform, resume_command, run_detached
    from mtt_tui.cli.verbose import listener_for

    if args.detach:
        return run_detached(job, as_json=args.json)
    perform(job, listener_for(args))
    assert job.result
    print_experiment(job.result, as_json=args.json)
    if not job.result.experiment.finished:
        print_note(f"To try again what failed: {resume_command(job.result.experiment.folder)}")
    return job.result.exit_status
