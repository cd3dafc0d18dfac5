"""`mtt test nlu`: the flags of `rasa test nlu`, and the evaluation of one model."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from mtt_tui.cli import as_rasa
from mtt_tui.cli.output import print_note
from mtt_tui.cli.run_options import NO_EFFECT, add_case_options, positive, whole
from mtt_tui.config.mix_config import is_mix_config
from mtt_tui.config.options import RunOptions
from mtt_tui.model.errors import InputError
from mtt_tui.workflows.evaluate import EvaluateNlu

if TYPE_CHECKING:
    from mtt_tui.experiments.jobs import ExperimentJob

PICTURE_SUFFIXES = (".png", ".pdf", ".svg", ".jpg", ".jpeg")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    as_rasa.add_shared_options(parser)
    add_nlu_options(parser)
    add_experiment_options(parser)


def add_nlu_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("NLU")
    add = group.add_argument
    add(
        "-u",
        "--nlu",
        metavar="FILE",
        type=Path,
        default=Path("data"),
        help="Rasa NLU data as a file or folder, a TRSX, or a truth TSV (default: data)",
    )
    add_config_option(group)
    add("-d", "--domain", metavar="FILE", help=NO_EFFECT)
    add_case_options(group)
    add_picture_options(parser)


def add_config_option(group: argparse._ActionsContainer) -> None:
    group.add_argument(
        "-c",
        "--config",
        metavar="FILE",
        type=Path,
        nargs="+",
        action="extend",
        help="pipeline configs, or a folder of them; or an mtt.toml or Mix config.json",
    )


def add_picture_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("NLU pictures").add_argument
    add("--histogram", metavar="NAME", type=picture_name, help="default: intent_histogram.png")
    add("--confmat", metavar="NAME", type=picture_name, help="default: intent_confusion_matrix.png")


def add_experiment_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("cross-validation and comparison").add_argument
    add("--cross-validation", action="store_true", help="train and test on each fold in turn")
    add("-f", "--folds", metavar="N", type=positive, default=5, help="default: 5")
    add("-r", "--runs", metavar="N", type=positive, default=3, help="splits of a comparison (default: 3)")
    add(
        "-p",
        "--percentages",
        metavar="P",
        type=whole,
        nargs="+",
        default=[0, 25, 50, 75],
        help="shares of the training data to leave out (default: 0 25 50 75)",
    )
    add("--random-seed", metavar="N", type=int, help="decides the folds and splits")
    add("--jobs", metavar="N", type=positive, help="trainings at once (default: one for each core)")
    add("--scheduler", metavar="ADDRESS", help="train on this Dask cluster")
    add(
        "--swap-server-model", action="store_true", help="let a Rasa named by URL train, and change its model"
    )


def picture_name(text: str) -> str:
    if Path(text).suffix.lower() not in ("", *PICTURE_SUFFIXES) or not Path(text).stem.strip("."):
        raise argparse.ArgumentTypeError(f"expected a file name ending in {', '.join(PICTURE_SUFFIXES)}")
    return text


def execute(args: argparse.Namespace) -> int:
    if wants_experiment(args):
        return run_experiment(args)
    warn_of_unused_config(args)
    return as_rasa.evaluate(EvaluateNlu(nlu_run_options(args), as_rasa.file_options(args), args.out), args)


def wants_experiment(args: argparse.Namespace) -> bool:
    return bool(args.cross_validation) or compares(args)


def compares(args: argparse.Namespace) -> bool:
    """As in Rasa, several configs are compared even with --cross-validation."""
    pipelines = pipeline_configs(args)
    return len(pipelines) > 1 or any(path.is_dir() for path in pipelines)


def pipeline_configs(args: argparse.Namespace) -> list[Path]:
    """What `-c` names, less any file that sets up engines."""
    return [path for path in args.config or () if not _is_engine_config(path)]


def engine_config(args: argparse.Namespace) -> Path | None:
    configs = [path for path in args.config or () if _is_engine_config(path)]
    if len(configs) > 1:
        raise InputError("-c takes one mtt.toml or Mix config.json. Leave this one out.", configs[1])
    return next(iter(configs), None)


def nlu_run_options(args: argparse.Namespace) -> RunOptions:
    return as_rasa.options_of_test(args, truth=args.nlu, config=engine_config(args))


def _is_engine_config(path: Path) -> bool:

    suffix = path.suffix.lower()
    return suffix == ".toml" or (suffix == ".json" and is_mix_config(path))


def warn_of_unused_config(args: argparse.Namespace) -> None:
    for pipeline in pipeline_configs(args):
        if not pipeline.exists():
            raise InputError("no such file. Check the name and the folder.", pipeline)
        print_note(
            f"warning: {pipeline} is not used: as in Rasa, a trained model is tested."
            " To train on it, add --cross-validation or a second config."
        )


def run_experiment(args: argparse.Namespace) -> int:
    from mtt_tui.cli.experiment import perform_experiment

    return perform_experiment(experiment(args, args.nlu, nlu_run_options(args)), args)


def experiment(args: argparse.Namespace, data: Path, options: RunOptions) -> "ExperimentJob":
    from mtt_tui.experiments.jobs import Comparison, CrossValidation
    from mtt_tui.experiments.manifest import DEFAULT_SEED, ExperimentRequest

    request = ExperimentRequest(
        data=data,
        configs=tuple(pipeline_configs(args)),
        folds=args.folds,
        runs=args.runs,
        percentages=tuple(args.percentages),
        seed=DEFAULT_SEED if args.random_seed is None else args.random_seed,
        jobs=args.jobs,
        scheduler=args.scheduler,
        swap_server_model=args.swap_server_model,
        out=args.out,
        files=as_rasa.file_options(args),
        options=options,
    )
    return (Comparison if compares(args) else CrossValidation)(request)
