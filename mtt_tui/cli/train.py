"""`mtt train`: train the built-in baseline or a Rasa config, and save the model."""

import argparse
from collections.abc import Callable
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    kinds = parser.add_subparsers(title="what to train", metavar="KIND", required=True)
    nlu = kinds.add_parser(
        "nlu",
        help="intents and entities",
        description="Learn intents and entities, save the model, and print its path.",
    )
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
    nlu.add_argument(
        "--rasa", metavar="PATH", help="the `rasa` command or its environment (default: from PATH)"
    )
    nlu.add_argument("--language", metavar="CODE", help="default: the training file's, else English")
    _add_destination(nlu)
    nlu.set_defaults(train=_train_nlu)


def _add_destination(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("models"),
        metavar="PATH",
        help="the folder to save in; a name with an extension is the model file itself (default: models)",
    )
    parser.add_argument("--fixed-model-name", metavar="NAME", help="default: a name with the date and time")
    parser.add_argument("--force", action="store_true", help="replace a file of that name")


def execute(args: argparse.Namespace) -> int:
    print(args.train(args))
    return 0


def _train_nlu(args: argparse.Namespace) -> Path:
    from mtt_tui.cli.output import print_note, print_problems
    from mtt_tui.engines.pipelines import DEFAULT_PIPELINE, RasaAccess, load_pipeline
    from mtt_tui.formats.load import load_dataset
    from mtt_tui.model.errors import InputError, Problem
    from mtt_tui.text.display import counted
    from mtt_tui.workflows.train import Destination, train_nlu, train_rasa_nlu

    if not args.nlu.exists():
        raise InputError("no such file or folder. Name the training data with --nlu.", args.nlu)
    pipeline = load_pipeline(args.config) if args.config else DEFAULT_PIPELINE
    _check_options(args, pipeline.kind)
    dataset = load_dataset(args.nlu)
    print_problems(dataset.problems)
    destination = Destination(args.out, args.fixed_model_name, args.force)
    if pipeline.kind == "rasa":
        path, info = train_rasa_nlu(dataset, destination, pipeline, RasaAccess(args.rasa), _announcer())
        notes, outcome = info.notes, f"Trained by {info.label}."
    else:
        path, model = train_nlu(dataset, destination, pipeline, args.language, _announcer())
        intents = counted(len(model.intents.names), "intent")
        entities = counted(len(model.tagger.slots), "entity type")
        samples = counted(len(model.samples), "sample")
        notes, outcome = model.notes, f"Learned {intents} and {entities} from {samples} ({model.title})."
    print_problems(Problem("warning", note, str(args.nlu)) for note in notes)
    print_note(outcome)
    return path


def _check_options(args: argparse.Namespace, kind: str) -> None:
    from mtt_tui.cli.output import print_note
    from mtt_tui.model.errors import InputError

    if kind == "rasa" and args.language:
        raise InputError("a Rasa config names its own language. Leave out --language.", args.config)
    if kind == "local" and args.rasa:
        raise InputError("--rasa is for training a Rasa config. Name one with --config.")
    if not args.config and Path("config.yml").exists():
        print_note("Training the built-in baseline, not config.yml. To train that, add -c config.yml.")


def _announcer() -> Callable[[str, float | None], None]:
    """Prints each activity once, and a download at each tenth."""
    from mtt_tui.cli.output import print_note

    announced = set()

    def announce(activity: str, done: float | None) -> None:
        name, _, amount = activity.partition(": ")
        step = name, int(10 * done) if amount and done else 0
        if step not in announced:
            announced.add(step)
            print_note(f"{activity}...")

    return announce
