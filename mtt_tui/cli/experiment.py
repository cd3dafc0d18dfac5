"""Performing, resuming and printing a cross-validation or a comparison."""

import argparse
from pathlib import Path

from rich.console import Console
from rich.text import Text

from mtt_tui.cli.console import print_caveats, print_rows, result_console
from mtt_tui.cli.output import print_json, print_note, print_problems
from mtt_tui.cli.plain_run import perform, resume_command, run_detached
from mtt_tui.cli.run_options import run_options
from mtt_tui.cli.summary import print_findings
from mtt_tui.cli.verbose import listener_for
from mtt_tui.experiments.experiment import Experiment, Point, Rank
from mtt_tui.experiments.jobs import ExperimentJob, ResumeExperiment
from mtt_tui.experiments.report import ExperimentResult, report_experiment
from mtt_tui.model.errors import InputError
from mtt_tui.reports.styled import BAD, QUIET, plain
from mtt_tui.text.display import counted, percent, shown_path


def resume(folder: Path, args: argparse.Namespace) -> int:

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

    options = run_options(args)
    result, problems = report_experiment(folder, options)
    print_problems(problems)
    print_experiment(result, as_json=args.json)
    return result.exit_status if options.has_gates else 0


def perform_experiment(job: ExperimentJob, args: argparse.Namespace) -> int:

    if args.detach:
        return run_detached(job, as_json=args.json)
    perform(job, listener_for(args))
    assert job.result
    print_experiment(job.result, as_json=args.json)
    suggest_finishing(job.result)
    return job.result.exit_status


def suggest_finishing(result: ExperimentResult) -> None:
    if not result.experiment.finished:
        print_note(f"To try again what failed: {resume_command(result.experiment.folder)}")


def print_experiment(result: ExperimentResult, *, as_json: bool) -> None:
    if as_json:
        print_json(result.overview)
        return
    console, experiment = result_console(), result.experiment
    if result.pooled:
        print_findings(result.pooled, as_json=False)
        console.print()
    seed = "" if result.manifest.seed is None else f" · seed {result.manifest.seed}"
    console.print(plain(f"{experiment.title} · {experiment.data.name}{seed}", "bold"))
    if not any(cell.train_size for cell in experiment.cells):
        _print_models(console, experiment)
    elif experiment.kind == "comparison":
        _print_standings(console, experiment)
    if to_come := sum(cell.state in ("waiting", "running") for cell in experiment.cells):
        state = "Still going" if experiment.live else "Not finished"
        verb = "train" if result.manifest.subject == "nlu" else "test"
        print_caveats(
            console, [f"{state}: {counted(to_come, 'model')} of {len(experiment.cells)} to {verb}."]
        )
    for sentence in experiment.conclusion:
        for line in sentence.splitlines():
            console.print(plain(line), soft_wrap=True)
    if not result.pooled:
        console.print(Text.assemble(("Run  ", QUIET), plain(shown_path(experiment.folder))), soft_wrap=True)


def _print_standings(console: Console, experiment: Experiment) -> None:
    ranks = experiment.ranking
    curves = {rank.config: {p.train_size: p for p in experiment.curves[rank.config]} for rank in ranks}
    sizes = sorted({size for curve in curves.values() for size in curve})
    console.print(plain(f"{experiment.score_name}: mean ± sd over the runs, by training size", QUIET))
    head = [Text(name, QUIET) for name in ("", "config", *(f"{size:,}" for size in sizes), "engine")]
    rows = [
        [
            _place(place, rank),
            plain(rank.config),
            *(_point(curves[rank.config].get(size)) for size in sizes),
            plain(rank.engine),
        ]
        for place, rank in enumerate(ranks, 1)
    ]
    print_rows(console, [head, *rows])
    console.print()


def _print_models(console: Console, experiment: Experiment) -> None:
    """Those that were named one by one have neither runs nor a known training size."""
    head = [Text(name, QUIET) for name in ("", "model", experiment.score_name, "engine")]
    rows = [
        [_place(place, rank), plain(rank.config), Text(percent(rank.mean)), plain(rank.engine)]
        for place, rank in enumerate(experiment.ranking, 1)
    ]
    print_rows(console, [head, *rows])
    console.print()


def _place(place: int, rank: Rank) -> Text:
    return Text("✗ failed", BAD) if rank.failed else Text("" if rank.mean is None else str(place))


def _point(point: Point | None) -> Text:
    return Text(f"{percent(point.mean)} ± {point.sd * 100:.1f}" if point else "–")
