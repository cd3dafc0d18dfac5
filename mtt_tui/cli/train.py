"""`mtt train`: train the built-in baseline or a Rasa config, and save the model."""

import argparse
from collections.abc import Callable, Collection
from pathlib import Path
from typing import TYPE_CHECKING

from mtt_tui.cli.output import print_note
from mtt_tui.cli.run_options import NO_EFFECT, add_group, add_message_options, positive, whole
from mtt_tui.cli.verbose import is_quiet, listener_for, log_as_asked, print_problems_as_asked
from mtt_tui.engines.pipelines import DEFAULT_PIPELINE, RasaAccess, load_pipeline, load_pipelines
from mtt_tui.engines.training import Trainer, config_trainer
from mtt_tui.model.errors import InputError, Problem
from mtt_tui.text.display import counted
from mtt_tui.workflows.train import Destination, train_nlu

if TYPE_CHECKING:
    from mtt_tui.experiments.core.training import CoreTraining

_RASA_HELP = "the `rasa` command or its environment (default: from PATH)"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [--rasa PATH] [the options of `rasa train`]\n       %(prog)s nlu|core [options]"
    parser.epilog = "Without nlu or core, every other option goes to `rasa train` as it is."
    parser.add_argument("--rasa", metavar="PATH", help=_RASA_HELP)
    kinds = parser.add_subparsers(
        title="to train one part", metavar="nlu|core", required=True, prog=parser.prog
    )
    nlu = "Learn intents and entities, save the model, and print its path."
    _add_nlu_options(kinds.add_parser("nlu", help="intents and entities", description=nlu))
    core = (
        "Learn from stories and rules, and print the model's path. Several configs train models to compare."
    )
    _add_core_options(kinds.add_parser("core", help="dialogues", description=core))
    for level in (parser, *kinds.choices.values()):
        add_message_options(level)


def parse_arguments(parser: argparse.ArgumentParser, arguments: list[str]) -> argparse.Namespace:
    """Rasa judges its own flags, which differ between its versions."""
    own = argparse.ArgumentParser(parser.prog, parser.usage, add_help=False, allow_abbrev=False)
    own.add_argument("--rasa")
    args, for_rasa = own.parse_known_args(arguments)
    add_message_options(own)
    words = own.parse_known_args(arguments)[1]
    if {"nlu", "core"}.intersection(words[:1]) or {"-h", "--help"}.intersection(words):
        return argparse.Namespace(**vars(parser.parse_args(arguments)) | vars(args))
    return argparse.Namespace(train=_train_whole_bot, rasa=args.rasa, for_rasa=for_rasa)


def _add_nlu_options(nlu: argparse.ArgumentParser) -> None:
    nlu.add_argument(
        "-u",
        "--nlu",
        "--train",
        type=Path,
        default=Path("data"),
        metavar="FILE",
        help="a TRSX, a truth file, or Rasa NLU data as a file or folder (default: data)",
    )
    nlu.add_argument(
        "-c",
        "--config",
        type=Path,
        metavar="FILE",
        help="a Rasa config.yml, which Rasa trains, or one that says `engine: local` (default: the baseline)",
    )
    nlu.add_argument("-d", "--domain", metavar="FILE", help=NO_EFFECT)
    nlu.add_argument("--rasa", metavar="PATH", help=_RASA_HELP)
    nlu.add_argument("--language", metavar="CODE", help="default: the training file's, else English")
    _add_files(nlu)
    nlu.set_defaults(train=_train_nlu)


def _add_core_options(core: argparse.ArgumentParser) -> None:
    add = core.add_argument
    add("-s", "--stories", type=Path, default=Path("data"), metavar="PATH", help="default: data")
    add("-d", "--domain", type=Path, default=Path("domain.yml"), metavar="PATH", help="default: domain.yml")
    configs = "Rasa configs, or ones that say `engine: local`, or a folder of them (default: the baseline)"
    add("-c", "--config", type=Path, nargs="+", action="extend", metavar="FILE", help=configs)
    add("--rasa", metavar="PATH", help=_RASA_HELP)
    add("--augmentation", type=whole, metavar="N", help="how much Rasa glues stories together (default: 50)")
    _add_files(core)
    add = core.add_argument_group("with several configs").add_argument
    add("--runs", type=positive, metavar="N", help="draws of the stories (default: 3)")
    shares = "shares of the stories to leave out (default: 0 25 50 75)"
    add("--percentages", type=whole, nargs="+", metavar="P", help=shares)
    add("--random-seed", dest="seed", type=int, metavar="N", help="decides which are left out")
    add("--jobs", type=positive, metavar="N", help="trainings at once (default: one for each core)")
    add("--scheduler", metavar="ADDRESS", help="train on this Dask cluster")
    core.set_defaults(train=_train_core)


def _add_files(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("models"),
        metavar="PATH",
        help="the folder to save in; a name with an extension is the model file itself (default: models)",
    )
    parser.add_argument("--fixed-model-name", metavar="NAME", help="default: a name with the date and time")
    parser.add_argument("--force", action="store_true", help="replace a file of that name")
    add_group(parser, "input files")


def execute(args: argparse.Namespace) -> int:

    log_as_asked(args)
    status: int = args.train(args)
    return status


def _train_whole_bot(args: argparse.Namespace) -> int:
    from mtt_tui.engines.rasa.installation import find_rasa, hand_over

    instead = "For the built-in baseline instead, run `mtt train nlu` or `mtt train core`."
    rasa = find_rasa(args.rasa, "Training the whole bot needs Rasa", instead)
    if "--quiet" not in args.for_rasa:
        print_note(f"Handing over to {rasa} train.")
    return hand_over(rasa, ["train", *args.for_rasa])


def _train_nlu(args: argparse.Namespace) -> int:
    from mtt_tui.config.layers import as_a_run_reads
    from mtt_tui.formats.load import load_dataset

    if not args.nlu.exists():
        raise InputError("no such file or folder. Name the training data with --nlu.", args.nlu)
    pipeline = load_pipeline(args.config) if args.config else DEFAULT_PIPELINE
    trainer = config_trainer(pipeline, RasaAccess(args.rasa))
    _check_engine(args, [trainer])
    with as_a_run_reads(args.nlu):
        dataset = load_dataset(args.nlu)
    print_problems_as_asked(dataset.problems, args)
    destination = Destination(args.out, args.fixed_model_name, args.force)
    path, model = train_nlu(trainer, dataset, destination, args.language, _announcer(args))
    print_problems_as_asked((Problem("warning", note, str(args.nlu)) for note in model.notes), args)
    print_note(model.summary)
    print(path)
    return 0


def _train_core(args: argparse.Namespace) -> int:
    from mtt_tui.experiments.core.training import CoreTraining, read_bot, train_one

    pipelines = load_pipelines(args.config) if args.config else [DEFAULT_PIPELINE]
    trainers = [config_trainer(pipeline, RasaAccess(args.rasa)) for pipeline in pipelines]
    _check_engine(args, trainers)
    if args.augmentation is not None and not any(trainer.augments for trainer in trainers):
        print_note("The built-in baseline does no augmentation, so --augmentation has no effect.")
    names = ("runs", "percentages", "seed", "jobs", "scheduler")
    given = {name: value for name in names if (value := getattr(args, name)) is not None}
    compares = len(pipelines) > 1 or args.runs or args.percentages
    if compares and args.fixed_model_name:
        raise InputError(
            "The models of a comparison are named by their configs. Leave out --fixed-model-name."
        )
    if args.scheduler and not compares:
        raise InputError("One model is trained on this machine. Leave out --scheduler.")
    bot = read_bot(args.domain, args.stories)
    print_problems_as_asked(bot.stories.problems, args)
    destination = Destination(args.out, args.fixed_model_name, args.force)
    request = CoreTraining(bot, pipelines, destination, RasaAccess(args.rasa), args.augmentation, **given)
    if compares:
        return _train_to_compare(request, args)
    path, model = train_one(request, _announcer(args))
    print_note(model.summary)
    print(path)
    return 0


def _train_to_compare(request: "CoreTraining", args: argparse.Namespace) -> int:
    from mtt_tui.cli.plain_run import perform
    from mtt_tui.experiments.core.training import ComparisonTraining

    perform(job := ComparisonTraining(request), listener_for(args))
    for (config, reason), count in job.failures.items():
        print_note(f"{config} failed for {counted(count, 'model')}: {reason}")
    kept = f", and kept {job.kept:,} that had been trained the same way" if job.kept else ""
    print_note(f"Trained {counted(job.trained, 'model')}{kept}.")
    print(job.out)
    return 3 if job.failures else 0


def _check_engine(args: argparse.Namespace, trainers: Collection[Trainer]) -> None:
    if args.rasa and all(trainer.trains_in_process for trainer in trainers):
        raise InputError("--rasa is for training a Rasa config. Name one with --config.")
    if not args.config and Path("config.yml").exists():
        print_note("Training the built-in baseline, not config.yml. To train that, add -c config.yml.")


def _announcer(args: argparse.Namespace) -> Callable[[str, float | None], None]:
    """Prints each activity once, and a download at each tenth."""

    announced = set()

    def announce(activity: str, done: float | None) -> None:
        name, _, amount = activity.partition(": ")
        step = name, int(10 * done) if amount and done else 0
        if step not in announced and not is_quiet(args):
            announced.add(step)
            print_note(f"{activity}...")

    return announce
